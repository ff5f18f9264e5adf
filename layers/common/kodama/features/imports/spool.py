"""A list that is kept on disk, for what must be gone through twice and may be too long to hold."""

import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Spool(Generic[T]):
    """Its file has no name, so what is unpickled is only ever what this process wrote."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115

    def add(self, items: Iterable[T]) -> range:
        """Returns where they are, for `read`."""
        start = self._file.seek(0, os.SEEK_END)
        for item in items:
            pickle.dump(item, self._file)
        return range(start, self._file.tell())

    def read(self, where: range) -> Iterator[T]:
        position = where.start
        while position < where.stop:
            self._file.seek(position)
            item, position = pickle.load(self._file), self._file.tell()
            yield item

    def close(self) -> None:
        self._file.close()
