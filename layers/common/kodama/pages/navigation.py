"""The sections of the site, in the order of its menu. On a phone, the first four are tabs."""

from kodama.pages.requests import viewer

_EVERYONES = ("memories", "chat", "reminders", "portrait", "mission", "life", "usage")
_THE_OWNERS = ("personas", "people")
_BELONGS_TO = {"imports": "memories", "editor": "personas"}


def sections() -> tuple[str, ...]:
    return (*_EVERYONES, *_THE_OWNERS) if viewer().is_owner else _EVERYONES


def section_of(blueprint: str) -> str:
    return _BELONGS_TO.get(blueprint, blueprint)
