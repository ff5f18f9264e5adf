"""The editor of one document: check, preview the prompt, save, and go back a version."""

from difflib import unified_diff

from flask import Blueprint, render_template, url_for

from kodama.aws.keys import Folder
from kodama.ids import digest
from kodama.llm.prompt import estimate_tokens
from kodama.pages.conversation import LONGEST
from kodama.pages.documents import MISSION, Document, open_document
from kodama.pages.preview import preview as preview_prompt
from kodama.pages.preview import with_draft
from kodama.pages.requests import Answer, done, show, typed, viewer
from kodama.personas import edits, layout
from kodama.texts import LANGUAGES, Language, Problem

blueprint = Blueprint("editor", __name__, url_prefix="/edit")


@blueprint.get("/<path:path>")
def page(path: str) -> str:
    document = _document(path)
    text, versions = document.read(), document.versions()
    character = _character(path)
    return render_template(
        "editor.html",
        path=path,
        text=text,
        base=digest(text),
        starter="" if text else _starter(path),
        versions=versions,
        character=character,
        language=_language(path),
        siblings=_siblings(path),
        in_chat=bool(_cast(path)),
        removable=bool(text) and layout.is_facet(path.split("/", 2)[-1]),
        is_mission=path == MISSION,
    )


@blueprint.post("/<path:path>")
def save(path: str) -> Answer:
    document, text = _document(path), typed("text")
    saved = document.read()
    if text == saved:
        return done("unchanged")
    if typed("base") != digest(saved):
        raise Problem("page_personas.changed_meanwhile")
    document.save(text)
    return done("saved_mission" if path == MISSION else "saved_file")


@blueprint.post("/check/<path:path>")
def check(path: str) -> Answer:
    _document(path).check(text := typed("text"))
    return {"note": viewer().say("no_mistakes", characters=len(text), tokens=estimate_tokens(text))}


@blueprint.post("/preview/<path:path>")
def preview(path: str) -> Answer:
    document, text = _document(path), typed("text")
    document.check(text)
    message = typed("message").strip()[:LONGEST] or viewer().say("preview_message")
    app = with_draft(viewer().app, document.key, text)
    previews = preview_prompt(app, viewer().account, message, cast=_cast(path), language=_language(path))
    parts = [(part, estimate_tokens(part.text)) for part in previews[0].parts if part.text]
    return show("editor_preview.html", character=previews[0].character, parts=parts)


@blueprint.post("/compare/<path:path>")
def compare(path: str) -> Answer:
    document, version = _document(path), typed("version")
    changes = unified_diff(document.read().splitlines(), document.read(version).splitlines(), lineterm="", n=1)
    return show("editor_changes.html", path=path, version=version, lines=list(changes)[3:])


@blueprint.post("/back/<path:path>")
def go_back(path: str) -> Answer:
    _document(path).go_back(typed("version"))
    return done("went_back")


@blueprint.post("/remove/<path:path>")
def remove(path: str) -> Answer:
    edits.remove_file(viewer().app, path)
    return done("facet_removed", go=url_for(".page", path=path))


def _document(path: str) -> Document:
    return open_document(viewer().app, viewer().person, path)


def _character(path: str) -> str:
    return path.split("/")[1] if path.startswith(f"{Folder.PERSONAS}/") else ""


def _language(path: str) -> Language | None:
    """None for a mission, which has the language of its person."""
    folder = path.split("/")[2 if _character(path) else 1] if path != MISSION else ""
    return next((language for language in LANGUAGES if language == folder), None)


def _cast(path: str) -> tuple[str, ...]:
    """A character whose chat prompt includes this document. Empty for a background job's template."""
    name = path.rpartition("/")[2]
    if character := _character(path):
        return (character,)
    if name == "companion.md":
        return tuple(persona.id for persona in viewer().personas() if persona.id != layout.ECHO)[:1]
    return (layout.ECHO,) if name in (MISSION, "past_self.md", "rules.md") else ()


def _siblings(path: str) -> list[edits.File]:
    if path == MISSION:
        return []
    if character := _character(path):
        files = edits.list_files(viewer().app, Folder.PERSONAS.path(character))
        return [file for file in files if layout.is_markdown(file.name)]
    name = path.rpartition("/")[2]
    return [file for file in edits.list_files(viewer().app, f"{Folder.PROMPTS}/") if file.name == name]


def _starter(path: str) -> str:
    return viewer().say("new_mission" if path == MISSION else "new_facet")
