"""Putting what people say in a room on their pages: at once where code can tell, and otherwise with the summary."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from pydantic import BaseModel

from kodama.app import App
from kodama.aws.table import Guard
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.chat.summary_call import Summarising
from kodama.clipping import clipped, quoted
from kodama.conversation import page_facts
from kodama.conversation.friend_book import Page
from kodama.conversation.page_facts import CAUGHT, PageFact
from kodama.conversation.summaries import DAY_NOTES_KEPT_FOR
from kodama.guard.screen import Verdict
from kodama.llm.errors import Refused, Unusable
from kodama.memory.disclosures import disclosure_in, is_about_health
from kodama.memory.facts import LONGEST, Fact, Topic
from kodama.memory.model import Memory
from kodama.memory.terms import normalise
from kodama.messages.channel import ChannelDown
from kodama.messages.incoming import Place
from kodama.people.directory import change_room
from kodama.people.model import Room, new_room
from kodama.personas.templates import fill
from kodama.records import NewerFormat
from kodama.requests.phrases import sentences
from kodama.when import dates

_NOTE_CHARS = 80
_MOST_NOTES = 8
_MOST_NAMES = 3
# In bytes, which weighs the two languages about alike. A note may well hold a shorter one, such as "Vegan."
_A_SENTENCE = 12


class Note(BaseModel):
    line: int
    note: str
    topic: Topic = "other"


class PageNotes(BaseModel):
    notes: list[Note] = []


def catch_facts(ctx: ChatContext, memories: Sequence[Memory]) -> None:
    """After a room's message is stored. It takes no model call, and is safe to repeat."""
    if ctx.place.private or not memories:
        return
    room = _with_openness(ctx)
    for memory in memories:
        words = "" if memory.described else disclosure_in(memory.text)
        if words and screening.judge(ctx, memory.text) is Verdict.OK:
            fact = Fact(text=clipped(words, LONGEST), time=memory.time, sources=(memory.id,))
            fact = fact.but(topic="health" if is_about_health(words) else "other")
            # No model has judged it, so even at full privacy it doesn't stay for good.
            expires = memory.expires or memory.time + DAY_NOTES_KEPT_FOR
            write_page(ctx.app, room, memory, [on_the_page(fact, room, memory, CAUGHT, expires)], ctx.unchanged)


def take_notes(job: Summarising, room: Room, lines: Sequence[Memory]) -> list[PageFact]:
    """For lines that will expire. They alone are in view, so that unsending one costs no other batch's notes."""
    language, numbered = job.person.language, dict(enumerate(lines, 1))
    text = [
        f"[{n}] {dates.stamp(m.time, job.person.zone, language)} {quoted(m.text, 800)}" for n, m in numbered.items()
    ]
    task, provenance = (
        fill(job.template("page_notes"), max_chars=_NOTE_CHARS),
        job.provenance(*(m.cited for m in lines)),
    )
    try:
        answer = job.ask(task, text, PageNotes, provenance, max_tokens=1000, strong=False)
    except (Refused, Unusable):
        return []
    notes = []
    for position, found in enumerate(answer.notes[:_MOST_NOTES]):
        memory, note = numbered.get(found.line), " ".join(found.note.split())
        if memory and 2 <= len(note) <= _NOTE_CHARS and not any(_copies(note, line.text) for line in lines):
            fact = Fact(text=note, time=memory.time, topic=found.topic, sources=provenance.cited.sources)
            expires = memory.time + DAY_NOTES_KEPT_FOR
            notes.append(on_the_page(fact, room, memory, f"note{position}", expires).but(noted=True))
    return notes


def on_the_page(fact: Fact, room: Room, memory: Memory, part: str, expires: datetime | None = None) -> PageFact:
    shared = room.open_since is not None and room.open_since <= memory.time
    whose = {"person": memory.person, "said_in": room.place, "message": memory.id}
    return PageFact.model_validate(dict(fact) | whose | {"part": part, "shared": shared, "expires": expires})


def write_page(app: App, room: Room, last: Memory, facts: Sequence[PageFact], unchanged: Guard | None) -> None:
    """`last` is the latest of the messages that the facts come from."""
    with suppress(NewerFormat):
        if facts:
            _add_name(app, room.place, last.person, last.speaker, unchanged)
            page_facts.put_facts(app, facts, unchanged)
            page_facts.tidy(app, room.place, last.person)


def _add_name(app: App, place: Place, person: str, name: str, unchanged: Guard | None) -> None:
    """Discord gives a server nickname with a command, and an account's own name with an ordinary message."""

    def named(page: Page | None) -> Page:
        page = page or Page()
        names = (*(other for other in page.shown_names if other != name), *filter(None, [name]))
        return page.but(shown_names=names[-_MOST_NAMES:])

    app.table.update(page_facts.page_key(place, person), Page, named, guard=unchanged)


def _with_openness(ctx: ChatContext) -> Room:
    """A job reads messages later, and must then know which of them the whole server could read."""
    room = ctx.room or new_room(ctx.place)
    with suppress(ChannelDown):
        if (is_open := ctx.channel.check_open(ctx.place)) != bool(room.open_since):
            return change_room(ctx.app, ctx.place, lambda it: it.but(open_since=ctx.time if is_open else None))
        return room
    return room.but(open_since=None)


def _copies(note: str, message: str) -> bool:
    """Whether it holds a whole sentence of the message, which light privacy has promised to let go."""
    said = (_letters(sentence) for sentence in sentences(message))
    return any(len(sentence.encode()) >= _A_SENTENCE and sentence in _letters(note) for sentence in said)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, normalise(text)))
