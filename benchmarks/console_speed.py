"""Time the console's memory pages over a large made-up journal, on a local stack in a folder."""

import argparse
import json
import time
from datetime import timedelta
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from flask.testing import FlaskClient

from kodama.app import App
from kodama.memory import index_upkeep, store
from kodama.memory.model import Memory
from kodama.people.directory import meet
from kodama_cli.console import Launch, make_console
from kodama_cli.local.stack import LocalStack

PHRASES = (
    "川沿いを走った。",
    "母と電話した。",
    "転職の話をした。",
    "カレーを作った。",
    "少し疲れた。",
    "まだ迷っている。",
)
PAGES = {"timeline": "/memories", "page 400": "/memories?page=400", "search": "/memories?q=転職", "chat": "/"}
RUNS = 7


def fill(app: App, count: int) -> None:
    me, chance = meet(app, "local:me").id, Random(0)
    texts = ("".join(chance.sample(PHRASES, 3)) for _ in range(count))
    store.add(
        app,
        (
            Memory(id=f"m{age}", scope=me, person=me, time=app.now() - timedelta(hours=4 * age), text=text)
            for age, text in enumerate(texts)
        ),
    )
    index_upkeep.refresh(app, me)


def timed(client: FlaskClient, method: str, *paths: str) -> dict[str, int]:
    walls, cpus = [], []
    for path in paths:
        wall, cpu = time.perf_counter(), time.process_time()
        answer = client.open(path, method=method, headers={"Origin": "http://localhost"}, data={"pinned": "yes"})
        if answer.status_code != 200:
            raise SystemExit(f"{path}: {answer.status}")
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return {"wall_ms": round(1000 * median(walls)), "cpu_ms": round(1000 * median(cpus))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=20_000)
    with TemporaryDirectory() as folder:
        with LocalStack(Path(folder), {}) as stack:
            fill(stack.app, parser.parse_args().memories)
        with LocalStack(Path(folder), {}) as stack:
            client = make_console(Launch(stack.app, 80, "token")).test_client()
            results = {"first page after launch": timed(client, "GET", "/memories?token=token")}
            results |= {name: timed(client, "GET", *[path] * RUNS) for name, path in PAGES.items()}
            for action in ("pin", "forget"):
                results[action] = timed(client, "POST", *(f"/memories/m{run}/{action}" for run in range(RUNS)))
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
