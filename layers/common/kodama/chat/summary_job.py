"""The summary job: each character renews its notes, and facts are drawn from the people's own lines."""

from collections.abc import Sequence
from functools import partial

from pydantic import BaseModel

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.chat.prompt import transcript
from kodama.chat.scene import Scene, sees_journal, visible_turns
from kodama.clipping import quoted, shortened
from kodama.conversation.summaries import (
    SUMMARY_CHARS,
    Summary,
    SummaryDue,
    checkpoint_key,
    last_checkpoint,
    summary_key,
)
from kodama.conversation.talk import get_talk
from kodama.conversation.turns import Turn, recent_turns, turns_after
from kodama.llm.errors import Refused, Unusable
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.memory import store
from kodama.memory.evidence import is_evidence
from kodama.memory.facts import LONGEST, Fact, FactBook, bearing_on
from kodama.memory.forgettings import guard
from kodama.memory.model import Memory
from kodama.people.directory import get_person, newcomer
from kodama.people.model import Person
from kodama.personas.library import PersonaLibrary
from kodama.personas.model import Persona
from kodama.personas.templates import fill
from kodama.texts import say
from kodama.when import dates

_TURNS_AT_ONCE = 40
_TURNS_CAUGHT_UP = 400
_SECONDS = 60
_KNOWN_FACTS = 30
Guard = tuple[Key, str, int]


class Notes(BaseModel):
    summary: str


class Found(BaseModel):
    line: int
    quote: str
    replaces: list[int] = []


class Findings(BaseModel):
    facts: list[Found] = []


def summarise(app: App, due: SummaryDue) -> bool:
    """Whether every turn is now covered. Raises ModelError, and Conflict if something was forgotten meanwhile."""
    unchanged = guard(app, due.place.scope)
    person = get_person(app, due.person) if due.person else None
    if person is None and due.place.private:
        return True
    person = person or newcomer(app, "")
    library, cast = app.shared(PersonaLibrary), get_talk(app, due.place).cast
    # In a room the room pays, so that whoever happened to speak fifth doesn't.
    with Meter(app, due.place.scope, "summary", background=True) as meter:
        personas = filter(None, (library.get(character, person.language) for character in cast))
        covered = [_renew(app, meter, due, person, persona, cast, unchanged) for persona in personas]
        _draw_facts(app, meter, due, person, unchanged)
    return all(covered)


def _renew(
    app: App, meter: Meter, due: SummaryDue, person: Person, persona: Persona, cast: Sequence[str], unchanged: Guard
) -> bool:
    place, key, journal = due.place, summary_key(due.place, persona.id), sees_journal(persona.id, person)
    stored = app.table.get(key, Summary)
    before = stored if stored and (journal or not stored.journal) else None
    if before:
        new: Sequence[Turn] = turns_after(app, place.scope, place.conversation, before.covers, limit=_TURNS_AT_ONCE)
    elif before := last_checkpoint(app, place, persona.id, journal=journal):
        latest = recent_turns(app, place.scope, place.conversation, limit=_TURNS_CAUGHT_UP)
        new = [turn for turn in latest if turn.stamp > before.covers][:_TURNS_AT_ONCE]
    else:
        new = recent_turns(app, place.scope, place.conversation, limit=_TURNS_AT_ONCE)
    turns = visible_turns(new, cast, journal=journal)
    if not new or not (turns or before):
        return True
    text = _write(app, meter, person, persona, before, turns) if turns else ""
    summary = Summary(
        conversation=place.conversation,
        character=persona.id,
        text=text or (before.text if before else ""),
        covers=new[-1].stamp,
        time=app.now(),
        journal=bool(before and before.journal) or any(t.journal or any(r.journal for r in t.replies) for t in turns),
    )
    # A slow or repeated job finds another summary than the one that it started from, and leaves it.
    app.table.update(key, Summary, lambda current: summary if current == stored else None, guard=unchanged)
    if stored and (week := checkpoint_key(place, persona.id, stored.time)) != checkpoint_key(
        place, persona.id, summary.time
    ):
        app.table.update(week, Summary, lambda _: stored.but(checkpoint=True), guard=unchanged)
    return before is None or len(new) < _TURNS_AT_ONCE


