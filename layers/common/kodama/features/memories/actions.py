"""What can be done with a memory. Searching is in `actions/memories.py`, since characters search too."""

from dataclasses import replace
from datetime import datetime

from kodama.actions import DESTROYS, READS, WRITES, Caller, Context, Result, action, after_send, cite, invoke
from kodama.actions.memories import citing, is_own, own_memory, query_of
from kodama.aws.keys import Shelf
from kodama.chat.context import ChatContext
from kodama.conversation.receipts import Step
from kodama.forgetting import memories as forgetting
from kodama.forgetting import reminders
from kodama.forgetting.photos import restore_photo, seal_photo
from kodama.forgetting.sweep import is_unfinished
from kodama.memory import recall, store, weights
from kodama.memory import undo as sealing
from kodama.memory.hits import Hit
from kodama.memory.model import LONGEST, Memory, trimmed
from kodama.memory.passages import Span
from kodama.memory.query import Query
from kodama.records import Record
from kodama.schedules.reminder import Reminder
from kodama.schedules.reminder_store import kept_in
from kodama.texts import Problem


@action("memories.pin", WRITES, Caller.PERSON | Caller.MCP)
def pin(ctx: Context, memory_id: str, on: bool = True) -> Result[Memory]:
    memory = own_memory(ctx, memory_id)
    changed = store.change(ctx.app, memory.scope, memory.id, lambda old: weights.pinned(old, on, ctx.app.now()))
    return Result(changed or memory, cite(memory.cited))


@action("memories.get", READS, Caller.PERSON | Caller.MCP)
def get(ctx: Context, memory_id: str) -> Result[Memory]:
    memory = own_memory(ctx, memory_id)
    return Result(memory, cite(memory.cited))


@action("memories.latest", READS)
def latest(ctx: Context, limit: int) -> Result[list[Hit]]:
    return _latest(ctx, query_of(ctx, "", limit))


@action("memories.between", READS, Caller.COMMAND)
def between(ctx: Context, since: datetime, until: datetime, limit: int) -> Result[list[Hit]]:
    """The latest first."""
    return _latest(ctx, replace(query_of(ctx, "", limit), since=since, until=until))


def _latest(ctx: Context, query: Query) -> Result[list[Hit]]:
    query = replace(query, person="" if ctx.place.private else ctx.person.id)
    return citing(list(map(Hit, recall.latest(ctx.app, recall.catch_up(ctx.app, ctx.scopes), query))))


@action("memories.all", READS, Caller.CLI)
def everything(ctx: Context) -> list[Memory]:
    """What people wrote, oldest first. It reads every scope whole."""
    stored = (memory for scope in ctx.scopes for memory in store.everything(ctx.app, scope))
    return sorted((memory for memory in stored if not memory.described), key=lambda memory: memory.time)


@action("memories.why", READS, Caller.COMMAND)
def why(ctx: ChatContext) -> Result[list[Hit]]:
    """The memories that the last reply drew on, and of a long one the passage."""
    turn = next((turn for turn in reversed(ctx.turns) if turn.replies or turn.removed), None)
    if turn is None:
        raise Problem("memories.no_reply_yet")
    if ctx.talk.last_stamp > ctx.turns[-1].stamp:
        raise Problem("memories.why_elsewhere")
    if not turn.replies:
        raise Problem(f"memories.removed_{turn.removed}")
    ids = [memory for reply in turn.replies for memory in reply.used]
    passages = {id_: (Span(*span),) for reply in turn.replies for id_, span in reply.passages.items()}
    used = (memory for scope in ctx.scopes for memory in store.get_many(ctx.app, scope, ids))
    return citing([Hit(memory, passages=passages.get(memory.id, ())) for memory in used])


