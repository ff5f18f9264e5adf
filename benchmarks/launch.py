"""`kodama --help`, and `kodama chat` from launch to a recalled answer among 20,000 memories, with no model."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.rig.writing import Writer

MEMORIES = 20_000
NEEDLE, QUESTION = "灯台守のアルバイトに応募することにした。", "灯台守のアルバイトはどうするんだっけ？"


def kodama(folder, *arguments, typed=""):
    """Seconds until it has exited, and what it printed."""
    environ = {name: value for name, value in os.environ.items() if not name.startswith(("KODAMA_", "OPENAI_"))}
    command, began = [Path(sys.executable).with_name("kodama"), "--data", "data", *arguments], time.perf_counter()
    printed = subprocess.check_output(command, input=typed, cwd=folder, env=environ, text=True)
    return time.perf_counter() - began, printed


def diary():
    writer, first = Writer("ja"), datetime(2015, 1, 1, tzinfo=UTC)
    texts = [NEEDLE if number == MEMORIES // 3 else writer.message() for number in range(MEMORIES)]
    rows = ({"time": (first + timedelta(hours=4 * n)).isoformat(), "text": text} for n, text in enumerate(texts))
    return "\n".join(map(json.dumps, rows))


def ask(folder):
    seconds, printed = kodama(folder, "chat", "--as", "aki", "--json", typed=QUESTION)
    if not any(NEEDLE in json.loads(line)["text"] for line in printed.splitlines()):
        sys.exit(f"not recalled: {printed}")
    return seconds


def main():
    with tempfile.TemporaryDirectory() as folder:
        helping = statistics.median(kodama(folder, "--help")[0] for _ in range(11))
        Path(folder, "diary.jsonl").write_text(diary())
        kodama(folder, "import", "diary.jsonl", "--as", "aki")
        chatting = [ask(folder) for _ in range(5)]
    seconds = {"help": helping, "first chat": chatting[0], "chat": statistics.median(chatting)}
    print(json.dumps({name: round(taken, 2) for name, taken in seconds.items()}))


if __name__ == "__main__":
    main()
