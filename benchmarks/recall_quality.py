"""Score recall on a labelled set, on the local stack in memory.

Usage:  python benchmarks/recall_quality.py [FOLDER] [-k 10]

FOLDER holds NAME.entries.jsonl (rows of id, time, text and optionally speaker; the first speaker is the owner) and
NAME.questions.jsonl (rows of query, evidence ids and optionally kind). The score is the share of a question's
evidence among the first k memories, averaged. KODAMA_EMBEDDING_MODEL and KODAMA_EMBEDDING_BASE_URL turn embeddings on.
"""

import argparse
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean
from typing import Any

from kodama.app import App
from kodama.llm.meter import Meter
from kodama.memory import index_upkeep, recall, store
from kodama.memory.model import Memory
from kodama.memory.query import Query
from kodama_cli.local.stack import LocalStack


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line.strip()]


def load(app: App, scope: str, said: list[dict[str, Any]]) -> None:
    memories = [
        Memory(
            id=row["id"],
            scope=scope,
            time=datetime.fromisoformat(row["time"]),
            text=row["text"],
            speaker=row.get("speaker", ""),
            person=scope if row.get("speaker") == said[0].get("speaker") else "",
        )
        for row in said
    ]
    store.add(app, memories)
    if not index_upkeep.refresh(app, scope):
        raise SystemExit("not every memory was embedded")


def scores(app: App, entries: Path, k: int) -> Iterator[tuple[str, float]]:
    scope = entries.name.split(".")[0]
    load(app, scope, rows(entries))
    indexes = recall.catch_up(app, [scope])
    for question in rows(entries.with_name(f"{scope}.questions.jsonl")):
        with Meter(app, scope, "recall") as meter:
            vector = recall.embed_query(meter, question["query"])
        found = recall.recall(app, indexes, Query(question["query"], app.now(), UTC, scope, k, vector=vector))
        evidence = set(question["evidence"])
        yield question.get("kind", scope), len(evidence & {memory.id for memory in found}) / len(evidence)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", default=Path(__file__).parents[1] / "tests/diary")
    parser.add_argument("-k", type=int, default=10)
    options = parser.parse_args()
    sets = sorted(options.folder.glob("*.entries.jsonl"))
    if not sets:
        parser.error(f"no *.entries.jsonl in {options.folder}")
    environ = {name: value for name, value in os.environ.items() if name.startswith("KODAMA_EMBEDDING_")}
    groups: dict[str, list[float]] = defaultdict(list)
    for entries in sets:
        with LocalStack(None, environ) as stack:
            for kind, score in scores(stack.app, entries, options.k):
                groups[kind].append(score)
    groups["all"] = [score for group in groups.values() for score in group]
    for kind, group in groups.items():
        print(f"{kind:16} recall@{options.k} {100 * mean(group):5.1f}% over {len(group)} questions")


if __name__ == "__main__":
    main()
