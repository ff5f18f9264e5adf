"""/settings, /language, /timezone and /usage."""

from dataclasses import replace

from kodama.actions import Context, Response, invoke, respond
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.keywords import subcommand
from kodama.chat.scene_loader import cast_of
from kodama.features.account import actions
from kodama.features.account.help import introduction, show_help
from kodama.llm.usage import Spent, cost_in_words
from kodama.messages.outgoing import Button
from kodama.texts import LANGUAGES, say
from kodama.when.wording import moment_text

_PAGES = ("cast", "privacy", "timezone", "quiet", "rituals", "research", "categories", "photos", "voice", "language")
# In a room these would open the room's own.
_OF_A_ROOM = ("cast", "privacy")
_USAGE_DAYS = 30


def settings(ctx: ChatContext, text: str) -> Response:
    name, value = subcommand(text)
    if name == "journal" and (switch := subcommand(value)[0]) in ("on", "off"):
        ctx = replace(ctx, person=invoke(actions.share_journal, ctx, switch == "on"))
    person, sharing = ctx.person, "off" if ctx.person.journal_shared else "on"
    other_mode = (
        ("journal.reply_button", "/mode reply") if ctx.talk.mode == "journal" else ("journal.button", "/mode journal")
    )
    pages = (page for page in _PAGES if ctx.place == ctx.incoming.place or page not in _OF_A_ROOM)
    return ctx.tell(
        "settings.overview",
        ctx.button(*other_mode),
        ctx.button(f"settings.journal_{sharing}_button", f"/settings journal {sharing}"),
        *(ctx.button(f"settings.{page}_button", f"/{page}") for page in pages),
        mode=ctx.say(f"settings.mode_{ctx.talk.mode}"),
        cast=", ".join(persona.name for persona in cast_of(ctx)),
        shared=ctx.say("settings.yes" if person.journal_shared else "settings.no"),
        privacy=ctx.say(f"privacy.name_{person.privacy}"),
        zone=person.timezone,
        language=ctx.say("settings.language_name" if person.language_chosen else "settings.language_auto"),
    )


def language(ctx: Context, text: str) -> Response:
    choice, then = subcommand(text)
    chosen = next((code for code in LANGUAGES if code == choice), None)
    if not chosen and choice != "auto":
        buttons = (Button(label=say(code, "settings.language_name"), command=f"/language {code}") for code in LANGUAGES)
        return ctx.tell("settings.which_language", *buttons, ctx.button("settings.language_auto", "/language auto"))
    ctx = replace(ctx, person=invoke(actions.set_language, ctx, chosen))
    if not chosen:
        return ctx.tell("settings.language_follows")
    return introduction(ctx) if then == "start" else ctx.tell("settings.language_set")


def timezone(ctx: Context, text: str) -> Response:
    person, moved = invoke(actions.set_timezone, ctx, text) if text else (ctx.person, 0)
    key = "reminders.zone_moved" if moved else "reminders.zone_set" if text else "reminders.zone"
    return ctx.tell(key, zone=person.timezone, time=moment_text(ctx.app.now(), person.zone, ctx.language), count=moved)


def usage(ctx: Context, _: str) -> Response:
    allowance, days = invoke(actions.get_usage, ctx, _USAGE_DAYS)
    overview = ctx.say(
        "settings.usage",
        used=allowance.used,
        limit=allowance.limit,
        left=allowance.left,
        today=cost_in_words(days[-1].total, ctx.language),
        days=_USAGE_DAYS,
        tokens=sum(day.tokens for day in days),
        month=cost_in_words(sum((day.total for day in days), Spent()), ctx.language),
    )
    speech = invoke(actions.get_speech_allowance, ctx)
    spoken = ctx.say("voice.used", used=speech.used, limit=speech.limit, left=speech.left)
    return respond(f"{overview}\n{spoken}" if ctx.person.spoken_replies or speech.used else overview)


HANDLERS: Handlers = {
    "help": show_help,
    "settings": settings,
    "language": language,
    "timezone": timezone,
    "usage": usage,
}
