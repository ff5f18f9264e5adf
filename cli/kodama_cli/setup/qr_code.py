"""A QR code drawn in a terminal."""

from itertools import zip_longest

import click
import segno

# Themes change the first 16 colours and leave these two alone, so the code is black on white in any of them.
_BLACK, _WHITE = 16, 231
_MARGIN = 3


def qr_code(text: str) -> str:
    """Each character is two squares, one above the other.

    It is always the same character, since a Japanese terminal may draw blocks twice as wide as spaces.
    """
    squares = segno.make_qr(text, error="l").matrix_iter(border=_MARGIN)
    rows = [[_BLACK if dark else _WHITE for dark in row] for row in squares]
    pairs = zip_longest(rows[::2], rows[1::2], fillvalue=rows[0])
    return "\n".join(
        "".join(click.style("▄", bg=upper, fg=lower) for upper, lower in zip(*pair, strict=True)) for pair in pairs
    )
