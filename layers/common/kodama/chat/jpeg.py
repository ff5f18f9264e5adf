"""Any photo as a small upright JPEG that holds nothing but its pixels: no location, no camera and no time."""

import io
import struct
import threading
import warnings

from kodama.texts import Problem

FOR_A_MODEL, TO_KEEP = 1024, 1600
"""The longer side, in pixels."""
# A phone's 50-megapixel mode is just under this.
_MOST_PIXELS = 52_000_000
# LINE's limit for a preview.
_MOST_BYTES = 1_000_000
_QUALITIES = (85, 70, 50, 25)
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
# A large PNG takes some 400 MB to decode.
_ONE_AT_A_TIME = threading.Lock()


def as_jpeg(data: bytes, side: int) -> bytes | None:
    """None if it can't be decoded. Raises a Problem, before decoding, if it has too many pixels."""
    from PIL import Image, ImageOps

    too_large = Problem("senses.too_many_pixels", millions=_MOST_PIXELS // 1_000_000)
    try:
        with (
            _ONE_AT_A_TIME,
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=_FORMATS) as image,
        ):
            if image.width * image.height > _MOST_PIXELS:
                raise too_large
            image.draft("RGB", (side, side))
            small = image if image.mode in ("RGB", "RGBA") else image.convert("RGBA")
            small.thumbnail((side, side))
            upright = ImageOps.exif_transpose(small).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, TypeError, SyntaxError, EOFError, RuntimeError, struct.error):
        return None
    # A new image has no metadata to carry over.
    bare = Image.new("RGB", upright.size, "white")
    bare.paste(upright, mask=upright)
    for quality in _QUALITIES:
        bare.save(written := io.BytesIO(), "JPEG", quality=quality)
        if written.tell() <= _MOST_BYTES:
            break
    return written.getvalue()
