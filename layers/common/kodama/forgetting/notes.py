"""What forgetting removes from a companion's vault. Interests follow their notes."""

from kodama.app import App
from kodama.aws.items import Item, is_newer, key_of, readable
from kodama.aws.keys import Roster
from kodama.forgetting.reach import reach_of
from kodama.forgetting.unwanted import Unwanted
from kodama.life.model import Life
from kodama.life.store import get_life
from kodama.life.vault.store import Vault
from kodama.life.vault.writing import settle
from kodama.pieces.sweeps import Sweep, on_roster
from kodama.pieces.worker import Run
from kodama.records import Record


class _Awaited(Record):
    """A character was writing notes during a sweep. If that writer dies, the hourly job checks them in its place."""

    scope: str
    character: str


def remove_notes(app: App, scope: str, life: Item, unwanted: Unwanted) -> bool:
    """Whether there were any. `life` is the character's item, which is what leads to its vault."""
    if is_newer(life):
        app.table.create(key_of(life), Life())  # In case the sweep has taken it whole.
    vault = Vault(app, scope, key_of(life).name)
    if any(stored.writing for _, stored in readable([life], Life)):
        app.table.put(Roster.LATE_NOTES.key(scope, vault.character), _Awaited(scope=scope, character=vault.character))
    if paths := [card.path for card in vault.refresh() if unwanted.touches(card.sources, card.updated)]:
        vault.remove(paths)
        vault.refresh()
    vault.drop_history()
    return bool(paths)


def _check_late_notes(run: Run, awaited: list[_Awaited]) -> None:
    app = run.app
    for scope, character in ((it.scope, it.character) for it in awaited):
        if life := get_life(app, scope, character):
            vaults = [Vault(app, owner, character) for owner in reach_of(app, scope)]
            settle(app, scope, character, life, vaults)
        if not (life and life.writing):
            app.table.delete(Roster.LATE_NOTES.key(scope, character))


sweep_late_notes = Sweep(on_roster(Roster.LATE_NOTES, _Awaited), _check_late_notes, page=100, at_once=4)
