"""Reading a platform's JSON, where any field may be missing, null or new. Standard library only."""

import re
from typing import Any

_SURROGATE = re.compile("[\ud800-\udfff]")


class Fields:
    """A JSON object whose absent or mistyped fields read as empty."""

    def __init__(self, value: Any) -> None:
        self._values: dict[str, Any] = value if isinstance(value, dict) else {}

    def __bool__(self) -> bool:
        return bool(self._values)

    def __getitem__(self, name: str) -> "Fields":
        return Fields(self._values.get(name))

    def raw(self, name: str) -> Any:
        return self._values.get(name)

    def each(self, name: str) -> list["Fields"]:
        return objects(self._values.get(name))

    def text(self, name: str) -> str:
        return _text(self._values.get(name))

    def texts(self, name: str) -> list[str]:
        values = self._values.get(name)
        return [_text(value) for value in values] if isinstance(values, list) else []

    def number(self, name: str, default: int = 0) -> int:
        value = self._values.get(name)
        return value if type(value) is int else default


def objects(values: Any) -> list[Fields]:
    return [Fields(value) for value in values if isinstance(value, dict)] if isinstance(values, list) else []


def _text(value: Any) -> str:
    if isinstance(value, str):
        # JSON can spell half an emoji, which UTF-8 can't store. Its replacement keeps UTF-16 offsets true.
        return _SURROGATE.sub("\ufffd", value)
    return str(value) if type(value) in (int, float) else ""
