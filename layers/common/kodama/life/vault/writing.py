"""Writing a character's notes so that none outlives a forgetting that runs beside it, even across a death."""

from collections.abc import Sequence
from datetime import timedelta

from kodama.app import App
from kodama.aws.errors import Overtaken
from kodama.aws.keys import Folder
from kodama.aws.table import Guard
from kodama.life.model import Life, Writing
from kodama.life.store import change_life, get_life
from kodama.life.vault.changes import Change, apply_change
from kodama.life.vault.store import Vault
from kodama.sources import joined

# No function runs for longer.
_OVER_AFTER = timedelta(minutes=15)


def write_notes(app: App, scope: str, character: str, changes: Sequence[Change], unchanged: Guard | None) -> None:
    """Raises Overtaken if something was forgotten first, or the person was erased."""
    cited, name = joined(changes), changes[0].event
    writing = {name: Writing(time=app.now(), cites=cited.sources, standing=cited)}
    # A note may be in a linked account's vault. Either account's sweep reaches this life.
    vaults = [Vault(app, owner, character) for owner in {change.scope for change in changes}]
    if change_life(app, scope, character, lambda life: life.but(writing=life.writing | writing), guard=unchanged):
        for change in changes:
            apply_change(Vault(app, change.scope, character), change)
    if (life := get_life(app, scope, character)) is None:
        app.bucket.purge(Folder.VAULTS.path(scope, character, ""))
        raise Overtaken
    settle(app, scope, character, life, vaults, finished=name)


def settle(app: App, scope: str, character: str, life: Life, vaults: Sequence[Vault], *, finished: str = "") -> None:
    """Remove the notes that came too late, and the announcements of writers that have finished or died."""
    over = {name for name, it in life.writing.items() if name == finished or app.now() - it.time > _OVER_AFTER}
    for vault in vaults if not all(writing.standing for writing in life.writing.values()) else ():
        vault.remove([card.path for card in vault.refresh() if life.is_withdrawn(card)])
        vault.refresh()
        vault.drop_history()

    def without_them(stored: Life) -> Life:
        return stored.but(writing={name: it for name, it in stored.writing.items() if name not in over})

    if over:
        change_life(app, scope, character, without_them)
