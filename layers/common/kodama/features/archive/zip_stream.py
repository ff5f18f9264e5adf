"""Writing a zip file a little at a time, in separate processes. `zipfile` can't save its place inside a member.

Deflate's blocks stand alone after a flush, so each stretch of a member is compressed afresh and simply appended.
The records are those of PKWARE's APPNOTE, without Zip64.
"""

import struct
import zlib

from pydantic import BaseModel

_LOCAL_HEADER = struct.Struct("<4sHHHHHIIIHH")
_DESCRIPTOR = struct.Struct("<4sIII")
_DIRECTORY_ENTRY = struct.Struct("<4sHHHHHHIIIHHHHHII")
_END = struct.Struct("<4sHHHHIIH")
# Version 2.0; sizes follow the data, and names are UTF-8; deflated; dated 1980-01-01 00:00.
_FORMAT = (20, 0x0808, zlib.DEFLATED, 0, 0x21)
_MADE_ON_UNIX, _ONLY_ITS_OWNER_READS = 0x0314, 0o100600 << 16
_EMPTY_LAST_BLOCK = b"\x03\x00"
_MOST_BYTES = 0xFFFF_FFFE


class TooLarge(Exception):
    """A member or the whole has passed 4 GB."""


class Member(BaseModel):
    name: str
    offset: int
    crc: int = 0
    size: int = 0
    compressed: int = 0


class ZipStream(BaseModel):
    """Each method returns the bytes that come next in the file. The fields are all that need be saved in between."""

    members: list[Member] = []
    length: int = 0

    def write(self, name: str, content: bytes) -> bytes:
        """More of the last member, or the start of a new one."""
        opening = b"" if self.members and self.members[-1].name == name else self._end_member() + self._begin(name)
        member, deflating = self.members[-1], zlib.compressobj(wbits=-zlib.MAX_WBITS)
        deflated = deflating.compress(content) + deflating.flush(zlib.Z_SYNC_FLUSH)
        member.crc, member.size = zlib.crc32(content, member.crc), member.size + len(content)
        member.compressed += len(deflated)
        if member.size > _MOST_BYTES:
            raise TooLarge
        return opening + self._counted(deflated)

    def close(self) -> bytes:
        ending = self._end_member()
        directory, count = b"".join(map(_directory_entry, self.members)), len(self.members)
        end = _END.pack(b"PK\x05\x06", 0, 0, count, count, len(directory), self.length, 0)
        return ending + self._counted(directory + end)

    def _begin(self, name: str) -> bytes:
        self.members.append(Member(name=name, offset=self.length))
        return self._counted(
            _LOCAL_HEADER.pack(b"PK\x03\x04", *_FORMAT, 0, 0, 0, len(name.encode()), 0) + name.encode()
        )

    def _end_member(self) -> bytes:
        if not self.members:
            return b""
        member = self.members[-1]
        member.compressed += len(_EMPTY_LAST_BLOCK)
        descriptor = _DESCRIPTOR.pack(b"PK\x07\x08", member.crc, member.compressed, member.size)
        return self._counted(_EMPTY_LAST_BLOCK + descriptor)

    def _counted(self, written: bytes) -> bytes:
        self.length += len(written)
        if self.length > _MOST_BYTES:
            raise TooLarge
        return written


def _directory_entry(member: Member) -> bytes:
    name, sizes = member.name.encode(), (member.crc, member.compressed, member.size)
    fields = (_MADE_ON_UNIX, *_FORMAT, *sizes, len(name), 0, 0, 0, 0, _ONLY_ITS_OWNER_READS, member.offset)
    return _DIRECTORY_ENTRY.pack(b"PK\x01\x02", *fields) + name
