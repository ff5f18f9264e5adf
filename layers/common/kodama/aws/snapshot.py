"""Items that are read together, in one request, for several readers."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Future

from kodama.aws.items import Item
from kodama.aws.keys import Key


class Snapshot:
    """Items as they were when they were read. It never learns of a later write. See `App.read_ahead`."""

    def __init__(self) -> None:
        self._reads: dict[Key, Future[dict[Key, Item]]] = {}

    def expect(self, keys: Iterable[Key], reading: Future[dict[Key, Item]]) -> None:
        self._reads.update(dict.fromkeys(keys, reading))

    def __contains__(self, key: Key) -> bool:
        return key in self._reads

    def items(self, keys: Iterable[Key]) -> Mapping[Key, Item]:
        """Those that existed. It waits for their request, and raises what that raised."""
        return {key: found[key] for key in keys if key in (found := self._reads[key].result())}
