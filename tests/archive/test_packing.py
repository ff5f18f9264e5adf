"""/export in many small pieces, with something going wrong at each call in turn."""

import io
import zlib
from base64 import b64encode
from contextlib import contextmanager
from datetime import timedelta
from itertools import count
from pathlib import Path
from random import Random
from zipfile import ZipFile

import pytest

from kodama.aws.errors import Conflict
from kodama.aws.keys import Folder, Roster
from kodama.features.archive import packing, time_order, zip_stream
from kodama.memory.model import Memory
from kodama.messages.incoming import Incoming, Kind, Place
from kodama_cli.local.stack import Killed
from tests.simulation.faulting.shortcuts import shortcuts

ME = Place("terminal", "local:me", private=True)
ANIMALS = ("zebra", "giraffe", "okapi 🦒", "獏")


class Chat:
    def __init__(self, stack, inside):
        self.stack, self.app, self.inside, self._numbers = stack, stack.app, inside.of(stack), count()
        self.inside.enrol(ME.id)
        self.remember(ANIMALS)

    def remember(self, texts):
        """Each is older than the one before, and so out of the order of their ids."""
        now = self.app.now()
        memories = (
            Memory(id=f"m{n}", scope=ME.scope, person=ME.scope, time=now - n * timedelta(hours=9), text=text)
            for text, n in zip(texts, self._numbers, strict=False)
        )
        self.inside.add_memories(memories)

    def send(self, text):
        self.app.queue.send(Incoming(f"e{next(self._numbers)}", Kind.MESSAGE, ME, self.app.now(), ME.id, text))

    def heard(self):
        self.stack.drain()
        return self.inside.shown_in_terminal(ME)

    def links(self):
        return [text for text in self.heard() if text.startswith("https:")]

    def exported(self):
        [link] = self.links()
        with ZipFile(io.BytesIO(self.stack.follow(link))) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def leftovers(self):
        """Whatever an export has left, apart from finished zip files."""
        s3, bucket = self.app.host.client("s3"), self.app.host.environ["KODAMA_BUCKET"]
        uploads = s3.list_multipart_uploads(Bucket=bucket).get("Uploads", [])
        drafts = [entry.path for entry in self.app.bucket.versions("exports/") if not entry.path.endswith(".zip")]
        return [*uploads, *drafts, *self.app.table.items(Roster.PIECES.partition)]

    def all_that_exports_hold(self):
        """As text, with each draft's part of the zip file unpacked."""
        bucket = self.app.bucket
        return "".join(
            unpacked(bucket.get(entry.path, version=entry.version).body) for entry in bucket.versions("exports/")
        )


def unpacked(body):
    text = body
    for member in body.split(b"PK\x03\x04")[1:]:
        text += zlib.decompressobj(-zlib.MAX_WBITS).decompress(member[26 + member[22] :])
    return text.decode(errors="ignore")


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch):
    monkeypatch.setattr(packing, "ROWS_A_PIECE", 5)
    monkeypatch.setattr(time_order, "RUN_LENGTH", 3)
    monkeypatch.setattr(time_order, "_BLOCK_BYTES", 50)


@pytest.fixture
def environ():
    return {"KODAMA_LANGUAGE": "en"}


@pytest.fixture
def chat(stack, inside):
    return Chat(stack, inside)


@pytest.fixture
def at_each_write(new_stack, environ, inside):
    """Exports again and again. `mishap(chat, has_written)` runs around a later write of the job each time."""

    def exports(mishap):
        for nth in count():
            chat, writes, met = Chat(new_stack(environ), inside), count(), []

            @contextmanager
            def watcher(call, chat=chat, writes=writes, met=met, nth=nth):
                reads = call.operation.startswith(("Get", "List", "Query", "BatchGet"))
                due = call.function == "summarize" and not reads and next(writes) == nth
                if due:
                    mishap(chat, False)
                try:
                    yield
                finally:
                    if due:
                        met.append(call)
                        mishap(chat, True)

            chat.stack.watchers.append(watcher)
            chat.send("/export")
            with shortcuts():
                chat.stack.drain()
            if not met:
                assert nth > 20
                return
            yield chat

    return exports


