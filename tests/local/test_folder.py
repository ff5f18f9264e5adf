"""A stack on a data folder: restarts, kills, other processes, and what its files hold."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from kodama.log import logger
from kodama.texts import Problem
from kodama_cli.local.stack import LocalStack
from tests.local.scaffolding import KEY, Note, message, record_replies

OTHER_PROCESS = """
import sys, time
from pathlib import Path
from kodama_cli.local.stack import LocalStack
from tests.local.scaffolding import KEY, Note, message

stack = LocalStack(Path(sys.argv[1]), {})
stack.app.table.put(KEY, Note(text="kept"))
stack.app.bucket.put("vaults/p/note.md", b"kept")
print("counting", flush=True)
for _ in range(30):
    stack.app.table.add(KEY._replace(name="count"), {"n": 1})
stack.app.queue.send(message("in flight"))
stack.handlers["reply"] = lambda *_: (print("holding", flush=True), time.sleep(60))
stack.drain()
"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_two_processes_share_a_folder_and_one_takes_over_when_the_other_is_killed(folder):
    counter = KEY._replace(name="count")
    command = [sys.executable, "-c", OTHER_PROCESS, folder]
    with (
        LocalStack(folder, {}) as stack,
        subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as other,
    ):
        try:
            assert other.stdout.readline() == b"counting\n"
            for _ in range(30):
                stack.app.table.add(counter, {"n": 1})
            assert other.stdout.readline() == b"holding\n"
            seen = record_replies(stack)
            stack.drain()
            assert (seen, stack.pending()) == ([], 1)
        finally:
            other.kill()
            other.wait()
        stack.drain()
        assert seen == ["in flight"]
    with LocalStack(folder, {}) as stack:
        assert stack.app.table.counts(counter) == {"n": 60}
        assert stack.app.table.get(KEY, Note) == Note(text="kept")
        assert stack.app.bucket.get("vaults/p/note.md").body == b"kept"


def test_a_message_waits_for_a_process_that_has_its_channels_keys(folder):
    with LocalStack(folder, {}) as keyless:
        seen = record_replies(keyless)
        keyless.app.queue.send(message("for LINE", "U1", "line"))
        keyless.drain()
        assert not seen
    with LocalStack(folder, {"LINE_CHANNEL_ACCESS_TOKEN": "token"}) as serving:
        seen = record_replies(serving)
        serving.drain()
        assert seen == ["for LINE"]


def test_the_sender_has_the_first_claim_and_then_anyone_may_answer(folder, clock):
    with LocalStack(folder, {}, clock=clock) as chat, LocalStack(folder, {}, clock=clock) as serving:
        seen = record_replies(serving)
        chat.app.queue.send(message("hello"))
        assert not serving.step()
        clock.sleep(2)
        assert serving.step()
        chat.drain()
        assert seen == ["hello"]


def test_text_is_kept_only_on_pages_that_sqlite_zeroes(folder):
    """Overflow pages begin with a page number. The others, which can keep stale copies, begin with their type."""
    with LocalStack(folder, {}) as stack:
        for size in range(1, 120, 7):
            text = "<text>" * size
            stack.app.table.put(KEY._replace(name=str(size)), Note(text=text))
            stack.app.bucket.put(f"vaults/p/{size}", text.encode())
            stack.app.queue.send(message(text))
    stored = (folder / "stack.sqlite").read_bytes()
    page_size = int.from_bytes(stored[16:18])
    assert {stored[found.start() // page_size * page_size] for found in re.finditer(b"<text>", stored)} == {0}


def test_purged_objects_replaced_items_and_handled_messages_leave_the_files(folder):
    with LocalStack(folder, {}) as stack:
        record_replies(stack)
        stack.app.table.put(KEY, Note(text="my secret"))
        stack.app.bucket.put("vaults/p/a", b"my secret" * 10_000)
        stack.app.queue.send(message("my secret"))
        assert b"my secret" in everything_in(folder)
        stack.app.table.put(KEY, Note(text="edited"))
        stack.app.bucket.purge("vaults/p/")
        stack.drain()
        assert b"my secret" not in everything_in(folder)


def test_keys_from_the_environment_never_reach_the_disk(folder):
    with LocalStack(folder, {"OPENAI_API_KEY": "from-the-environment"}) as stack:
        stack.app.secrets.write({**stack.app.secrets.read(), "TAVILY_API_KEY": "typed"})
    assert b"from-the-environment" not in everything_in(folder)
    with LocalStack(folder, {}) as stack:
        assert stack.app.secrets.read() == {"TAVILY_API_KEY": "typed"}


def test_the_folder_is_private_and_takes_the_functions_logs(folder, capfd):
    with LocalStack(folder, {}) as stack:
        stack.handlers["reply"] = lambda *_: logger.info("handled")
        stack.invoke("reply", {})
    assert folder.stat().st_mode & 0o777 == 0o700
    assert "handled" in (folder / "functions.log").read_text()
    assert capfd.readouterr() == ("", "")


def test_a_newer_format_is_refused_and_left_alone(folder):
    LocalStack(folder, {}).close()
    with closing(sqlite3.connect(folder / "stack.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 2")
    before = everything_in(folder)
    with pytest.raises(Problem) as refused:
        LocalStack(folder, {})
    assert (refused.value.key, everything_in(folder)) == ("settings.newer_format", before)


def test_a_file_that_is_not_a_database_is_named(folder):
    folder.mkdir()
    (folder / "stack.sqlite").write_text("something else entirely" * 50)
    with pytest.raises(Problem, match=r"stack\.sqlite"):
        LocalStack(folder, {})
