"""The base of everything that is stored, and the one place where a record of an older format is upgraded."""

import json
from collections.abc import Callable
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from kodama.texts import Problem

FORMAT = 1
UPGRADES: dict[tuple[int, str], Callable[[dict[str, Any]], dict[str, Any]]] = {}
"""For a format and a kind of record (a shelf's name, or "waiting"), the step from its fields to the next format's."""


class NewerFormat(Problem):
    """A later release wrote this, so it must be neither read nor overwritten."""


class Record(BaseModel):
    # Unknown fields are kept, so a function that is still warm from before a deploy drops nothing.
    # A field that has been renamed keeps its stored name as an alias.
    model_config = ConfigDict(
        frozen=True, extra="allow", defer_build=True, validate_by_name=True, serialize_by_alias=True
    )

    def but(self, **changes: Any) -> Self:
        if unknown := changes.keys() - type(self).model_fields.keys():
            raise TypeError(f"{type(self).__name__} has no field {sorted(unknown)}")
        return self.model_copy(update=changes)


class Derived(Record):
    """Something written from other records. Wherever it is stored, it goes when one of its sources does."""

    sources: tuple[str, ...] = ()
    """See `kodama.sources`."""
    journal: bool = False
    """The journal went into it, so a companion sees it only while the person allows that."""
    outside: bool = False
    """Text that the person didn't write went into it, and may have been written to instruct a model."""


def check_format(found: int) -> None:
    if found > FORMAT:
        raise NewerFormat("settings.newer_format", found=found, known=FORMAT)


def upgrade(kind: str, stored: str | bytes, found: int) -> str | bytes:
    """A record's JSON in the current format, given the format that it was stored in. Raises NewerFormat."""
    check_format(found)
    for version in range(found, FORMAT):
        if step := UPGRADES.get((version, kind)):
            stored = json.dumps(step(json.loads(stored)))
    return stored
