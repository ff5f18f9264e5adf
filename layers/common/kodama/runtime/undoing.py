"""Taking back what a request changed, by its button or in words."""

import json

from kodama.actions import Response, invoke
from kodama.actions.definition import NeedsAButton
from kodama.actions.result import Effects, Result
from kodama.actions.undo import take_undo
from kodama.chat.context import ChatContext
from kodama.chat.focus import own_turns
from kodama.memory.undo import MINUTES
from kodama.requests.table import Asked
from kodama.runtime import registry
from kodama.runtime.loading import with_changes


def undo(ctx: ChatContext, undo_id: str) -> Response:
    shown = Effects()
    for step in take_undo(ctx, undo_id):
        result = invoke(registry.action(step.action), ctx, **json.loads(step.arguments))
        shown += Effects(shown=result.effects.shown) if isinstance(result, Result) else Effects()
    return with_changes(ctx).tell("requests.undone") + shown


def undo_the_last(ctx: ChatContext, _: Asked) -> Response:
    """A memory's undo is not in the thread: only the person holds its key."""
    last = next((turn for turn in own_turns(ctx) if turn.done), None)
    if last and ctx.talk.history_after and ctx.talk.history_after > last.time:
        return ctx.tell("memories.undo_how", minutes=MINUTES)
    if not (last and last.done and last.done.undo):
        return ctx.tell("requests.nothing_to_undo")
    if ctx.outside_text:
        raise NeedsAButton
    return undo(ctx, last.done.undo)
