"""Importing a file: it is read and counted first, and stored only when the owner says so."""

from flask import Blueprint, render_template, request, url_for

from kodama.actions import invoke
from kodama.aws.keys import Shelf
from kodama.features.imports.actions import import_files, undo_import
from kodama.features.imports.choosing import alone
from kodama.features.imports.dates import ORDERS
from kodama.features.imports.files import uploaded
from kodama.features.imports.rows import Options
from kodama.features.imports.storing import Import
from kodama.features.imports.wording import left_out
from kodama.pages.requests import Answer, done, show, typed, viewer
from kodama.texts import Problem

blueprint = Blueprint("imports", __name__, url_prefix="/memories/imports")

# The command line's errors name its flags. Here those are fields.
_IN_OUR_WORDS = ("who_is_me", "ambiguous_date", "unknown_encoding", "undated")


@blueprint.get("")
def page() -> str:
    # Not `list_imports`, which reads every memory to count them.
    earlier = viewer().app.table.query(Shelf.IMPORT.of(viewer().person.id), Import)
    return render_template("imports.html", earlier=sorted(earlier, key=lambda it: it.time)[::-1], orders=ORDERS)


@blueprint.post("")
def upload() -> Answer:
    file, dry_run = request.files.get("file"), typed("step") != "store"
    if not (file and file.filename):
        raise Problem("page_imports.no_file")
    options = Options(
        me=tuple(filter(None, [typed("me").strip()])),
        date_order=typed("date_order") if typed("date_order") in ORDERS else "",
        encoding=typed("encoding").strip(),
        skip_undated=bool(typed("skip_undated")),
    )
    try:
        given = alone(uploaded(file.filename, file.read()))
        report = invoke(import_files, viewer().ctx, given, options, dry_run=dry_run)
    except Problem as problem:
        cause = problem.key.removeprefix("importing.")
        raise Problem(f"page_imports.import_{cause}", **problem.values) if cause in _IN_OUR_WORDS else problem from None
    if dry_run:
        return show("imports_report.html", report=report, left_out=list(left_out(viewer().language, report.summary)))
    return done("imported", go=url_for("memories.page"), count=report.added)


@blueprint.post("/<import_id>/undo")
def undo(import_id: str) -> Answer:
    return done("import_undone", count=invoke(undo_import, viewer().ctx, import_id))
