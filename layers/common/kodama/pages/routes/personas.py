"""The list of personas and prompt templates, and adding to it."""

import json

from flask import Blueprint, Response, abort, render_template, request, url_for

from kodama.aws.keys import Folder
from kodama.memory.missions import read_mission
from kodama.pages.documents import MISSION
from kodama.pages.requests import Answer, done, typed, viewer
from kodama.personas import edits, layout
from kodama.personas.mistakes import check_id
from kodama.personas.transfer import persona_ids
from kodama.texts import Problem

blueprint = Blueprint("personas", __name__, url_prefix="/personas")


@blueprint.get("")
def page() -> str:
    files, language = edits.list_files(viewer().app), viewer().language
    own = [file for file in files if file.path.startswith(f"{Folder.PERSONAS}/")]
    # Ordered so that a persona opens on its core in the console's language, if it has one.
    cores = sorted((file for file in own if file.name.endswith("/core.md")), key=lambda it: it.name[:2] == language)
    return render_template(
        "personas.html",
        cores={file.owner: file.path for file in sorted(cores, key=lambda it: (it.owner != layout.ECHO, it.owner))},
        edited={file.owner for file in own if file.edited},
        templates=[file for file in files if file.path.startswith(Folder.PROMPTS.path(language))],
        mission=MISSION,
        mission_text=_mission_text(),
    )


@blueprint.post("")
def create() -> Answer:
    persona_id, name = typed("id").strip(), " ".join(typed("name").split())
    check_id(persona_id)
    if persona_id in persona_ids(viewer().app):
        raise Problem("page_personas.persona_taken", id=persona_id)
    path = Folder.PERSONAS.path(persona_id, layout.core_of(viewer().language))
    core = viewer().say("new_core", name=name or persona_id, quoted=json.dumps(name or persona_id, ensure_ascii=False))
    edits.save_file(viewer().app, path, core)
    return done("persona_created", go=url_for("editor.page", path=path))


@blueprint.get("/<persona_id>/avatar.png")
def avatar(persona_id: str) -> Response:
    try:
        picture = edits.read_file(viewer().app, Folder.PERSONAS.path(persona_id, layout.AVATAR))
    except Problem:
        abort(404)
    response = Response(picture, mimetype="image/png", headers={"Cache-Control": "private, no-cache"})
    response.add_etag()
    response.make_conditional(request)
    return response


@blueprint.post("/<persona_id>/avatar.png")
def change_avatar(persona_id: str) -> Answer:
    if not (file := request.files.get("file")):
        raise Problem("page_imports.no_file")
    edits.save_file(viewer().app, Folder.PERSONAS.path(persona_id, layout.AVATAR), file.read())
    return done("saved")


@blueprint.post("/<persona_id>/facets")
def add_facet(persona_id: str) -> Answer:
    """Nothing is stored until the editor saves it."""
    name = f"{typed('language')}/facets/{typed('name').strip().removesuffix('.md')}.md"
    if not layout.is_facet(name):
        raise Problem("page_personas.bad_facet_name")
    return {"go": url_for("editor.page", path=Folder.PERSONAS.path(persona_id, name))}


def _mission_text() -> str:
    try:
        return read_mission(viewer().app, viewer().person.scopes).mission
    except Problem as problem:
        return problem.say(viewer().language)
