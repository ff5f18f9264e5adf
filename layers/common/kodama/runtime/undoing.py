"""Taking back what a request changed, by its button or in words."""

import json
from datetime import timedelta

from kodama.actions import Response, cite, invoke
from kodama.actions.definition import NeedsAButton
from kodama.actions.result import Effects, Result
from kodama.actions.undo import has_undo, take_undo, undo_id_of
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
    """Anything earlier than the last message is shown first, since they may have done something else since."""
    if has_undo(ctx, last := undo_id_of(ctx.talk.heard_event)):
        if ctx.outside_text:
            raise NeedsAButton
        return undo(ctx, last)
    # A memory's undo is not in the thread: only the person holds its key.
    if ctx.talk.history_after and ctx.time - ctx.talk.history_after < timedelta(minutes=MINUTES):
        return ctx.tell("memories.undo_how", minutes=MINUTES)
    done = next((turn.done for turn in own_turns(ctx) if turn.done and turn.done.undo), None)
    if not (done and has_undo(ctx, done.undo)):
        return ctx.tell("requests.nothing_to_undo")
    return ctx.tell(
        "requests.sure_undo", ctx.button("memories.undo_button", f"/undo {done.undo}"), text=done.text
    ) + cite(done)
