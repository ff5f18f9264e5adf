"""/settings and /language."""

from kodama.chat.context import Visit
from kodama.chat.keywords import subcommand
from kodama.chat.scenes import cast_of
from kodama.features.account.help import introduction
from kodama.messages.outgoing import Button, Outgoing
from kodama.texts import LANGUAGES, say

_PAGES = ("cast", "privacy", "timezone", "quiet", "rituals", "research", "categories", "language")
# In a room these would open the room's own.
_OF_A_ROOM = ("cast", "privacy")


def settings(visit: Visit, text: str) -> Outgoing:
    name, value = subcommand(text)
    if name == "journal" and (switch := subcommand(value)[0]) in ("on", "off"):
        visit.prefer(journal_shared=switch == "on")
    person, journalling = visit.person, visit.talk.mode == "journal"
    in_private = visit.place == visit.incoming.place
    sharing = "off" if person.journal_shared else "on"
    return visit.tell(
        "settings.overview",
        visit.button(
            *(("journal.reply_button", "/mode reply") if journalling else ("journal.button", "/mode journal"))
        ),
        visit.button(f"settings.journal_{sharing}_button", f"/settings journal {sharing}"),
        *(
            visit.button(f"settings.{page}_button", f"/{page}")
            for page in _PAGES
            if in_private or page not in _OF_A_ROOM
        ),
        mode=visit.say(f"settings.mode_{visit.talk.mode}"),
        cast=", ".join(persona.name for persona in cast_of(visit)),
        shared=visit.say("settings.yes" if person.journal_shared else "settings.no"),
        privacy=visit.say(f"privacy.name_{person.privacy}"),
        zone=person.timezone,
        language=visit.say("settings.language_name" if person.language_chosen else "settings.language_auto"),
    )


def language(visit: Visit, text: str) -> Outgoing:
    choice, then = subcommand(text)
    if choice == "auto":
        visit.prefer(language_chosen=False)
        return visit.tell("settings.language_follows")
    if choice not in LANGUAGES:
        return visit.tell(
            "settings.which_language", *language_buttons(), visit.button("settings.language_auto", "/language auto")
        )
    visit.prefer(language=choice, language_chosen=True)
    return introduction(visit) if then == "start" else visit.tell("settings.language_set")


def language_buttons(then: str = "") -> list[Button]:
    return [
        Button(label=say(code, "settings.language_name"), command=f"/language {code} {then}".strip())
        for code in LANGUAGES
    ]
