"""One step of a plan: the model acts, code makes sure that something is looked up, and the note is written."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from pydantic import BaseModel

from kodama.chat.life_lines import result_lines, section
from kodama.chat.tools.context import Declined, Report, ToolContext, Work
from kodama.chat.tools.drafting import fit_to_keep, note_change
from kodama.chat.tools.loop import answers, use_tool
from kodama.chat.tools.web_search import has_search
from kodama.clipping import quoted, shortened
from kodama.features.research.hour import ANSWER_TOKENS, Hour
from kodama.features.research.stimuli import leads_from
from kodama.features.research.topics import is_inward
from kodama.life import words
from kodama.life.model import Want
from kodama.life.outside import Found
from kodama.life.vault.note import passage
from kodama.llm.errors import ModelError, Refused, Unusable
from kodama.llm.prompt import Message, estimate_prompt

MAX_STALLS = 3
MAX_AGE = timedelta(days=3)
_REST_HOURS = 4
_STEP_TOKENS = 12_000
_LEADS_KEPT = 8


class Step(BaseModel):
    pass


class Finding(BaseModel):
    summary: str = ""
    opinion: str = ""


def is_stalled(hour: Hour, want: Want) -> bool:
    return want.stalls >= MAX_STALLS or hour.ctx.time - want.time > MAX_AGE


def abandon(hour: Hour, want: Want) -> None:
    hour.add_to_log("abandoned", f"{want.topic}: {' / '.join(want.steps[want.done :])}")
    hour.life = hour.life.but(want=None)


def take_step(hour: Hour, want: Want) -> None:
    """Raises ModelError if the model can't be reached, and the step is then still to do."""
    step = want.steps[want.done]
    # Where a stranger's words led to the plan, the model is offered nothing, and code searches for the step as it is.
    if not want.stimulus.is_outside:
        _let_it_act(hour, step)
    work = hour.ctx.work
    want, complete = want.but(to_tell=want.to_tell or work.to_tell), work.outcome == "complete" and want.noted
    if not work.query and _steps_aside(hour, want):
        return
    if not work.query and not complete:
        work = _search_for(hour, want, step)
    if work.query and not work.trouble:
        hour.add_to_log("searched", work.query)
    if work.query:
        hour.life = hour.life.but(today=hour.life.today.but(searches=hour.life.today.searches + 1))
    if _write_up(hour, want, step) or complete:
        _advance(hour, want.but(done=want.done + 1, stalls=0, noted=True))
    else:
        hour.life = hour.life.but(want=want.but(stalls=want.stalls + 1))


def _let_it_act(hour: Hour, step: str) -> None:
    prompt = hour.prompt("life_step", hour.memory(), hour.titles(), _step_section(hour, step))
    tokens = estimate_prompt(prompt) + 2 * ANSWER_TOKENS

    def ask(ctx: ToolContext, result: type[Step], findings: Sequence[Message]) -> Step:
        hour.ctx = ctx
        return hour.ask([*prompt, *findings], result)

    with suppress(Refused, Unusable):
        for _, ctx in answers(hour.ctx, Step, ask, call_tokens=tokens, budget=_STEP_TOKENS):
            hour.ctx = ctx
            if ctx.work.query or ctx.outside_text:
                break


def _steps_aside(hour: Hour, want: Want) -> bool:
    """A character may rest once in a plan, and give up any plan but the one after another that it gave up."""
    endings = [line.kind for line in hour.log if line.kind in ("finished", "abandoned")]
    if hour.ctx.work.outcome == "abandon" and endings[-1:] != ["abandoned"]:
        abandon(hour, want)
    elif hour.ctx.work.outcome == "rest" and not want.rested:
        hour.add_to_log("rested", "")
        hour.life = hour.life.but(want=want.but(rested=True))
        hour.rest(2)
    else:
        return False
    return True


def _search_for(hour: Hour, want: Want, step: str) -> Work:
    """The plan was made before this step read anything, so its words are as safe now as they were then."""
    query = step if words.bears_on(step, want.topic) else f"{want.topic} {step}"
    for attempt in (
        (want.topic,) if want.stalls or (want.stimulus.is_outside and not want.done) else (query, want.topic)
    ):
        if not hour.ctx.work.query:
            hour.apply(use_tool(replace(hour.ctx, outside_text=False), "search", what=attempt))
    return hour.ctx.work


def _write_up(hour: Hour, want: Want, step: str) -> bool:
    """With the web in view the model is offered no tool: all that it can return is this note's words."""
    ctx, language = hour.ctx, hour.ctx.language
    if not has_search(ctx.app) and want.stimulus.kind == "feed":
        hour.apply(
            Report(replace(ctx.work, results=[Found(want.stimulus.text, want.stimulus.ref, want.stimulus.detail)]))
        )
    query, results = ctx.work.query, hour.ctx.work.results
    if not results and (has_search(ctx.app) or (ctx.work.outcome == "complete" and want.noted)):
        return False
    found = section(language, "found", result_lines(results) or [ctx.say("life.from_knowledge")])
    try:
        finding = hour.ask(hour.prompt("life_note", _step_section(hour, step), found), Finding)
    except ModelError:
        # The search is paid for, so its results are kept whatever became of the model.
        finding = Finding()
    summary, opinion = (_usable(hour, text, limit) for text, limit in ((finding.summary, 600), (finding.opinion, 200)))
    if not words.bears_on(summary, want.topic) and not words.echoes(summary, " ".join(r.text for r in results)):
        clipping = _usable(hour, next((result.text for result in results if result.text), ""), 300)
        summary, opinion = clipping and ctx.say("vault.clipping", text=clipping), ""
    if not summary:
        return False
    summary = summary if results else ctx.say("vault.not_looked_up", text=summary)
    text = passage(language, summary, opinion=opinion, links=() if want.noted else want.links, results=results)
    hour.apply(note_change(hour.ctx, "add", want.topic, text))
    if not want.noted:
        hour.add_to_log("wrote", want.topic)
    leads = leads_from(results[1:] if query else (), hour.ctx.cited)
    hour.life = hour.life.but(leads=(*hour.life.leads, *leads)[-_LEADS_KEPT:])
    return True


def _usable(hour: Hour, text: str, limit: int) -> str:
    try:
        return "" if is_inward(text) else fit_to_keep(hour.ctx, shortened(text, limit), limit)
    except Declined:
        return ""


def _advance(hour: Hour, want: Want) -> None:
    hour.life = hour.life.but(want=want)
    if want.done < len(want.steps):
        return
    hour.add_to_log("finished", want.topic)
    hour.life = hour.life.but(want=None)
    hour.rest(_REST_HOURS)
    if want.to_tell and not hour.life.today.messages and has_search(hour.ctx.app):
        hour.finished = want.id
        hour.life = hour.life.but(today=hour.life.today.but(messages=1))


def _step_section(hour: Hour, step: str) -> str:
    return section(hour.ctx.language, "step", [quoted(step)])