@pytest.mark.parametrize("rows", [1, 5, 1000])
def test_the_zip_holds_what_the_command_line_writes_wherever_the_pieces_end(chat, owner_runs, monkeypatch, rows):
    monkeypatch.setattr(packing, "ROWS_A_PIECE", rows)
    chat.remember(f"entry {n}" for n in range(9))
    for text in ("Hello there.", "/remind tomorrow 7am feed the cat"):
        chat.send(text)
    for n in range(17):
        chat.app.bucket.put(Folder.VAULTS.path(ME.scope, f"nimbo/note{n}.md"), b"# Moss")
    chat.send("/export")
    exported = chat.exported()
    owner_runs("export", "mine", "--as", "me")
    assert exported == {str(path.relative_to("mine")): path.read_bytes() for path in Path("mine").rglob("*.*")}
    quoted = [line for line in exported[f"readable/{ME.scope}/memories.md"].decode().splitlines() if line[:1] == ">"]
    oldest_first = [*(f"entry {n}" for n in range(8, -1, -1)), *reversed(ANIMALS[1:])]
    assert quoted[:12] == [f"> {text}" for text in oldest_first]
    assert exported[f"readable/{ME.scope}/notes.md"].count(b"# Moss") == 17
    assert not chat.leftovers()


@pytest.mark.parametrize("backend", ["sqlite", "moto"])
def test_a_large_export_goes_up_in_parts_and_a_purge_takes_those_too(chat):
    noise = Random(0).randbytes(3 << 20)
    for n in range(3):
        chat.app.bucket.put(Folder.VAULTS.path(ME.scope, f"nimbo/{n}.bin"), noise)
    parts = []

    @contextmanager
    def forget_after_the_first_part(call):
        yield
        if call.operation == "UploadPart":
            parts.append(call.params["PartNumber"])
            if len(parts) == 1:
                chat.inside.forget(ME.scope, ["m0"])
                assert len(chat.leftovers()) == 1, "only the piece is left"

    chat.stack.watchers.append(forget_after_the_first_part)
    chat.send("/export")
    exported = chat.exported()
    assert parts == [1, 1, 2]
    assert exported["files.jsonl"].count(b64encode(noise)) == 3
    assert b"zebra" not in exported["items.jsonl"]


def test_a_death_after_any_write_gives_one_link_to_a_whole_zip(at_each_write):
    def die(_chat, has_written):
        if has_written:
            raise Killed

    for chat in at_each_write(die):
        items = chat.exported()["items.jsonl"].decode()
        assert all(animal in items for animal in ANIMALS)
        assert not chat.leftovers()


def test_words_forgotten_just_before_any_write_are_not_written_even_for_a_moment(at_each_write):
    held = []

    def forget(chat, has_written):
        if has_written:
            held.append(chat.all_that_exports_hold())
        else:
            held.append(chat.all_that_exports_hold().replace("zebra", "it was there"))
            chat.inside.forget(ME.scope, ["m0"])

    for chat in at_each_write(forget):
        items = chat.exported()["items.jsonl"]
        assert (b"zebra" in items, b"giraffe" in items, chat.leftovers()) == (False, True, [])
    assert any("it was there" in text for text in held)
    assert not any("zebra" in text for text in held)


def test_an_erasure_at_any_write_leaves_nothing_and_sends_no_link(at_each_write):
    def erase(chat, has_written):
        if not has_written:
            chat.inside.erase_person(chat.inside.person(ME.scope))

    for chat in at_each_write(erase):
        assert (chat.links(), chat.leftovers(), chat.app.bucket.versions("exports/")) == ([], [], [])


@pytest.mark.parametrize("trouble", ["outage", "size", "forgettings"])
def test_an_export_that_cannot_be_finished_says_so(chat, outage, monkeypatch, inside, trouble):
    def overtaken(*_):
        raise Conflict

    if trouble == "size":
        monkeypatch.setattr(zip_stream, "_MOST_BYTES", 500)
    elif trouble == "forgettings":
        monkeypatch.setattr(packing.Draft, "save", overtaken)
    chat.send("/export")
    with outage("s3", lambda call: trouble == "outage" and call.operation == "CompleteMultipartUpload"):
        chat.stack.advance(timedelta(hours=4))
    assert chat.heard() == [inside.text("en", f"archive.export_{key}") for key in ("begun", "failed")]
    assert not chat.leftovers()


def test_an_export_whose_event_was_lost_is_found_by_the_hourly_job(chat, outage):
    chat.send("/export")
    with outage("events"):
        assert not chat.links()
    chat.stack.advance(timedelta(hours=1))
    assert "items.jsonl" in chat.exported()


def test_a_second_request_during_an_export_gets_a_link_too(chat):
    chat.send("/export")
    chat.send("/export")
    assert [bool(chat.stack.follow(link)) for link in chat.links()] == [True, True]
