"""Getting a card's JSON and picture out of the file that it came in. Nothing is unpacked to disk."""

import base64
import io
import json
import struct
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from kodama.personas.avatars import PNG_SIGNATURE
from kodama.personas.front_matter import read_text
from kodama.personas.pictures import chunks
from kodama.texts import Problem

FILE_BYTES = 100_000_000
PART_BYTES = 20_000_000
ZIP_ENTRIES = 20_000
_TEXT_FIELDS = ("description", "personality", "scenario", "first_mes", "mes_example")
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError, struct.error)


@dataclass(frozen=True)
class Card:
    source: str
    fields: dict[str, Any]
    picture: bytes | None


def open_card(data: bytes, file: str) -> Card:
    """The kind of file is told from its bytes, since cards are often saved under the wrong extension."""
    if len(data) > FILE_BYTES:
        raise Problem("personas.card_too_large", file=file, limit=FILE_BYTES // 1_000_000)
    if data.startswith(PNG_SIGNATURE):
        source, fields = _read_json(_embedded(data, file), file)
        return Card(source, fields, _inline_picture(_icon(fields)) or data)
    if is_zip(data):
        try:
            return _read_charx(data, file)
        except ZIP_ERRORS:
            raise Problem("personas.card_bad_zip", file=file) from None
    if data.startswith((b"\xff\xd8", b"RIFF", b"GIF8")):
        raise Problem("personas.card_plain_picture", file=file)
    source, fields = _read_json(data, file)
    return Card(source, fields, _inline_picture(_icon(fields)))


def is_zip(data: bytes) -> bool:
    # RisuAI also saves a CHARX behind a JPEG.
    return data.startswith(b"PK") or (data.startswith(b"\xff\xd8") and b"PK\x05\x06" in data[-70_000:])


def _read_json(data: bytes, file: str) -> tuple[str, dict[str, Any]]:
    source = read_text(data, file, limit=PART_BYTES)
    try:
        card = json.loads(source, strict=False)
    except json.JSONDecodeError as error:
        raise Problem("personas.card_bad_json", file=file, line=error.lineno, cause=error.msg) from None
    except (RecursionError, ValueError):
        raise Problem("personas.card_too_deep", file=file) from None
    if not isinstance(card, dict) or not str(card.get("spec") or "chara_card").startswith("chara_card"):
        raise Problem("personas.not_a_card", file=file)
    # V2 and V3 cards often repeat V1's fields at the top, for older readers. Those under `data` win.
    inner = card["data"] if isinstance(card.get("data"), dict) else {}
    fields = card | {name: value for name, value in inner.items() if value is not None}
    if not any(isinstance(fields.get(name), str) for name in _TEXT_FIELDS) and not (card.get("spec") and inner):
        raise Problem("personas.not_a_card", file=file)
    return source, fields


def card_chunk(png: bytes) -> tuple[bytes, bytes] | None:
    """The kind and the body of the text chunk that holds the card."""
    found = {}
    for chunk in chunks(png):
        if chunk.kind in (b"tEXt", b"iTXt", b"zTXt"):
            keyword, _, body = chunk.body.partition(b"\0")
            found[keyword.lower()] = (chunk.kind, body)
    return found.get(b"ccv3") or found.get(b"chara")


def _embedded(png: bytes, file: str) -> bytes:
    if not (found := card_chunk(png)):
        raise Problem("personas.card_plain_picture", file=file)
    kind, body = found
    try:
        if kind == b"iTXt":
            compressed, (_language, _translated, body) = body[:1] == b"\1", body[2:].split(b"\0", 2)
        else:
            compressed, body = kind == b"zTXt", body[kind == b"zTXt" :]
        if compressed:
            body = zlib.decompressobj().decompress(body, PART_BYTES + 1)
        if len(body) > PART_BYTES:
            raise Problem("personas.card_part_too_large", file=file, limit=PART_BYTES // 1_000_000)
        return body if body.lstrip().startswith(b"{") else base64.b64decode(body + b"==")
    except (ValueError, zlib.error):
        raise Problem("personas.card_bad_chunk", file=file) from None


def _read_charx(data: bytes, file: str) -> Card:
    if data.count(b"PK\x01\x02") > ZIP_ENTRIES:
        raise Problem("personas.card_too_many_files", file=file, limit=ZIP_ENTRIES)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if outside := next(filter(_leads_outside, names), None):
            raise Problem("personas.card_bad_path", file=file, path=outside[:80])
        if "card.json" not in names:
            raise Problem("personas.card_no_json", file=file)
        source, fields = _read_json(_unzip(archive, "card.json", file), f"{file}/card.json")
        icon = _icon(fields)
        # The specification spells it "embeded"; some exporters correct that.
        path = icon.partition("://")[2] if icon.startswith(("embeded://", "embedded://")) else ""
        if _leads_outside(path):
            raise Problem("personas.card_bad_path", file=file, path=path[:80])
        return Card(source, fields, _unzip(archive, path, file) if path in names else _inline_picture(icon))


def _leads_outside(path: str) -> bool:
    parts = path.replace("\\", "/").split("/")
    return ".." in parts or (len(parts) > 1 and (not parts[0] or parts[0].endswith(":")))


def _unzip(archive: zipfile.ZipFile, name: str, file: str) -> bytes:
    entry = archive.getinfo(name)
    if entry.file_size > PART_BYTES:
        raise Problem("personas.card_part_too_large", file=file, limit=PART_BYTES // 1_000_000)
    # zipfile bounds what it inflates only for these methods, and only in a read of a given size.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Problem("personas.card_bad_zip", file=file)
    with archive.open(entry) as stream:
        return stream.read(PART_BYTES)


def _icon(fields: dict[str, Any]) -> str:
    assets = fields["assets"] if isinstance(fields.get("assets"), list) else []
    icons = [asset for asset in assets if isinstance(asset, dict) and asset.get("type") == "icon"]
    icons.sort(key=lambda asset: asset.get("name") != "main")
    return next((asset["uri"] for asset in icons if isinstance(asset.get("uri"), str)), "")


def _inline_picture(uri: str) -> bytes | None:
    """The picture in a data: URI. A web address is never fetched."""
    if uri.startswith("data:"):
        with suppress(ValueError):
            return base64.b64decode(uri.partition(",")[2] + "==")
    return None
