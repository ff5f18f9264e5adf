"""The past self's tools, for looking again. They read only what its first search was allowed to."""

from dataclasses import replace

from kodama.actions import READS, Caller, action
from kodama.chat import memory_lines
from kodama.chat.scene import Scene, Sight
from kodama.chat.tools.context import Declined, Report, Seen, ToolContext, What
from kodama.memory import findings, passages
from kodama.memory.findings import Findings
from kodama.memory.intents import Intent
from kodama.memory.periods import Period
from kodama.memory.query import Query
from kodama.memory.question import read_question
from kodama.memory.survey import Wanted, survey
from kodama.memory.view import View

ROOM = 5000
_CHOICES = 20


@action("looking.search", READS, Caller.MODEL, after_outside_text=True)
def search(ctx: ToolContext, what: What) -> Report:
    return _report(ctx, findings.find_more(ctx.app, _view(ctx, what), _seen_whole(ctx), ROOM))


@action("looking.survey", READS, Caller.MODEL, after_outside_text=True)
def count(ctx: ToolContext, what: str, text: str = "") -> Report:
    """`what` is words, with `|` between choices, and `text` a period."""
    choices = tuple(filter(None, (tuple(choice.split()) for choice in what[:300].split("|"))))[:_CHOICES]
    if not choices:
        raise Declined("no_words")
    wanted = Wanted(Intent.LIST, choices, _period(ctx, text), everyones=True)
    return _report(ctx, Findings(survey=survey(ctx.app, _view(ctx, what), wanted, ROOM)))


@action("looking.read_period", READS, Caller.MODEL, after_outside_text=True)
def read_period(ctx: ToolContext, what: What) -> Report:
    if (period := _period(ctx, what)) is None:
        return Report(lines=[ctx.say("life.bad_period")])
    return _report(ctx, findings.find_in(ctx.app, _view(ctx, ""), period, ROOM))


@action("looking.read_entry", READS, Caller.MODEL, after_outside_text=True)
def read_entry(ctx: ToolContext, what: What) -> Report:
    """By its number in the prompt. Of a very long one, the part around the passage that was shown."""
    numbered = {str(number): hit for number, hit in enumerate((*_scene(ctx).hits, *ctx.work.hits), 1)}
    if (hit := numbered.get(what.strip("[] "))) is None:
        return Report(lines=[])
    whole = passages.around(hit.memory.text, hit.passages[0], ROOM, before=ROOM // 2)
    return _report(ctx, Findings(hits=(replace(hit, passages=(whole,), alike=()),)))


def _scene(ctx: ToolContext) -> Scene:
    assert ctx.scene  # They are offered only with one.
    return ctx.scene


def _sight(ctx: ToolContext) -> Sight:
    sight = _scene(ctx).sight
    assert sight
    return sight


def _query(ctx: ToolContext, text: str) -> Query:
    return replace(_sight(ctx).query, text=text, earlier="", carried=(), resting=(), vector=None)


def _view(ctx: ToolContext, text: str) -> View:
    return View(_sight(ctx).indexes, _query(ctx, text))


def _period(ctx: ToolContext, text: str) -> Period | None:
    return read_question(_query(ctx, f"{text.replace('..', ' to ')}?")).span


def _seen_whole(ctx: ToolContext) -> set[str]:
    return {hit.memory.id for hit in (*_scene(ctx).hits, *ctx.work.hits) if hit.is_whole}


def _report(ctx: ToolContext, found: Findings) -> Report:
    scene = _scene(ctx)
    sections = memory_lines.sections(scene, found, first=1 + len(scene.hits) + len(ctx.work.hits))
    work = replace(ctx.work, hits=(*ctx.work.hits, *found.numbered))
    lines = [line for section in sections.values() for line in section]
    lines = [ctx.say("prompt.chronicle"), *lines] if found.chronicle else lines
    return Report(work, lines, Seen(read=tuple(hit.cited for hit in found.numbered)))
