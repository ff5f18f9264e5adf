"""Editing personas and prompt templates file by file. Everyone on the stack shares them, so only its owner may.

A `base` is what `base_of` gave for a file when it was opened. If the file has changed since, nothing is done.
"""

from pydantic import InstanceOf
from pydantic.json_schema import SkipJsonSchema

from kodama.actions import DESTROYS, READS, WRITES, Caller, Context, action, invoke
from kodama.app import App
from kodama.aws.keys import Folder
from kodama.features.characters.making import actions
from kodama.features.characters.making.actions import check_owner
from kodama.ids import digest
from kodama.personas import doubts, edits, layout, removed, transfer
from kodama.personas.mistakes import check_id
from kodama.texts import LANGUAGES, Language, Problem

_PAGES = Caller.PAGE | Caller.WEB


def base_of(data: bytes) -> str:
    return digest(data.hex())


def is_removable(app: App, path: str) -> bool:
    """A facet, or the core of a language that was added beside another."""
    folder, persona_id, name = path.split("/", 2)
    if folder != Folder.PERSONAS or not layout.is_markdown(name):
        return False
    if layout.is_facet(name):
        return True
    names = {file.name for file in edits.list_files(app, Folder.PERSONAS.path(persona_id))}
    return layout.starter_file(persona_id, name) is None and names >= set(map(layout.core_of, LANGUAGES))


@action("characters.check_file", READS, _PAGES, private=True)
def check_file(ctx: Context, path: str, text: str) -> list[Problem]:
    """Raises its first mistake, or gives warnings about words that would be left out."""
    check_owner(ctx)
    data = edits.check_file(_markdown(path), text)
    folder, persona_id, name = path.split("/", 2)
    if folder != Folder.PERSONAS:
        return []
    if broken := doubts.broken_patterns(persona_id, name, data, path):
        raise broken[0]
    return doubts.words_left_out(persona_id, name, data, path)


@action("characters.save_file", WRITES, _PAGES, private=True)
def save_file(ctx: Context, path: str, text: str, base: str) -> None:
    invoke(check_file, ctx, path, text)
    _check_unchanged(ctx, path, base)
    edits.save_file(ctx.app, path, text)


@action("characters.go_back", WRITES, _PAGES, private=True)
def go_back(ctx: Context, path: str, version: str, base: str) -> None:
    check_owner(ctx)
    _check_unchanged(ctx, path, base)
    edits.go_back(ctx.app, path, version)


@action("characters.remove_file", DESTROYS, _PAGES, private=True)
def remove_file(ctx: Context, path: str, base: str) -> None:
    check_owner(ctx)
    _check_unchanged(ctx, path, base)
    if not is_removable(ctx.app, path):
        raise Problem("personas.not_removable")
    edits.remove_file(ctx.app, path)


@action("characters.restore_file", WRITES, _PAGES, private=True)
def restore_file(ctx: Context, path: str) -> None:
    check_owner(ctx)
    _check_unchanged(ctx, path, base_of(b""))
    edits.go_back(ctx.app, path, removed.last_version(ctx.app, path))


@action("characters.create", WRITES, _PAGES, private=True)
def create(ctx: Context, persona_id: str, language: Language, core: str) -> str:
    """Gives the path of its core."""
    check_owner(ctx)
    check_id(persona_id)
    if persona_id in transfer.RESERVED_IDS:
        raise Problem("personas.id_reserved", id=persona_id)
    if persona_id in transfer.persona_ids(ctx.app):
        raise Problem("personas.id_in_use", id=persona_id)
    path = Folder.PERSONAS.path(persona_id, layout.core_of(language))
    edits.save_file(ctx.app, path, core)
    return path


@action("characters.remove_opened", DESTROYS, _PAGES, private=True)
def remove(ctx: Context, persona_id: str, path: str, base: str) -> None:
    """Remove a whole persona, from the page of one of its files."""
    check_owner(ctx)
    _check_unchanged(ctx, path, base)
    invoke(actions.remove, ctx, persona_id)


@action("characters.bring_back", WRITES, _PAGES, private=True)
def restore(ctx: Context, persona_id: str) -> None:
    """Bring back a removed persona as it was. Files that were broken then come back too, to be mended."""
    check_owner(ctx)
    files = removed.as_it_was(ctx.app, persona_id)

    def store(name: str) -> None:
        edits.store(ctx.app, Folder.PERSONAS.path(persona_id, name), files[name])

    # The cores go last, so that it counts as removed until then, and a second try can finish the work.
    ctx.app.each(store, (name for name in files if not layout.is_core(name)))
    ctx.app.each(store, filter(layout.is_core, files))


@action("characters.set_avatar", WRITES, _PAGES, private=True)
def set_avatar(ctx: Context, persona_id: str, picture: SkipJsonSchema[InstanceOf[bytes]]) -> None:
    check_owner(ctx)
    if persona_id not in (known := transfer.persona_ids(ctx.app)):
        raise Problem("personas.no_persona", id=persona_id, known=", ".join(known))
    edits.save_file(ctx.app, Folder.PERSONAS.path(persona_id, layout.AVATAR), picture)


def _check_unchanged(ctx: Context, path: str, base: str) -> None:
    if base != base_of(edits.saved_now(ctx.app, _markdown(path))):
        raise Problem("personas.changed_since")


def _markdown(path: str) -> str:
    if not path.endswith(".md"):
        raise Problem("personas.no_file", file=path)
    return path
