"""/profile: the asker's page in the friend book, to see and to correct."""

from typing import Any

from kodama.aws.keys import Shelf
from kodama.chat.context import Visit
from kodama.chat.keywords import means, subcommand
from kodama.conversation.friend_book import LONGEST, Page, read_pages, realm_of
from kodama.memory.facts import read_facts
from kodama.messages.outgoing import Outgoing, notice
from kodama.personas.library import PersonaLibrary
from kodama.runtime.events import is_hidden
from kodama.texts import Problem
from kodama.when import dates

_FACTS = 10


def profile(visit: Visit, text: str) -> Outgoing:
    action, rest = subcommand(text)
    if action in ("name", "about") and not rest:
        visit.expect(f"/profile {action}")
        return visit.tell(f"profile.ask_{action}", visit.button("memories.cancel_button", "/profile"))
    if means(text, "clear"):
        _write(visit, **dict(Page()))
    elif text and text != "show":
        field, value = (
            ("name", " ".join(rest.split())) if action == "name" else ("profile", rest if action == "about" else text)
        )
        if len(value) > LONGEST[field]:
            raise Problem("profile.too_long", most=LONGEST[field])
        _write(visit, **{field: value})
    if visit.place.private or is_hidden(visit.incoming) or text == "show":
        return _shown(visit)
    return visit.tell(
        "profile.saved_in_public" if text else "profile.in_public", visit.button("profile.show_button", "/profile show")
    )


def _books(visit: Visit) -> list[tuple[str, str]]:
    """Each realm that has a page for the asker, and their id there."""
    if visit.place.private:
        return [(scope, scope) for scope in visit.scopes]
    return [(realm_of(visit.app, visit.place), visit.person.id)]


def _write(visit: Visit, **fields: Any) -> None:
    for realm, who in _books(visit):
        visit.app.table.update(Shelf.PAGE.key(realm, who), Page, lambda page: (page or Page()).but(**fields))


def _shown(visit: Visit) -> Outgoing:
    app, (realm, who) = visit.app, _books(visit)[0]
    page, library = read_pages(app, [realm], [who])[who], app.shared(PersonaLibrary)
    blocks = [visit.say("profile.page", name=page.name or visit.person.name or "—", about=page.profile or "—")]
    for character, impression in page.impressions.items():
        persona, liking = library.get(character, visit.language), round(page.affinity(character, app.now()))
        name = persona.name if persona else character
        blocks.append(
            visit.say(
                "profile.impression", name=name, liking=liking, text=impression.text, topic=impression.topic or "—"
            )
        )
        visit.cite(impression.sources)
    facts = [fact for fact in read_facts(app, visit.scopes, [who for _, who in _books(visit)]) if not fact.closed][
        -_FACTS:
    ]
    if facts:
        visit.cite(source for fact in facts for source in fact.sources)
        lines = (
            f"{dates.day(f.time, visit.person.zone, visit.language)}  {f.text}  #{f.sources[0][:6]}" for f in facts
        )
        blocks.append("\n".join((visit.say("profile.facts"), *lines)))
    buttons = (visit.button(f"profile.{name}_button", f"/profile {name}") for name in ("name", "about", "clear"))
    return notice("\n\n".join(blocks), *buttons)
