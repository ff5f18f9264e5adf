"""At light privacy, notes on each day's messages, written from those alone just before they expire.

A summary owes something to every day before it, so one unsent message takes all of it. These let it be written again.
"""

from itertools import groupby

from kodama.aws.table import batches
from kodama.chat.summary_call import TURNS_AT_ONCE, TURNS_CAUGHT_UP, Summarising
from kodama.clipping import quoted
from kodama.conversation.summaries import DAY_NOTES_KEPT_FOR, DayNotes, day_notes_key, read_day_notes
from kodama.conversation.turns import Turn, recent_turns
from kodama.forgetting.expiry import LAST_CHANCE
from kodama.personas.templates import fill
from kodama.texts import say
from kodama.when import dates

_MAX_CHARS = 400


def note_the_day(job: Summarising) -> None:
    app, place = job.app, job.place
    noted = read_day_notes(app, place)
    unnoted = [
        turn
        for turn in recent_turns(app, place.scope, place.conversation, limit=TURNS_CAUGHT_UP)
        if turn.text and turn.expires and not turn.request
        if not any(notes.first <= turn.stamp <= notes.covers for notes in noted)
    ]
    if any(turn.expires and turn.expires - app.now() <= LAST_CHANCE for turn in unnoted):
        for _, alike in groupby(unnoted, lambda turn: turn.journal):
            for turns in batches(alike, TURNS_AT_ONCE):
                _write(job, turns)


def _write(job: Summarising, turns: list[Turn]) -> None:
    """The replies are left out, since they were written with earlier days in view."""
    language, now = job.person.language, job.app.now()

    def line(turn: Turn) -> str:
        name = quoted(turn.name or say(language, "prompt.someone"), 40)
        return f"[{dates.stamp(turn.time, job.person.zone, language)}] {name}: {quoted(turn.text, 800)}"

    task, provenance = fill(job.template("day_notes"), max_chars=_MAX_CHARS), job.provenance(*(t.said for t in turns))
    notes = DayNotes(
        conversation=job.place.conversation,
        text=job.notes(task, list(map(line, turns)), provenance, max_chars=_MAX_CHARS),
        first=turns[0].stamp,
        covers=turns[-1].stamp,
        time=now,
        **dict(provenance.cited),
    )
    notes = notes.but(outside=any(turn.outside for turn in turns))
    key = day_notes_key(job.place, notes.covers)
    job.app.table.put(key, notes, expires=now + DAY_NOTES_KEPT_FOR, guard=job.unchanged)
