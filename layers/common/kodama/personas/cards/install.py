"""Adding a card to a stack, under an id that takes no other character's place."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import count

from kodama.app import App
from kodama.aws.keys import Folder
from kodama.ids import digest
from kodama.personas import layout
from kodama.personas.cards.converter import Converted
from kodama.personas.transfer import persona_ids, push
from kodama.texts import Problem


@dataclass(frozen=True)
class Imported:
    id: str
    changed: bool


def import_card(app: App, card: Converted, *, persona_id: str = "", replace: bool = False) -> Imported:
    """The same card again changes nothing, edits included. Another card of the same name gets the next free id."""
    taken = persona_ids(app)
    wanted = persona_id or id_for(card.name)
    candidates = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    chosen = wanted if persona_id else next(each for each in candidates if each not in taken or _holds(app, each, card))
    if chosen in taken and not replace:
        if not _holds(app, chosen, card):
            raise Problem("personas.id_taken", id=chosen)
        return Imported(chosen, changed=False)
    if chosen in layout.starters():
        raise Problem("personas.id_of_starter", id=chosen)
    return Imported(chosen, changed=bool(push(app, chosen, card.files)))


def id_for(name: str) -> str:
    unaccented = "".join(char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))
    slug = re.sub("[^a-z0-9]+", "-", unaccented.lower())[:24].strip("-")
    return slug if re.search("[a-z]{2}", slug) else f"card-{digest(name, length=4)}"


def _holds(app: App, persona_id: str, card: Converted) -> bool:
    stored = app.bucket.get(Folder.PERSONAS.path(persona_id, layout.CARD))
    return stored is not None and stored.body == card.files[layout.CARD]
