"""From files to parts that are ready to store. Everything is read and checked first, and kept on disk meanwhile."""

import codecs
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, TypeVar

from pydantic import TypeAdapter

from kodama.features.imports.choosing import Choice, Chosen, Input, choose
from kodama.features.imports.entries import Entry, entries_of, has_words, label
from kodama.features.imports.format import Kind
from kodama.features.imports.former import with_former_readings
from kodama.features.imports.questions import DateOrder, Speakers, Unclear
from kodama.features.imports.rows import Options, Row, fault
from kodama.features.imports.spool import Spool
from kodama.ids import digest_of_list
from kodama.llm.prompt import well_formed
from kodama.people.model import Person
from kodama.records import Record
from kodama.texts import Problem

Texted = TypeVar("Texted", Row, Entry)

PART_ROWS = 2000
_PART_CHARS = 1_000_000
_SAMPLE = 50
_ROWS, _ENTRIES = TypeAdapter(list[Row]), TypeAdapter(list[Entry])
# A byte order mark wins over a named encoding.
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


class Summary(Record):
    """What an input holds."""

    id: str
    """The same rows give the same id, so running an interrupted import again carries on with it."""
    name: str
    formats: tuple[str, ...]
    me: tuple[str, ...]
    rows: int
    own: int
    first: datetime
    last: datetime
    skipped: int = 0
    """Stickers, photos and empty rows."""
    undated: int = 0
    passed_over: dict[str, int] = {}
    """Files, by their suffix."""
    no_effect: tuple[str, ...] = ()
    """The options that changed nothing, as they are typed."""


@dataclass
class Source:
    """One chat or one diary."""

    where: range = range(0)
    earliest: Entry | None = None
    sample: tuple[str, ...] = ()
    """The ids of its first entries and of some from all through it, to find an earlier import of it by."""


class Reading(NamedTuple):
    summary: Summary
    speakers: frozenset[str]
    sources: Sequence[Source]
    spool: Spool[Entry]

    def parts(self, source: Source) -> Iterator[list[Entry]]:
        return self.spool.read(source.where)

    def entries(self) -> Iterator[Entry]:
        return (entry for source in self.sources for part in self.parts(source) for entry in part)

    def is_own(self, entry: Entry) -> bool:
        return not entry.speaker or entry.speaker in self.summary.me


@contextmanager
def read(given: Input, options: Options, person: Person) -> Iterator[Reading]:
    """Raises Problem for a fault in the input, and Unclear for what only the person can say."""
    with closing(Spool(_ENTRIES)) as spool:
        with ExitStack() as cleanup:
            reader = _Reader(choose(given, options.encoding, cleanup), options, person, spool)
            reading = reader.read(well_formed(given.name)[:200])
        yield reading


