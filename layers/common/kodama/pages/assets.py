"""Styles and scripts, joined into one file of each for a page and cached until they change.

On Lambda, each file that a browser asks for at the same time takes a function of its own.
"""

from functools import cache
from pathlib import Path

from flask import Blueprint, Response, abort, url_for

from kodama.ids import digest

blueprint = Blueprint("assets", __name__, url_prefix="/assets")

KEPT_SECONDS = 365 * 24 * 3600
_FOLDER = Path(__file__).with_name("static")
_IN_EVERY_PAGE = {"css": ("base", "layout", "parts", "due"), "js": ("requests", "drafts", "news", "page", "due")}
_ALSO_IN = {"editor": ("revising",), "mission": ("revising",)}
"""What two pages share, joined before their own."""
_TYPES = {"css": "text/css", "js": "text/javascript"}


@blueprint.get("/<name>.<any(css, js):kind>")
def joined(name: str, kind: str) -> Response:
    if name != "frame" and name not in {path.stem for path in _FOLDER.iterdir()}:
        abort(404)
    caching = {"Cache-Control": f"public, max-age={KEPT_SECONDS}, immutable"}
    return Response(_text(name, kind), mimetype=_TYPES[kind], headers=caching)


def bundle(name: str, kind: str) -> str:
    """The address of what every page has, followed by `static/NAME.KIND` if there is one."""
    return url_for("assets.joined", name=name, kind=kind, v=digest(_text(name, kind)))


@cache
def _text(name: str, kind: str) -> str:
    shared = [(_FOLDER / f"{each}.{kind}").read_text("utf-8") for each in _IN_EVERY_PAGE[kind]]
    paths = (_FOLDER / f"{each}.{kind}" for each in (*_ALSO_IN.get(name, ()), name))
    own = "".join(path.read_text("utf-8") for path in paths if path.is_file())
    # A block keeps a page's own names apart from the shared ones, which it may use.
    return "\n".join([*shared, f"{{\n{own}}}" if kind == "js" else own])
