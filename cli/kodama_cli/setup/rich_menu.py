"""The menu under LINE's chat. `scripts/menu_pictures.py` draws its pictures in advance, so setup needs no font."""

from pathlib import Path
from typing import Any

from kodama.channels.line.api import LineApi
from kodama.ids import digest
from kodama.texts import Language, say
from kodama_cli.doctor.line import default_menu

TILES = ("web", "note", "memories", "reminders", "cast", "mission", "settings", "help")
COLUMNS = 4
TILE_WIDTH, TILE_HEIGHT = 300, 270
SIZE = (COLUMNS * TILE_WIDTH, len(TILES) // COLUMNS * TILE_HEIGHT)
_OURS = "kodama-"


def picture_path(language: Language) -> Path:
    return Path(__file__).with_name(f"menu-{language}.png")


def corner_of(tile: str) -> tuple[int, int]:
    row, column = divmod(TILES.index(tile), COLUMNS)
    return column * TILE_WIDTH, row * TILE_HEIGHT


def install(api: LineApi, language: Language) -> bool:
    """False if the owner has a menu of their own, which stays."""
    picture = picture_path(language).read_bytes()
    menu = {
        "size": {"width": SIZE[0], "height": SIZE[1]},
        "selected": False,
        "chatBarText": say(language, "setup.menu_bar"),
        "areas": [_area(tile, language) for tile in TILES],
    }
    # LINE can't replace a menu's picture, so a changed menu is a new one, known by its name.
    name = _OURS + digest(menu, picture.hex())
    names = {known.text("richMenuId"): known.text("name") for known in api.rich_menus()}
    showing = default_menu(api)
    if showing is None or (showing and not names.get(showing, "").startswith(_OURS)):
        return False
    if names.get(showing) != name:
        showing = api.install_rich_menu({**menu, "name": name}, picture)
    for menu_id, known in names.items():
        if known.startswith(_OURS) and menu_id != showing:
            api.delete_rich_menu(menu_id)
    return True


def _area(tile: str, language: Language) -> dict[str, Any]:
    (x, y), label = corner_of(tile), say(language, f"setup.menu_{tile}")
    return {
        "bounds": {"x": x, "y": y, "width": TILE_WIDTH, "height": TILE_HEIGHT},
        "action": {"type": "postback", "label": label, "data": f"/{tile}", "displayText": label},
    }
