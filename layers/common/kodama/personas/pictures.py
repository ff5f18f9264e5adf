"""Any picture as an avatar that LINE accepts: a square PNG of at most 1 MB."""

import io
import struct
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from kodama.personas.avatars import PNG_SIGNATURE, png_size
from kodama.texts import Problem

# Even noise at this size, with transparency, stays under 1 MB.
SIDE = 480
_PIXELS = 40_000_000
_MOST_CHUNKS = 200_000
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "AVIF")
_PICTURE_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"gAMA", b"sRGB", b"pHYs", b"IDAT", b"IEND")


def as_avatar(data: bytes, file: str) -> bytes:
    """Avatars are public, so this also drops what a file carries besides its picture: a whole card, or a location."""
    # Imported late, so that a cold reply doesn't wait for it.
    from PIL import Image, ImageOps

    too_large = Problem("personas.picture_too_large", file=file, limit=_PIXELS // 1_000_000)
    picture = _picture_only(data)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(picture), formats=_FORMATS) as image:
            if image.width * image.height > _PIXELS:
                raise too_large
            image.load()
            if png_size(picture) and image.width == image.height:
                return picture
            side = min(SIDE, *image.size)
            # Cards are portraits, with the face near the top.
            upright = ImageOps.exif_transpose(image).convert("RGBA")
            square = ImageOps.fit(upright, (side, side), Image.Resampling.LANCZOS, centering=(0.5, 0.15))
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error):
        raise Problem("personas.not_a_picture", file=file) from None
    square.info.clear()
    written = io.BytesIO()
    square.save(written, "PNG")
    return written.getvalue()


def _picture_only(data: bytes) -> bytes:
    if not data.startswith(PNG_SIGNATURE):
        return data
    return PNG_SIGNATURE + b"".join(chunk.whole for chunk in chunks(data) if chunk.kind in _PICTURE_CHUNKS)


class Chunk(NamedTuple):
    kind: bytes
    whole: bytes

    @property
    def body(self) -> bytes:
        return self.whole[8:-4]


def chunks(png: bytes) -> Iterator[Chunk]:
    """A PNG's chunks. Cards put their text after the image, which Pillow would have to decode first."""
    at = len(PNG_SIGNATURE)
    for _ in range(_MOST_CHUNKS):
        if at + 8 > len(png):
            return
        length, kind = struct.unpack_from(">I4s", png, at)
        yield Chunk(kind, png[at : at + length + 12])
        at += length + 12
