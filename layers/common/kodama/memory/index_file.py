"""An index as bytes: a checksum, a JSON header and plain arrays. Reading one copies nothing and runs nothing.

A person's index ends with their journal's outline, which only the pages read.
"""

import json
import math
import struct
import zlib
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kodama.memory import columns
from kodama.memory.index import Index
from kodama.memory.outline_file import Layout, outline_of
from kodama.memory.postings import Postings
from kodama.memory.vectors import Vectors

# Raise this when terms, the meaning of a column or the layout change. Older files are then rebuilt from the table.
# A new column needs no new version: it is filled in while the older file goes on being searched.
VERSION = 1

_PREAMBLE = struct.Struct("<4sIII")  # magic, version, CRC-32 of the rest, length of the header
_MAGIC = b"KDMI"
# The first release would take an unfinished index for a whole one. With another mark, it builds its own instead.
_MAGIC_WHILE_UNFINISHED = b"KDMP"
_ALIGNMENT = 8
_ROOM_FOR_A_HEADER = 4096


class Damaged(Exception):
    """The bytes are not an index that this version can use."""


class Outlined(NamedTuple):
    """What a file's header says of its outline."""

    position: int
    token: str
    layout: Layout
    start: int


def to_bytes(index: Index) -> bytes:
    postings = index.settled.followed_by(index.recent)
    arrays: dict[str, NDArray[Any]] = {
        **index.columns,
        "order": index.order,
        **{f"postings.{name}": getattr(postings, name) for name in ("terms", "starts", "rows", "counts")},
        **{f"vectors.{name}": getattr(index.vectors, name) for name in ("rows", "values", "scales")},
    }
    layout, outline = outline_of(index, index.zones) if index.zones else (None, b"")
    header = {
        "position": index.position,
        "token": index.token,
        "unread_after": index.unread_after,
        "outdated_after": index.outdated_after,
        "categories": sorted(index.categories),
        "model": index.vectors.model,
        "arrays": [(name, array.dtype.str, array.shape) for name, array in arrays.items()],
        "outline": layout and asdict(layout),
    }
    written = json.dumps(header).encode()
    parts: list[bytes | memoryview] = [written, bytes(-len(written) % _ALIGNMENT)]
    for array in arrays.values():
        parts += [np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, bytes(-array.nbytes % _ALIGNMENT)]
    parts.append(outline)
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    magic = _MAGIC if index.is_whole else _MAGIC_WHILE_UNFINISHED
    return b"".join([_PREAMBLE.pack(magic, VERSION, checksum, len(written)), *parts])


def from_bytes(body: bytes) -> Index:
    try:
        return _read(body)
    except (struct.error, ValueError, KeyError, TypeError) as error:
        raise Damaged from error


def find_outline(read: Callable[[int, int], bytes]) -> Outlined | None:
    """From the header alone. `read` takes a start and a length. None if the file has no outline that can be used."""
    body = read(0, _ROOM_FOR_A_HEADER)
    try:
        magic, version, _, length = _PREAMBLE.unpack_from(body)
        if (magic, version) != (_MAGIC, VERSION):
            return None
        end = _PREAMBLE.size + length
        header = json.loads((body if end <= _ROOM_FOR_A_HEADER else read(0, end))[_PREAMBLE.size : end])
        sizes = [length, *(np.dtype(kind).itemsize * math.prod(shape) for _, kind, shape in header["arrays"])]
        start = _PREAMBLE.size + sum(size + -size % _ALIGNMENT for size in sizes)
        return Outlined(header["position"], header["token"], Layout(**header["outline"]), start)
    except (struct.error, ValueError, KeyError, TypeError):
        return None


def _read(body: bytes) -> Index:
    magic, version, checksum, length = _PREAMBLE.unpack_from(body)
    rest = memoryview(body)[_PREAMBLE.size :]
    if magic not in (_MAGIC, _MAGIC_WHILE_UNFINISHED) or (version, checksum) != (VERSION, zlib.crc32(rest)):
        raise Damaged
    header = json.loads(bytes(rest[:length]))
    arrays: dict[str, NDArray[Any]] = {}
    end = length
    for name, kind, shape in header["arrays"]:
        start = end + -end % _ALIGNMENT
        arrays[name] = np.frombuffer(rest, kind, math.prod(shape), start).reshape(shape)
        end = start + arrays[name].nbytes
    return Index(
        position=header["position"],
        token=header["token"],
        unread_after=header.get("unread_after"),
        outdated_after=header.get("outdated_after") if arrays.keys() >= set(columns.NAMES) else "",
        zones=tuple((header.get("outline") or {}).get("zones", ())),
        columns=columns.filled_in(arrays),
        order=arrays["order"],
        categories=frozenset(header["categories"]),
        settled=Postings(*(arrays[f"postings.{name}"] for name in ("terms", "starts", "rows", "counts"))),
        vectors=Vectors(header["model"], *(arrays[f"vectors.{name}"] for name in ("rows", "values", "scales"))),
    )
