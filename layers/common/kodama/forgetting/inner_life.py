"""What forgetting removes from a companion's inner life."""

from collections.abc import Sequence

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.aws.table import is_newer, key_of
from kodama.life.model import Life
from kodama.life.store import change_life
from kodama.life.vault.cards import Card
from kodama.life.vault.store import Vault
from kodama.life.words import content_words
from kodama.memory.model import Memory
from kodama.memory.shelf import get_many

# An undone import has too many to compare, and ids are enough for what came from it.
_MOST_COMPARED = 100
_SAME_SHARE = 0.7


def forget_derived(app: App, scope: str, forgotten: frozenset[str]) -> None:
    """Remove each note, want, plan and lead that came from these memories. Interests follow their notes."""
    lives = {key_of(item).name: item for item in app.table.items(Shelf.LIFE.of(scope))}
    memories = get_many(app, scope, forgotten) if lives and len(forgotten) <= _MOST_COMPARED else []
    for character, item in lives.items():
        if not is_newer(item):
            change_life(app, scope, character, lambda life: _without(life, forgotten))
        elif any(memory in str(item) for memory in forgotten):
            app.table.put_many([(key_of(item), Life())])  # Emptied and not deleted, since it leads to the vault.
        vault = Vault(app, scope, character)
        cards = vault.refresh()
        if unwanted := [c.path for c in cards if not forgotten.isdisjoint(c.sources) or _restates(c, memories)]:
            vault.remove(unwanted)
            vault.refresh()
        vault.drop_history()


def _without(life: Life, forgotten: frozenset[str]) -> Life:
    want = life.want if life.want and forgotten.isdisjoint(life.want.sources) else None
    return life.but(want=want, leads=tuple(lead for lead in life.leads if forgotten.isdisjoint(lead.sources)))


def _restates(card: Card, memories: Sequence[Memory]) -> bool:
    """A note may have had the words from a summary, which does not name its memories."""
    if card.by_owner or not card.is_memory:
        return False
    noted = {*card.heading_words.split(), *card.body_words.split()}
    said = (content_words(memory.text) for memory in memories if memory.time <= card.updated)
    return any(len(words) >= 2 and len(words & noted) >= _SAME_SHARE * len(words) for words in said)
