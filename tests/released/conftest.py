"""`released` is a copy of the format 1 data folder, opened at the moment when it was closed."""

from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZipFile

import pytest

from kodama_cli.local.clock import FakeClock
from kodama_cli.local.stack import LocalStack


@pytest.fixture
def clock():
    return FakeClock(datetime(2026, 6, 10, 4, 25, tzinfo=UTC))


@pytest.fixture
def environ():
    return {"KODAMA_LANGUAGE": "en", "KODAMA_TIMEZONE": "Asia/Tokyo"}


@pytest.fixture
def released(tmp_path, environ, clock, model, embeddings, search, line, discord):
    with ZipFile(Path(__file__).parent / "format1" / "folder.zip") as packed:
        packed.extractall(tmp_path / "data")
    model.respond = lambda request: {"reply": "A new answer."} if "reply" in request.schema["properties"] else None
    with LocalStack(tmp_path / "data", environ, clock=clock, seed=0) as stack:
        yield stack
    print(*stack.log, sep="\n")
    assert not stack.denials
