"""What a reply or a step leaves behind. Actions only gather it; it is written here, once, after they are done."""

from datetime import datetime

from kodama.app import App
from kodama.aws.errors import Conflict
from kodama.aws.keys import Folder
from kodama.conversation import friend_book
from kodama.conversation.friend_book import Meeting
from kodama.forgetting.inner_life import forget_derived
from kodama.life import store
from kodama.life.model import Thought, Wish, joined
from kodama.life.vault.changes import Change, apply_change
from kodama.life.vault.store import Vault
from kodama.memory.forgettings import forgettings
from kodama.memory.shelf import get_many
from kodama.records import Record


class Effects(Record):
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


def write_effects(app: App, effects: Effects, scopes: tuple[str, ...], guard: store.Guard) -> None:
    """Raises Conflict if something was forgotten since `guard` was taken, and then leaves nothing that came from it."""
    scope, character = effects.scope, effects.character
    for change in effects.changes:
        apply_change(Vault(app, change.scope, character), change)
    # S3 can't make a write conditional on the table, so notes are written first and checked after.
    if effects.changes and store.get_life(app, scope, character) is None:
        app.bucket.purge(Folder.VAULTS.path(scope, character, ""))
        raise Conflict("erased")
    if forgettings(app, scope) != guard[2]:
        standing = (memory for owner in scopes for memory in get_many(app, owner, effects.sources))
        intact = {memory.id for memory in standing if not memory.edited or memory.edited < effects.time}
        for owner in {change.scope for change in effects.changes}:
            forget_derived(app, owner, frozenset(effects.sources) - intact)
        raise Conflict("forgotten")
    for number, thought in enumerate(effects.thoughts):
        store.add_to_log(app, scope, character, f"{number:02d}-{effects.event}", thought, guard)
    for wish in effects.wishes:
        store.add_wish(app, scope, wish, guard)
    friend_book.record(app, effects.feelings)
