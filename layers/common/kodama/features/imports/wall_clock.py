"""For apps that record where each entry was written."""

from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from kodama.features.imports.dates import When, read_clock


def on_the_clock_in(zone: str, when: When) -> When:
    """The time that the writer saw, with no zone. An evening abroad then stays on its day wherever it is read."""
    if isinstance(when, datetime) and when.tzinfo and (found := _zone(zone)):
        return when.astimezone(found).replace(tzinfo=None)
    return when


def _zone(name: str) -> tzinfo | None:
    """Asia/Tokyo, or GMT+0900."""
    if clock := read_clock(f"0:00 {name}"):
        return clock.zone
    try:
        return ZoneInfo(name.replace("\\", ""))
    except (KeyError, ValueError, OSError):
        return None
