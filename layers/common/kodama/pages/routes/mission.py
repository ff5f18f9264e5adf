"""A person's own mission, as a form with its earlier versions."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from kodama.actions import invoke
from kodama.features.mission import actions
from kodama.memory.mission import LISTS, LONGEST
from kodama.memory.missions import path_of
from kodama.pages import revising
from kodama.pages.mission_form import as_lines, title_of, typed_mission, voices
from kodama.pages.requests import Answer, done, only_the_owner, typed, viewer
from kodama.personas.edits import Version
from kodama.personas.layout import ECHO

blueprint = Blueprint("mission", __name__)


@blueprint.get("/mission")
def page() -> str:
    opened = invoke(actions.open_to_edit, viewer().ctx)
    versions = [Version(copy.id, copy.saved, copy.id == opened.current) for copy in opened.history]
    return render_template(
        "mission.html",
        opened=opened,
        broken_text=opened.broken_text[: 2 * LONGEST],
        lists={name: getattr(opened.mission, name) for name in LISTS},
        voices=[(category, title_of(category), voice) for category, voice in voices(opened.mission).items()],
        versions=revising.listed(versions),
        version_count=len(versions),
    )


@blueprint.get("/edit/mission.yaml")
def old_address() -> ResponseReturnValue:
    return redirect(url_for(".page"))


@blueprint.post("/mission")
def save() -> Answer:
    mission = typed_mission()
    if typed("compare"):
        opened = invoke(actions.open_to_edit, viewer().ctx)
        return revising.show_unsaved(_saved_lines(opened), as_lines(mission), opened.base)
    with revising.offering_to_compare():
        changed = invoke(actions.revise, viewer().ctx_to_write(), mission, revising.base_to_save_over())
    return done("mission_saved" if changed else "unchanged")


@blueprint.post("/mission/compare")
def compare() -> Answer:
    opened, earlier = (
        invoke(actions.open_to_edit, viewer().ctx),
        invoke(actions.version, viewer().ctx, typed("version")),
    )
    return revising.show_going_back(_saved_lines(opened), as_lines(earlier), url_for(".go_back"))


@blueprint.post("/mission/back")
def go_back() -> Answer:
    earlier = invoke(actions.version, viewer().ctx, typed("version"))
    invoke(actions.revise, viewer().ctx_to_write(), earlier, typed("base"))
    return done("went_back")


@blueprint.post("/mission/forget")
def forget_history() -> Answer:
    invoke(actions.forget_history, viewer().ctx_to_write())
    return done("mission_history_gone")


@blueprint.post("/mission/preview")
def preview() -> Answer:
    only_the_owner()  # A prompt shows the persona and the templates.
    return revising.show_preview(path_of(viewer().person.id), typed_mission().to_yaml(), (ECHO,))


def _saved_lines(opened: actions.Opened) -> str:
    return opened.broken_text if opened.mistake else as_lines(opened.mission)
