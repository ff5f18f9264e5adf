"""What a persona's folder holds, and where the starters are. The webhook uses this, so it imports nothing heavy.

ID/avatar.png
ID/card.json                 an imported card, as it came; never sent to a model
ID/LANGUAGE/core.md
ID/LANGUAGE/facets/NAME.md
"""

import re
from functools import cache
from pathlib import Path

ECHO = "echo"
AVATAR = "avatar.png"
CARD = "card.json"
# LINE takes a sender's icon as a square PNG of at most 1 MB.
AVATAR_BYTES = 1_000_000

_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,31}")
_MARKDOWN = re.compile(r"(ja|en)/(core|facets/(?!\.)[^/\\:*?\"<>|\x00-\x1f\ud800-\udfff]{1,80})\.md")


def is_id(text: str) -> bool:
    return bool(_ID.fullmatch(text))


def is_markdown(name: str) -> bool:
    return bool(_MARKDOWN.fullmatch(name))


def is_facet(name: str) -> bool:
    return is_markdown(name) and "/facets/" in name


def is_core(name: str) -> bool:
    return is_markdown(name) and not is_facet(name)


def belongs(name: str) -> bool:
    return name in (AVATAR, CARD) or is_markdown(name)


def core_of(language: str) -> str:
    return f"{language}/core.md"


@cache
def starters() -> dict[str, dict[str, Path]]:
    """Each starter's files by name. A build copies them beside this module; a checkout has them at its root."""
    here = Path(__file__).resolve().parent
    root = here / "starters" if (here / "starters").is_dir() else here.parents[3] / "personas"
    found: dict[str, dict[str, Path]] = {}
    for path in sorted(root.glob("*/**/*.*")):
        persona_id, name = path.relative_to(root).as_posix().split("/", 1)
        if is_id(persona_id) and belongs(name):
            found.setdefault(persona_id, {})[name] = path
    return found


def starter_file(persona_id: str, name: str) -> bytes | None:
    path = starters().get(persona_id, {}).get(name)
    return path.read_bytes() if path else None
