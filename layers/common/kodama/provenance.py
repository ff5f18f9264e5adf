"""What went into each prompt. A model call can't be made without it, and whatever is written from the answer cites it.

Each call leaves an origin: its time and the ids of what it read, with no text. Origins outlast the summaries and
impressions that are written over, so the chain from a memory to everything that came from it is never broken.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.aws.table import Guard
from kodama.ids import digest
from kodama.records import Derived
from kodama.sources import ORIGIN, quoting

EVER = datetime(1970, 1, 2, tzinfo=UTC)


class Origin(Derived):
    id: str
    time: datetime
    leaves_readings: bool = False
    """Its answer is kept on the memories that it read; see `memory.readings`."""


@dataclass(frozen=True)
class Provenance:
    scope: str
    """Where the answer is kept."""
    read: Derived = field(default_factory=Derived)
    unchanged: Guard | None = None
    """The scope's count of forgettings from before anything was read. None while the table is down."""
    leaves_readings: bool = False

    @property
    def origin(self) -> str:
        """Empty if there is nothing to record, or nowhere."""
        named = (self.scope, *self.read.sources, *(["readings"] if self.leaves_readings else []))
        return ORIGIN + digest(*named) if self.read.sources and self.unchanged else ""

    @property
    def cited(self) -> Derived:
        """What a record that is written from the answer carries."""
        if self.origin:
            return Derived(sources=(self.origin,), journal=self.read.journal)
        return quoting(self.read.sources, journal=self.read.journal)

    def record(self, app: App) -> None:
        """Raises Overtaken if something was forgotten since the reading began. The prompt must then not be sent."""
        if self.origin:
            origin = Origin(
                id=self.origin, time=app.now(), sources=self.read.sources, leaves_readings=self.leaves_readings
            )
            app.table.put(origin_key(self.scope, origin), origin, guard=self.unchanged)


def origin_key(scope: str, origin: Origin) -> Key:
    return Shelf.ORIGIN.key(scope, _moment(origin.time), origin.id)


def origins_since(app: App, scope: str, since: datetime) -> dict[Key, Origin]:
    return dict(app.table.entries(Shelf.ORIGIN.of(scope), Origin, after=_moment(since)))


def _moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y%m%dT%H%M%S.%f}"
