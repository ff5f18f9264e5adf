"""Rituals, asked for in words."""

import re
from contextlib import suppress

from kodama.actions import Response, invoke
from kodama.actions.undo import Reversal, keep_undo
from kodama.chat.context import ChatContext, Requests, Undoes
from kodama.chat.keywords import keyword
from kodama.features.rituals import actions, commands
from kodama.features.rituals.setup import DAYS, USUAL
from kodama.manners.wording import clock_text
from kodama.requests.table import Asked
from kodama.schedules.ritual import PERIODS, Kind, Ritual
from kodama.when.grammar.fields import Unclear
from kodama.when.grammar.hours import is_either_half
from kodama.when.grammar.when import read_fields
from kodama.when.spans import read_shift

_NOON = 12 * 60


def ritual(ctx: ChatContext, asked: Asked) -> Response:
    switch, kind = keyword(asked.text), commands.kind_named(asked.which.lower())[0]
    if switch == "reviews":
        return commands.rituals(ctx, "reviews")
    if kind and switch == "now":
        return invoke(actions.run_now, ctx, kind)
    running = invoke(actions.running, ctx)
    for_all = keyword(asked.which) == "all" or (not asked.which and len(running) == 1)
    if not ((switch == "off" and (kind or for_all)) or (kind and (switch == "on" or asked.when))):
        return commands.rituals(ctx, "")
    undo = keep_undo(ctx, *(_as_it_is(it, running.get(it)) for it in ([kind] if kind else PERIODS)))
    if switch == "off" or not kind:
        return commands.rituals(ctx, f"{kind or 'all'} off") + undo
    answer = commands.rituals(ctx, f"{kind} {_timing(kind, asked.when, running.get(kind))}")
    return answer + undo if invoke(actions.running, ctx) != running or ctx.attempt.repeated else answer


def _as_it_is(kind: Kind, ritual: Ritual | None) -> Reversal:
    return (actions.turn_on, {"kind": kind, "rule": ritual.rule}) if ritual else (actions.turn_off, {"kinds": [kind]})


def _timing(kind: Kind, when: str, ritual: Ritual | None) -> str:
    """What is not said stays as it is: its day, its hour, or its half of the day."""
    when = f"at {when}" if re.match(r"[1-9]\d?(?:[:.]\d\d)?(?: [a-z]|$)", when) and not read_shift(when) else when
    if ritual is None:
        return when or USUAL[kind]
    rule = ritual.rule
    if shift := read_shift(when):
        when = clock_text(rule.minutes[0] + int(shift.total_seconds() // 60))
    with suppress(Unclear):
        fields = read_fields(when)
        if not (fields.clocks or fields.part):
            when = f"{when} {clock_text(rule.minutes[0])}"
        elif len(fields.clocks) == 1 and is_either_half(fields.clocks[0], fields) and rule.minutes[0] >= _NOON:
            when = f"{when} pm" if when.isascii() else f"{when} 午後"
        if kind == "weekly" and not fields.weekdays:
            when = f"{DAYS[kind][rule.weekdays[0]]} {when}"
        elif kind == "monthly" and not fields.has_day and rule.days and rule.days[0] > 0:
            when = f"the {rule.days[0]}th {when}"
    return when.strip()


REQUESTS: Requests = {"ritual": ritual}
UNDOES: Undoes = (actions.turn_on, actions.turn_off)
