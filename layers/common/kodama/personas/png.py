"""A PNG's chunks. Pillow must decode the picture to reach those that follow it, which is where cards put theirs."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from kodama.personas.avatars import PNG_SIGNATURE

_MOST_CHUNKS = 200_000


class Chunk(NamedTuple):
    kind: bytes
    whole: bytes

    @property
    def body(self) -> bytes:
        return self.whole[8:-4]


def chunks(png: bytes) -> Iterator[Chunk]:
    at = len(PNG_SIGNATURE)
    for _ in range(_MOST_CHUNKS):
        if at + 8 > len(png):
            return
        length, kind = struct.unpack_from(">I4s", png, at)
        yield Chunk(kind, png[at : at + length + 12])
        at += length + 12
