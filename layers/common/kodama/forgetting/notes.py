"""What forgetting removes from a companion's vault. Interests follow their notes."""

from kodama.app import App
from kodama.aws.table import Item, is_newer, key_of
from kodama.forgetting.unwanted import Unwanted
from kodama.life.model import Life
from kodama.life.vault.store import Vault


def remove_notes(app: App, scope: str, life: Item, unwanted: Unwanted) -> bool:
    """Whether there were any. `life` is the character's item, which is what leads to its vault."""
    if is_newer(life):
        app.table.create(key_of(life), Life())  # In case the sweep has taken it whole.
    vault = Vault(app, scope, key_of(life).name)
    if paths := [card.path for card in vault.refresh() if unwanted.touches(card.sources, card.updated)]:
        vault.remove(paths)
        vault.refresh()
    vault.drop_history()
    return bool(paths)
