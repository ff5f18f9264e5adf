"""A reminder that has come due."""

from contextlib import suppress
from datetime import datetime, timedelta
from itertools import takewhile

from kodama.aws.scheduler import SchedulerDown
from kodama.chat.context import Visit
from kodama.chat.scenes import cast_of
from kodama.chat.voice import in_voice
from kodama.conversation.turns import Reply
from kodama.guard.screen import Verdict, screen
from kodama.manners.quota import warning
from kodama.memory import store as memories
from kodama.messages.outgoing import Bubble, Outgoing
from kodama.personas.library import PersonaLibrary
from kodama.personas.templates import fill
from kodama.schedules import reminder_store as store
from kodama.schedules.reminder import Reminder
from kodama.schedules.reminder_firings import firing_of
from kodama.when.wording import day_text, moment_text

_LATE_AFTER = timedelta(minutes=5)
_DATED_AFTER = timedelta(days=28)
_WORDS_IN_PROMPT = 500


def fire(visit: Visit) -> Outgoing | None:
    app, at, now = visit.app, visit.incoming.time, visit.app.now()
    reminder = store.get(app, visit.scope, visit.incoming.arguments["id"])
    snooze = "snooze" in visit.incoming.arguments
    if reminder is None or not (reminder.snoozed == at if snooze else reminder.awaits(at)):
        return None
    if not snooze and (following := reminder.following(max(at, now))):
        # Made first, so that a delivery that keeps failing doesn't end the series.
        with suppress(SchedulerDown):
            app.scheduler.put(*firing_of(reminder, following))
    visit.afterwards(note_delivery, now=now.isoformat())
    return _message(visit, reminder, at) if visit.served and not visit.talk.away else None


def note_delivery(visit: Visit, now: str) -> None:
    at, then, arguments = visit.incoming.time, datetime.fromisoformat(now), visit.incoming.arguments

    def delivered(reminder: Reminder) -> Reminder:
        if "snooze" not in arguments:
            return reminder.after_delivery(at, then)
        return reminder.but(snoozed=None, delivered=then) if reminder.snoozed == at else reminder

    if reminder := store.get(visit.app, visit.scope, arguments["id"]):
        with suppress(SchedulerDown):
            store.change(visit.app, reminder, delivered)


def _message(visit: Visit, reminder: Reminder, at: datetime) -> Outgoing:
    zone, language = reminder.zone, visit.language
    dated = reminder.letter or (reminder.rule is None and at - reminder.written >= _DATED_AFTER)
    written = day_text(reminder.written.astimezone(zone).date(), language)
    lines = [visit.say("reminders.letter" if dated else "reminders.due", words=reminder.words, day=written)]
    if visit.app.now() - at > _LATE_AFTER:
        lines.append(visit.say("reminders.late", time=moment_text(at, zone, language)))
    if voice := _voice(visit, reminder, "reminder_letter" if dated else "reminder_due"):
        lines.insert(0, voice.text)
    bubble = (voice or Bubble(text="")).but(text="\n".join(lines))
    _keep_as_said(visit, reminder, bubble)
    running_out = warning(visit)
    return Outgoing(
        bubbles=(bubble, Bubble(text=running_out)) if running_out else (bubble,),
        buttons=(
            visit.button("reminders.done_button", f"/reminders done {reminder.id}"),
            visit.button("reminders.snooze_button", f"/reminders snooze {reminder.id} 10m"),
            visit.button("reminders.snooze_hour_button", f"/reminders snooze {reminder.id} 1h"),
        ),
        ping="" if reminder.place.private else reminder.account,
    )


def _keep_as_said(visit: Visit, reminder: Reminder, bubble: Bubble) -> None:
    """So that the character knows what "thanks" is for, and so that it goes if its request is forgotten."""
    since_anyone_spoke = takewhile(lambda turn: not turn.text, reversed(visit.turns))
    # A frequent repeat is kept once, or it would crowd the conversation out of the prompt.
    if not any(reply.sources == reminder.sources for turn in since_anyone_spoke for reply in turn.replies):
        speaker = cast_of(visit)[0]
        reply = Reply(
            speaker=bubble.speaker if bubble.name else speaker.id,
            name=bubble.name or speaker.name,
            text=bubble.text,
            sources=reminder.sources,
            journal=reminder.journal,
        )
        visit.keep_turn(reply, journal=reminder.journal)
    # A command leaves no memory, and a receipt that cites a missing one counts it as forgotten.
    standing = memories.get_many(visit.app, visit.scope, reminder.sources)
    visit.receipt = visit.receipt.but(sources=tuple(memory.id for memory in standing))


def _voice(visit: Visit, reminder: Reminder, prompt: str) -> Bubble | None:
    if screen(reminder.words) is not Verdict.OK:
        return None
    template = visit.app.shared(PersonaLibrary).template(prompt, visit.language)
    return in_voice(visit, fill(template, words=reminder.words[:_WORDS_IN_PROMPT]), journal=reminder.journal)
