import json
import shutil
from pathlib import Path

import pytest

from kodama.aws.keys import Folder
from kodama.memory import store
from kodama.memory.model import Memory
from kodama.people.directory import enrol
from kodama.records import FORMAT
from kodama_cli.local.stack import LocalStack

SOMEONE_ELSE = "p" + "a" * 16


@pytest.fixture
def refusal(app, owner_runs, clock):
    """Makes an export whose items are a memory and then its person. Call it to see how restoring that fails."""
    me = enrol(app, "local:me")
    store.add(app, [Memory(id="m", scope=me.id, time=app.now(), text="hello", person=me.id)])
    app.bucket.put(Folder.MISSIONS.path(me.id, "mission.yaml"), b"mission: x")
    owner_runs("export", "backup")

    def restore(path="backup"):
        with LocalStack(None, {}, clock=clock) as empty:
            ran = owner_runs("restore", path, on=empty)
            assert (ran.status, empty.app.bucket.versions("")) == (1, [])
            assert empty.app.host.client("dynamodb").scan(TableName="table")["Items"] == []
        return ran.err

    return restore


def edit(file, line, changes):
    path = Path("backup", file)
    entries = [json.loads(path.read_text())] if line is None else list(map(json.loads, path.read_text().splitlines()))
    entry = entries[line or 0]
    entry.update({**changes, **({"data": entry["data"] | changes["data"]} if "data" in changes else {})})
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))


@pytest.mark.parametrize(
    ("file", "line", "changes", "said"),
    [
        ("manifest.json", None, {"format": FORMAT + 1}, "newer Kodama"),
        ("manifest.json", None, {"items": 3}, "cut short"),
        ("items.jsonl", 1, {"format": FORMAT + 1, "new_field": 1}, "newer Kodama"),
        ("items.jsonl", 1, {"shelf": "code", "owner": "stack"}, "line 2: an export can't hold"),
        ("items.jsonl", 1, {"shelf": None, "roster": "people"}, "can't hold"),
        ("items.jsonl", 1, {"shelf": "secrets"}, "shelf is missing or has the wrong form"),
        ("items.jsonl", 1, {"owner": "../x"}, "can't hold"),
        ("items.jsonl", 1, {"data": {"account": "local:other"}}, "belong under another key"),
        ("items.jsonl", 1, {"data": {"timezone": "Mars/Olympus"}}, "timezone"),
        ("items.jsonl", 0, {"data": {"scope": SOMEONE_ELSE}}, "belong under another key"),
        ("items.jsonl", 0, {"data": {"time": "2026-01-01T00:00"}}, "time is missing"),
        ("items.jsonl", 0, {"data": {"text": None}}, "text is missing"),
        ("items.jsonl", 0, {"data": {"text": "half an emoji \ud83d"}}, "not JSON in UTF-8"),
        ("items.jsonl", 0, {"data": {"text": "x" * 500_000}}, "larger than"),
        ("items.jsonl", 0, {"counts": {"n": 1}}, "counts"),
        ("files.jsonl", 0, {"folder": "access"}, "can't hold"),
        ("files.jsonl", 0, {"name": "../../access/x"}, "can't hold"),
        ("files.jsonl", 0, {"text": None, "base64": "?"}, "base64"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(refusal, file, line, changes, said):
    edit(file, line, changes)
    assert said in refusal()


def test_items_whose_person_was_taken_out_are_refused_since_nobody_could_erase_them(refusal):
    items = Path("backup/items.jsonl")
    items.write_text(items.read_text().splitlines()[0])
    assert "correct the number there" in refusal()
    edit("manifest.json", None, {"items": 1})
    assert "no line for that person or room" in refusal()


def test_a_zip_file_that_unpacks_to_too_much_is_refused(refusal, monkeypatch):
    monkeypatch.setattr("kodama_cli.archive.disk._ZIPPED_MEGABYTES", 1)
    Path("backup/items.jsonl").write_bytes(b" " * (2 << 20))
    assert "more than 1 MB" in refusal(shutil.make_archive("packed", "zip", "backup"))


def test_damaged_files_are_named(refusal):
    items = Path("backup/items.jsonl")
    whole = items.read_bytes()
    items.write_bytes(whole[:-9])
    assert "items.jsonl, line 2: it is not JSON" in refusal()
    items.write_bytes(whole + whole)
    assert "line 3: an earlier line" in refusal()
    assert "nor a zip file" in refusal(items)
    Path("backup/manifest.json").unlink()
    assert "has no manifest.json" in refusal()
