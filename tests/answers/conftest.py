from datetime import datetime
from zoneinfo import ZoneInfo

import pytest


@pytest.fixture
def me(on_line):
    return on_line.person()


@pytest.fixture
def diary(me, wrote, clock):
    """Write entries on given evenings. Today is Wednesday 2026-06-10."""

    def write(entries, **details):
        for day, text in entries.items():
            ago = clock.now() - datetime.fromisoformat(f"{day}T21:00").replace(tzinfo=ZoneInfo("Asia/Tokyo"))
            memory = wrote(me, text, days_ago=ago.total_seconds() / 86400, **details)
        return memory

    return write


@pytest.fixture
def prompt(model):
    """The prompt of the latest reply."""
    return lambda: next(it.text for it in reversed(model.requests) if "reply" in it.schema["properties"])
