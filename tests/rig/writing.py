"""Messages and model answers of realistic lengths. They mean nothing: only their sizes are measured."""

import json
import re
import tomllib
from pathlib import Path
from random import Random

from kodama.conversation.summaries import SUMMARY_CHARS

HERE = Path(__file__).parent


def sentences(language):
    if language == "en":
        return [f"{line} " for line in tomllib.loads((HERE / "words.toml").read_text("utf-8"))["english"]]
    rows = (HERE.parent / "diary/2025.entries.jsonl").read_text("utf-8").splitlines()
    return [f"{sentence}。" for row in rows for sentence in json.loads(row)["text"].split("。") if sentence]


class Writer:
    """With `greedy`, the model writes more than it is allowed to, and finds a fact in every line."""

    def __init__(self, language, *, greedy=False):
        self._sentences = sentences(language)
        self._random = Random(0)
        self._greedy = greedy

    def message(self):
        return self.text(2)

    def text(self, count):
        return "".join(self._random.choices(self._sentences, k=count)).strip()[:4900]

    def answer(self, asked):
        fields, last = asked.schema["properties"], asked.messages[-1]["content"]
        subject = self._subject(last)
        answer = {
            "reply": self._said(4),
            "impression": self._said(2),
            "topic": self._said(1),
            "used": [1],
            "affinity": 1,
            "mood": 1,
            # A model that is asked to keep what matters, within a limit, soon fills it.
            "summary": self.text(200)[: _limit_in(asked.text)],
            "facts": self._facts(last),
            "entries": self._marks(last),
            **dict.fromkeys(("happened", "themes", "promises"), [{"text": self.text(2), "entries": [1]}] * 3),
        }
        answer |= {
            "Wanting": {"topic": subject[:12], "outcome": f"{subject} {self.text(1)}"},
            "Planning": {"steps": [f"{subject} {self.text(1)}" for _ in range(3)]},
            "Step": {"actions": [{"do": "search", "what": subject, "text": ""}]},
            "Finding": {"summary": f"{subject} {self.text(10)}", "opinion": self.text(3)},
        }.get(asked.schema_name, {})
        return {name: value for name, value in answer.items() if name in fields}

    def pages(self, query):
        """Tavily gives about 500 characters of each page."""
        page = {"title": f"{query} {self.text(1)}", "content": f"{query} {self.text(40)}"[:500]}
        return [page | {"url": f"https://pages.example/{self._random.getrandbits(40)}"} for _ in range(4)]

    def _said(self, count):
        return self.text(30 if self._greedy else count)

    def _facts(self, prompt):
        lines = re.findall(r'^\[(\d+)\] [^"\n]+ "(.{2,40})', prompt, re.MULTILINE)
        found = lines if self._greedy else lines[:2]
        return [{"line": int(number), "quote": words.partition('"')[0], "replaces": []} for number, words in found]

    def _marks(self, prompt):
        """Every entry gets keys, and one in ten is said to hold a lasting fact."""
        lines = re.findall(r'^\[(\d+)\] [^"\n]+ "(.{2,16})', prompt, re.MULTILINE)
        return [
            {"line": int(number), "keys": re.findall(".{1,4}", words), "lasting": int(number) % 10 == 1}
            for number, words in lines
        ]

    def _subject(self, prompt):
        """Research drops an answer that has nothing to do with what it quoted last."""
        return (re.findall(r'"([^"\n]+)"', prompt) or [""])[-1][:30]


def _limit_in(prompt):
    stated = re.search(r"(\d+)字以内|at most (\d+) characters", prompt)
    return int(stated[1] or stated[2]) if stated else SUMMARY_CHARS
