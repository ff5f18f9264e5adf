"""The part of an export that is for reading: a folder of Markdown for each person and room. Restore ignores it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from itertools import groupby
from typing import TypeVar

from kodama.aws.keys import Folder, Shelf
from kodama.conversation.friend_book import Page
from kodama.conversation.summaries import Summary
from kodama.conversation.turns import Turn
from kodama.features.archive.contents import people_in, rooms_in
from kodama.inventory.rows import Archive, File, Row
from kodama.memory.facts import FactBook
from kodama.memory.model import Memory
from kodama.records import Record
from kodama.schedules.reminder import Reminder
from kodama.texts import Language, say

R = TypeVar("R", bound=Record)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#]|^[-+=]|(?<=\d)[.)](?=\s|$)")


@dataclass
class _Belongings:
    title: str
    zone: tzinfo
    language: Language
    rows: list[Row] = field(default_factory=list)
    files: list[File] = field(default_factory=list)

    def on(self, shelf: Shelf, kind: type[R]) -> list[R]:
        return [kind.model_validate(row.data) for row in self.rows if row.shelf is shelf]

    def when(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.zone):%Y-%m-%d %H:%M}"

    def say(self, key: str) -> str:
        return say(self.language, f"archive.{key}")


def readable_pages(archive: Archive, language: Language) -> dict[str, str]:
    pages, index = {}, [say(language, "archive.readme")]
    if archive.unreadable:
        index += [say(language, "archive.unreadable", count=len(archive.unreadable))]
        index += [verbatim("\n".join(archive.unreadable))]
    for owner, belongings in _by_owner(archive, language).items():
        links = []
        for name, write in _PAGES.items():
            if blocks := list(write(belongings)):
                path, title = f"readable/{owner}/{name}.md", belongings.say(f"page_{name}")
                pages[path] = "\n\n".join((f"# {title}: {inline(belongings.title)}", *blocks)) + "\n"
                links.append(f"- [{title}]({path})")
        index += [f"## {inline(belongings.title)}", "\n".join(links)] if links else []
    return {"README.md": "\n\n".join(index) + "\n", **pages}


def _by_owner(archive: Archive, language: Language) -> dict[str, _Belongings]:
    people = people_in(archive)
    zone = people[0].zone if people else UTC
    owners: dict[str, _Belongings] = defaultdict(lambda: _Belongings(say(language, "archive.shared"), zone, language))
    for person in people:
        owners[person.id] = _Belongings(f"{person.name} ({person.account})".lstrip(), person.zone, language)
    for room in rooms_in(archive):
        owners[room.id] = _Belongings(say(language, "archive.room", id=room.place.conversation), zone, language)
    for row in archive.rows:
        owners[row.owner].rows.append(row)
    for file in archive.files:
        if file.owner in owners and file.text is not None:
            owners[file.owner].files.append(file)
    return owners


def _memories(of: _Belongings) -> Iterator[str]:
    memories = sorted(of.on(Shelf.MEMORY, Memory), key=lambda memory: memory.time)
    for day, said in groupby(memories, lambda memory: of.when(memory.time)[:-6]):
        yield f"## {day}"
        for memory in said:
            who = of.say("described") if memory.described else inline(memory.speaker)
            yield f"**{of.when(memory.time)[-5:]}** {who}\n{quotation(memory.text)}"


def _conversations(of: _Belongings) -> Iterator[str]:
    for conversation, turns in groupby(of.on(Shelf.TURN, Turn), lambda turn: turn.conversation):
        yield f"## {inline(conversation)}"
        for turn in turns:
            for name, text in ((turn.name, turn.text), *((reply.name, reply.text) for reply in turn.replies)):
                if text:
                    yield f"**{of.when(turn.time)}** {inline(name)}\n{quotation(text)}"


def _impressions(of: _Belongings) -> Iterator[str]:
    for fact in (fact for book in of.on(Shelf.FACTS, FactBook) for fact in book.facts):
        until = f" – {of.when(fact.closed)}" if fact.closed else ""
        yield f"**{of.say('fact')}** {of.when(fact.time)}{until}\n{quotation(fact.text)}"
    for page in of.on(Shelf.PAGE, Page):
        if page.profile:
            yield f"**{of.say('profile')}** {inline(page.name)}\n{quotation(page.profile)}"
        for character, impression in page.impressions.items():
            yield f"**{of.say('impression')}** {inline(character)}\n{quotation(impression.text)}"
    for summary in (summary for summary in of.on(Shelf.SUMMARY, Summary) if not summary.checkpoint):
        yield f"**{of.say('summary')}** {inline(summary.character)}\n{quotation(summary.text)}"


def _reminders(of: _Belongings) -> Iterator[str]:
    for reminder in of.on(Shelf.REMINDER, Reminder):
        if reminder.next:
            repeats = of.say("repeats") if reminder.rule else ""
            yield f"**{of.when(reminder.next)}** {repeats}\n{quotation(reminder.words)}"


def _files_in(folder: Folder) -> Callable[[_Belongings], Iterator[str]]:
    return lambda of: (f"## {inline(f.name)}\n\n{verbatim(f.text or '')}" for f in of.files if f.folder is folder)


_PAGES: dict[str, Callable[[_Belongings], Iterator[str]]] = {
    "memories": _memories,
    "conversations": _conversations,
    "impressions": _impressions,
    "reminders": _reminders,
    "mission": _files_in(Folder.MISSIONS),
    "notes": _files_in(Folder.VAULTS),
}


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
