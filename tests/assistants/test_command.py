"""`kodama mcp` as a host starts it."""

import json
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

from kodama.people.directory import meet
from kodama_cli.local.clock import FakeClock
from kodama_cli.local.stack import LocalStack
from kodama_cli.mcp.table import TOOLS
from tests.fixtures.assistant import connected, started

KODAMA = [sys.executable, "-m", "kodama_cli", "--data", "data"]


def test_the_sdks_client_lists_the_tools_and_recalls_a_memory_while_a_chat_is_open():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8", "bufsize": 1}
    with subprocess.Popen([*KODAMA, "chat", "--json"], **pipes) as chat:

        def note(text):
            chat.stdin.write(f"/note {text}\n")
            assert chat.stdout.readline()

        note("I decided to learn the cello this winter.")
        note("京都で桜を見た。")
        with connected(started("--data", "data", "mcp")) as assistant:
            assert {tool.annotations.read_only_hint for tool in assistant.tools.values()} == {True}
            assert "recall" in assistant.tools
            [found] = assistant.call("recall", query="What did I say about the cello?")["memories"]
            assert (found["text"], found["source"]) == ("I decided to learn the cello this winter.", "own")

            note("The cello arrived today.")
            note("This line is read only once the last is stored.")
            assert assistant.call("look_up", words="cello")["count"] == 2
            assert assistant.texts("recall", query="桜") == ["京都で桜を見た。"]
            assert "--allow-writes" in assistant.refusal("add_journal_entry", text="Hello")


def test_a_reminder_that_it_sets_comes_in_the_terminal_chat():
    with LocalStack(Path("data"), {}) as stack:
        meet(stack.app, "local:me")
        earlier = FakeClock(stack.clock.now())
    with connected(started("--data", "data", "mcp", "--allow-writes")) as assistant:
        assert assistant.tools.keys() == TOOLS.keys()
        assistant.call("set_reminder", when="in 5 minutes", text="stretch")
    with LocalStack(Path("data"), {}, clock=earlier) as stack:
        stack.advance(timedelta(minutes=10))
    shown = subprocess.check_output([*KODAMA, "chat", "--json"], input="/help\n", encoding="utf-8")
    assert any("stretch" in json.loads(row)["text"] for row in shown.splitlines())


def test_it_does_not_start_for_someone_unknown_or_blocked(owner_runs, aki, inside):
    inside.change_person(aki.person_id, blocked=True)
    for who, why in (("nobody", "nobody called"), (aki.account, "blocked")):
        ran = owner_runs("mcp", "--as", who)
        assert (ran.status, ran.out, why in ran.err) == (1, "", True)


def test_without_the_sdk_it_says_how_to_install_it():
    without = "import sys; sys.modules['mcp'] = None; from kodama_cli.main import main; main()"
    ran = subprocess.run([sys.executable, "-c", without, "mcp"], capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (1, "")
    assert "pip install '.[mcp]'" in ran.stderr
    assert "Traceback" not in ran.stderr
