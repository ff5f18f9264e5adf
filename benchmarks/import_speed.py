"""Time and peak memory of importing a made-up LINE export into an empty local stack, and then of importing it again.

Each step is a fresh process, with the local stack in it.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any

OPENINGS = ("今日は", "昨日の夜、", "週末に", "仕事のあと", "久しぶりに", "朝から")
DOINGS = ("川沿いを走った", "母と電話した", "転職の話をした", "カレーを作った", "図書館で本を借りた", "歯医者に行った")
FEELINGS = ("楽しかった。", "少し疲れた。", "また行きたい。", "まだ迷っている。", "思ったより良かった。")
ROWS_A_DAY = 20
MOST_MEGABYTES = 300
KODAMA = ("-m", "kodama_cli", "--data", "data")
IMPORT = (*KODAMA, "import", "chat.txt", "--me", "ゆい", "--json")


def export(rows: int) -> Iterator[str]:
    random = Random(0)
    yield from ("[LINE] けんとのトーク履歴", "保存日時：2026/01/01 09:00")
    for row in range(rows):
        day = date(2010, 1, 1) + timedelta(row // ROWS_A_DAY)
        if row % ROWS_A_DAY == 0:
            yield from ("", f"{day:%Y/%m/%d}({'月火水木金土日'[day.weekday()]})")
        text = f"{random.choice(OPENINGS)}{random.choice(DOINGS)}。{random.choice(FEELINGS)}"
        yield f"{row % ROWS_A_DAY:02}:{random.randrange(60):02}\t{random.choice(('ゆい', 'けん'))}\t{text}"


def step(name: str, folder: Path, *arguments: str, bounded: bool = True, **expected: int) -> dict[str, Any]:
    """Run Python, print what that took, and return the first row of its output, which must hold `expected`."""
    environ = {name: value for name, value in os.environ.items() if not name.startswith(("KODAMA_", "OPENAI_"))}
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], cwd=folder, env=environ, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds, peak = time.perf_counter() - began, megabytes(usage)
    if status or not output:
        sys.exit(f"{name} failed")
    row: dict[str, Any] = json.loads(output.splitlines()[0])
    figures = {"seconds": round(seconds, 1), "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1), "peak_mb": peak}
    notes = {"index_later": True} if row.get("index_later") else {}
    print(json.dumps({"step": name, **figures, **notes}), flush=True)
    if not expected.items() <= row.items():
        sys.exit(f"{name} gave {row}, not {expected}")
    if bounded and peak >= MOST_MEGABYTES:
        sys.exit(f"{name} took {MOST_MEGABYTES} MB or more")
    return row


def megabytes(usage: resource.struct_rusage) -> int:
    return round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def from_the_chat() -> None:
    """In this process: what a reply does with the file, and then every piece of the job, up to the index's first."""
    from unittest.mock import patch

    from kodama.actions import Caller, context_for, invoke
    from kodama.features.imports.uploads import actions
    from kodama.features.imports.uploads.upload import Store
    from kodama.memory import index_publisher
    from kodama.people.directory import enrol
    from kodama.records import Derived
    from kodama_cli.local.stack import LocalStack

    with LocalStack(Path("data"), {}) as stack, patch.object(index_publisher, "publish_piece", side_effect=Stop):
        ctx = context_for(stack.app, enrol(stack.app, "local:me"), Caller.COMMAND)
        upload = invoke(actions.receive, ctx, "chat.txt", Path("chat.txt").read_bytes(), Derived())
        stack.drain()
        invoke(actions.answer, ctx, upload.id, "me", "ゆい")
        stack.drain()
        invoke(actions.confirm, ctx, upload.id)
        with suppress(Stop):
            stack.drain()
        upload = Store(stack.app, ctx.scope).get(upload.id)
        print(json.dumps({"id": upload.summary.id, "added": upload.added}))


class Stop(BaseException):
    """The import has handed on to the index. No worker catches this."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--chat", action="store_true", help="import it as a file sent in a chat, by the background job")
    parser.add_argument("--all", action="store_true", help="also a dry run, the list, a first search and the undo")
    parser.add_argument("--as-the-job", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.as_the_job:
        from_the_chat()
        return
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), options.rows
        with (folder / "chat.txt").open("w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in export(rows))
        if options.all:
            step("dry run", folder, *IMPORT, "--dry-run", added=rows)
        first = (str(Path(__file__).resolve()), "--as-the-job") if options.chat else IMPORT
        import_id = step("chat" if options.chat else "import", folder, *first, added=rows)["id"]
        if options.all:
            step("list", folder, *KODAMA, "import", "--list", "--json", memories=rows)
            step("index and search", folder, *KODAMA, "recall", "カレー", "--json", bounded=False)
        step("again", folder, *IMPORT, added=0)
        if options.all:
            step("undo", folder, *KODAMA, "import", "--undo", import_id, "--json", removed=rows)


if __name__ == "__main__":
    main()
