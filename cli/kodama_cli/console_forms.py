"""Released forms that the pages no longer send, kept for scripts that post them to the console."""

from flask import Blueprint, abort, request, url_for

from kodama.actions import invoke
from kodama.features.characters.actions import set_profile
from kodama.features.imports.actions import import_files
from kodama.features.imports.choosing import alone
from kodama.features.imports.dates import ORDERS
from kodama.features.imports.files import uploaded
from kodama.features.imports.limits import MAX_BYTES
from kodama.features.imports.rows import Options
from kodama.features.mission import actions as missions
from kodama.memory.mission import parse_mission
from kodama.pages.requests import Answer, done, typed, viewer

blueprint = Blueprint("forms", __name__)

_MISSION = "mission.yaml"


@blueprint.post("/memories/imports")
def import_file() -> Answer:
    """It only counts, unless `step` is `store`."""
    request.max_content_length = MAX_BYTES + 1024 * 1024
    file, dry_run = request.files.get("file") or abort(400), typed("step") != "store"
    options = Options(
        me=tuple(filter(None, [typed("me").strip()])),
        date_order=typed("date_order") if typed("date_order") in ORDERS else "",
        encoding=typed("encoding").strip(),
        skip_undated=bool(typed("skip_undated")),
    )
    given = alone(uploaded(file.filename or "", file.read()))
    report = invoke(import_files, viewer().ctx if dry_run else viewer().ctx_to_write(), given, options, dry_run=dry_run)
    return {"new": report.added, "go": "" if dry_run else url_for("memories.page")}


@blueprint.post("/people/profile")
def save_profile() -> Answer:
    invoke(set_profile, viewer().ctx_to_write(), typed("name"), typed("profile"))
    return done("saved")


@blueprint.post(f"/edit/{_MISSION}")
def save_mission() -> Answer:
    invoke(missions.save, viewer().ctx_to_write(), parse_mission(typed("text"), _MISSION))
    return done("mission_saved")


@blueprint.post(f"/edit/check/{_MISSION}")
def check_mission() -> Answer:
    parse_mission(typed("text"), _MISSION)
    return {"note": ""}
