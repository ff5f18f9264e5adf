"""Score how much of a question's evidence is in the prompt of a real reply, beside plain BM25 given the same room.

Usage:  python benchmarks/reply_evidence.py FOLDER [NAME ...] [--every N] [--zone UTC] [--show]

FOLDER is as for recall_quality.py. In place of `evidence`, a question may list `passages` that must be seen word for
word, and `before` holds what is said just ahead of it. Only a reply's first model request counts, and the model draws
no search keys. BM25 searches the literal question, and takes whole entries, best first, while they fit.
"""

import argparse
import math
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.recall_quality import load, rows
from kodama.memory import findings, selection
from kodama.memory.terms import index_terms, normalise
from kodama_cli.local.clock import FakeClock
from kodama_cli.local.stack import LocalStack
from kodama_cli.standins.players import Platform
from tests.rig.world import UNLIMITED
from tests.standins.line import FullLine
from tests.standins.model import FullModel

K1, B = 1.2, 0.75
_DATE_AND_SPEAKER = 25


class Outcome(NamedTuple):
    kind: str
    found: float
    by_bm25: float
    characters: int


class Bm25:
    def __init__(self, texts: list[str]) -> None:
        self._texts, self._terms = texts, [Counter(index_terms(text)) for text in texts]
        self._holders = Counter(term for terms in self._terms for term in terms)
        self._usual = mean(terms.total() for terms in self._terms)

    def shown(self, query: str) -> str:
        asked, room, shown = set(index_terms(query)), findings.FOR_A_QUESTION, []
        scores = [self._score(asked, terms) for terms in self._terms]
        for score, text in sorted(zip(scores, self._texts, strict=True), reverse=True):
            if score and (cost := selection.size(text) + _DATE_AND_SPEAKER) <= room:
                room -= cost
                shown.append(text)
        return "\n".join(shown)

    def _score(self, asked: set[str], terms: Counter[str]) -> float:
        damping = K1 * (1 - B + B * terms.total() / self._usual)
        return sum(self._rarity(term) * terms[term] / (terms[term] + damping) for term in asked & terms.keys())

    def _rarity(self, term: str) -> float:
        return math.log(1 + (len(self._texts) - self._holders[term] + 0.5) / (self._holders[term] + 0.5))


def share_in(prompt: str, wanted: list[str]) -> float:
    """By letters and digits alone, so that quoting and line breaks don't matter."""
    seen, *texts = (re.sub(r"\\[nrt]|[\W_]", "", normalise(text)) for text in (prompt, *wanted))
    return mean(text in seen for text in texts)


def outcomes(entries: Path, questions: list[dict[str, Any]], zone: str, *, show: bool) -> Iterator[Outcome]:
    said = rows(entries)
    texts, clock = {row["id"]: row["text"] for row in said}, FakeClock(datetime.fromisoformat(said[-1]["time"]))
    bm25 = Bm25(list(texts.values()))
    with FullModel() as model, FullLine(clock) as line:
        environ = model.environ() | line.environ() | {"KODAMA_TIMEZONE": zone}
        environ |= {"KODAMA_LANGUAGE": "en" if questions[0]["query"].isascii() else "ja"}
        environ |= UNLIMITED
        environ |= {name: value for name, value in os.environ.items() if name.startswith("KODAMA_EMBEDDING_")}
        clock.advance(timedelta(days=1))
        with LocalStack(None, environ, clock=clock) as stack:
            asker = Platform(line, stack).person(said[0].get("speaker", "Aki"))
            load(stack.app, asker.scope, said)
            for question in questions:
                before = question.get("before") or []
                # With nothing kept, questions don't see each other.
                opening = ["/past off", "/privacy light" if before else "/privacy off"]
                for message in (*opening, *([before] if isinstance(before, str) else before), question["query"]):
                    model.requests.clear()
                    asker.say(message)
                prompt = next((it.text for it in model.requests if it.schema_name == "PastSelfAnswer"), "")
                wanted = question.get("passages") or [texts[id_] for id_ in question["evidence"]]
                kind = question.get("kind") or ("one memory" if len(wanted) == 1 else "several memories")
                yield Outcome(
                    kind, share_in(prompt, wanted), share_in(bm25.shown(question["query"]), wanted), len(prompt)
                )
                if show:
                    print(prompt, end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", default=Path(__file__).parents[1] / "tests/diary")
    parser.add_argument("names", nargs="*", help="only these sets")
    parser.add_argument("--every", type=int, default=1, help="ask only every Nth question")
    parser.add_argument("--first", type=int, default=0, help="skip this many questions first")
    parser.add_argument("--zone", default="UTC")
    parser.add_argument("--show", action="store_true", help="print each prompt")
    options = parser.parse_args()
    kinds = defaultdict(list)
    for entries in sorted(options.folder.glob("*.entries.jsonl")):
        if (name := entries.name.split(".")[0]) in (options.names or [name]):
            asked = rows(entries.with_name(f"{name}.questions.jsonl"))[options.first :: options.every]
            asked = [question for question in asked if question.get("passages") or question.get("evidence")]
            for outcome in outcomes(entries, asked, options.zone, show=options.show):
                kinds[outcome.kind].append(outcome)
    if not kinds:
        parser.error(f"no such *.entries.jsonl in {options.folder}")
    print(f"{'':18}questions     evidence     complete  BM25: evid.     complete  characters")
    kinds["all"] = [outcome for some in kinds.values() for outcome in some]
    for kind, some in kinds.items():
        _, *shares, sizes = zip(*some, strict=True)
        figures = (100 * mean(each) for found in shares for each in (found, [share == 1 for share in found]))
        print(f"{kind:18}{len(some):9}", *(f"{figure:12.1f}" for figure in figures), f"{mean(sizes):11.0f}")


if __name__ == "__main__":
    main()
