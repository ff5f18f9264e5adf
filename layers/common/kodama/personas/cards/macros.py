"""Resolves a card's macros. Random ones are resolved once, at import, so that prompts can be cached."""

import re
import unicodedata
from dataclasses import dataclass, field
from random import Random

_INNERMOST = re.compile(r"\{\{((?:(?!\{\{|\}\}).){0,5000})\}\}", re.DOTALL)
_NESTING = 4
# Macros that become empty. `original` would insert the default prompt, which is always included anyway.
_SILENT = ("original", "comment", "hidden_key", "trim", "noop")


def text_of(value: object) -> str:
    """A field as clean text, whatever a card's writer put there."""
    if isinstance(value, list):
        value = "\n".join(item for item in value if isinstance(item, str))
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    text = re.sub("\r\n?|[\x85\u2028\u2029]", "\n", unicodedata.normalize("NFC", str(value)))
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]", "", text).strip()


def line_of(value: object, limit: int) -> str:
    return " ".join(text_of(value).split())[:limit].strip()


@dataclass
class Macros:
    char: str
    user: str
    random: Random
    unknown: set[str] = field(default_factory=set)

    def resolve(self, value: object) -> str:
        text = re.sub("<(bot|char|user)>", r"{{\1}}", text_of(value), flags=re.IGNORECASE)
        for _ in range(_NESTING):
            text = _INNERMOST.sub(lambda macro: self._value(macro[1]), text)
        return text.strip()

    def _value(self, macro: str) -> str:
        name, _, argument = macro.strip().partition(":")
        name = name.strip().lower()
        if name in ("char", "bot", "user"):
            return self.user if name == "user" else self.char
        if name in ("random", "pick"):
            choices = argument[1:].split("::") if argument.startswith(":") else re.split(r"(?<!\\),", argument)
            return self.random.choice(choices).replace("\\,", ",").strip()
        if name == "roll" and (sides := re.fullmatch(r"1?[dD]([0-9]{1,9})|([0-9]{1,9})", argument.strip())):
            return str(self.random.randint(1, max(1, int(sides[1] or sides[2]))))
        if name == "reverse":
            return argument[::-1]
        if name not in _SILENT and not name.startswith("//"):
            self.unknown.add(line_of(name, 30))
        return ""
