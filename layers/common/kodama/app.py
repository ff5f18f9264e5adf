"""What every use case is given: the stack's resources, the clock, and the container's caches."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from datetime import datetime
from typing import ParamSpec, TypeVar

from kodama.aws.bucket import Bucket
from kodama.aws.keys import Key
from kodama.aws.queue import Queue
from kodama.aws.scheduler import Scheduler
from kodama.aws.secrets import Secrets
from kodama.aws.snapshot import Snapshot
from kodama.aws.table import Table
from kodama.host import Host
from kodama.messages.channel import Channel
from kodama.messages.incoming import Place
from kodama.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True, eq=False)
class App:
    host: Host
    table: Table
    bucket: Bucket
    queue: Queue
    secrets: Secrets
    open_channel: Callable[["App", str], Channel]
    lasting: "App | None" = None
    """Set if this one's table is only for the moment. Whatever the container keeps is made from that one."""

    @property
    def settings(self) -> Settings:
        variables = {name: value for name, value in self.host.environ.items() if value}
        return Settings({**self.secrets.values(), **variables})

    @property
    def scheduler(self) -> Scheduler:
        return Scheduler(self.host)

    def now(self) -> datetime:
        return self.host.clock.now()

    def channel(self, place: Place) -> Channel:
        return self.host.keep(
            ("channel", place.channel), lambda: self.open_channel(self.lasting or self, place.channel)
        )

    def shared(self, make: Callable[["App"], T]) -> T:
        """The container's one instance of something that caches: `app.shared(PersonaLibrary)`."""
        return self.host.keep(make, lambda: make(self.lasting or self))

    def through(self, table: Table) -> "App":
        return replace(self, table=table, lasting=self.lasting or self)

    def read_ahead(self, snapshot: Snapshot, keys: Sequence[Key]) -> "App":
        """Begin to read these in one request. The app that is returned waits for that, in place of reading them."""
        snapshot.expect(keys, self.start(self.table.get_items, keys))
        return self.through(self.table.seeing(snapshot))

    def start(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        """Begin a round trip beside others. Wait for it before returning: Lambda freezes idle containers."""
        return self.host.executor.submit(work, *args, **kwargs)

    def each(self, work: Callable[[T], U], items: Iterable[T]) -> list[U]:
        """Do these side by side, and wait. If one fails, the others still finish."""
        started = [self.start(work, item) for item in items]
        wait(started)
        return [one.result() for one in started]
