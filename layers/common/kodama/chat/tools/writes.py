"""What a reply or a step leaves behind. Tools only gather it; it is written here, once, after they are done."""

from datetime import datetime

from kodama.actions import Context, after_send
from kodama.conversation import friend_book
from kodama.conversation.friend_book import Meeting
from kodama.conversation.receipts import Step
from kodama.life import store
from kodama.life.model import Thought, Wish
from kodama.life.vault.changes import Change
from kodama.life.vault.writing import write_notes
from kodama.records import Record


class Writes(Record):
    scope: str
    character: str
    event: str
    time: datetime
    changes: tuple[Change, ...] = ()
    thoughts: tuple[Thought, ...] = ()
    wishes: tuple[Wish, ...] = ()
    feelings: tuple[Meeting, ...] = ()


def store_writes(ctx: Context, writes: Writes) -> None:
    """Raises Overtaken if something was forgotten since the context was read, leaving nothing that came from it."""
    app, scope, character = ctx.app, writes.scope, writes.character
    if writes.changes:
        write_notes(app, scope, character, writes.changes, ctx.unchanged)
    for number, thought in enumerate(writes.thoughts):
        store.add_to_log(app, scope, character, f"{number:02d}-{writes.event}", thought, ctx.unchanged)
    for wish in writes.wishes:
        store.add_wish(app, scope, wish, ctx.unchanged)
    friend_book.record(app, ctx.place, writes.feelings, ctx.unchanged)


@after_send(Step.STORE_TOOL_WRITES)
def store_tool_writes(ctx: Context, effects: str) -> None:
    if ctx.served:
        writes = Writes.model_validate_json(effects)
        store.begin_life(ctx.app, writes.scope, writes.character)
        store_writes(ctx, writes)
