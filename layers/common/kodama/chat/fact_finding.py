"""Drawing facts from people's own lines. The model points to a span of their words, and code checks that it is one."""

from collections.abc import Sequence
from functools import partial

from pydantic import BaseModel

from kodama.aws.keys import Shelf
from kodama.chat.page_writing import on_the_page, take_notes, write_page
from kodama.chat.summary_call import Summarising
from kodama.clipping import quoted
from kodama.conversation.page_facts import PageFact, read_page_facts
from kodama.conversation.turns import Turn
from kodama.llm.errors import Refused, Unusable
from kodama.memory import store
from kodama.memory.evidence import is_evidence
from kodama.memory.facts import LONGEST, Fact, FactBook, Topic, bearing_on
from kodama.memory.model import Memory
from kodama.memory.portrait import portrait
from kodama.people.directory import get_room
from kodama.people.model import Room, new_room
from kodama.texts import say
from kodama.when import dates

_KNOWN_FACTS, _PORTRAIT = 20, 1500
_LONGEST_NAME = 40
READ_OF_AN_ENTRY = 4000
Learnt = list[tuple[Fact, list[Fact]]]
"""Each new fact, with those that it is at odds with."""


class Found(BaseModel):
    line: int
    quote: str
    topic: Topic = "other"
    about: str = ""
    replaces: list[int] = []


class Findings(BaseModel):
    facts: list[Found] = []


def draw_facts(job: Summarising, turns: Sequence[Turn]) -> None:
    app, scope, conversation = job.app, job.place.scope, job.place.conversation
    room = None if job.place.private else get_room(app, scope) or new_room(job.place)
    # Facts are verbatim, so in private what is kept for only a day yields none. A room takes notes on it instead.
    turns = [
        turn for turn in turns if turn.person and (turn.person not in room.opted_out if room else not turn.expires)
    ]
    for speaker in dict.fromkeys(turn.person for turn in turns):
        key = Shelf.FACTS.key(scope, speaker)
        book = app.table.get(key, FactBook) or FactBook()
        new = [turn for turn in turns if turn.person == speaker and turn.stamp > book.covers.get(conversation, 0)]
        if new:
            said = store.get_many(app, scope, [memory for turn in new for memory in turn.memories])
            lines = sorted((m for m in said if not m.described and is_evidence(m.text)), key=lambda m: m.time)
            learnt: Learnt = []
            if lines and room:
                _for_the_page(job, room, book, lines)
            elif lines:
                learnt = _find(job, book, lines)
            app.table.update(key, FactBook, partial(_with, learnt, {conversation: new[-1].stamp}), guard=job.unchanged)


def _for_the_page(job: Summarising, room: Room, book: FactBook, lines: list[Memory]) -> None:
    passing, lasting = [it for it in lines if it.expires], [it for it in lines if not it.expires]
    facts = take_notes(job, room, passing) if passing else []
    facts += _quotes(job, room, book, lasting) if lasting else []
    write_page(job.app, room, lines[-1], facts, job.unchanged)


def _quotes(job: Summarising, room: Room, book: FactBook, lines: list[Memory]) -> list[PageFact]:
    """The new facts, and those on the page that they close. `book` has those that older releases drew in this room."""
    person, memories = lines[0].person, {memory.id: memory for memory in lines}
    on_page = [it for it in read_page_facts(job.app, room.place, person) if it.message not in memories]
    # What will expire is not "already known", or saying it again would not make it last.
    before = book.but(facts=(*book.facts, *(fact for fact in on_page if not fact.expires)))
    changed = [fact for fact in _with(_find(job, before, lines), {}, before).facts if fact not in before.facts]
    if older := {it.id: it for it in changed if not isinstance(it, PageFact) and it.sources[0] not in memories}:
        job.app.table.update(
            Shelf.FACTS.key(room.id, person),
            FactBook,
            lambda it: it and it.but(facts=tuple(older.get(fact.id, fact) for fact in it.facts)),
            guard=job.unchanged,
        )
    return [
        fact if isinstance(fact, PageFact) else on_the_page(fact, room, memories[fact.sources[0]], fact.id)
        for fact in changed
        if fact.id not in older
    ]


def learn_from(job: Summarising, memories: Sequence[Memory]) -> None:
    """From the person's own memories, wherever they came from. Those that have given a fact are not read again."""
    if not memories:
        return
    key = Shelf.FACTS.key(job.place.scope, job.person.id)
    book = job.app.table.get(key, FactBook) or FactBook()
    drawn_on = {source for fact in book.facts for source in fact.sources}
    if lines := [memory for memory in memories if memory.id not in drawn_on]:
        job.app.table.update(key, FactBook, partial(_with, _find(job, book, lines), {}), guard=job.unchanged)


def _with(learnt: Learnt, covers: dict[str, int], book: FactBook | None) -> FactBook:
    book = book or FactBook()
    for fact, replaced in learnt:
        book = book.learning(fact, replaced)
    return book.but(covers=book.covers | {name: max(stamp, book.covers.get(name, 0)) for name, stamp in covers.items()})


def _find(job: Summarising, book: FactBook, lines: list[Memory]) -> Learnt:
    language, zone = job.person.language, job.person.zone
    standing = [fact for fact in book.facts if not (fact.closed or fact.struck)]
    # "Moved to Leeds" shares no word with "I live in York", so each topic's latest facts are always in view.
    in_view = bearing_on(standing, " ".join(m.text for m in lines), limit=_KNOWN_FACTS)
    in_view += [fact for fact in portrait(standing, job.app.now(), _PORTRAIT) if fact not in in_view]
    # A diary is read newest first, so what ended an old fact may itself have ended since.
    ended = (fact for fact in book.facts if fact.closed and not fact.struck and fact.time > lines[0].time)
    in_view += sorted(ended, key=lambda fact: fact.time)[:_KNOWN_FACTS]
    known = dict(enumerate(in_view, 1))
    numbered = dict(enumerate(lines, len(known) + 1))
    text = [
        f"## {say(language, 'prompt.known_facts')}",
        *(f"[{n}] {fact.time.astimezone(zone):%Y-%m-%d} {quoted(fact.with_its_name)}" for n, fact in known.items()),
        f"## {say(language, 'prompt.new_lines')}",
        *(
            f"[{n}] {dates.stamp(m.time, zone, language)} {quoted(m.text, READ_OF_AN_ENTRY)}"
            for n, m in numbered.items()
        ),
    ]
    provenance = job.provenance(*(fact.cited for fact in known.values()), *(memory.cited for memory in lines))
    try:
        findings = job.ask(job.template("facts"), text, Findings, provenance, max_tokens=2000, strong=False)
    except (Refused, Unusable):
        return []
    learnt = []
    for found in sorted(findings.facts, key=lambda found: found.line):
        memory, words = numbered.get(found.line), found.quote.strip()
        if memory and 2 <= len(words) <= LONGEST and words in memory.text:
            # It holds no word of the model's, so it owes nothing to the rest of the prompt.
            fact = Fact(
                text=words, time=memory.time, edited=memory.edited, sources=(memory.id,), journal=memory.journal
            )
            name = found.about.strip()
            is_named = found.topic == "people" and len(name) <= _LONGEST_NAME and name in memory.text
            fact = fact.but(topic=found.topic, about=name if is_named else "", outside=bool(memory.import_id))
            learnt.append(
                (fact, [known[number] for number in found.replaces if number in known and number != found.line])
            )
            known[found.line] = fact  # A later line in this batch can replace it.
    return learnt
