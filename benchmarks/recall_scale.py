"""Time, memory and requests of recall in one large scope.

Usage:  python benchmarks/recall_scale.py [--memories 100000] [--json]

Memories are synthetic: half are two sentences of the fictional diary, half are English-like words with a Zipf
distribution; vectors are random, with 256 dimensions. Everything is stored in the local stack through the real code.
A fresh process then loads the index and searches it, so its times and peak memory leave out the stack and the network.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from kodama.memory import index_file, index_loader, index_publisher, index_upkeep, ranking, recall, store
from kodama.memory.model import Memory
from kodama.memory.query import Query
from kodama.memory.question import read_question
from kodama.memory.vectors import Vector
from kodama.memory.view import View

DIARY = Path(__file__).parents[1] / "tests/diary"
SCOPE, MODEL = "pbenchmark", "random"
NOW = datetime(2026, 1, 1, tzinfo=UTC)
random = np.random.default_rng(0)


def diary(name: str, field: str) -> list[str]:
    return [json.loads(line)[field] for line in (DIARY / f"2025.{name}.jsonl").read_text("utf-8").splitlines()]


def english(length: int) -> str:
    return " ".join(f"word{rank % 50_000}" for rank in random.zipf(1.2, length))


def vectors(count: int) -> Vector:
    rows = random.standard_normal((count, 256), np.float32)
    unit: Vector = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit


def memories(count: int, prefix: str = "m") -> Iterator[Memory]:
    """Sittings of ten turns, three a day, in five conversations."""
    sentences = [sentence + "。" for entry in diary("entries", "text") for sentence in entry.split("。") if sentence]
    for number in range(count):
        sitting, turn = divmod(number, 10)
        yield Memory(
            id=f"{prefix}{number:016d}",
            scope=SCOPE,
            time=NOW - timedelta(hours=8 * (count // 10 - sitting), minutes=-turn),
            text="".join(random.choice(sentences, 2)) if sitting % 2 else english(20),
            person=SCOPE if turn % 2 else "",
            speaker="Aki" if turn % 2 else "Ren",
            conversation=f"c{sitting % 5}",
        )


def build(count: int) -> tuple[bytes, dict[str, int]]:
    """The published index, and the AWS requests of one warm turn: catch up, recall, store."""
    from kodama_cli.local.stack import LocalStack

    with LocalStack(None, {}) as stack:
        app, stored = stack.app, list(memories(count))
        store.add(app, stored)
        index_upkeep.refresh(app, SCOPE)
        index_publisher.publish(app, SCOPE, lambda index: index.embedding(MODEL, stored, vectors(count)))
        published = app.bucket.get(index_loader.path_of(SCOPE))
        assert published
        requests: Counter[str] = Counter()
        stack.watchers.append(lambda call: nullcontext(requests.update([f"{call.service}:{call.operation}"])))
        for said in memories(2, "new"):
            requests.clear()
            assert recall.recall(app, recall.catch_up(app, [SCOPE]), Query("きなこの手術", NOW, UTC, SCOPE))
            store.add(app, [said])
        return published.body, dict(sorted(requests.items()))


def search(path: Path) -> dict[str, float]:
    """Every search follows a write, as in a chat, so none profits from what the one before it worked out."""
    started = time.perf_counter()
    index = index_file.from_bytes(path.read_bytes())
    loaded = time.perf_counter() - started
    texts = [*diary("questions", "query"), *(f"When did Ren {english(8)} last summer?" for _ in range(100))]
    wall, processor, writes = [], [], []
    for text, vector, said in zip(texts, vectors(len(texts)), memories(len(texts), "new"), strict=True):
        started = time.perf_counter()
        index = index.updated([said.id], [said])
        writes.append(time.perf_counter() - started)
        query = Query(text, NOW, UTC, SCOPE, vector=vector)
        started, processor_started = time.perf_counter(), time.thread_time()
        ranking.rank(View({SCOPE: index}, query), query, read_question(query), MODEL)
        wall.append(time.perf_counter() - started)
        processor.append(time.thread_time() - processor_started)
    return {
        "index_mb": path.stat().st_size / 1e6,
        "load_ms": 1000 * loaded,
        "search_p50_ms": 1000 * float(np.median(wall)),
        "search_p95_ms": 1000 * float(np.percentile(wall, 95)),
        "search_p95_cpu_ms": 1000 * float(np.percentile(processor, 95)),
        "write_p95_ms": 1000 * float(np.percentile(writes, 95)),
        "peak_mb": peak_bytes() / 1e6,
    }


def peak_bytes() -> int:
    # On Linux, ru_maxrss starts from the size of the parent process.
    if (status := Path("/proc/self/status")).exists():
        return 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--search", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.search:
        print(json.dumps({name: round(value, 1) for name, value in search(options.search).items()}))
        return
    body, requests = build(options.memories)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "index").write_bytes(body)
        figures = json.loads(subprocess.check_output([sys.executable, __file__, "--search", path]))
    figures |= {"requests": requests, "requests_at_1000": build(1000)[1]}
    print(json.dumps(figures) if options.json else "\n".join(f"{name:20}{value}" for name, value in figures.items()))


if __name__ == "__main__":
    main()
