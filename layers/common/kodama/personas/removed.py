"""Personas and files that were removed. The bucket keeps their versions, so they can be brought back."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from kodama.app import App
from kodama.aws.bucket import Listed
from kodama.aws.keys import Folder
from kodama.personas import edits, layout
from kodama.personas.mistakes import check_id
from kodama.personas.parsing import parse_core
from kodama.texts import LANGUAGES, Language, Problem

_ONE_REMOVAL = timedelta(minutes=1)


def personas(app: App) -> list[str]:
    """The ids of those that once had a core, and have none now."""
    prefix = f"{Folder.PERSONAS}/"
    here = {file.owner for file in edits.list_files(app, prefix) if layout.is_core(file.name)}
    deleted = (edits.File(path, False, False) for path in app.bucket.deleted(prefix) if path.count("/") > 1)
    return sorted({file.owner for file in deleted if layout.is_id(file.owner) and layout.is_core(file.name)} - here)


def names(app: App, language: Language) -> dict[str, str]:
    """The name that each removed persona had, by its id."""
    return dict(app.each(lambda persona_id: (persona_id, _name(app, persona_id, language)), personas(app)))


def files(app: App, persona_id: str) -> list[str]:
    """The paths of a persona's removed Markdown files. A starter's facet is removed by being emptied."""
    folder = Folder.PERSONAS.path(persona_id)
    shipped = layout.starters().get(persona_id, {})
    gone = {path for path in app.bucket.deleted(folder) if path.removeprefix(folder) not in shipped}
    gone |= {entry.path for entry in app.bucket.listing(folder) if not entry.size}
    return sorted(path for path in gone if layout.is_markdown(path.removeprefix(folder)))


def last_version(app: App, path: str) -> str:
    """The newest that had any text."""
    return next((it.version for it in app.bucket.versions(path) if it.path == path and it.size), edits.SHIPPED)


def as_it_was(app: App, persona_id: str) -> dict[str, bytes]:
    """A removed persona's files by name, without any that had been removed before it was."""
    check_id(persona_id)
    if persona_id not in personas(app):
        raise Problem("personas.not_removed", id=persona_id)
    folder = Folder.PERSONAS.path(persona_id)
    deleted = {path.removeprefix(folder): moment for path, moment in app.bucket.deleted(folder).items()}
    newest: dict[str, Listed] = {it.path.removeprefix(folder): it for it in reversed(app.bucket.versions(folder))}
    reads = {
        name: app.start(app.bucket.get, entry.path, version=entry.version)
        for name, entry in newest.items()
        if layout.belongs(name) and entry.size and (name not in deleted or _went_with_it(name, deleted))
    }
    return {name: stored.body for name, read in reads.items() if (stored := read.result())}


def _name(app: App, persona_id: str, language: Language) -> str:
    for each in dict.fromkeys((language, *LANGUAGES)):
        path = Folder.PERSONAS.path(persona_id, layout.core_of(each))
        version = last_version(app, path)
        with suppress(Problem):
            if version != edits.SHIPPED and (stored := app.bucket.get(path, version=version)):
                return parse_core(stored.body, path, persona_id, each).name
    return persona_id


def _went_with_it(name: str, deleted: Mapping[str, datetime]) -> bool:
    """Files are deleted in the order of their names, so each language's core goes just before its facets."""
    if layout.is_facet(name):
        core = layout.core_of(name.partition("/")[0])
        return core in deleted and _went_with_it(core, deleted) and deleted[name] >= deleted[core]
    return deleted[name] >= max(moment for other, moment in deleted.items() if layout.is_core(other)) - _ONE_REMOVAL
