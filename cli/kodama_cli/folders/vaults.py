"""A person's vaults, to and from a folder. A file is replaced only where it has not changed since the last sync."""

import hashlib
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from kodama.app import App
from kodama.aws.errors import Conflict
from kodama.ids import digest
from kodama.life.store import begin_life, characters_of
from kodama.life.vault.note import NOTE_BYTES, folded, is_note_path
from kodama.life.vault.store import INTERESTS, Vault
from kodama.people.model import Person
from kodama.personas.layout import ECHO
from kodama.personas.library import PersonaLibrary
from kodama.records import Record
from kodama.texts import Problem

STATE = ".kodama-vault.json"


class Synced(Record):
    """A file's state when the folder and the stack last matched."""

    etag: str
    sha256: str


class State(Record):
    owner: str
    files: dict[str, Synced] = {}


@dataclass(frozen=True)
class Outcome:
    path: str
    what: Literal["copied", "removed", "conflict", "skipped", "missing"]


def pull(app: App, person: Person, folder: Path) -> list[Outcome]:
    with _open_sync(app, person, folder) as sync:
        # Removals go first, here and in `push`: a note may have been renamed in case alone.
        paths = [*sorted(sync.synced.keys() - sync.remote.keys()), *sorted(sync.remote)]
        return list(filter(None, map(sync.pull, paths)))


def push(app: App, person: Person, folder: Path) -> list[Outcome]:
    with _open_sync(app, person, folder) as sync:
        paths = [*sorted(sync.synced.keys() - sync.local.keys()), *sorted(sync.local)]
        try:
            return list(filter(None, map(sync.push, paths)))
        finally:
            for character in characters_of(app, person.id):
                Vault(app, person.id, character).refresh()


class _Sync:
    """Paths are `character/section/name.md`."""

    def __init__(self, app: App, person: Person, folder: Path, synced: dict[str, Synced]) -> None:
        self._app = app
        self._scope = person.id
        self._folder = folder
        self.synced = synced
        self.local = dict(_files_in(folder))
        self.remote = {
            f"{character}/{path}": entry.etag
            for character in characters_of(app, person.id)
            for path, entry in Vault(app, person.id, character).listing().items()
        }
        companions = {persona.id for persona in app.shared(PersonaLibrary).all(person.language)} - {ECHO}
        self._characters = companions | {path.partition("/")[0] for path in self.remote}

    def pull(self, path: str) -> Outcome | None:
        synced, mine, file = self.synced.get(path), self._read(path), self.local.get(path, self._folder / path)
        if synced and self.remote.get(path) == synced.etag and self._has_its_section(path):
            return None
        vault, name = self._locate(path)
        theirs = vault.file(name) if path in self.remote else None
        if mine == (theirs and theirs[0]):
            self._mark_synced(path, theirs)
            return None
        # Only the stack writes interests.md, so a local change to it is overwritten.
        untouched = mine is None or name == INTERESTS or (synced and _sha256(mine) == synced.sha256)
        if not untouched or (mine is None and (file.exists() or file.is_symlink())):
            return Outcome(path, "conflict")
        if not file.resolve().is_relative_to(self._folder.resolve()):
            return Outcome(path, "skipped")
        if theirs:
            _write(file, theirs[0])
        else:
            file.unlink()
        self._mark_synced(path, theirs)
        return Outcome(path, "copied" if theirs else "removed")

    def push(self, path: str) -> Outcome | None:
        synced, mine = self.synced.get(path), self._read(path)
        if synced and mine is not None and _sha256(mine) == synced.sha256:
            return None
        vault, name = self._locate(path)
        if name == INTERESTS:
            return None
        if mine is None and path in self.remote and not self._was_deleted(path):
            return Outcome(path, "missing")
        if not (vault.character in self._characters and is_note_path(name) and _is_a_note(mine)):
            return Outcome(path, "skipped")
        theirs = vault.file(name)
        if mine == (theirs and theirs[0]):
            self._mark_synced(path, theirs)
            return None
        twin = mine is not None and not theirs and folded(path) in map(folded, self.remote)
        if twin or (theirs and theirs[1]) != (synced and synced.etag):
            return Outcome(path, "conflict")
        if mine is None:
            vault.remove([name])
            self._mark_synced(path, None)
            return Outcome(path, "removed")
        begin_life(self._app, self._scope, vault.character)
        try:
            self._mark_synced(path, (mine, vault.write(name, mine, etag=theirs and theirs[1])))
        except Conflict:
            return Outcome(path, "conflict")
        return Outcome(path, "copied")

    def _was_deleted(self, path: str) -> bool:
        """Whether the owner deleted the file. One that is only hidden or evicted must not be purged."""
        file = self._folder / path
        evicted = file.with_name(f".{file.name}.icloud").exists()
        return self._has_its_section(path) and not (evicted or file.exists() or file.is_symlink())

    def _has_its_section(self, path: str) -> bool:
        return self._folder.joinpath(*path.split("/")[:-1][:2]).is_dir()

    def _locate(self, path: str) -> tuple[Vault, str]:
        character, _, name = path.partition("/")
        return Vault(self._app, self._scope, character), name

    def _read(self, path: str) -> bytes | None:
        return self.local[path].read_bytes() if path in self.local else None

    def _mark_synced(self, path: str, file: tuple[bytes, str] | None) -> None:
        if file:
            self.synced[path], self.remote[path] = Synced(etag=file[1], sha256=_sha256(file[0])), file[1]
        else:
            self.synced.pop(path, None)
            self.remote.pop(path, None)


@contextmanager
def _open_sync(app: App, person: Person, folder: Path) -> Iterator[_Sync]:
    # Include `since`, because the same name has the same id on every stack.
    owner, file = digest(person.id, person.since.timestamp()), folder / STATE
    try:
        state = State.model_validate_json(file.read_bytes()) if file.exists() else State(owner=owner)
        if state.owner != owner:
            raise Problem("vault.someone_elses", folder=folder)
        sync = _Sync(app, person, folder, dict(state.files))
        try:
            yield sync
        finally:
            _write(file, state.but(files=sync.synced).model_dump_json(indent=1).encode())
    except ValidationError:
        raise Problem("vault.broken_state", file=file) from None
    except OSError as error:
        raise Problem("vault.unreadable", file=error.filename or folder, cause=error.strerror) from None


def _files_in(folder: Path) -> Iterator[tuple[str, Path]]:
    for file in folder.glob("**/*.md"):
        parts = file.relative_to(folder).parts
        if file.is_file() and not file.is_symlink() and not any(part.startswith(".") for part in parts):
            # macOS may hand back が as か and a mark.
            yield unicodedata.normalize("NFC", "/".join(parts)), file


def _is_a_note(data: bytes | None) -> bool:
    return data is None or (len(data) <= NOTE_BYTES and data.decode(errors="ignore").encode() == data)


def _write(file: Path, data: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{digest(file.name)}.partial")
    partial.write_bytes(data)
    partial.replace(file)


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