def _write(app: App, meter: Meter, person: Person, persona: Persona, before: Summary | None, turns: list[Turn]) -> str:
    language = person.language
    task = fill(app.shared(PersonaLibrary).template("summary", language), name=persona.name, max_chars=SUMMARY_CHARS)
    scene = Scene(persona, language, app.now(), person.zone, asker=person.name, person=person.id, message="")
    lines = [f"## {say(language, 'prompt.summary')}", before.text] if before else []
    lines += [f"## {say(language, 'prompt.new_turns')}", *transcript(turns, scene)]
    messages = [Message("system", f"{persona.core}\n\n{task}"), Message("user", "\n".join(lines))]
    try:
        notes = meter.ask(messages, Notes, strong=True, timeout=_timeout(meter), max_tokens=SUMMARY_CHARS + 300)
    except Refused:
        return ""  # Asking again would be refused again, and no later turn would ever be covered.
    if not notes.summary.strip():
        raise Unusable("an empty summary")
    return shortened(notes.summary.strip(), SUMMARY_CHARS)


def _draw_facts(app: App, meter: Meter, due: SummaryDue, person: Person, unchanged: Guard) -> None:
    scope, conversation = due.place.scope, due.place.conversation
    # Facts are verbatim, so what is kept for only a day yields none.
    turns = [t for t in recent_turns(app, scope, conversation, limit=_TURNS_AT_ONCE) if t.person and not t.expires]
    for speaker in dict.fromkeys(turn.person for turn in turns):
        key = Shelf.FACTS.key(scope, speaker)
        book = app.table.get(key, FactBook) or FactBook()
        new = [turn for turn in turns if turn.person == speaker and turn.stamp > book.covers.get(conversation, 0)]
        if new:
            said = store.get_many(app, scope, [memory for turn in new for memory in turn.memories])
            lines = sorted((m for m in said if not m.described and is_evidence(m.text)), key=lambda m: m.time)
            learnt = _find(app, meter, person, book, lines) if lines else []
            app.table.update(key, FactBook, partial(_with, learnt, {conversation: new[-1].stamp}), guard=unchanged)


def _with(learnt: list[tuple[Fact, list[Fact]]], covers: dict[str, int], book: FactBook | None) -> FactBook:
    book = book or FactBook()
    for fact, replaced in learnt:
        book = book.learning(fact, replaced)
    return book.but(covers=book.covers | {name: max(stamp, book.covers.get(name, 0)) for name, stamp in covers.items()})


def _find(app: App, meter: Meter, person: Person, book: FactBook, lines: list[Memory]) -> list[tuple[Fact, list[Fact]]]:
    language, standing = person.language, [fact for fact in book.facts if not fact.closed]
    known = dict(enumerate(bearing_on(standing, " ".join(m.text for m in lines), limit=_KNOWN_FACTS), 1))
    numbered = dict(enumerate(lines, len(known) + 1))
    text = [
        f"## {say(language, 'prompt.known_facts')}",
        *(f"[{number}] {quoted(fact.text)}" for number, fact in known.items()),
        f"## {say(language, 'prompt.new_lines')}",
        *(f"[{n}] {dates.stamp(m.time, person.zone, language)} {quoted(m.text, 800)}" for n, m in numbered.items()),
    ]
    messages = [
        Message("system", app.shared(PersonaLibrary).template("facts", language)),
        Message("user", "\n".join(text)),
    ]
    try:
        findings = meter.ask(messages, Findings, strong=True, timeout=_timeout(meter), max_tokens=800)
    except (Refused, Unusable):
        return []
    learnt = []
    for found in sorted(findings.facts, key=lambda found: found.line):
        memory, words = numbered.get(found.line), found.quote.strip()
        if memory and 2 <= len(words) <= LONGEST and words in memory.text:
            fact = Fact(text=words, time=memory.time, sources=(memory.id,), journal=memory.journal)
            learnt.append(
                (fact, [known[number] for number in found.replaces if number in known and number != found.line])
            )
            known[found.line] = fact  # A later line in this batch can replace it.
    return learnt


def _timeout(meter: Meter) -> float:
    return max(_SECONDS, meter.config.timeout)
