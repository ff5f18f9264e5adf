"""Reads and edits one file, by its path in the bucket: `personas/ID/ja/core.md` or `prompts/en/rules.md`."""

from dataclasses import dataclass
from datetime import datetime

from kodama.app import App
from kodama.aws.keys import Folder
from kodama.personas import layout, templates
from kodama.personas.library import EDITS_PREFIX, PersonaLibrary
from kodama.personas.mistakes import check_id, checked
from kodama.texts import LANGUAGES, Problem

SHIPPED = "shipped"


@dataclass(frozen=True)
class File:
    path: str
    shipped: bool
    edited: bool

    @property
    def owner(self) -> str:
        """A persona's id, or a template's language."""
        return self.path.split("/")[1]

    @property
    def name(self) -> str:
        return self.path.split("/", 2)[2]


@dataclass(frozen=True)
class Version:
    id: str
    saved: datetime | None  # None for the one that ships with the code
    current: bool


def list_files(app: App, prefix: str = "") -> list[File]:
    shipped = {Folder.PERSONAS.path(each, name) for each, names in layout.starters().items() for name in names}
    shipped |= _shipped_templates().keys()
    edited = {entry.path for entry in app.bucket.listing(prefix or EDITS_PREFIX)}
    edited = {path for path in edited if path in shipped or _is_persona_file(path)}
    return [File(path, path in shipped, path in edited) for path in sorted(shipped | edited) if path.startswith(prefix)]


def read_file(app: App, path: str, version: str = "") -> bytes:
    """What is saved now, even if it is broken; or one of `versions`."""
    _check_path(path)
    if version not in ("", SHIPPED) and version not in {each.id for each in versions(app, path)}:
        raise Problem("personas.no_version", file=path)
    stored = None if version == SHIPPED else app.bucket.get(path, version=version)
    data = stored.body if stored else _shipped(path)
    if data is None:
        raise Problem("personas.no_file", file=path)
    return data


def saved_now(app: App, path: str) -> bytes:
    """Empty for a file that could be there, and isn't."""
    _check_path(path)
    stored = app.bucket.get(path)
    return stored.body if stored else _shipped(path) or b""


def check_file(path: str, content: bytes | str) -> bytes:
    """The file as it would be stored. Raises a Problem whose values hold the `file` and, for text, the `line`."""
    _check_path(path)
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if original := _shipped_templates().get(path):
        templates.parse_template(data, path, original)
        return data
    _, persona_id, name = path.split("/", 2)
    return checked(persona_id, name, data, path)


def save_file(app: App, path: str, content: bytes | str) -> None:
    store(app, path, check_file(path, content))


def store(app: App, path: str, data: bytes) -> None:
    """Save a file that has been checked."""
    kinds = {"md": "text/markdown", "png": "image/png", "json": "application/json"}
    app.bucket.put(path, data, content_type=kinds[path.rpartition(".")[2]])
    app.shared(PersonaLibrary).expire()


def remove_file(app: App, path: str) -> None:
    """A starter's facet is hidden by an empty file. Anything else that ships comes back as it shipped."""
    _check_path(path)
    if _shipped(path) is not None and layout.is_facet(path.split("/", 2)[2]):
        store(app, path, b"")
    else:
        drop_edit(app, path)


def drop_edit(app: App, path: str) -> None:
    _check_path(path)
    app.bucket.delete(path)
    app.shared(PersonaLibrary).expire()


def versions(app: App, path: str) -> list[Version]:
    """Newest first, ending with the one that ships, if there is one."""
    _check_path(path)
    edited = any(entry.path == path for entry in app.bucket.listing(path))
    saved = [entry for entry in app.bucket.versions(path) if entry.path == path]
    found = [Version(entry.version, entry.modified, edited and entry is saved[0]) for entry in saved]
    return found if _shipped(path) is None else [*found, Version(SHIPPED, None, not edited)]


def go_back(app: App, path: str, version: str) -> None:
    """Make an earlier version current. The one that it replaces stays in the list."""
    data = read_file(app, path, version)
    if version == SHIPPED:
        drop_edit(app, path)
    else:
        save_file(app, path, data)


def _check_path(path: str) -> None:
    if path.startswith(f"{Folder.PERSONAS}/"):
        check_id(path.split("/")[1])
    if not _is_persona_file(path) and path not in _shipped_templates():
        raise Problem("personas.no_file", file=path)


def _is_persona_file(path: str) -> bool:
    parts = path.split("/", 2)
    return len(parts) == 3 and parts[0] == Folder.PERSONAS and layout.is_id(parts[1]) and layout.belongs(parts[2])


def _shipped(path: str) -> bytes | None:
    if _is_persona_file(path):
        return layout.starter_file(*path.split("/", 2)[1:])
    return f"{_shipped_templates()[path]}\n".encode()


def _shipped_templates() -> dict[str, str]:
    return {
        Folder.PROMPTS.path(language, f"{name}.md"): templates.shipped(name, language)
        for language in LANGUAGES
        for name in templates.shipped_names(language)
    }
