"""A model that passes on what it reads, but never in the same words, so that matching text can't follow it.

Each message holds a number, written `zq7z`. The model writes it `zr7z`, and signs each answer with a serial, `zs3z`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from kodama_cli.standins.model import ModelRequest

# Not inside an id, which is made of the same letters and digits. In JSON, a word can follow an escaped line break.
_NUMBER = re.compile(r"(?:(?<![a-z2-7])|(?<=\\n))z[qr](\d+)z(?![a-z2-7])")
_SERIAL = re.compile(r"zs(\d+)z")
_NUMBERED_LINE = re.compile(r"^\[(\d+)\].*?(I [a-z ]+ zq\d+z)", re.MULTILINE)
_IN_A_SUMMARY = 140


def numbers_in(text: str) -> set[int]:
    return set(map(int, _NUMBER.findall(text)))


def serials_in(text: str) -> set[int]:
    return set(map(int, _SERIAL.findall(text)))


@dataclass(frozen=True)
class Call:
    tick: int
    read: frozenset[int]
    """The numbers in its prompt."""
    owes: frozenset[int]
    """Those, and whatever the earlier answers in its prompt owed."""


class Reworder:
    def __init__(self, random: Random, tick: Callable[[], int]) -> None:
        self.calls: list[Call] = []
        """By serial."""
        self.photo = ""
        """What the next photo shows."""
        self.discreet = False
        """While set, only its summaries repeat anything."""
        self._random, self._tick = random, tick

    def __call__(self, asked: ModelRequest) -> dict[str, Any]:
        if asked.images:
            return {"reply": self.photo}
        read = sorted(numbers_in(asked.text))
        owes = frozenset(read).union(*(self.calls[serial].owes for serial in serials_in(asked.text)))
        serial = f"zs{len(self.calls)}z"
        self.calls.append(Call(self._tick(), frozenset(read), owes))
        picked = {*read[:2], *read[-2:], *self._random.sample(read, min(2, len(read)))}
        words = f"{serial} {_reworded([] if self.discreet else sorted(picked))}"
        lines = [] if self.discreet else _NUMBERED_LINE.findall(asked.text)
        fields = {
            "reply": f"Mm, {words}",
            "impression": f"Busy: {words}",
            "summary": f"Notes {serial}: {_reworded(read[:_IN_A_SUMMARY])}",
            "facts": [{"line": int(line), "quote": quote, "replaces": []} for line, quote in lines[:1]],
            "entries": [{"line": int(line), "keys": words.split(), "lasting": True} for line, _ in lines[:3]],
            "actions": [{"do": "look_for", "what": "I"}]
            if '"look_for"' in asked.text and len(self.calls) % 4 == 0
            else [],
            "happened": [{"text": f"Much: {words}", "entries": [1]}],
        }
        return {name: value for name, value in fields.items() if name in asked.schema.get("properties", {})}


def _reworded(numbers: list[int]) -> str:
    return " ".join(f"zr{number}z" for number in numbers)
