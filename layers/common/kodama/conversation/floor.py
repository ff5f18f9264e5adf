"""Who has the characters' attention in a room, and how often they have joined in unasked. It holds no words."""

from datetime import datetime, timedelta

from kodama.records import Record

JOINS_A_DAY = 3
_LOOKS_A_DAY = 12
_BETWEEN_LOOKS = timedelta(minutes=10)
# The wait after joining in, by how many times in a row it has been ignored. The latest counts until it is answered.
_WAITS = tuple(timedelta(hours=hours) for hours in (1, 1, 4, 24, 72, 168))
_ANSWERED_WITHIN = timedelta(minutes=30)
_ATTENTION = timedelta(minutes=5)
_ANSWERS_AFTER_A_CALL, _ANSWERS_AFTER_JOINING = 8, 2
_DAY = timedelta(days=1)


class Floor(Record):
    partner: str = ""
    """The voice of whoever was last answered; see `sources.voice`."""
    speakers: tuple[str, ...] = ()
    """Who answered, or was named."""
    until: datetime | None = None
    answers_left: int = 0
    """How many more messages are answered before someone must use a name again."""
    joined: tuple[datetime, ...] = ()
    ignored: int = 0
    looked: tuple[datetime, ...] = ()
    """When a model was asked whether it had something to add."""

    def is_open(self, now: datetime) -> bool:
        return self.answers_left > 0 and self.until is not None and now < self.until

    def may_join(self, now: datetime) -> bool:
        wait = _WAITS[min(self.ignored, len(_WAITS) - 1)]
        return _has_room(self.joined, now, wait, JOINS_A_DAY) and _has_room(
            self.looked, now, _BETWEEN_LOOKS, _LOOKS_A_DAY
        )

    def after_answering(
        self, partner: str, speakers: tuple[str, ...], now: datetime, *, called: bool, taken_up: bool
    ) -> "Floor":
        was_welcome = taken_up and any(now - joined < _ANSWERED_WITHIN for joined in self.joined)
        return self.but(
            partner=partner,
            speakers=speakers,
            until=now + _ATTENTION,
            answers_left=_ANSWERS_AFTER_A_CALL if called else self.answers_left - 1,
            ignored=0 if was_welcome else self.ignored,
        )

    def after_passing(self) -> "Floor":
        return self.but(partner="", speakers=(), until=None, answers_left=0)

    def after_looking(self, now: datetime) -> "Floor":
        return self.but(looked=(*self.looked, now)[-_LOOKS_A_DAY:])

    def after_joining(self, speaker: str, now: datetime) -> "Floor":
        """Nobody is its partner yet, so only the very next message can take it up without a name."""
        return self.after_looking(now).but(
            partner="",
            speakers=(speaker,),
            until=now + _ATTENTION,
            answers_left=_ANSWERS_AFTER_JOINING,
            joined=(*self.joined, now)[-JOINS_A_DAY:],
            ignored=self.ignored + 1,
        )


def _has_room(times: tuple[datetime, ...], now: datetime, apart: timedelta, a_day: int) -> bool:
    return all(now - time >= apart for time in times) and sum(now - time < _DAY for time in times) < a_day
