"""A reminder that has come due."""

from contextlib import suppress
from datetime import datetime, timedelta
from itertools import takewhile

from kodama.actions import Response, after_send, cite, respond
from kodama.aws.scheduler import SchedulerDown
from kodama.chat.context import ChatContext
from kodama.chat.recording import keep_turn
from kodama.chat.scene_loader import cast_of
from kodama.chat.voice import in_voice
from kodama.conversation.receipts import Step
from kodama.conversation.turns import Reply, Turn
from kodama.guard.screen import Verdict, screen
from kodama.life.outside import is_from_an_assistant
from kodama.manners.quota import warning
from kodama.messages.outgoing import Bubble
from kodama.personas.library import PersonaLibrary
from kodama.personas.templates import fill
from kodama.schedules import reminder_store as store
from kodama.schedules.reminder import Reminder
from kodama.schedules.reminder_store import firing_of
from kodama.when.wording import day_text, moment_text

_LATE_AFTER = timedelta(minutes=5)
_DATED_AFTER = timedelta(days=28)
_WORDS_IN_PROMPT = 500


def fire(ctx: ChatContext) -> Response:
    app, at, now = ctx.app, ctx.time, ctx.app.now()
    reminder = store.get(app, ctx.scope, ctx.incoming.arguments["id"])
    snooze = "snooze" in ctx.incoming.arguments
    if reminder is None or not (reminder.snoozed == at if snooze else reminder.awaits(at)):
        return Response()
    if not snooze and (following := reminder.following(max(at, now))):
        # Made first, so that a delivery that keeps failing doesn't end the series.
        with suppress(SchedulerDown):
            app.scheduler.put(*firing_of(reminder, following))
    message = _message(ctx, reminder, at) if ctx.served and not ctx.talk.away else Response()
    return message + note_delivery.later(now=now.isoformat())


@after_send(Step.NOTE_DELIVERY)
def note_delivery(ctx: ChatContext, now: str) -> None:
    at, then, arguments = ctx.time, datetime.fromisoformat(now), ctx.incoming.arguments

    def delivered(reminder: Reminder) -> Reminder:
        if "snooze" not in arguments:
            return reminder.after_delivery(at, then)
        return reminder.but(snoozed=None, delivered=then) if reminder.snoozed == at else reminder

    if reminder := store.get(ctx.app, ctx.scope, arguments["id"]):
        with suppress(SchedulerDown):
            store.change(ctx.app, reminder, delivered)


def _message(ctx: ChatContext, reminder: Reminder, at: datetime) -> Response:
    zone, language = reminder.zone, ctx.language
    dated = reminder.letter or (reminder.rule is None and at - reminder.written >= _DATED_AFTER)
    written = day_text(reminder.written.astimezone(zone).date(), language)
    lines = [ctx.say("reminders.letter" if dated else "reminders.due", words=reminder.words, day=written)]
    if ctx.app.now() - at > _LATE_AFTER:
        lines.append(ctx.say("reminders.late", time=moment_text(at, zone, language)))
    if voice := _voice(ctx, reminder, "reminder_letter" if dated else "reminder_due"):
        lines.insert(0, voice.text)
    bubble = (voice or Bubble(text="")).but(text="\n".join(lines))
    buttons = (
        ctx.button("reminders.done_button", f"/reminders done {reminder.id}"),
        ctx.button("reminders.snooze_button", f"/reminders snooze {reminder.id} 10m"),
        ctx.button("reminders.snooze_hour_button", f"/reminders snooze {reminder.id} 1h"),
    )
    said = Response(
        bubbles=(bubble,), turn=_turn(ctx, reminder, bubble), ping="" if reminder.place.private else reminder.account
    )
    return said + cite(reminder.cited) + respond(warning(ctx), *buttons)


def _turn(ctx: ChatContext, reminder: Reminder, bubble: Bubble) -> Turn | None:
    """Kept so that the character knows what "thanks" is for, and so that it goes if its request is forgotten."""
    cited, since_anyone_spoke = reminder.cited, takewhile(lambda turn: not turn.text, reversed(ctx.turns))
    # A frequent repeat is kept once, or it would crowd the conversation out of the prompt.
    if any(reply.sources == cited.sources for turn in since_anyone_spoke for reply in turn.replies):
        return None
    first = cast_of(ctx)[0]
    speaker, name = (bubble.speaker, bubble.name) if bubble.name else (first.id, first.name)
    reply = Reply(speaker=speaker, name=name, text=bubble.text, sources=cited.sources, journal=cited.journal)
    about, outside = {"reminders": (reminder.id,)}, is_from_an_assistant(reminder.words)
    return keep_turn(ctx, reply, journal=reminder.journal, about=about, outside=outside).turn


def _voice(ctx: ChatContext, reminder: Reminder, prompt: str) -> Bubble | None:
    if screen(reminder.words) is not Verdict.OK:
        return None
    template = ctx.app.shared(PersonaLibrary).template(prompt, ctx.language)
    return in_voice(ctx, fill(template, words=reminder.words[:_WORDS_IN_PROMPT]), reminder.cited)
