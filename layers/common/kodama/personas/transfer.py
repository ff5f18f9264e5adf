"""Whole personas on a stack: pull, push, remove, check, and import from a Character Card."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from kodama.app import App
from kodama.aws.keys import Folder
from kodama.ids import digest
from kodama.personas import edits, layout
from kodama.personas.cards.converter import Converted
from kodama.personas.mistakes import check_id, checked, mistakes_in
from kodama.texts import Problem

RESERVED_IDS = ("kodama", "server", "all")
"""Code speaks as the first, and /cast reads the others as keywords."""


@dataclass(frozen=True)
class Imported:
    id: str
    changed: bool


def persona_ids(app: App) -> list[str]:
    """Every id in use, whether or not its files can be read."""
    return sorted({file.owner for file in edits.list_files(app, f"{Folder.PERSONAS}/")})


def pull(app: App, persona_id: str) -> dict[str, bytes]:
    """Each file as it is saved now, by its name in the persona's folder."""
    files = _saved(app, persona_id)
    if not files:
        raise Problem("personas.no_persona", id=persona_id, known=", ".join(persona_ids(app)))
    return files


def push(app: App, persona_id: str, files: Mapping[str, bytes]) -> list[str]:
    """Make the stack's persona these files, and name those that changed. Nothing is written if one is broken."""
    if mistakes := mistakes_in(persona_id, files, persona_id):
        raise mistakes[0]
    before = _saved(app, persona_id)
    after = {name: checked(persona_id, name, data, name) for name, data in files.items()}
    written = [name for name, data in after.items() if before.get(name) != data]
    # Write facets, then cores, so that a half-written character is never used. The card goes last, as proof.
    for name in sorted(written, key=lambda name: (name == layout.CARD, name.endswith("/core.md"), name)):
        edits.store(app, Folder.PERSONAS.path(persona_id, name), after[name])
    missing = before.keys() - after.keys()
    removed = [
        name for name in missing if layout.is_facet(name) or before[name] != layout.starter_file(persona_id, name)
    ]
    for name in removed:
        edits.remove_file(app, Folder.PERSONAS.path(persona_id, name))
    return sorted([*written, *removed])


def remove(app: App, persona_id: str) -> None:
    """Drop the stack's own files, which takes a starter back to how it ships. Their versions stay."""
    pull(app, persona_id)
    for file in edits.list_files(app, Folder.PERSONAS.path(persona_id)):
        if file.edited:
            edits.drop_edit(app, file.path)


def mistakes_on_stack(app: App, persona_id: str = "") -> list[Problem]:
    """What is wrong with the edits that are saved now, prompt templates included, however they got there."""
    files = [file for file in edits.list_files(app) if file.edited]
    edited = {file.owner for file in files if file.path.startswith(f"{Folder.PERSONAS}/")}
    mistakes = []
    for each in [persona_id] if persona_id else sorted(edited):
        mistakes += mistakes_in(each, pull(app, each), f"{Folder.PERSONAS}/{each}")
    for file in files:
        if not persona_id and file.path.startswith(f"{Folder.PROMPTS}/"):
            try:
                edits.check_file(file.path, edits.read_file(app, file.path))
            except Problem as mistake:
                mistakes.append(mistake)
    return mistakes


def import_card(app: App, card: Converted, *, persona_id: str = "", replace: bool = False) -> Imported:
    """The same card again changes nothing, edits included. Another card of the same name gets the next free id."""
    taken, source = persona_ids(app), card.files[layout.CARD]
    chosen = persona_id or next(it for it in _ids_for(card.name) if it not in taken or came_from(app, it, source))
    if chosen in taken and not replace:
        if not came_from(app, chosen, source):
            raise Problem("personas.id_taken", id=chosen)
        return Imported(chosen, changed=False)
    if chosen in layout.starters():
        raise Problem("personas.id_of_starter", id=chosen)
    return Imported(chosen, changed=bool(push(app, chosen, card.files)))


def free_id(app: App, name: str) -> str:
    taken = persona_ids(app)
    return next(each for each in _ids_for(name) if each not in taken)


def _ids_for(name: str) -> Iterator[str]:
    wanted = id_for(name)
    if wanted not in RESERVED_IDS:
        yield wanted
    yield from (f"{wanted}-{number}" for number in count(2))


def id_for(name: str) -> str:
    unaccented = "".join(char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))
    slug = re.sub("[^a-z0-9]+", "-", unaccented.lower())[:24].strip("-")
    return slug if re.search("[a-z]{2}", slug) else f"card-{digest(name, length=4)}"


def _saved(app: App, persona_id: str) -> dict[str, bytes]:
    check_id(persona_id)
    files = edits.list_files(app, Folder.PERSONAS.path(persona_id))
    reads = {file.name: app.start(edits.read_file, app, file.path) for file in files}
    return {name: read.result() for name, read in reads.items() if read.result() or not layout.is_facet(name)}


def came_from(app: App, persona_id: str, card_json: bytes) -> bool:
    stored = app.bucket.get(Folder.PERSONAS.path(persona_id, layout.CARD))
    return stored is not None and stored.body == card_json
