"""What a file may leave open: which speaker is the person, and the order of day and month. Neither is ever guessed."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

from kodama.features.imports.dates import ORDERS, Open
from kodama.features.imports.entries import label
from kodama.features.imports.rows import Row, fault
from kodama.texts import Problem

_NAMES_SHOWN = 30


class Unclear(Problem):
    """An option would settle it. The chat offers the choices as buttons."""

    def __init__(self, problem: Problem, option: str, choices: Mapping[str, str]) -> None:
        super().__init__(problem.key, **problem.values)
        self.option = option
        self.choices = choices
        """Each value that the option may have, and how to show it."""


class Speakers:
    def __init__(self) -> None:
        self._rows: Counter[str] = Counter()
        self._doubtful: set[str] = set()
        self._theirs: set[str] = set()

    def note(self, row: Row, *, in_a_chat: bool) -> None:
        name = label(row.speaker)
        self._rows[name] += 1
        if name and row.side == "theirs":
            self._theirs.add(name)
        if name and in_a_chat and row.side != "ours":
            self._doubtful.add(name)

    @property
    def named(self) -> list[str]:
        """The likeliest to be the person first."""
        return sorted((name for name, _ in self._rows.most_common() if name), key=self._theirs.__contains__)

    def called(self, names: Sequence[str]) -> set[str]:
        wanted = {_comparable(name) for name in names}
        return {it for it in self._rows if it and it in names} or {it for it in self.named if _comparable(it) in wanted}

    def own(self, me: Sequence[str]) -> frozenset[str]:
        """The speakers who are the person. A row with no speaker always is."""
        named = self.named
        shown = ", ".join(name[:60] for name in named[:_NAMES_SHOWN]) + ", …" * (len(named) > _NAMES_SHOWN)
        choices = {name: name for name in named[:_NAMES_SHOWN]}
        if not me:
            if len(self._rows) > 1 or self._doubtful:
                raise Unclear(Problem("importing.who_is_me", names=shown), "me", choices)
            return frozenset({"", *named})
        own = self.called(me)
        if named and not own and "" not in self._rows:
            raise Unclear(Problem("importing.me_not_found", me=", ".join(me), names=shown), "me", choices)
        return frozenset({"", *own})


class DateOrder:
    """Narrows down, date by date, the one order that fits a whole chat or diary."""

    def __init__(self, chosen: str) -> None:
        self._chosen, self._possible = chosen, [chosen] if chosen else list(ORDERS)
        self._first_to_differ: dict[tuple[str, str], tuple[Row, Open]] = {}
        self.was_needed = False

    def note(self, row: Row) -> None:
        if not isinstance(when := row.when, Open):
            return
        self.was_needed = True
        self._possible = [order for order in self._possible if order in when.readings]
        if not self._possible:
            cause = "wrong_order" if self._chosen else "mixed_order"
            raise fault(cause, row.file, row.line, when.written, order=self._chosen)
        for pair in combinations(self._possible, 2):
            if when.readings[pair[0]] != when.readings[pair[1]]:
                self._first_to_differ.setdefault(pair, (row, when))

    def settled(self) -> str:
        for pair, (row, when) in self._first_to_differ.items():
            if set(pair) <= set(self._possible):
                days = {order: f"{when.readings[order]:%Y-%m-%d}" for order in self._possible}
                flags = ", ".join(f"--date-order {order} ({day})" for order, day in days.items())
                problem = fault("ambiguous_date", row.file, row.line, when.written, choices=flags)
                raise Unclear(problem, "date_order", days)
        return self._possible[0]


def _comparable(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKC", name).casefold() if c.isprintable() and not c.isspace())
