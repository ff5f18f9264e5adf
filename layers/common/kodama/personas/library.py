"""The characters and prompt templates in force: what ships with the code, under the owner's edits in S3."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

from botocore.exceptions import ClientError

from kodama.app import App
from kodama.aws.errors import BucketDown
from kodama.aws.keys import Folder
from kodama.log import log_failure, logger
from kodama.personas import layout, templates
from kodama.personas.front_matter import FILE_BYTES
from kodama.personas.model import Facet, Persona
from kodama.personas.parsing import parse_markdown
from kodama.texts import LANGUAGES, Language, Problem

FRESH_FOR = timedelta(seconds=45)
# One listing covers personas/ and prompts/. No other folder starts with this letter.
EDITS_PREFIX = "p"
_VERSIONS_TRIED = 20

Part = Persona | Facet | str | None


class PersonaLibrary:
    def __init__(self, app: App) -> None:
        self._app = app
        self._lock = threading.RLock()
        self._listed_at: datetime | None = None
        self._etags: dict[str, str] = {}
        self._oversized: set[str] = set()
        self._parts: dict[str, tuple[str, Part]] = {}  # path: (the ETag that was read, what came of it)
        self._personas: dict[tuple[str, Language], Persona | None] = {}
        self._down = False

    def get(self, persona_id: str, language: Language) -> Persona | None:
        """The character in this language, or in the other if it is written only in that."""
        with self._lock:
            self._refresh()
            if not (names := self._names(persona_id)):
                return None
            if (persona_id, language) not in self._personas:
                versions = (self._assemble(persona_id, each, names) for each in dict.fromkeys((language, *LANGUAGES)))
                self._personas[persona_id, language] = next(filter(None, versions), None)
            return self._personas[persona_id, language]

    def all(self, language: Language) -> list[Persona]:
        """The past self first, then the companions by id."""
        with self._lock:
            self._refresh()
            edited = {path.split("/")[1] for path in self._etags if path.startswith(f"{Folder.PERSONAS}/")}
            ids = sorted(edited | layout.starters().keys(), key=lambda each: (each != layout.ECHO, each))
            return [persona for each in ids if (persona := self.get(each, language))]

    def avatar_url(self, persona_id: str) -> str:
        """Empty where the platforms could not fetch it: they take only https."""
        base = self._app.settings.get("KODAMA_PUBLIC_URL").rstrip("/")
        if not base.startswith("https://"):
            return ""
        with self._lock:
            self._refresh()
            return f"{base}/avatars/{persona_id}.png" if layout.AVATAR in self._names(persona_id) else ""

    def avatar_etag(self, persona_id: str) -> str:
        """Empty unless the bucket holds an avatar for them."""
        with self._lock:
            self._refresh()
            return self._etags.get(Folder.PERSONAS.path(persona_id, layout.AVATAR), "")

    def template(self, name: str, language: Language) -> str:
        original = templates.shipped(name, language)
        path = Folder.PROMPTS.path(language, f"{name}.md")
        with self._lock:
            self._refresh()
            self._load([path], lambda data, file: templates.parse_template(data, file, original), history=False)
            edited = self._parts.get(path, ("", None))[1]
            return edited if isinstance(edited, str) else original

    def warm(self) -> None:
        """Look at S3 now if that is due, so that the next call need not."""
        with self._lock:
            self._refresh()

    def expire(self) -> None:
        """Look at S3 again on the next call, so that whoever saved an edit sees it at once."""
        with self._lock:
            self._listed_at = None

    def notice(self, cast: tuple[str, ...], chosen_at: datetime | None) -> None:
        """A cast that was chosen after the last listing may hold a character that another function has just added."""
        listed_at = self._listed_at  # Read without the lock, which a listing in the background may be holding.
        if chosen_at and listed_at and listed_at < chosen_at and not layout.starters().keys() >= set(cast):
            self.expire()

    def _refresh(self) -> None:
        now = self._app.now()
        if self._listed_at is not None and timedelta(0) <= now - self._listed_at < FRESH_FOR:
            return
        self._listed_at, self._down = now, False
        try:
            listing = self._app.bucket.listing(EDITS_PREFIX)
        except (BucketDown, ClientError) as error:
            self._mark_down(error)
            return
        self._etags = {entry.path: entry.etag for entry in listing}
        self._oversized = {entry.path for entry in listing if entry.size > FILE_BYTES}
        self._parts = {path: part for path, part in self._parts.items() if path in self._etags}
        self._personas.clear()

    def _mark_down(self, error: Exception) -> None:
        """Use cached files until the next refresh, so that an outage costs one timeout in all."""
        self._down = True
        log_failure("personas unreachable", error)

    def _names(self, persona_id: str) -> list[str]:
        if not layout.is_id(persona_id):
            return []
        folder = Folder.PERSONAS.path(persona_id)
        edited = {path.removeprefix(folder) for path in self._etags if path.startswith(folder)}
        return sorted(filter(layout.belongs, edited | layout.starters().get(persona_id, {}).keys()))

    def _assemble(self, persona_id: str, language: Language, names: list[str]) -> Persona | None:
        folder = Folder.PERSONAS.path(persona_id)
        own = [name for name in names if name.startswith(f"{language}/")]
        self._load([folder + name for name in own], _parse_markdown, history=True)
        parts = [
            self._parts[folder + name][1] if folder + name in self._parts else _starter_part(folder + name)
            for name in own
        ]
        core = next((part for part in parts if isinstance(part, Persona)), None)
        facets = tuple(part for part in parts if isinstance(part, Facet))
        has_avatar, from_a_card = layout.AVATAR in names, layout.CARD in names
        return replace(core, facets=facets, has_avatar=has_avatar, from_a_card=from_a_card) if core else None

    def _load(self, paths: list[str], parse: Callable[[bytes, str], Part], *, history: bool) -> None:
        """Read those of these files that S3 holds and that changed since they were last read."""
        known = {path: self._parts[path][0] for path in paths if path in self._parts}
        changed = [path for path in paths if self._etags.get(path) != known.get(path)]
        reads = {path: self._app.start(self._last_good, path, parse, history) for path in changed if not self._down}
        for path, read in reads.items():
            try:
                self._parts[path] = (self._etags[path], read.result())
            except (BucketDown, ClientError) as error:
                self._mark_down(error)

    def _last_good(self, path: str, parse: Callable[[bytes, str], Part], history: bool) -> Part:
        for version in self._versions(path, history):
            with suppress(Problem):
                if stored := self._app.bucket.get(path, version=version):
                    return parse(stored.body, path)
        if not history:
            return None
        return self._parts[path][1] if path in self._parts else _starter_part(path)

    def _versions(self, path: str, history: bool) -> Iterator[str]:
        """The current version; and only if the caller finds that broken and asks for more, the older ones."""
        if path not in self._oversized:
            yield ""
        logger.warning("broken edit", extra={"path": "/".join(path.split("/")[:2])})
        if history:
            older = [
                entry.version
                for entry in self._app.bucket.versions(path)
                if entry.path == path and entry.etag != self._etags[path] and entry.size <= FILE_BYTES
            ]
            yield from older[:_VERSIONS_TRIED]


def _parse_markdown(data: bytes, path: str) -> Persona | Facet | None:
    _, persona_id, name = path.split("/", 2)
    return parse_markdown(data, path, persona_id, name)


@cache
def _starter_part(path: str) -> Persona | Facet | None:
    data = layout.starter_file(*path.split("/", 2)[1:])
    try:
        return None if data is None else _parse_markdown(data, path)
    except Problem:
        # An owner may add to the starters in their checkout. One slip there must not silence every character.
        logger.warning("broken starter", extra={"path": path})
        return None
