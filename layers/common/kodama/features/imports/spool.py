"""Lists that are kept on disk, for what must be gone through twice and may be too much to hold."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


class Spool(Generic[T]):
    """A line of JSON for each list, in a file that has no name and goes when it is closed."""

    def __init__(self, adapter: TypeAdapter[list[T]]) -> None:
        self._adapter, self._file = adapter, tempfile.TemporaryFile()  # noqa: SIM115

    def add(self, lists: Iterable[list[T]]) -> range:
        """Returns where they are, for `read`."""
        start = self._file.seek(0, os.SEEK_END)
        for items in lists:
            self._file.write(self._adapter.dump_json(items) + b"\n")
        return range(start, self._file.tell())

    def read(self, where: range) -> Iterator[list[T]]:
        position = where.start
        while position < where.stop:
            self._file.seek(position)
            line = self._file.readline()
            position += len(line)
            yield self._adapter.validate_json(line)

    def close(self) -> None:
        self._file.close()
