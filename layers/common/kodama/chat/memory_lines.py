"""What was found in the record, as lines of a prompt: oldest first, each with the number by which a model cites it."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import groupby

from kodama.chat.scene import Scene
from kodama.clipping import quoted
from kodama.memory.facts import Fact
from kodama.memory.findings import Findings
from kodama.memory.happenings import happenings
from kodama.memory.hits import Hit
from kodama.memory.model import Memory
from kodama.memory.periods import Period
from kodama.memory.selection import MOST_DATES
from kodama.memory.survey import Match, Survey
from kodama.texts import say
from kodama.when import dates

_ONE_DATE_COVERS = timedelta(hours=1)


def sections(scene: Scene, found: Findings, first: int = 1) -> dict[str, list[str]]:
    """By the name of their part of the prompt. The numbers run on from `first`, in the order of `found.numbered`."""
    surveyed = first + len(found.hits)
    memories = list(_dated(scene, found.hits, first))
    if found.left_out > 0:
        memories.append(say(scene.language, "prompt.left_out", count=found.left_out))
    return {
        "chronicle": list(_dated(scene, found.chronicle, first + len(found.numbered) - len(found.chronicle))),
        "survey": list(_survey(scene, found.survey, surveyed)) if found.survey else [],
        "memories": memories,
    }


def other_names(scene: Scene) -> list[str]:
    """Their lines are shown under today's name, but the others in an imported chat call them by the one they had."""
    memories = [hit.memory for hit in scene.hits]
    names = {scene.name(it.speaker) for it in memories if it.person == scene.person and it.speaker} - {scene.asker_name}
    if not names or all(it.person == scene.person for it in memories):
        return []
    return [say(scene.language, "prompt.also_called", name=scene.asker_name, names=", ".join(sorted(names)[:3]))]


def portrait_lines(scene: Scene) -> Iterator[str]:
    for (topic, about), facts in groupby(scene.portrait, key=lambda fact: (fact.topic, fact.about)):
        label = quoted(about) if about else say(scene.language, f"profile.topic_{topic}")
        yield f"{label}: {', '.join(_dated_fact(scene, fact) for fact in facts)}"


def fact_line(scene: Scene, fact: Fact) -> str:
    if not fact.closed:
        return f"{_dated_fact(scene, fact)} ({say(scene.language, 'prompt.current')})"
    closed = say(
        scene.language,
        "prompt.plan_of_then" if fact.topic == "plans" else "prompt.closed",
        date=f"{fact.closed.astimezone(scene.zone):%Y-%m-%d}",
    )
    return f"{_dated_fact(scene, fact)} ({closed})"


def _dated_fact(scene: Scene, fact: Fact) -> str:
    return f"{fact.time.astimezone(scene.zone):%Y-%m-%d} {quoted(fact.text)}"


def _dated(scene: Scene, hits: Sequence[Hit], first: int) -> Iterator[str]:
    """A line that closely follows the last dated one in the same conversation goes without a date."""
    dated = None
    for number, hit in sorted(enumerate(hits, first), key=lambda numbered: numbered[1].memory.time):
        memory, stamp = hit.memory, ""
        if not (dated and dated.conversation == memory.conversation and _is_close(scene, dated, hit)):
            dated, stamp = memory, f"{dates.stamp(memory.time, scene.zone, scene.language)} "
        yield f"[{number}] {stamp}{_said(scene, hit)}"


def _is_close(scene: Scene, dated: Memory, hit: Hit) -> bool:
    first, then = (memory.time.astimezone(scene.zone) for memory in (dated, hit.memory))
    return then - first < _ONE_DATE_COVERS and first.date() == then.date()


def _said(scene: Scene, hit: Hit) -> str:
    memory, text, language = hit.memory, hit.text, scene.language
    who = scene.asker_name if memory.person == scene.person else scene.name(memory.speaker)
    marks = [say(language, f"prompt.{mark}") for mark in ("pinned", "described") if getattr(memory, mark)]
    marks += [] if memory.person or memory.speaker else [say(language, "prompt.someone_else")]
    told = happenings(text, memory.time.astimezone(scene.zone).date())
    notes = [f"{it.words} = {it.day}" for it in told if it.day and not it.is_a_date]
    if hit.alike:
        days = sorted(f"{other.time.astimezone(scene.zone):%Y-%m-%d}" for other in hit.alike)
        notes.append(say(language, "prompt.alike", count=len(days), dates=" ".join(days[-MOST_DATES:])))
    return f"{who}{_aside(marks)}: {quoted(text, len(text))}{_aside(notes)}"


def _aside(notes: Sequence[str]) -> str:
    return "".join(f" ({note})" for note in notes)


def _survey(scene: Scene, survey: Survey, first: int) -> Iterator[str]:
    language, wanted = scene.language, survey.wanted
    words = " | ".join(" + ".join(map(quoted, choice)) for choice in wanted.choices)
    period = _range(wanted.period) if wanted.period else say(language, "prompt.all_time")
    count = f"{'~' * survey.approximate}{len(survey.days)}"
    yield say(language, "prompt.counted", words=words, period=period, count=count, days=len(set(survey.days)))
    if len(survey.by_stretch) > 1:
        yield ", ".join(f"{stretch}: {count}" for stretch, count in survey.by_stretch.items())
    if survey.related:
        yield say(language, "prompt.also_related", count=survey.related)
    if survey.shown:
        yield say(language, f"prompt.survey_{'partial' if survey.left_out else 'whole'}", count=survey.left_out)
    for number, match in enumerate(survey.shown, first):
        yield f"[{number}] {_match(scene, match)}"


def _match(scene: Scene, match: Match) -> str:
    written = dates.stamp(match.hit.memory.time, scene.zone, scene.language).rpartition(" ")[0]
    return (
        f"{written} {_said(scene, match.hit)}{_aside([] if match.exact else [say(scene.language, 'prompt.related')])}"
    )


def _range(period: Period) -> str:
    return f"{period.start}–{period.end - timedelta(1)}"
