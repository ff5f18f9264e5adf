"""Reading a time from an assistant: in words, as in chat, or in ISO 8601."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from kodama.when.grammar.fields import Unclear

_WITH_AN_OFFSET = re.compile(r"\d:\d\d(?:\.\d+)? ?(?:Z\b|\+\d\d)|T[\d:.]+-\d\d")


def on_their_clock(text: str, zone: ZoneInfo) -> str:
    """A time with an offset is moved to the person's zone: the grammar would take +09:00 for a second time of day."""
    if not _WITH_AN_OFFSET.search(text):
        return text
    try:
        return f"{datetime.fromisoformat(text.strip()).astimezone(zone):%Y-%m-%dT%H:%M}"
    except (ValueError, OverflowError):
        raise Unclear("unclear") from None
