"""The owner's editor of one document: check, preview the prompt, save, and go back a version."""

from flask import Blueprint, render_template, request, url_for

from kodama.actions import invoke
from kodama.features.characters.making import editing
from kodama.llm.prompt import estimate_tokens
from kodama.pages import revising
from kodama.pages.documents import Document, open_document
from kodama.pages.requests import Answer, done, only_the_owner, typed, viewer
from kodama.personas import edits, layout
from kodama.personas.library import PersonaLibrary
from kodama.texts import Problem

blueprint = Blueprint("editor", __name__, url_prefix="/edit")
blueprint.before_request(only_the_owner)


@blueprint.get("/<path:path>")
def page(path: str) -> str:
    app = viewer().app
    app.shared(PersonaLibrary).expire()  # Another function may have saved it a moment ago.
    document, versions = open_document(app, path), edits.versions(app, path)
    siblings, removed = document.siblings()
    has_other_language = any(file.path == document.other_core for file in siblings)
    is_translation = has_other_language and layout.is_core(document.name) and not document.saved
    return render_template(
        "editor.html",
        document=document,
        base=editing.base_of(document.saved),
        verdict=_verdict(path, document.text) if document.saved else {},
        starter=open_document(app, document.other_core).text if is_translation else _example(document),
        is_translation=is_translation,
        versions=revising.listed(versions),
        version_count=len(versions),
        siblings=siblings,
        removed=removed,
        has_other_language=has_other_language,
        in_chat=bool(_cast(document)),
        removable=bool(document.saved) and editing.is_removable(app, path),
        is_facet=layout.is_facet(document.name),
        is_starter=document.character in layout.starters(),
    )


@blueprint.post("/<path:path>")
def save(path: str) -> Answer:
    document, text = open_document(viewer().app, path), typed("text")
    if typed("compare"):
        return revising.show_unsaved(document.text, text, editing.base_of(document.saved))
    if text == document.text:
        return done("unchanged")
    with revising.offering_to_compare():
        invoke(editing.save_file, viewer().ctx, path, text, revising.base_to_save_over())
    return done("saved_file")


@blueprint.post("/check/<path:path>")
def check(path: str) -> tuple[Answer, int]:
    verdict = _verdict(path, typed("text"))
    return verdict, 422 if "error" in verdict else 200


@blueprint.post("/preview/<path:path>")
def preview(path: str) -> Answer:
    document, text = open_document(viewer().app, path), typed("text")
    invoke(editing.check_file, viewer().ctx, path, text)
    return revising.show_preview(path, text, _cast(document), document.language)


@blueprint.post("/compare/<path:path>")
def compare(path: str) -> Answer:
    document = open_document(viewer().app, path)
    return revising.show_going_back(document.text, document.text_of(typed("version")), url_for(".go_back", path=path))


@blueprint.post("/back/<path:path>")
def go_back(path: str) -> Answer:
    invoke(editing.go_back, viewer().ctx, path, typed("version"), _base(path))
    return done("went_back")


@blueprint.post("/remove/<path:path>")
def remove(path: str) -> Answer:
    invoke(editing.remove_file, viewer().ctx, path, _base(path))
    return done("file_removed")


@blueprint.post("/restore/<path:path>")
def restore(path: str) -> Answer:
    invoke(editing.restore_file, viewer().ctx, path)
    return done("brought_back")


def _base(path: str) -> str:
    """The version that the page was showing. A script that names none acts on whatever is saved."""
    return request.form.get("base", editing.base_of(open_document(viewer().app, path).saved))


def _verdict(path: str, text: str) -> Answer:
    try:
        doubts = invoke(editing.check_file, viewer().ctx, path, text)
    except Problem as mistake:
        return {"error": mistake.say(viewer().language), "line": mistake.values.get("line")}
    if doubts:
        return {"note": "\n".join(it.say(viewer().language) for it in doubts), "line": doubts[0].values.get("line")}
    return {"note": viewer().say("no_mistakes", characters=len(text), tokens=estimate_tokens(text))}


def _cast(document: Document) -> tuple[str, ...]:
    """A character whose chat prompt includes this document. Empty for a background job's template."""
    if document.character:
        return (document.character,)
    if document.name == "companion.md":
        return tuple(persona.id for persona in viewer().personas() if persona.id != layout.ECHO)[:1]
    return (layout.ECHO,) if document.name in ("past_self.md", "rules.md") else ()


def _example(document: Document) -> str:
    return viewer().say("new_facet") if layout.is_facet(document.name) and not document.saved else ""
