"""The base of everything that is stored, and the version of its format."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from kodama.texts import Problem

FORMAT = 1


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
    """Something written from memories. It goes when one of them is forgotten."""

    sources: tuple[str, ...] = ()
    journal: bool = False
    """The journal went into it, so a companion sees it only while the person allows that."""


def check_format(found: int) -> None:
    if found > FORMAT:
        raise Problem("settings.newer_format", found=found, known=FORMAT)
