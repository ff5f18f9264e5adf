"""The summary job: each character renews its notes, and facts are drawn from the people's own lines."""

from collections.abc import Sequence

from kodama.app import App
from kodama.chat.day_notes import note_the_day
from kodama.chat.fact_finding import draw_facts
from kodama.chat.prompt import transcript
from kodama.chat.scene import Scene, sees_journal, visible_turns
from kodama.chat.summary_call import TURNS_AT_ONCE, TURNS_CAUGHT_UP, Summarising
from kodama.conversation.summaries import (
    ADDITION_CHARS,
    MOST_WITH_ADDITIONS,
    SUMMARY_CHARS,
    DayNotes,
    Summary,
    SummaryDue,
    checkpoint_key,
    last_checkpoint,
    read_day_notes,
    summary_key,
)
from kodama.conversation.talk import get_talk
from kodama.conversation.turns import PROGRESS_A_SUMMARY, Turn, progress_of, recent_turns, turns_after
from kodama.llm.budget import UPKEEP_SHARE
from kodama.llm.meter import Meter
from kodama.memory.forgettings import guard
from kodama.people.directory import get_person, newcomer
from kodama.personas.library import PersonaLibrary
from kodama.personas.model import Persona
from kodama.personas.templates import fill
from kodama.provenance import Provenance
from kodama.texts import say


def summarise(app: App, due: SummaryDue) -> bool:
    """Whether every turn is now covered. Raises ModelError, and Overtaken if something was forgotten meanwhile."""
    place, unchanged = due.place, guard(app, due.place.scope)
    latest = recent_turns(app, place.scope, place.conversation, limit=TURNS_AT_ONCE)
    who = due.person or next((turn.person for turn in reversed(latest) if turn.person), "")
    person = get_person(app, who) if who else None
    if person is None and place.private:
        return True
    library, cast = app.shared(PersonaLibrary), get_talk(app, place).cast
    # In a room the room pays, so that whoever happened to speak fifth doesn't.
    with Meter(app, place.scope, "summary", share=UPKEEP_SHARE) as meter:
        job = Summarising(app, meter, place, person or newcomer(app, ""), unchanged)
        personas = filter(None, (library.get(character, job.person.language) for character in cast))
        covered = [_renew(job, persona, cast) for persona in personas]
        draw_facts(job, latest)
        if any(turn.expires for turn in latest):
            note_the_day(job)
    return all(covered)


def _renew(job: Summarising, persona: Persona, cast: Sequence[str]) -> bool:
    app, place, journal = job.app, job.place, sees_journal(persona.id, job.person)
    key = summary_key(place, persona.id)
    stored = app.table.get(key, Summary)
    before, days = stored if stored and (journal or not stored.journal) else None, list[DayNotes]()
    if before:
        new = turns_after(app, place.scope, place.conversation, before.covers, limit=TURNS_AT_ONCE)
        if not new:
            return True
    else:
        before, days, new = _starting_over(job, persona.id, journal=journal)
    turns = visible_turns((turn for turn in new if not turn.request), cast, journal=journal)
    if not (before or days or turns) and len(new) < TURNS_AT_ONCE:
        return True
    earlier = [*filter(None, [before]), *days]
    provenance = job.provenance(*(notes.cited for notes in earlier), *(turn.cited for turn in turns))
    text = _write(job, persona, earlier, turns, provenance) if days or turns else ""
    summary = Summary(
        conversation=place.conversation,
        place=place,
        character=persona.id,
        text=text or (before.text if before else ""),
        covers=new[-1].stamp if new else earlier[-1].covers,
        time=app.now(),
        **dict(before.cited if before and not text else provenance.cited),
    )
    summary = summary.but(outside=any(it.outside for it in earlier) or any(turn.has_outside_text for turn in turns))
    # A slow or repeated job finds another summary than the one that it started from, and leaves it.
    app.table.update(key, Summary, lambda current: summary if current == stored else None, guard=job.unchanged)
    if stored and (week := checkpoint_key(place, persona.id, stored.time)) != checkpoint_key(
        place, persona.id, summary.time
    ):
        app.table.put(week, stored.but(checkpoint=True), guard=job.unchanged)
    return len(new) < TURNS_AT_ONCE


def _starting_over(
    job: Summarising, character: str, *, journal: bool
) -> tuple[Summary | None, list[DayNotes], list[Turn]]:
    """With no summary to go on from: the last checkpoint, and the days' notes and the turns that came after it."""
    app, place = job.app, job.place
    before = last_checkpoint(app, place, character, journal=journal)
    # A character who is new here needs less than one whose notes a forgetting has taken.
    most = TURNS_CAUGHT_UP if before or get_talk(app, place).history_after else TURNS_AT_ONCE
    covered = before.covers if before else 0
    days = [day for day in read_day_notes(app, place) if day.text and day.covers > covered]
    turns = [turn for turn in recent_turns(app, place.scope, place.conversation, limit=most) if turn.stamp > covered]
    return before, [day for day in days if journal or not day.journal], turns[:TURNS_AT_ONCE]


def _write(
    job: Summarising, persona: Persona, earlier: list[Summary], turns: list[Turn], provenance: Provenance
) -> str:
    person, language = job.person, job.person.language
    scene = Scene(persona, language, job.app.now(), person.zone, asker=person.name, person=person.id, message="")
    lines = [f"## {say(language, 'prompt.summary')}", *(notes.text for notes in earlier)] if earlier else []
    lines += [f"## {say(language, 'prompt.new_turns')}", *transcript(turns, scene)]
    if _an_addition_will_do(earlier, turns):
        task = fill(job.template("summary_addition"), name=persona.name, max_chars=ADDITION_CHARS)
        added = job.addition(task, lines, provenance, max_chars=ADDITION_CHARS)
        return added and "\n".join([*(notes.text for notes in earlier if notes.text), added])
    task = fill(job.template("summary"), name=persona.name, max_chars=SUMMARY_CHARS)
    return job.notes(f"{persona.core}\n\n{task}", lines, provenance, max_chars=SUMMARY_CHARS)


def _an_addition_will_do(earlier: list[Summary], turns: list[Turn]) -> bool:
    """Only the stronger model is trusted to decide what older notes can lose, or to catch up on a long stretch."""
    if not earlier or any(isinstance(notes, DayNotes) for notes in earlier):
        return False
    has_room = len(earlier[0].text) + ADDITION_CHARS <= MOST_WITH_ADDITIONS
    return has_room and sum(map(progress_of, turns)) < 2 * PROGRESS_A_SUMMARY
