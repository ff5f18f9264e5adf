"""Going over every match, for "how often", "list them", "the first time" and "how did it change".

Code can count the entries that mention a thing, but not tell for sure that it was done. So a survey says what it
counted, and marks the entries that read like a plan or a miss.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, tzinfo
from itertools import islice

import numpy as np

from kodama.app import App
from kodama.memory import keywords, lookup, passages, selection
from kodama.memory.happenings import day_told_of
from kodama.memory.hits import Hit, fetch
from kodama.memory.intents import Intent, only_asks
from kodama.memory.model import Memory
from kodama.memory.passages import Span
from kodama.memory.periods import Period
from kodama.memory.signals import DAYS_AFTER, written_in
from kodama.memory.terms import as_speaker, normalise, terms, words
from kodama.memory.view import Mask, Places, View

_MOST_READ = 300
_AT_AN_END = 6
# Lines get shorter before any is left out.
_LENGTHS = (passages.LONGEST, 200, 100, 0)
_DOUBT = re.compile(
    r"サボ|さぼ|休[みんむ]|休館|中止|延期|キャンセル|断念|[行い][かけ](?:な|ず|れ)|きな[かい]|そびれ|[やあ]め(?:た|とい|てお)"
    r"|予定|つもり|明日|あした|来週|来月|今度|(?:たい|こう|よう|なきゃ)(?:な|かな|と|\W*$)|らしい|\?"
    r"|\b(?:skip\w*|missed|cancel\w*|postponed|(?:did|could)(?:n't| not)"
    r"|will|i'll|plan\w*|tomorrow|next|want to|should)\b"
)


@dataclass(frozen=True)
class Wanted:
    intent: Intent
    choices: tuple[tuple[str, ...], ...]
    """A match has all the words of any one choice."""
    period: Period | None = None
    everyones: bool = False
    """The others in a room, or in an imported chat, count too."""


@dataclass(frozen=True)
class Match:
    hit: Hit
    day: date
    """When it happened, if the entry says, and otherwise when it was written."""
    exact: bool
    """It has the words. Otherwise only a search key or a related word says that it is on the subject."""
    doubtful: bool


@dataclass(frozen=True)
class Survey:
    wanted: Wanted
    shown: tuple[Match, ...]
    """Oldest first."""
    days: tuple[date, ...]
    """One for each entry that has the words."""
    doubtful: int
    related: int
    approximate: bool
    """There were too many to read, so the index alone counted most of them."""

    @property
    def left_out(self) -> int:
        return len(self.days) + self.related - len(self.shown)

    @property
    def by_stretch(self) -> dict[str, int]:
        """The count for each month, or for each year if there are many months."""
        months = Counter(f"{day:%Y-%m}" for day in self.days)
        return months if len(months) <= 24 else Counter(f"{day:%Y}" for day in self.days)


def survey(app: App, view: View, wanted: Wanted, room: int) -> Survey:
    zone, period = view.query.zone, wanted.period
    wanted, counted = _whose(view, wanted)
    if period:
        written_late = written_in(view, Period(period.end, period.end + timedelta(DAYS_AFTER)), zone)
        counted &= written_in(view, period, zone) | (written_late & view["looks_back"])
    exact = counted & np.logical_or.reduce([lookup.may_have(view, choice) for choice in wanted.choices])
    related = counted & ~exact & np.logical_or.reduce([_on_the_subject(view, choice) for choice in wanted.choices])
    read = _spread(view, exact, _MOST_READ)
    unread = exact.copy()
    unread[read] = False
    memories = fetch(app, view, [*read, *_spread(view, related, _MOST_READ // 3)])
    found = (_match(memory, wanted, zone, related=bool(related[place])) for place, memory in memories.items())
    matches = [it for it in found if it and (not period or period.start <= it.day < period.end)]
    matches.sort(key=lambda match: (match.day, match.hit.memory.time))
    others = view["time"][unread & written_in(view, period, zone) if period else unread]
    days = [*(it.day for it in matches if it.exact), *(datetime.fromtimestamp(it, zone).date() for it in others)]
    return Survey(
        wanted,
        shown=tuple(_shown(matches, wanted.intent, room)),
        days=tuple(sorted(days)),
        doubtful=sum(match.exact and match.doubtful for match in matches),
        related=sum(not match.exact for match in matches),
        approximate=bool(len(others)),
    )


def _whose(view: View, wanted: Wanted) -> tuple[Wanted, Mask]:
    """The asker's own entries, unless they have none or name someone who speaks, whose name is then not counted."""

    def is_a_speaker(word: str) -> bool:
        return bool(terms(word)) and bool(view.having(list(map(as_speaker, terms(word)))).any())

    choices = tuple(tuple(word for word in choice if not is_a_speaker(word)) for choice in wanted.choices)
    told, person = view["evidence"] & ~view["described"], view.query.person
    if any(choices) and choices != wanted.choices:
        return replace(wanted, choices=tuple(filter(None, choices))), told
    own = told & view.said_by(person)
    return wanted, own if (person in view.scopes or own.any()) and not wanted.everyones else told


