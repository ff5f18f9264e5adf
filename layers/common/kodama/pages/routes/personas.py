"""The owner's list of personas and prompt templates, and the avatars that everyone sees."""

import json
from functools import cache

from flask import Blueprint, Response, abort, render_template, request, url_for

from kodama.actions import invoke
from kodama.aws.keys import Folder
from kodama.features.characters.making import editing
from kodama.ids import digest
from kodama.pages.assets import KEPT_SECONDS
from kodama.pages.requests import Answer, done, only_the_owner, typed, viewer
from kodama.personas import edits, layout, removed
from kodama.personas.library import PersonaLibrary
from kodama.texts import Problem

blueprint = Blueprint("personas", __name__, url_prefix="/personas")


@blueprint.before_request
def _guard() -> None:
    if request.endpoint != "personas.avatar":
        only_the_owner()


@blueprint.get("")
def page() -> str:
    viewer().app.shared(PersonaLibrary).expire()  # Another function may have changed one a moment ago.
    files, language = edits.list_files(viewer().app), viewer().language
    own = [file for file in files if file.path.startswith(f"{Folder.PERSONAS}/")]
    # Ordered so that a persona opens on its core in the page's language, if it has one.
    cores = sorted((file for file in own if layout.is_core(file.name)), key=lambda it: it.name[:2] == language)
    return render_template(
        "personas.html",
        cores={file.owner: file.path for file in sorted(cores, key=lambda it: (it.owner != layout.ECHO, it.owner))},
        edited={file.owner for file in own if file.edited},
        removed=removed.names(viewer().app, language),
        templates=[file for file in files if file.path.startswith(Folder.PROMPTS.path(language))],
    )


@blueprint.post("")
def create() -> Answer:
    persona_id = typed("id").strip()
    name = " ".join(typed("name").split()) or persona_id
    core = viewer().say("new_core", name=name, quoted=json.dumps(name, ensure_ascii=False))
    path = invoke(editing.create, viewer().ctx, persona_id, viewer().language, core)
    return done("persona_created", go=url_for("editor.page", path=path))


@blueprint.post("/<persona_id>/remove")
def remove(persona_id: str) -> Answer:
    invoke(editing.remove, viewer().ctx, persona_id, typed("path"), typed("base"))
    return done("persona_removed", go=url_for(".page"))


@blueprint.post("/<persona_id>/restore")
def restore(persona_id: str) -> Answer:
    invoke(editing.restore, viewer().ctx, persona_id)
    return done("brought_back")


@blueprint.get("/<persona_id>/avatar.png")
def avatar(persona_id: str) -> Response:
    if not layout.is_id(persona_id):
        abort(404)
    stored = viewer().app.bucket.get(Folder.PERSONAS.path(persona_id, layout.AVATAR))
    picture = stored.body if stored else layout.starter_file(persona_id, layout.AVATAR) or abort(404)
    version = _avatar_version(persona_id, stored.etag if stored else "")
    # An address that names another version must not keep this picture.
    caching = f"max-age={KEPT_SECONDS}, immutable" if request.args.get("v") == version else "no-cache"
    response = Response(picture, mimetype="image/png", headers={"Cache-Control": f"private, {caching}"})
    response.set_etag(version)
    response.make_conditional(request)
    return response


@blueprint.app_template_global()
def avatar_address(persona_id: str) -> str:
    """It changes with the picture, so a browser asks for each picture once."""
    etag = viewer().app.shared(PersonaLibrary).avatar_etag(persona_id)
    return url_for("personas.avatar", persona_id=persona_id, v=_avatar_version(persona_id, etag))


@blueprint.post("/<persona_id>/avatar.png")
def change_avatar(persona_id: str) -> Answer:
    if not (file := request.files.get("file")):
        raise Problem("page_personas.no_picture")
    invoke(editing.set_avatar, viewer().ctx, persona_id, file.read())
    return done("saved")


@blueprint.post("/<persona_id>/facets")
def add_facet(persona_id: str) -> Answer:
    """Nothing is stored until the editor saves it."""
    name = f"{typed('language')}/facets/{typed('name').strip().removesuffix('.md')}.md"
    if not layout.is_facet(name):
        raise Problem("page_personas.bad_facet_name")
    return {"go": url_for("editor.page", path=Folder.PERSONAS.path(persona_id, name))}


@cache
def _avatar_version(persona_id: str, etag: str) -> str:
    return digest(etag or (layout.starter_file(persona_id, layout.AVATAR) or b"").hex())
