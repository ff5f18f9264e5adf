"""What a reply or a step leaves behind. Tools only gather it; it is written here, once, after they are done."""

from contextlib import suppress
from datetime import datetime

from kodama.actions import Context, after_send
from kodama.app import App
from kodama.aws.errors import Conflict
from kodama.aws.keys import Folder, Shelf
from kodama.conversation import friend_book
from kodama.conversation.friend_book import Meeting
from kodama.conversation.receipts import Step
from kodama.forgetting.inner_life import forget_derived
from kodama.life import store
from kodama.life.model import Thought, Wish, joined
from kodama.life.vault.changes import Change, apply_change
from kodama.life.vault.store import Vault
from kodama.memory.forgettings import forgettings, guard
from kodama.memory.shelf import get_many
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

    @property
    def sources(self) -> tuple[str, ...]:
        return joined((*self.changes, *self.thoughts, *self.wishes)).sources


def store_writes(app: App, writes: Writes, scopes: tuple[str, ...], unchanged: store.Guard) -> None:
    """Raises Conflict if something was forgotten since `unchanged` was read, leaving nothing that came from it."""
    scope, character = writes.scope, writes.character
    for change in writes.changes:
        apply_change(Vault(app, change.scope, character), change)
    # S3 can't make a write conditional on the table, so notes are written first and checked after.
    if writes.changes and store.get_life(app, scope, character) is None:
        app.bucket.purge(Folder.VAULTS.path(scope, character, ""))
        raise Conflict("erased")
    if forgettings(app, scope) != unchanged[2]:
        standing = (memory for owner in scopes for memory in get_many(app, owner, writes.sources))
        intact = {memory.id for memory in standing if not memory.edited or memory.edited < writes.time}
        for owner in {change.scope for change in writes.changes}:
            forget_derived(app, owner, frozenset(writes.sources) - intact)
        raise Conflict("forgotten")
    for number, thought in enumerate(writes.thoughts):
        store.add_to_log(app, scope, character, f"{number:02d}-{writes.event}", thought, unchanged)
    for wish in writes.wishes:
        store.add_wish(app, scope, wish, unchanged)
    friend_book.record(app, writes.feelings)


@after_send(Step.STORE_TOOL_WRITES)
def store_tool_writes(ctx: Context, effects: str) -> None:
    app, writes = ctx.app, Writes.model_validate_json(effects)
    unchanged = guard(app, writes.scope)
    keys = (Shelf.FORGOTTEN.key(scope, source) for scope in ctx.scopes for source in writes.sources)
    if ctx.served and not app.table.get_many(keys, Record):
        store.begin_life(app, writes.scope, writes.character)
        with suppress(Conflict):
            store_writes(app, writes, ctx.scopes, unchanged)