def _on_the_subject(view: View, choice: Sequence[str]) -> Mask:
    found = np.full(len(view), any(map(terms, choice)))
    # Of a compound, its first word is enough: 陶芸 for 陶芸教室.
    for word in (word for spelt in choice for word in islice(words(spelt), 1)):
        holding = view.having(word)
        holding[keywords.hinting_at(view, word)] = True
        found &= holding
    return found


def _spread(view: View, among: Mask, most: int) -> Places:
    """All of them, or the first few, the last few and an even share of those between."""
    places = np.flatnonzero(among)
    places = places[np.argsort(view["time"][places], kind="stable")]
    if len(places) <= most:
        return places
    between = np.linspace(_AT_AN_END, len(places) - _AT_AN_END - 1, most - 2 * _AT_AN_END).astype(int)
    return np.concatenate([places[:_AT_AN_END], places[between], places[-_AT_AN_END:]])


def _match(memory: Memory, wanted: Wanted, zone: tzinfo, *, related: bool) -> Match | None:
    text, written = memory.text, memory.time.astimezone(zone).date()
    choice = next((choice for choice in wanted.choices if lookup.has(text, choice)), None)
    if (choice is None and not related) or only_asks(text):
        return None
    sentences = lookup.sentences_with(text, choice) if choice else [keywords.hinting_sentence(memory, wanted.choices)]
    sure = [sentence for sentence in sentences if not _DOUBT.search(normalise(sentence.of(text)))]
    sentence = (sure or sentences)[0]
    hit = Hit(memory, memory.importance, choice is not None, (sentence,))
    return Match(hit, day_told_of(sentence.of(text), written), exact=choice is not None, doubtful=not sure)


def _shown(matches: list[Match], intent: Intent, room: int) -> list[Match]:
    if intent in (Intent.FIRST, Intent.LAST):
        matches = _one_end(matches) if intent is Intent.FIRST else _one_end(matches[::-1])[::-1]
    # A change is understood from a few entries read whole, and a count from every entry's one sentence.
    for length in _LENGTHS[:2] if intent is Intent.CHANGE else _LENGTHS:
        lines = [replace(it, hit=replace(it.hit, passages=(_widened(it.hit, length),))) for it in matches]
        if selection.size_of(line.hit for line in lines) <= room:
            return lines
    if intent is not Intent.CHANGE and sum(line.exact for line in lines) not in (0, len(lines)):
        exact = [line for line in lines if line.exact]
        if selection.size_of(line.hit for line in exact) > room // 2:
            return _shown([match for match in matches if match.exact], intent, room)
    few = lines
    while len(few) > 1 and selection.size_of(line.hit for line in few) > room:
        few = one_a_stretch(lines, len(few) * 9 // 10)
    return few


def _one_end(matches: list[Match]) -> list[Match]:
    """Up to the third that is beyond doubt, since plans and wishes come before the first time."""
    sure = [number for number, match in enumerate(matches) if match.exact and not match.doubtful]
    return matches[: max(sure[:3][-1] + 1 if sure else 0, _AT_AN_END)]


def _widened(hit: Hit, length: int) -> Span:
    return passages.around(hit.memory.text, hit.passages[0], length)


def one_a_stretch(matches: Sequence[Match], most: int) -> list[Match]:
    """The first, the last and any turning point, and then the weightiest of each equal run of matches."""
    if len(matches) <= most:
        return list(matches)
    stretches = np.array_split(np.arange(len(matches)), most)
    turning = [number for number, match in enumerate(matches) if match.hit.score > 1]
    best = [int(max(stretch, key=lambda number: matches[number].hit.score)) for stretch in stretches]
    kept = list(dict.fromkeys((0, len(matches) - 1, *(turning if len(turning) < most else ()), *best)))[:most]
    return [matches[number] for number in sorted(kept)]
