"""Taking back a change that was asked for in words. The actions that reverse it are stored before it is made."""

import json
import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from pydantic_core import to_json

from kodama.actions.context import Context
from kodama.actions.definition import Action, NeedsAButton
from kodama.actions.result import Effects
from kodama.aws.keys import Key, Shelf
from kodama.ids import digest
from kodama.memory.undo import MINUTES
from kodama.records import Derived, Record
from kodama.sources import joined
from kodama.texts import Problem

UNDO_ID = re.compile("u[a-z2-7]{10}")
PART = "+"
"""Joins an event's id to the position of a request in its message, for each request after the first."""
_KEPT_FOR = timedelta(hours=1)
"""Longer than the button works, since the queue's last delivery of a request can come half an hour after its first."""
Reversal = tuple[Action[Any, ..., Any], Mapping[str, object]]


class UndoStep(Record):
    action: str
    arguments: str
    """As JSON, so that a forgetting takes the whole undo and never a part of it."""


class Undo(Derived):
    steps: tuple[UndoStep, ...]
    used_in: str = ""
    """The event that used it, so that handling that event again still succeeds."""
    until: datetime | None = None
    """When its button stops working. Without it, that is when it expires."""

    def is_open_to(self, ctx: Context) -> bool:
        return self.used_in == ctx.request or not (self.used_in or (self.until and self.until <= ctx.app.now()))


def keep_undo(ctx: Context, *reversals: Reversal, holding: tuple[Derived, ...] = ()) -> Effects:
    """Call it before the change. `holding` is whatever the arguments quote.

    A second delivery of the request finds things changed already, so the first record stands.
    """
    if ctx.outside_text:
        raise NeedsAButton
    steps = tuple(UndoStep(action=it.name, arguments=to_json(arguments).decode()) for it, arguments in reversals)
    table, key, now = ctx.app.table, _own_key(ctx), ctx.app.now()
    undo = Undo(steps=steps, sources=joined(holding).sources, until=now + timedelta(minutes=MINUTES))
    if not table.create(key, undo, expires=now + _KEPT_FOR, guard=ctx.unchanged if undo.sources else None):
        table.update(key, Undo, lambda first: first and first.but(until=undo.until))
    return Effects(undo=undo_id_of(ctx.request))


def kept_arguments(ctx: Context, action: Action[Any, ..., Any]) -> list[dict[str, Any]]:
    """What an earlier delivery of this request kept for `action`, which tells how things stood before it."""
    undo = ctx.app.table.get(_own_key(ctx), Undo) if ctx.attempt.repeated else None
    return [json.loads(step.arguments) for step in undo.steps if step.action == action.name] if undo else []


def check_not_too_late(ctx: Context) -> None:
    """For a request that must not be done twice, such as "an hour later", once what tells of that has expired."""
    if ctx.attempt.repeated and ctx.app.now() - ctx.time >= _KEPT_FOR and not ctx.app.table.get(_own_key(ctx), Undo):
        raise Problem("requests.maybe_done")


def take_undo(ctx: Context, undo_id: str) -> list[UndoStep]:
    """The steps for all of one message's requests, the last first. They are given out once."""
    table, prefix = ctx.app.table, _key(ctx, undo_id, "").name
    keys = [key for key, _ in table.entries(Shelf.UNDO.of(ctx.scope), Undo, prefix=prefix)]

    def take(undo: Undo | None) -> Undo | None:
        return undo.but(used_in=ctx.request) if undo and undo.is_open_to(ctx) else None

    taken = [table.update(key, Undo, take) for key in keys]
    if not (ours := [undo for undo in taken if undo and undo.used_in == ctx.request]):
        raise Problem("memories.undo_too_late", minutes=MINUTES)
    return [step for undo in reversed(ours) for step in undo.steps]


def has_undo(ctx: Context, undo_id: str) -> bool:
    kept = ctx.app.table.query(Shelf.UNDO.of(ctx.scope), Undo, prefix=_key(ctx, undo_id, "").name)
    return any(undo.is_open_to(ctx) for undo in kept)


def undo_id_of(event: str) -> str:
    return "u" + digest(event.partition(PART)[0], length=10)


def _own_key(ctx: Context) -> Key:
    return _key(ctx, undo_id_of(ctx.request), ctx.request.partition(PART)[2] or "0")


def _key(ctx: Context, undo_id: str, position: str) -> Key:
    return Shelf.UNDO.key(ctx.scope, "change", ctx.person.id, undo_id, position)
