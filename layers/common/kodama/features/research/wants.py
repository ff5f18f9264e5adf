"""From a stimulus to a want and its plan. Where the model's won't do, code makes a plain one."""

import re
from dataclasses import replace
from itertools import chain

from pydantic import BaseModel

from kodama.chat.life_lines import log_text, section
from kodama.chat.tools import web_search
from kodama.clipping import clipped, quoted
from kodama.features.research.hour import Hour
from kodama.features.research.stimuli import mark_of, stimuli
from kodama.features.research.topics import Fault, Wear, fault_in, is_a_claim, is_inward, is_only_an_action
from kodama.guard.screen import Verdict, screen
from kodama.ids import digest
from kodama.life import words
from kodama.life.model import Stimulus, Want
from kodama.life.outside import cleaned, topic_of
from kodama.llm.errors import Refused, Unusable

MAX_STEPS = 3
# A step may be searched for as it is, and small models number and quote theirs.
_LABEL = re.compile(r"^(?:(?:search|step|検索|手順) ?\d? ?[:：]|\d[.)．](?!\d))", re.IGNORECASE)
_LINKS = 3
_MARKS_KEPT = 150
_ABANDONED_SHOWN = 3


class Wanting(BaseModel):
    topic: str = ""
    outcome: str = ""


class Planning(BaseModel):
    steps: list[str] = []
    links: list[str] = []


def choose_want(hour: Hour) -> None:
    """Raises ModelError."""
    ctx = hour.ctx
    wear = Wear.of(ctx.brief.cards, hour.log, ctx.time)
    candidates = stimuli(hour, wear)
    if not (stimulus := next(candidates, None)):
        return
    topic, outcome = _proposal(hour, stimulus)
    if fault := _fault(topic, outcome, stimulus, wear):
        # The words themselves stay out of the log, or the next prompt would lead back to them.
        hour.add_to_log("turned_down", ctx.say(f"life.fault_{fault}"))
        _use_up(hour, stimulus)
        if not (stimulus := next((other for other in chain([stimulus], candidates) if other.topic), None)):
            return
        topic, hour.ctx = stimulus.topic, replace(hour.ctx, seen=replace(hour.ctx.seen, read=(stimulus,)))
    if fault or is_a_claim(outcome):
        outcome = ctx.say("life.plain_outcome", topic=topic)
    _use_up(hour, stimulus)
    origin = hour.ctx.cited
    want = Want(
        id=digest(ctx.request, "want", length=10),
        time=ctx.time,
        topic=topic,
        outcome=outcome,
        stimulus=stimulus.but(text="") if stimulus.kind == "said" else stimulus,
        sources=origin.sources,
        journal=origin.journal,
    )
    hour.ctx = replace(hour.ctx, brief=replace(ctx.brief, want=want))
    hour.add_to_log("wanted", outcome)
    plan = _plan(hour)
    steps, links = _steps(plan, want), _links(plan, want)
    origin = hour.ctx.cited
    want = want.but(steps=steps, links=links, sources=origin.sources, journal=origin.journal)
    hour.life = hour.life.but(want=want, today=hour.life.today.but(wants=hour.life.today.wants + 1))


def _proposal(hour: Hour, stimulus: Stimulus) -> tuple[str, str]:
    ctx = hour.ctx
    hour.see(read=[stimulus])
    line = ctx.say(f"life.stimulus_{stimulus.kind}", text=quoted(stimulus.text))
    prompt = hour.prompt("life_want", hour.titles(), hour.interests(), section(ctx.language, "stimulus", [line]))
    try:
        wanting = hour.ask(prompt, Wanting)
    except (Refused, Unusable):
        return "", ""
    topic, outcome = cleaned(wanting.topic[:200]).strip("。.\"'「」 "), clipped(cleaned(wanting.outcome[:600]), 160)
    if stimulus.kind == "said":
        # Every later query is made from the want, so the names come out here, once.
        names = [*ctx.seen.names, *web_search.names_in(stimulus.text, every_proper_noun=True)]
        topic, outcome = (web_search.scrubbed(text, names=names, private=(), subject="") for text in (topic, outcome))
    return topic if words.is_short_phrase(topic) else topic_of(topic), outcome


def _fault(topic: str, outcome: str, stimulus: Stimulus, wear: Wear) -> Fault | None:
    if fault := fault_in(topic, outcome):
        return fault
    if not outcome or screen(f"{topic}\n{outcome}") is not Verdict.OK:
        return "shapeless"
    grounds = stimulus.topic if stimulus.kind in ("season", "link") else stimulus.text
    if not words.bears_on(f"{topic} {outcome}", grounds):
        return "ungrounded"
    return "worn" if wear.is_worn(topic) else None


def _use_up(hour: Hour, stimulus: Stimulus) -> None:
    used = tuple(dict.fromkeys((*hour.life.used, mark_of(stimulus))))[-_MARKS_KEPT:]
    hour.life = hour.life.but(used=used, leads=tuple(lead for lead in hour.life.leads if lead.ref != stimulus.ref))


def _plan(hour: Hour) -> Planning:
    ctx = hour.ctx
    abandoned = [line for line in hour.log if line.kind == "abandoned"][-_ABANDONED_SHOWN:]
    hour.see(read=abandoned)
    given_up = section(ctx.language, "abandoned", (quoted(log_text(line), 200) for line in abandoned))
    try:
        return hour.ask(hour.prompt("life_plan", given_up, voice=False, most=MAX_STEPS), Planning)
    except (Refused, Unusable):
        return Planning()


def _links(plan: Planning, want: Want) -> tuple[str, ...]:
    links = dict.fromkeys(cleaned(link[:80]).strip("[]#. ") for link in plan.links[:10])
    short = (link for link in links if not fault_in(link) and len(link.split()) <= 2 and len(link.encode()) <= 30)
    return tuple(link for link in short if words.content_words(link) != words.content_words(want.topic))[:_LINKS]


def _steps(plan: Planning, want: Want) -> tuple[str, ...]:
    steps: dict[frozenset[str], str] = {}
    for step in (clipped(_LABEL.sub("", cleaned(step[:400])).strip("\"'「」 "), 100) for step in plan.steps[:10]):
        concrete = not is_inward(step) and not is_only_an_action(step)
        if concrete and words.bears_on(step, f"{want.topic} {want.outcome}"):
            steps.setdefault(words.content_words(step), step)
    return tuple(steps.values())[:MAX_STEPS] or (want.topic,)
