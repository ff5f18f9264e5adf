import struct
import zlib
from io import BytesIO
from random import Random

import pytest
from PIL import Image

from kodama.chat.jpeg import TO_KEEP, as_jpeg
from kodama.texts import Problem
from tests.fixtures.photos import PLACE, photo


def saved(image, kind, **options):
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_photo_is_turned_upright_and_loses_all_but_its_pixels(kind):
    taken = Image.open(BytesIO(photo("red", (3200, 1600), orientation=6)))
    sent = saved(taken, kind, exif=taken.getexif())
    assert PLACE.encode() in sent
    kept = as_jpeg(sent, TO_KEEP)
    image = Image.open(BytesIO(kept))
    assert (image.format, image.size, [marker for marker, _ in image.applist]) == ("JPEG", (800, 1600), ["APP0"])
    assert PLACE.encode() not in kept


@pytest.mark.parametrize(("mode", "kind"), [("P", "GIF"), ("1", "PNG"), ("LA", "PNG"), ("CMYK", "JPEG"), ("L", "JPEG")])
def test_any_colour_mode_is_read(mode, kind):
    assert Image.open(BytesIO(as_jpeg(saved(Image.new(mode, (9, 7)), kind), TO_KEEP))).size == (9, 7)


def test_what_is_transparent_becomes_white():
    clear = saved(Image.new("RGBA", (8, 8)), "PNG")
    assert Image.open(BytesIO(as_jpeg(clear, TO_KEEP))).getpixel((0, 0)) == (255, 255, 255)


def test_even_noise_fits_a_line_preview():
    noise = Image.frombytes("RGB", (TO_KEEP, TO_KEEP), Random(0).randbytes(3 * TO_KEEP**2))
    assert len(as_jpeg(saved(noise, "PNG", compress_level=0), TO_KEEP)) <= 1_000_000


@pytest.mark.parametrize("side", [8000, 12_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    png = saved(Image.new("1", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(Problem, match="52 million pixels"):
        as_jpeg(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:], TO_KEEP)


@pytest.mark.parametrize("data", [b"", b"words", photo("red")[:-40], saved(Image.new("RGB", (4, 4)), "TIFF")])
def test_a_damaged_file_or_another_format_is_not_decoded(data):
    assert as_jpeg(data, TO_KEEP) is None
