"""DynamoDB items that neither botocore nor DynamoDB can find fault with, and that are stored just as they are.

Checking and copying an item in botocore and moto takes several times as long as storing it, so these go without.
"""

from typing import Any

# At four bytes a character, this is still within DynamoDB's 400 KB.
_MOST_CHARACTERS = 90_000
_MOST_DIGITS = 38


def is_plain(item: Any) -> bool:
    """Whether it has attributes, and they are only strings and whole numbers of a modest size."""
    if not isinstance(item, dict):
        return False
    characters = 0
    for name, value in item.items():
        if not (name and isinstance(name, str) and isinstance(value, dict) and len(value) == 1):
            return False
        [(kind, text)] = value.items()
        if not (isinstance(text, str) and (kind == "S" or (kind == "N" and _is_whole_number(text)))):
            return False
        characters += len(name) + len(text)
    return 0 < characters <= _MOST_CHARACTERS


def _is_whole_number(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= _MOST_DIGITS
