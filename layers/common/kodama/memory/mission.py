"""A person's mission: what they are for, what they value, and how their past self should speak."""

import json
import re
from contextlib import suppress
from typing import Any

import yaml

from kodama import safe_yaml
from kodama.personas.templates import placeholders
from kodama.records import Record
from kodama.texts import Problem

LONGEST = 20_000
REPLY_LENGTHS = range(20, 2001)
LISTS = ("values", "roles", "prohibitions")
TEMPLATE_PLACEHOLDERS = frozenset({"role", "max_chars"})
_KEYS = ("mission", *LISTS, "categories", "voice", "user_id")
_NOT_PROSE = ("categories", "voice", "max_chars", "user_id")


class Voice(Record):
    """Empty fields fall back: from a category to the person, and from the person to the persona."""

    policy: str = ""
    role: str = ""
    template: str = ""
    max_chars: int = 0


class Mission(Record):
    mission: str = ""
    values: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    prohibitions: tuple[str, ...] = ()
    categories: dict[str, Voice] = {}
    voice: Voice = Voice()

    @property
    def policies(self) -> dict[str, str]:
        return {name: voice.policy for name, voice in self.categories.items() if voice.policy}

    @property
    def says_something(self) -> bool:
        return bool(self.mission or self.values or self.roles or self.prohibitions or self.policies)

    def voice_for(self, category: str) -> Voice:
        return self.voice.but(**self.categories.get(category, Voice()).model_dump(exclude_defaults=True))

    def for_guest(self, categories: tuple[str, ...]) -> "Mission":
        return Mission(categories={name: voice for name, voice in self.categories.items() if name in categories})

    def to_yaml(self) -> str:
        data = self.model_dump(mode="json", exclude_defaults=True)
        for name, voice in data.get("categories", {}).items():
            data["categories"][name] = voice["policy"] if voice.keys() == {"policy"} else voice
        return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1000)


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        # Outside double quotes, YAML reads these as line breaks, and folds them into something else.
        return super().represent_scalar(tag, value, '"' if re.search("[\x85\u2028\u2029]", value) else style)


def parse_mission(text: str, file: str) -> Mission:
    """From JSON or YAML."""
    if len(text) > LONGEST:
        raise Problem("mission.too_long", file=file, limit=LONGEST)
    data, _ = _load(text, file)
    try:
        return _mission(data, file)
    except Problem:
        # A file whose #comment names an unknown placeholder is valid YAML, and must go on loading.
        with suppress(Problem):
            return _mission(safe_yaml.load(text, file, as_text=True), file)
        raise


def doubts_about(text: str, file: str) -> list[Problem]:
    """For a file that parses: the comments that may have been meant as words."""
    data, comments = _load(text, file)
    try:
        _mission(data, file)
    except Problem as doubt:
        return [doubt]
    return [comment.doubt(file) for comment in comments if _is_prose(comment.key)]


def _load(text: str, file: str) -> tuple[Any, list[safe_yaml.Comment]]:
    try:
        return json.loads(text), []  # YAML refuses JSON that is indented with tabs.
    except (ValueError, RecursionError):
        return safe_yaml.load_prose(text, file, _is_prose)


def _is_prose(key: str) -> bool:
    return key.strip().lower() not in _NOT_PROSE


def _mission(data: Any, file: str) -> Mission:
    fields = _mapping(data, file, "", _KEYS)
    return Mission(
        mission="\n".join(_lines(fields.get("mission"), file, "mission")),
        **{name: _lines(fields.get(name), file, name) for name in LISTS},
        categories={
            name: _voice(voice, file, f"categories.{name}")
            for name, voice in _mapping(fields.get("categories"), file, "categories").items()
        },
        voice=_voice(fields.get("voice"), file, "voice"),
    )


def _mapping(data: Any, file: str, where: str, keys: tuple[str, ...] = ()) -> dict[str, Any]:
    if not isinstance(data or {}, dict):
        raise Problem("mission.not_a_mapping", file=file, where=where or file)
    fields = {_text(key).lower(): value for key, value in (data or {}).items()}
    if keys and (unknown := fields.keys() - set(keys)):
        raise Problem("mission.unknown_key", file=file, key=min(unknown), known=", ".join(keys))
    return fields


def _lines(data: Any, file: str, where: str, depth: int = 0) -> tuple[str, ...]:
    """The lines of a field that was written as a text, a list, or `name: meaning` pairs."""
    if depth > 3:
        raise Problem("mission.too_deep", file=file, where=where)
    if isinstance(data, dict):
        return tuple(f"{_text(key)}: {'; '.join(_lines(value, file, where, depth + 1))}" for key, value in data.items())
    if isinstance(data, list):
        return tuple(line for item in data for line in _lines(item, file, where, depth + 1))
    return (text,) if (text := _text(data)) else ()


def _text(data: Any) -> str:
    """An escape can spell half a surrogate pair, which nothing can store."""
    return "" if data is None else str(data).encode(errors="replace").decode().strip()


def _voice(data: Any, file: str, where: str) -> Voice:
    fields = _mapping(data if isinstance(data, dict) else {"policy": data}, file, where, tuple(Voice.model_fields))
    text = {name: "\n".join(_lines(value, file, where)) for name, value in fields.items()}
    length = text.pop("max_chars", "") or "0"
    if not (length.isdecimal() and len(length) < 5 and (int(length) == 0 or int(length) in REPLY_LENGTHS)):
        raise Problem("mission.bad_length", file=file, where=where)
    if unknown := placeholders(text.get("template", "")) - TEMPLATE_PLACEHOLDERS:
        raise Problem("mission.unknown_placeholder", file=file, where=where, name=min(unknown))
    return Voice(**text, max_chars=int(length))
