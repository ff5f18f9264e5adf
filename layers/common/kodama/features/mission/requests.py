"""The mission, asked for in words."""

from kodama.actions import Response, invoke, respond
from kodama.actions.undo import Reversal, check_not_too_late, keep_undo, kept_arguments
from kodama.chat.context import ChatContext, Requests, Undoes
from kodama.chat.focus import number_in, position_in
from kodama.chat.keywords import keyword
from kodama.chat.offers import offer
from kodama.clipping import clipped
from kodama.features.mission import actions, commands
from kodama.memory.mission import LISTS, Mission
from kodama.memory.terms import normalise
from kodama.requests.table import Asked
from kodama.texts import Problem

_CHOICES = 12


def mission(ctx: ChatContext, asked: Asked) -> Response:
    part = _part(asked.which)
    if part == "interview":
        return commands.mission(ctx, part)
    if not asked.text:
        return commands.mission(ctx, "")
    if part not in ("mission", *LISTS):
        choices = (offer(ctx, ctx.say(f"mission.label_{it}"), asked.but(which=it)) for it in ("mission", *LISTS))
        return ctx.tell("requests.which_part", *choices)
    current = invoke(actions.get, ctx)
    added = [line for line in commands.lines_in(asked.text) if line not in getattr(current, part)]
    undo = keep_undo(ctx, _reversal(current, part, added=added, removed={}))
    return commands.mission(ctx, f"{part} {asked.text}") + undo


def remove(ctx: ChatContext, asked: Asked) -> Response:
    current, part = invoke(actions.get, ctx), _part(asked.which)
    asked = asked if part in ("mission", *LISTS) else asked.but(text=asked.text or asked.which)
    # A second delivery must find the same line, though its number now points to the next.
    for earlier in kept_arguments(ctx, actions.take_back):
        asked = asked.but(text=next(iter(earlier["removed"].values())))
        if asked.text not in getattr(current, earlier["part"]):
            return commands.mission(ctx, "") + keep_undo(ctx)
    if not (lines := [line for line in _lines(current) if part not in ("mission", *LISTS) or line[0] == part]):
        raise Problem("requests.no_such_line")
    wanted, number = normalise(asked.text), number_in(asked.text) or position_in(asked.text)
    same = [line for line in lines if normalise(line[2]) == wanted or line[1] == number]
    near = [line for line in lines if wanted in normalise(line[2]) or normalise(line[2]) in wanted]
    if len(found := same or near) != 1:
        shown = (found or lines)[:_CHOICES]
        buttons = (offer(ctx, clipped(text, 20), asked.but(which=name, text=text)) for name, _, text in shown)
        return respond(ctx.say("requests.which_line"), *buttons)
    check_not_too_late(ctx)
    part, number, text = found[0]
    undo = keep_undo(ctx, _reversal(current, part, added=[], removed={number: text}))
    return commands.mission(ctx, f"remove {part} {number}") + undo


def _reversal(current: Mission, part: str, *, added: list[str], removed: dict[int, str]) -> Reversal:
    if part == "mission":
        return actions.add, {"part": part, "lines": [current.mission]}
    return actions.take_back, {"part": part, "added": added, "removed": removed}


def _part(which: str) -> str:
    name = keyword(which)
    return "mission" if name == "statement" else f"{name}s" if f"{name}s" in LISTS else name


def _lines(mission: Mission) -> list[tuple[str, int, str]]:
    statement = [("mission", 0, mission.mission)] if mission.mission else []
    return statement + [(name, n, line) for name in LISTS for n, line in enumerate(getattr(mission, name), 1)]


REQUESTS: Requests = {"mission": mission, "mission_remove": remove}
UNDOES: Undoes = (actions.add, actions.take_back)