class _Reader:
    def __init__(self, choice: Choice, options: Options, person: Person, spool: Spool[Entry]) -> None:
        self._choice, self._options, self._person, self._spool = choice, options, person, spool
        self._speakers = Speakers()
        self._entries: Counter[str] = Counter()
        """By speaker."""
        self._times: list[datetime] = []
        self._formats: dict[str, None] = {}
        self._skipped = self._undated = 0
        self._used: set[str] = set()

    def read(self, name: str) -> Reading:
        sources = [source for files in _grouped(self._choice.chosen) if (source := self._source(files)).earliest]
        own = self._speakers.own(self._options.me)
        if not sources:
            kinds = ", ".join(f"{suffix} × {count:,}" for suffix, count in self._choice.passed_over.most_common(8))
            cause = "nothing_found" if self._choice.chosen or not kinds else "nothing_readable"
            raise Problem(f"importing.{cause}", file=name, kinds=kinds)
        ids = (entry.id for source in sources for part in self._spool.read(source.where) for entry in part)
        summary = Summary(
            id=digest_of_list(ids, length=8),
            name=name,
            formats=tuple(self._formats),
            me=tuple(sorted(own - {""})),
            rows=self._entries.total(),
            own=sum(self._entries[speaker] for speaker in own),
            first=self._times[0].replace(microsecond=0),
            last=self._times[-1].replace(microsecond=0),
            skipped=self._skipped,
            undated=self._undated,
            passed_over=dict(self._choice.passed_over.most_common()),
            no_effect=tuple(self._without_effect()),
        )
        return Reading(summary, frozenset(self._entries), sources, self._spool)

    def _source(self, files: Sequence[Chosen]) -> Source:
        """The rows wait on disk until the last of them has had its say on the order of day and month."""
        order, source = DateOrder(self._options.date_order), Source()
        with closing(Spool(_ROWS)) as waiting:
            where = waiting.add(_in_parts(row for chosen in files for row in self._rows(chosen, order)))
            rows = (row for part in waiting.read(where) for row in part)
            entries = entries_of(rows, order.settled(), self._person.id, self._person.zone)
            source.where = self._spool.add(self._counted(part, source) for part in _in_parts(entries))
        if order.was_needed:
            self._used.add("date_order")
        return source

    def _rows(self, chosen: Chosen, order: DateOrder) -> Iterator[Row]:
        format, file, has_entries = chosen.format, replace(chosen.file), False
        rows = format.read(file, self._options)
        for row in with_former_readings(file, rows) if format.kind is Kind.NOTES else rows:
            if row.when is None and has_words(row.text):
                if not self._options.skip_undated:
                    raise Unclear(fault("undated", row.file, row.line), "skip_undated", {"yes": ""})
                self._undated += 1
                continue
            self._speakers.note(row, in_a_chat=format.kind is Kind.CHAT)
            if not has_words(row.text):
                self._skipped += 1
                continue
            order.note(row)
            has_entries = True
            yield row._replace(text=well_formed(row.text), speaker=label(row.speaker), id=label(row.id))
        if has_entries:
            self._formats[format.name] = None
        elif file.beside:
            self._choice.pass_over([file])
        if file.named_encoding and not file.is_binary and not file.start.startswith(_MARKS):
            self._used.add("encoding")

    def _counted(self, part: list[Entry], source: Source) -> list[Entry]:
        self._entries.update(entry.speaker for entry in part)
        earliest, latest = min(part, key=_time), max(part, key=_time)
        self._times = sorted((*self._times[:1], *self._times[-1:], earliest.time, latest.time))
        some = part[:: len(part) // _SAMPLE + 1] + part[:_SAMPLE] if source.earliest is None else part[::500]
        source.sample += tuple(entry.id for entry in some)
        source.earliest = min(source.earliest or earliest, earliest, key=_time)
        return part

    def _without_effect(self) -> Iterator[str]:
        options, speakers = self._options, self._speakers
        yield from (f"--me {name}" for name in options.me if not speakers.called([name]))
        helped = speakers.named if "line" in self._formats else ()
        yield from (f"--speaker {name}" for name in options.speakers if name not in helped)
        if options.date_order and "date_order" not in self._used:
            yield f"--date-order {options.date_order}"
        if options.encoding and "encoding" not in self._used:
            yield f"--encoding {options.encoding}"
        if options.skip_undated and not self._undated:
            yield "--skip-undated"


def _grouped(chosen: Sequence[Chosen]) -> list[list[Chosen]]:
    """The pages of one format are one diary, and each other file stands alone. Diaries come first."""
    diaries: dict[str, list[Chosen]] = {}
    for it in (it for it in chosen if it.format.kind is Kind.NOTES):
        diaries.setdefault(it.format.name, []).append(it)
    return [*diaries.values(), *([it] for it in chosen if it.format.kind is not Kind.NOTES)]


def _in_parts(items: Iterable[Texted]) -> Iterator[list[Texted]]:
    part: list[Texted] = []
    chars = 0
    for item in items:
        part.append(item)
        chars += len(item.text)
        if len(part) >= PART_ROWS or chars >= _PART_CHARS:
            yield part
            part, chars = [], 0
    if part:
        yield part


def _time(entry: Entry) -> datetime:
    return entry.time
