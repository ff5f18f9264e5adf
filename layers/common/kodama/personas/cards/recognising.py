"""Whether a file is meant to be a Character Card, even a damaged one, and not a photo or a diary."""

import io
import json
import re
import zipfile

from kodama.personas.avatars import PNG_SIGNATURE
from kodama.personas.cards.containers import PART_BYTES, ZIP_ENTRIES, ZIP_ERRORS, card_chunk, is_zip
from kodama.personas.front_matter import read_text
from kodama.texts import Problem

# A diary may well have a name and a description, so those two prove nothing.
_ONLY_IN_A_CARD = re.compile(r'"(?:first_mes|mes_example|personality)"\s*:|"spec"\s*:\s*"chara_card')
_BYTE_ORDER_MARKS_AND_SPACE = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"


def is_a_card(data: bytes, file: str) -> bool:
    if data.startswith(PNG_SIGNATURE):
        return card_chunk(data) is not None
    return file.lower().endswith(".charx") or (_is_charx(data) if is_zip(data) else _is_card_json(data, file))


def _is_charx(data: bytes) -> bool:
    if data.count(b"PK\x01\x02") > ZIP_ENTRIES:
        return False
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return "card.json" in archive.namelist()
    except ZIP_ERRORS:
        return False


def _is_card_json(data: bytes, file: str) -> bool:
    if not data[:1000].lstrip(_BYTE_ORDER_MARKS_AND_SPACE).startswith(b"{"):
        return False
    try:
        text = read_text(data, file, limit=PART_BYTES)
    except Problem:
        return False
    if not _ONLY_IN_A_CARD.search(text):
        return False
    try:
        card, end = json.JSONDecoder(strict=False).raw_decode(text.lstrip())
    except (ValueError, RecursionError):
        return True  # The card's reader will say where it is broken.
    if str(card.get("spec")).startswith("chara_card") or card.keys() & {"first_mes", "mes_example"}:
        return True
    is_json_lines = bool(text.lstrip()[end:].strip())
    return card.keys() >= {"name", "personality"} and not is_json_lines
