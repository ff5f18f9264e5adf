"""Everything that code says to people: one folder a language, one TOML file a subject."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

Language = Literal["ja", "en"]
LANGUAGES: tuple[Language, ...] = ("ja", "en")


def say(language: Language, key: str, /, **values: object) -> str:
    """The text `subject.name`, with its `{placeholders}` filled in."""
    subject, name = key.split(".", 1)
    return catalogue(language, subject)[name].format(**values)


@cache
def catalogue(language: Language, subject: str) -> dict[str, str]:
    return tomllib.loads((Path(__file__).parent / language / f"{subject}.toml").read_text("utf-8"))


def subjects() -> list[str]:
    return sorted(path.stem for path in (Path(__file__).parent / "en").glob("*.toml"))


class Problem(Exception):
    """Something that a person can put right. Chat and the command line show it in their language."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.key = key
        self.values = values

    def say(self, language: Language) -> str:
        return say(language, self.key, **self.values)

    def __str__(self) -> str:
        return self.say("en")
