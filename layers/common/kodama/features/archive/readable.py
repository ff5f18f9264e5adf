"""The part of an export that is for reading: a folder of Markdown for each person and room. Restore ignores it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any

from kodama.aws.keys import Folder, Shelf
from kodama.conversation.friend_book import Page
from kodama.conversation.page_facts import PageFact
from kodama.conversation.summaries import Summary
from kodama.conversation.turns import Turn
from kodama.inventory.rows import File
from kodama.memory.facts import FactBook
from kodama.memory.model import Memory
from kodama.schedules.follow_ups import Book
from kodama.schedules.reminder import Reminder
from kodama.texts import Language, say

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#]|^[-+=]|(?<=\d)[.)](?=\s|$)")


@dataclass(frozen=True)
class Reader:
    zone: tzinfo
    language: Language

    def when(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.zone):%Y-%m-%d %H:%M}"

    def say(self, key: str) -> str:
        return say(self.language, f"archive.{key}")


Data = Mapping[str, Any]
Writer = Callable[[Reader, Data], Iterator[str]]
"""The blocks of Markdown for one record, after the heading that it belongs under."""


def path_of(owner: str, page: str) -> str:
    return f"readable/{owner}/{page}.md"


def photo_path(reader: Reader, photo: Memory) -> str:
    return f"readable/{photo.scope}/photos/{photo.time.astimezone(reader.zone):%Y-%m-%d-%H%M}-{photo.id}.jpg"


def title(language: Language, page: str, owner: str) -> str:
    return f"# {say(language, f'archive.page_{page}')}: {inline(owner)}\n"


def is_heading(block: str) -> bool:
    return block.startswith("## ")


def readme(language: Language, owners: Iterable[tuple[str, str, Sequence[str]]], unreadable: Sequence[str]) -> str:
    """Each owner comes as its id, its title and its pages."""
    blocks = [say(language, "archive.readme")]
    if unreadable:
        blocks += [say(language, "archive.unreadable", count=len(unreadable)), verbatim("\n".join(unreadable))]
    for owner, name, pages in owners:
        links = [f"- [{say(language, f'archive.page_{page}')}]({path_of(owner, page)})" for page in pages]
        blocks += [f"## {inline(name)}", "\n".join(links)] if links else []
    return "\n\n".join(blocks) + "\n"


def memory(reader: Reader, said: Memory) -> Iterator[str]:
    day, _, time = reader.when(said.time).partition(" ")
    yield f"## {day}"
    yield f"**{time}** {reader.say('described') if said.described else inline(said.speaker)}\n{quotation(said.text)}"


def file(stored: File) -> Iterator[str]:
    if stored.text is not None:
        yield f"## {inline(stored.name)}"
        yield verbatim(stored.text)


def _turn(reader: Reader, data: Data) -> Iterator[str]:
    turn = Turn.model_validate(data)
    yield f"## {inline(turn.conversation)}"
    for name, text in ((turn.name, turn.text), *((reply.name, reply.text) for reply in turn.replies)):
        if text:
            yield f"**{reader.when(turn.time)}** {inline(name)}\n{quotation(text)}"
    if turn.removed:
        yield f"*{say(reader.language, f'memories.removed_{turn.removed}')}*"


def _facts(reader: Reader, data: Data) -> Iterator[str]:
    for fact in FactBook.model_validate(data).facts:
        until = f" – {reader.when(fact.closed)}" if fact.closed else ""
        yield f"**{reader.say('fact')}** {reader.when(fact.time)}{until}\n{quotation(fact.text)}"


def _page_fact(reader: Reader, data: Data) -> Iterator[str]:
    fact = PageFact.model_validate(data)
    until = f" – {reader.when(fact.closed)}" if fact.closed else ""
    yield f"**{reader.say('noted' if fact.noted else 'fact')}** {reader.when(fact.time)}{until}\n{quotation(fact.text)}"


def _page(reader: Reader, data: Data) -> Iterator[str]:
    page = Page.model_validate(data)
    if page.profile:
        yield f"**{reader.say('profile')}** {inline(page.name)}\n{quotation(page.profile)}"
    for character, impression in page.impressions.items():
        yield f"**{reader.say('impression')}** {inline(character)}\n{quotation(impression.text)}"


def _summary(reader: Reader, data: Data) -> Iterator[str]:
    if not (summary := Summary.model_validate(data)).checkpoint:
        yield f"**{reader.say('summary')}** {inline(summary.character)}\n{quotation(summary.text)}"


def _reminder(reader: Reader, data: Data) -> Iterator[str]:
    if (reminder := Reminder.model_validate(data)).next:
        repeats = reader.say("repeats") if reminder.rule else ""
        yield f"**{reader.when(reminder.next)}** {repeats}\n{quotation(reminder.words)}"


def _follow_ups(reader: Reader, data: Data) -> Iterator[str]:
    for it in Book.model_validate(data).open:
        yield f"**{reader.when(it.over)}** {say(reader.language, 'follow_ups.button')}\n{quotation(it.words)}"


# The pages that follow the memories, in order, and what each is written from.
FROM_SHELVES: tuple[tuple[str, Shelf, Writer], ...] = (
    ("conversations", Shelf.TURN, _turn),
    ("impressions", Shelf.FACTS, _facts),
    ("impressions", Shelf.PAGE, _page),
    ("impressions", Shelf.PAGE_FACT, _page_fact),
    ("impressions", Shelf.SUMMARY, _summary),
    ("reminders", Shelf.REMINDER, _reminder),
    ("reminders", Shelf.FOLLOW_UPS, _follow_ups),
)
FROM_FOLDERS = (("mission", Folder.MISSIONS), ("notes", Folder.VAULTS))


def inline(text: str) -> str:
    return " ".join(_lines(text))


def quotation(text: str) -> str:
    return "  \n".join(f"> {line}" for line in _lines(text))


def verbatim(text: str) -> str:
    """For a file that has a syntax of its own."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{_CONTROL.sub('', text).rstrip()}\n{fence}"


def _lines(text: str) -> list[str]:
    return [_MARKUP.sub(r"\\\g<0>", _CONTROL.sub("", line).strip()) for line in text.splitlines()]
