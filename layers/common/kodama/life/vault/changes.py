"""A change that a character makes to its vault. Making it again does nothing."""

from contextlib import suppress
from datetime import datetime
from typing import Literal

from kodama.aws.errors import BucketDown, Conflict
from kodama.life.vault.note import NOTE_BYTES, Note, Section, free_path
from kodama.life.vault.store import Vault
from kodama.records import Derived
from kodama.sources import joined

_ATTEMPTS = 4
_EVENTS_KEPT = 4


class Change(Derived):
    kind: Literal["add", "replace", "delete"]
    scope: str
    event: str
    time: datetime
    title: str
    path: str = ""
    """The path of an existing note. If empty, the note with this `id` is changed or created."""
    id: str = ""
    section: Section = "memory"
    text: str = ""
    urls: tuple[str, ...] = ()
    stimulus: str = ""


def apply_change(vault: Vault, change: Change) -> None:
    for _ in range(_ATTEMPTS):
        with suppress(Conflict):
            _apply(vault, change)
            vault.refresh()
            return
    raise BucketDown("too much contention")


def _apply(vault: Vault, change: Change) -> None:
    cards = vault.refresh()
    path = change.path or next((card.path for card in cards if card.id == change.id), "")
    if change.kind == "delete":
        vault.remove([path])
    elif not path:
        path = free_path(change.section, change.title, [card.path for card in cards])
        vault.write(path, _changed(_new(change), change).to_bytes(), etag=None)
    elif (found := vault.read(path)) and change.event not in found[0].texts("events"):
        data = _changed(found[0], change).to_bytes()
        if len(data) > NOTE_BYTES:
            _apply(vault, change.but(path="", id=change.event))
        else:
            vault.write(path, data, etag=found[1])


def _new(change: Change) -> Note:
    created = change.time.isoformat(timespec="seconds")
    return Note("", {"title": change.title, "id": change.id, "created": created, "stimulus": change.stimulus})


def _changed(note: Note, change: Change) -> Note:
    ours = {
        "updated": change.time.isoformat(timespec="seconds"),
        "sources": list(dict.fromkeys((*note.texts("sources"), *change.urls))),
        "memories": list(joined((Derived(sources=note.texts("memories")), change)).sources),
        "journal": bool(note.settings.get("journal")) or change.journal,
        "events": [*note.texts("events"), change.event][-_EVENTS_KEPT:],
    }
    settings = {name: value for name, value in note.settings.items() if name != "stimulus" or value}
    body = change.text if change.kind == "replace" else f"{note.body}\n\n{change.text}".strip()
    return Note(body, settings | {name: value for name, value in ours.items() if value})
