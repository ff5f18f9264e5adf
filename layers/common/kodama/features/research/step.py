"""One step of a plan: the model acts, code makes sure that something is looked up, and the note is written."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from pydantic import BaseModel

from kodama.chat.life_lines import result_lines, section
from kodama.chat.tools.context import Declined
from kodama.chat.tools.loop import answers, run_action
from kodama.chat.tools.web_search import has_search
from kodama.clipping import quoted, shortened
from kodama.features.research.hour import ANSWER_TOKENS, Hour
from kodama.features.research.stimuli import leads_from
from kodama.features.research.topics import is_inward
from kodama.life import words
from kodama.life.model import Want
from kodama.life.outside import Result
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
    return want.stalls >= MAX_STALLS or hour.desk.effects.time - want.time > MAX_AGE


def abandon(hour: Hour, want: Want) -> None:
    hour.desk.log("abandoned", f"{want.topic}: {' / '.join(want.steps[want.done :])}")
    hour.life = hour.life.but(want=None)


def take_step(hour: Hour, want: Want) -> None:
    """Raises ModelError if the model can't be reached, and the step is then still to do."""
    desk, step = hour.desk, want.steps[want.done]
    # Where a stranger's words led to the plan, the model is offered nothing, and code searches for the step as it is.
    if not want.stimulus.outside:
        _let_it_act(hour, step)
    want = want.but(to_tell=want.to_tell or desk.to_tell)
    if not desk.query and _steps_aside(hour, want):
        return
    if not desk.query and not (desk.outcome == "complete" and want.noted):
        _search_for(hour, want, step)
    if desk.query and not desk.trouble:
        desk.log("searched", desk.query)
    if desk.query:
        hour.life = hour.life.but(today=hour.life.today.but(searches=hour.life.today.searches + 1))
    noted = _write_up(hour, want, step)
    if noted or (desk.outcome == "complete" and want.noted):
        _advance(hour, want.but(done=want.done + 1, stalls=0, noted=True))
    else:
        hour.life = hour.life.but(want=want.but(stalls=want.stalls + 1))


def _let_it_act(hour: Hour, step: str) -> None:
    desk = hour.desk
    prompt = hour.prompt("life_step", hour.memory(), hour.titles(), _step_section(hour, step))

    def ask(result: type[Step], findings: Sequence[Message]) -> Step:
        return hour.ask([*prompt, *findings], result)

    with suppress(Refused, Unusable):
        for _ in answers(desk, Step, ask, call_tokens=estimate_prompt(prompt) + 2 * ANSWER_TOKENS, budget=_STEP_TOKENS):
            if desk.query or desk.exposed:
                break


def _steps_aside(hour: Hour, want: Want) -> bool:
    """A character may rest once in a plan, and give up any plan but the one after another that it gave up."""
    endings = [line.kind for line in hour.log if line.kind in ("finished", "abandoned")]
    if hour.desk.outcome == "abandon" and endings[-1:] != ["abandoned"]:
        abandon(hour, want)
    elif hour.desk.outcome == "rest" and not want.rested:
        hour.desk.log("rested", "")
        hour.life = hour.life.but(want=want.but(rested=True))
        hour.rest(2)
    else:
        return False
    return True


def _search_for(hour: Hour, want: Want, step: str) -> None:
    """The plan was made before this step read anything, so its words are as safe now as they were then."""
    desk = hour.desk
    query = step if words.bears_on(step, want.topic) else f"{want.topic} {step}"
    exposed, desk.exposed = desk.exposed, False
    for attempt in (want.topic,) if want.stalls or (want.stimulus.outside and not want.done) else (query, want.topic):
        if not desk.query:
            run_action(desk, "search", what=attempt)
    desk.exposed = desk.exposed or exposed


def _write_up(hour: Hour, want: Want, step: str) -> bool:
    """With the web in view the model is offered no action: all that it can return is this note's words."""
    desk, language = hour.desk, hour.desk.person.language
    if not has_search(desk.app) and want.stimulus.kind == "feed":
        desk.results = [Result(want.stimulus.text, want.stimulus.ref, want.stimulus.detail)]
    if not desk.results and (has_search(desk.app) or (desk.outcome == "complete" and want.noted)):
        return False
    found = section(language, "found", result_lines(desk.results) or [desk.say("life.from_knowledge")])
    try:
        finding = hour.ask(hour.prompt("life_note", _step_section(hour, step), found), Finding)
    except ModelError:
        # The search is paid for, so its results are kept whatever became of the model.
        finding = Finding()
    summary, opinion = (_usable(hour, text, limit) for text, limit in ((finding.summary, 600), (finding.opinion, 200)))
    if not words.bears_on(summary, want.topic) and not words.echoes(summary, " ".join(r.text for r in desk.results)):
        clipping = _usable(hour, next((result.text for result in desk.results if result.text), ""), 300)
        summary, opinion = clipping and desk.say("vault.clipping", text=clipping), ""
    if not summary:
        return False
    summary = summary if desk.results else desk.say("vault.not_looked_up", text=summary)
    links = () if want.noted else want.links
    desk.change("add", want.topic, passage(language, summary, opinion=opinion, links=links, results=desk.results))
    if not want.noted:
        desk.log("wrote", want.topic)
    leads = leads_from(desk.results[1:] if desk.query else (), desk.origin_of(desk.query))
    hour.life = hour.life.but(leads=(*hour.life.leads, *leads)[-_LEADS_KEPT:])
    return True


def _usable(hour: Hour, text: str, limit: int) -> str:
    try:
        return "" if is_inward(text) else hour.desk.fit_to_keep(shortened(text, limit), limit)
    except Declined:
        return ""


def _advance(hour: Hour, want: Want) -> None:
    hour.life = hour.life.but(want=want)
    if want.done < len(want.steps):
        return
    hour.desk.log("finished", want.topic)
    hour.life = hour.life.but(want=None)
    hour.rest(_REST_HOURS)
    if want.to_tell and not hour.life.today.messages and has_search(hour.desk.app):
        hour.finished = want.id
        hour.life = hour.life.but(today=hour.life.today.but(messages=1))


def _step_section(hour: Hour, step: str) -> str:
    return section(hour.desk.person.language, "step", [quoted(step)])