@action("memories.edit", WRITES, by_button=True)
def edit(ctx: Context, memory_id: str, text: str, seen: str = "") -> str | None:
    """Returns the key that undoes it, or None if the text is as it was. `seen` is the version that was edited."""
    memory, text = own_memory(ctx, memory_id), trimmed(text)
    if not text:
        raise Problem("memories.empty")
    if len(text) > LONGEST:
        raise Problem("memories.too_long", most=LONGEST)
    if seen not in ("", memory.version) and text != memory.text:
        raise Problem("memories.edited_meanwhile")
    # An earlier delivery of this request may have stored the text and died before it swept up after the old one.
    if text == memory.text and not is_unfinished(ctx.app, memory.scope, [memory.id]):
        return None
    key = sealing.seal(ctx.app, ctx.scope, memory, reminders.set_by(ctx.app, memory))
    forgetting.rewrite(ctx.app, memory.scope, memory.id, text)
    return key


@action("memories.behind_reminders", READS)
def behind_reminders(ctx: Context) -> set[str]:
    """The ids of the memories that can't be forgotten without cancelling a reminder."""
    return {source for reminder in kept_in(ctx.app, ctx.scopes) if reminder.next for source in reminder.sources}


@action("memories.forget", DESTROYS)
def forget(ctx: Context, memory_id: str) -> str | None:
    """Returns the key that undoes it, or None if it was forgotten already."""
    try:
        memory = own_memory(ctx, memory_id)
    except Problem:
        # A delivery that died may have removed the memory and left what came from it.
        for scope in ctx.scopes:
            for key, _ in ctx.app.table.entries(Shelf.FORGOTTEN.of(scope), Record, prefix=memory_id.lstrip("#")[:64]):
                forgetting.forget(ctx.app, scope, [key.name])
                return None
        raise
    undo_key = sealing.seal(ctx.app, ctx.scope, memory, reminders.set_by(ctx.app, memory))
    seal_photo(ctx.app, memory, undo_key)
    forgetting.forget(ctx.app, memory.scope, [memory.id])
    return undo_key


@action("memories.requests", READS, Caller.COMMAND)
def requests(ctx: ChatContext) -> dict[str, str]:
    """The words of the person's recent requests and of their reminders, by the id of the message that asked."""
    own = ctx.person.scopes
    reminding = {it.sources[-1]: it.words for it in kept_in(ctx.app, [ctx.scope]) if it.sources and it.person in own}
    return reminding | {it.memories[0]: it.text for it in ctx.turns if it.request and it.text and it.person in own}


@action("memories.forget_request", DESTROYS, Caller.COMMAND)
def forget_request(ctx: ChatContext, message: str) -> bool:
    """A request leaves a turn and perhaps a reminder, but no memory. Says whether this was one of the person's."""
    if found := message in invoke(requests, ctx):
        forgetting.forget(ctx.app, ctx.scope, [message])
    return found


@action("memories.undo", WRITES)
def undo(ctx: Context, key: str) -> Result[Memory]:
    memory = sealing.unseal(ctx.app, ctx.scope, key.lower())
    if memory is None or not is_own(ctx, memory) or memory.scope not in ctx.scopes:
        raise Problem("memories.undo_too_late", minutes=sealing.MINUTES)
    forgetting.restore(ctx.app, memory, sealing.unseal_reminders(ctx.app, ctx.scope, key.lower(), Reminder))
    restore_photo(ctx.app, memory, key.lower())
    return Result(memory, cite(memory.cited) + discard_undo.later(key=key.lower()))


@after_send(Step.DISCARD_UNDO)
def discard_undo(ctx: Context, key: str) -> None:
    sealing.discard(ctx.app, ctx.scope, key)


@action("memories.latest_between", READS, Caller.MCP, private=True)
def latest_between(ctx: Context, limit: int, since: datetime | None, until: datetime | None) -> Result[list[Hit]]:
    query = replace(query_of(ctx, "", limit), person="", since=since, until=until)
    return citing(list(map(Hit, recall.latest(ctx.app, recall.catch_up(ctx.app, ctx.scopes), query))))
