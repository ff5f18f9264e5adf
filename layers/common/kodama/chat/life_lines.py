"""An inner life as lines of a prompt. Whatever a model or a stranger wrote stands in quotes."""

from collections.abc import Callable, Iterable, Sequence
from datetime import tzinfo
from typing import TypeVar

from kodama.clipping import quoted
from kodama.life.model import Thought, Want
from kodama.life.outside import Found
from kodama.life.vault.cards import Card
from kodama.texts import Language, say
from kodama.when import dates

T = TypeVar("T")


def section(language: Language, name: str, lines: Iterable[str]) -> str:
    body = "\n".join(lines)
    return f"## {say(language, f'life.heading_{name}')}\n{body}" if body else ""


def sections(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def within(budget: int, items: Iterable[T], line: Callable[[T], str]) -> list[T]:
    """The first items whose lines fit in this many characters."""
    kept = []
    for item in items:
        budget -= len(line(item)) + 1
        if budget < 0:
            break
        kept.append(item)
    return kept


def note_line(card: Card) -> str:
    return f"{quoted(card.title)}: {quoted(card.gist, 600)}"


def title_line(card: Card) -> str:
    return quoted(card.title)


def result_lines(results: Sequence[Found]) -> list[str]:
    return [f"{quoted(result.title)}: {quoted(result.text)}" for result in results]


def source_lines(results: Sequence[Found], *, markdown: bool) -> list[str]:
    """For a person. On Discord, angle brackets stop each address from unfolding into a preview."""
    return [f"{it.title} <{it.url}>" if markdown else f"{it.title} {it.url}" for it in results]


def log_text(thought: Thought) -> str:
    return thought.topic if thought.outside else thought.text


def log_line(thought: Thought, zone: tzinfo, language: Language) -> str:
    what = say(language, f"life.log_{thought.kind}", text=quoted(log_text(thought), 110))
    return f"{dates.stamp(thought.time, zone, language)} {what}"


def want_lines(want: Want, language: Language) -> list[str]:
    marks = ["x" if number < want.done else " " for number in range(len(want.steps))]
    steps = [f"[{mark}] {quoted(step, 100)}" for mark, step in zip(marks, want.steps, strict=True)]
    return [say(language, "life.goal", topic=quoted(want.topic), outcome=quoted(want.outcome, 160)), *steps]
