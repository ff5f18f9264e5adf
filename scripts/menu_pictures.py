"""Draws the rich menu's pictures. After changing a tile, run it with a font that has Japanese:

python scripts/menu_pictures.py NotoSansCJK-Bold.ttc
"""

import sys
from collections.abc import Callable

from PIL import Image, ImageDraw, ImageFont

from kodama.texts import LANGUAGES, Language, say
from kodama_cli.setup.rich_menu import SIZE, TILE_HEIGHT, TILE_WIDTH, TILES, corner_of, picture_path

Pen = ImageDraw.ImageDraw
_PAPER, _CARD, _GREEN, _INK = "#e7ece3", "#fbfaf5", "#3f7556", "#26352c"
# Icons are drawn large on a square of this side, and shrunk to smooth their edges.
_SIDE, _STROKE = 400, 26
_ICON = 112


def _calendar(pen: Pen) -> None:
    pen.rounded_rectangle((40, 60, 360, 360), 36, outline=_GREEN, width=_STROKE)
    pen.line((50, 150, 350, 150), _GREEN, _STROKE)
    for x in (120, 200, 280):
        for y in (220, 290):
            pen.circle((x, y), 18, _GREEN)


def _pencil(pen: Pen) -> None:
    pen.polygon((40, 360, 62, 250, 275, 37, 363, 125, 150, 338), outline=_GREEN, width=_STROKE)
    pen.line((232, 100, 300, 168), _GREEN, _STROKE)


def _book(pen: Pen) -> None:
    pen.rounded_rectangle((60, 30, 340, 370), 36, outline=_GREEN, width=_STROKE)
    pen.line((130, 40, 130, 360), _GREEN, _STROKE)
    for y in (130, 200):
        pen.rounded_rectangle((180, y - 13, 280, y + 13), 13, _GREEN)


def _clock(pen: Pen) -> None:
    pen.ellipse((30, 30, 370, 370), outline=_GREEN, width=_STROKE)
    pen.line((200, 105, 200, 205, 275, 250), _GREEN, _STROKE, joint="curve")


def _friends(pen: Pen) -> None:
    for x in (110, 290):
        pen.ellipse((x - 62, 70, x + 62, 194), outline=_GREEN, width=_STROKE)
        pen.pieslice((x - 103, 225, x + 103, 455), 180, 360, outline=_GREEN, width=_STROKE)


def _compass(pen: Pen) -> None:
    pen.ellipse((30, 30, 370, 370), outline=_GREEN, width=_STROKE)
    pen.polygon((280, 120, 232, 232, 120, 280, 168, 168), _GREEN)
    pen.circle((200, 200), 16, _CARD)


def _sliders(pen: Pen) -> None:
    for x, y in ((140, 85), (270, 200), (175, 315)):
        pen.rounded_rectangle((35, y - 13, 365, y + 13), 13, _GREEN)
        pen.circle((x, y), 48, _CARD, _GREEN, _STROKE)


def _question(pen: Pen) -> None:
    pen.ellipse((30, 30, 370, 370), outline=_GREEN, width=_STROKE)
    pen.arc((138, 100, 262, 224), 180, 90, _GREEN, _STROKE)
    pen.rectangle((187, 198, 213, 250), _GREEN)
    pen.circle((200, 290), 18, _GREEN)


_ICONS: dict[str, Callable[[Pen], None]] = {
    "web": _calendar,
    "note": _pencil,
    "memories": _book,
    "reminders": _clock,
    "cast": _friends,
    "mission": _compass,
    "settings": _sliders,
    "help": _question,
}


def draw_menu(language: Language, font: ImageFont.FreeTypeFont) -> Image.Image:
    menu = Image.new("RGB", SIZE, _PAPER)
    pen = ImageDraw.Draw(menu)
    for tile in TILES:
        x, y = corner_of(tile)
        pen.rounded_rectangle((x + 8, y + 8, x + TILE_WIDTH - 8, y + TILE_HEIGHT - 8), 22, _CARD)
        icon = Image.new("RGB", (_SIDE, _SIDE), _CARD)
        _ICONS[tile](ImageDraw.Draw(icon))
        menu.paste(icon.resize((_ICON, _ICON), Image.Resampling.LANCZOS), (x + (TILE_WIDTH - _ICON) // 2, y + 42))
        pen.text((x + TILE_WIDTH // 2, y + 204), say(language, f"setup.menu_{tile}"), _INK, font, anchor="mm")
    return menu.quantize(64)


if __name__ == "__main__":
    for each in LANGUAGES:
        draw_menu(each, ImageFont.truetype(sys.argv[1], 44)).save(picture_path(each), optimize=True)
