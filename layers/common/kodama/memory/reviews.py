"""Reviews, kept as the past self's thought log, and the edit to the mission that a monthly one may propose."""

from datetime import UTC, datetime
from typing import Literal, NamedTuple

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.memory.mission import Mission
from kodama.records import Derived, Record
from kodama.sources import quoting
from kodama.texts import Problem

Part = Literal["mission", "values", "roles", "prohibitions", "policies"]
_LISTS: tuple[Part, ...] = ("values", "roles", "prohibitions")


class Tenet(NamedTuple):
    """One line of a mission."""

    part: Part
    text: str


class Proposal(Record):
    part: Part = "values"
    old: str = ""
    """The line to replace. With none, the new line is added."""
    new: str

    def applied_to(self, mission: Mission) -> Mission:
        """Raises Problem if the line to replace has gone since."""
        lines = [tenet.text for tenet in tenets_of(mission) if tenet.part == self.part]
        if self.new in lines:
            return mission
        if self.old and self.old not in lines:
            raise Problem("rituals.mission_moved_on", old=self.old, new=self.new)
        if self.part == "policies":
            voices = mission.categories.items()
            changed = {name: it.but(policy=self.new) if it.policy == self.old else it for name, it in voices}
            return mission.but(categories=changed)
        lines = [self.new if line == self.old else line for line in lines] if self.old else [*lines, self.new]
        return mission.but(**{self.part: "\n".join(lines) if self.part == "mission" else tuple(lines)})


def tenets_of(mission: Mission) -> list[Tenet]:
    return [
        *(Tenet("mission", line) for line in mission.mission.splitlines()),
        *(Tenet(part, line) for part in _LISTS for line in getattr(mission, part)),
        *(Tenet("policies", policy) for policy in mission.policies.values()),
    ]


class Review(Derived):
    kind: str
    time: datetime
    """The end of the period that it covers."""
    text: str
    """As it was sent."""
    thought: str = ""
    """The part that a model wrote, without the quotes. It is never evidence about the person."""
    quoted: tuple[str, ...] = ()
    gentle: bool = False
    """The entries showed signs of self-harm."""
    proposal: Proposal | None = None
    """Kept until the person accepts or declines it."""

    @property
    def cited(self) -> Derived:
        """A review is written from its entries alone, so its sources are complete in every release."""
        return quoting(self.sources, journal=True)

    @property
    def id(self) -> str:
        return review_id(self.kind, self.time)


def review_id(kind: str, time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y%m%d%H%M%S}#{kind}"


def review_key(scope: str, id_: str) -> Key:
    return Shelf.REVIEW.key(scope, id_)


def latest_reviews(app: App, scopes: tuple[str, ...], limit: int) -> list[Review]:
    """Newest first."""

    def newest(scope: str) -> list[Review]:
        return app.table.query(Shelf.REVIEW.of(scope), Review, newest_first=True, limit=limit)

    others = [app.start(newest, scope) for scope in scopes[1:]]
    found = newest(scopes[0]) + [review for other in others for review in other.result()]
    return sorted(found, key=lambda review: review.id, reverse=True)[:limit]
