"""When a second copy of a text is excused: the platform took the first, and nothing could tell the next delivery so."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta

from kodama.clock import Clock
from kodama.messages.incoming import Incoming

from .running import Invocation, current
from .weather import Call

_CLOCK_SKEW = timedelta(seconds=4)
_TOO_LATE_FOR_A_RETRY = timedelta(seconds=20)


@dataclass
class _Taken:
    """One part of an answer, which a platform has taken."""

    by: Invocation
    event: Incoming
    """The one that it was sent for."""
    provable: bool
    """The platform can still be asked about it: by a retry key, or in a history that the bot may read."""
    retried_in_time: bool
    """If the function died now, everything that could be had been done to bring the event back within LINE's minute."""
    stored: set[Invocation] = field(default_factory=set)
    """Those that have written a receipt since they learned of it."""
    unheard: bool = False
    """The platform's answer was lost."""
    told: list[Invocation] = field(default_factory=list)
    """Those to which LINE has since refused the token while it was fresh."""
    withdrawn: bool = False
    """A forgetting has since taken the held text, without which the platform can't be asked about it."""

    @property
    def left_no_record(self) -> bool:
        knew = self.told if self.unheard else [self.by, *self.told]
        if any(one in self.stored or not (one.dead or {"dynamodb", "s3"} <= one.failed) for one in knew):
            return False
        return self.withdrawn or (not self.provable and (self.retried_in_time or not self.by.dead))


class Copies:
    def __init__(self, clock: Clock) -> None:
        self.excused: Counter[tuple[int, str]] = Counter()
        """By the event's number and the part."""
        self._clock = clock
        self._taken: dict[tuple[int, str], _Taken] = {}
        self._latest: dict[Invocation, list[_Taken]] = {}
        self._hastened: set[Invocation] = set()

    def taken(self, call: Call, event: Incoming, parts: list[tuple[int, str]], *, last_try: bool) -> None:
        invocation, ticket = current.get(), event.ticket
        by_token = call.name.endswith("reply")
        too_late = by_token and ticket.expires - self._clock.now() < _TOO_LATE_FOR_A_RETRY
        provable = not (by_token or event.is_hidden)
        in_time = not by_token or too_late or last_try or invocation in self._hastened
        for part in parts:
            self.excused[part] += part in self._taken and self._taken[part].left_no_record
            self._taken[part] = _Taken(invocation, event, provable, in_time)
        self._latest[invocation] = [self._taken[part] for part in parts]

    def calling(self) -> None:
        self._latest.pop(current.get(), None)

    def answer_lost(self) -> None:
        for taken in self._latest.get(current.get(), ()):
            taken.unheard = True

    def visibility_asked(self, seconds: int) -> None:
        (self._hastened.add if seconds < 60 else self._hastened.discard)(current.get())

    def receipt_stored(self) -> None:
        for taken in self._taken.values():
            taken.stored |= {current.get()} & {taken.by, *taken.told}

    def withdrawn(self, number: int) -> None:
        for (event, _), taken in self._taken.items():
            taken.withdrawn |= event == number

    def token_refused(self, event: Incoming) -> None:
        if self._clock.now() < event.ticket.expires - _CLOCK_SKEW:
            for taken in self._taken.values():
                taken.told += [current.get()] * (taken.event.id == event.id)
