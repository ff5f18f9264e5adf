"""Time `kodama import` of a made-up LINE export into an empty local stack, and then the same import again."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from random import Random

OPENINGS = ("今日は", "昨日の夜、", "週末に", "仕事のあと", "久しぶりに", "朝から")
DOINGS = ("川沿いを走った", "母と電話した", "転職の話をした", "カレーを作った", "図書館で本を借りた", "歯医者に行った")
FEELINGS = ("楽しかった。", "少し疲れた。", "また行きたい。", "まだ迷っている。", "思ったより良かった。")
ROWS_A_DAY = 20


def export(rows: int) -> str:
    random = Random(0)
    lines = ["[LINE] けんとのトーク履歴", "保存日時：2026/01/01 09:00"]
    for row in range(rows):
        day = date(2010, 1, 1) + timedelta(row // ROWS_A_DAY)
        if row % ROWS_A_DAY == 0:
            lines += ["", f"{day:%Y/%m/%d}({'月火水木金土日'[day.weekday()]})"]
        text = f"{random.choice(OPENINGS)}{random.choice(DOINGS)}。{random.choice(FEELINGS)}"
        lines.append(f"{row % ROWS_A_DAY:02}:{random.randrange(60):02}\t{random.choice(('ゆい', 'けん'))}\t{text}")
    return "\n".join(lines)


def timed_import(folder: Path, expected: int) -> float:
    command = [sys.executable, "-m", "kodama_cli", "--data", "data", "import", "chat.txt", "--me", "ゆい", "--json"]
    environ = {name: value for name, value in os.environ.items() if not name.startswith(("KODAMA_", "OPENAI_"))}
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environ, stdout=subprocess.PIPE, check=True)
    seconds = time.perf_counter() - began
    if (added := json.loads(done.stdout)["added"]) != expected:
        sys.exit(f"added {added} rows, not {expected}")
    return round(seconds, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "chat.txt").write_text(export(rows), "utf-8")
        first, again = timed_import(folder, rows), timed_import(folder, 0)
    print(json.dumps({"rows": rows, "seconds": first, "seconds_again": again}))


if __name__ == "__main__":
    main()
