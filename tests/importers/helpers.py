"""Reading an input as the command does, with nothing stored."""

import io
import zipfile
from datetime import UTC, datetime
from typing import NamedTuple

from kodama.features.imports import reading
from kodama.features.imports.choosing import alone
from kodama.features.imports.files import uploaded
from kodama.features.imports.rows import Options
from kodama.people.model import Person
from kodama_cli.folders.diaries import input_at

PERSON = Person(id="p", account="local:me", language="en", timezone="Asia/Tokyo", since=datetime.now(UTC))


class Found(NamedTuple):
    id: str
    time: datetime
    text: str
    speaker: str
    source_id: str
    former_id: str
    own: bool


def upload(name, content):
    return alone(uploaded(name, content.encode() if isinstance(content, str) else content))


def on_disk(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return input_at(path)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def entries(given, **options):
    with reading.read(given, Options(**options), PERSON) as found:
        return [Found(*entry, found.is_own(entry)) for entry in found.entries()]


def summary(given, **options):
    with reading.read(given, Options(**options), PERSON) as found:
        return found.summary


def read(name, content, **options):
    return entries(upload(name, content), **options)


def texts(name, content, **options):
    return [entry.text for entry in read(name, content, **options)]


def own_rows(found):
    return [(entry.time.isoformat(timespec="seconds"), entry.text) for entry in found if entry.own]
