"""Importing a file. The browser sends it to the bucket, and the page follows what the background makes of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from flask import Blueprint, abort, render_template, request, url_for

from kodama.actions import invoke
from kodama.features.imports import wording
from kodama.features.imports.entries import LONGEST_LABEL
from kodama.features.imports.limits import MAX_MEGABYTES, MOST_UPLOADED_MEGABYTES
from kodama.features.imports.uploads import actions, page_actions
from kodama.features.imports.uploads.upload import WAITS
from kodama.pages.requests import Answer, done, typed, viewer
from kodama.texts import Problem
from kodama.when import dates

blueprint = Blueprint("imports", __name__, url_prefix="/memories/imports")

_UPLOAD = "/uploads/<string(maxlength=64):upload_id>"
_AFRESH: Answer = {"go": ""}
"""With no news, which would outlast the step. The file's own card says how it stands."""
_APPS = {
    "line": "LINE",
    "whatsapp": "WhatsApp",
    "discord": "Discord",
    "signal": "Signal",
    "x": "X",
    "chatgpt": "ChatGPT",
    "claude": "Claude",
    "day_one": "Day One",
    "daylio": "Daylio",
    "apple_journal": "Apple Journal",
    "journey": "Journey",
    "diarium": "Diarium",
    "notion": "Notion",
    "google_keep": "Google Keep",
    "evernote": "Evernote",
    "simplenote": "Simplenote",
    "vault": "Obsidian, Logseq, jrnl, Org",
    "sheet": "Excel, Google Sheets, Numbers",
}


@contextmanager
def _in_the_pages_words() -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise wording.for_a_page(problem) from None


@blueprint.get("")
def page() -> str:
    limits = {"zip": MOST_UPLOADED_MEGABYTES, "text": MAX_MEGABYTES}
    return render_template("imports.html", apps=_APPS, limits=limits, **_state())


@blueprint.get("/status")
def status() -> Answer:
    return {"html": render_template("imports_status.html", **_state())}


@blueprint.post("/uploads")
@_in_the_pages_words()
def begin() -> Answer:
    if not typed("name"):
        raise Problem("page_imports.no_file")
    upload, form = invoke(page_actions.begin, viewer().ctx_to_write(), typed("name"), _number("size"))
    steps = {step: url_for(f".{step}", upload_id=upload.id) for step in ("carry_on", "cancel")}
    return {"url": form.url, "fields": form.fields, **steps}


@blueprint.post(f"{_UPLOAD}/carry-on")
@_in_the_pages_words()
def carry_on(upload_id: str) -> Answer:
    invoke(page_actions.carry_on, viewer().ctx, upload_id)
    return _AFRESH


@blueprint.post(f"{_UPLOAD}/choose")
@_in_the_pages_words()
def choose(upload_id: str) -> Answer:
    given: dict[str, Any] = {
        name: typed(name) for name in ("speaker", "date_order", "encoding", "skip_undated") if typed(name)
    }
    given |= {name: _names(name) for name in ("me", "others") if name in request.form}
    if not any(given.values()):
        raise Problem("page_imports.import_no_answer")
    invoke(page_actions.choose, viewer().ctx, upload_id, _number("round"), **given)
    return _AFRESH


@blueprint.post(f"{_UPLOAD}/confirm")
@_in_the_pages_words()
def confirm(upload_id: str) -> Answer:
    upload = invoke(actions.confirm, viewer().ctx, upload_id, _number("round"))
    if upload.stage not in ("storing", "done"):
        raise Problem("page_imports.import_moved_on")
    return _AFRESH


@blueprint.post(f"{_UPLOAD}/cancel")
@_in_the_pages_words()
def cancel(upload_id: str) -> Answer:
    if invoke(actions.cancel, viewer().ctx, upload_id):
        raise Problem("page_imports.import_too_late")
    return done("import_cancelled")


@blueprint.post(f"{_UPLOAD}/dismiss")
@_in_the_pages_words()
def dismiss(upload_id: str) -> Answer:
    invoke(page_actions.dismiss, viewer().ctx, upload_id)
    return _AFRESH


@blueprint.post("/<string(maxlength=64):import_id>/undo")
@_in_the_pages_words()
def undo(import_id: str) -> Answer:
    invoke(actions.take_out, viewer().ctx, import_id)
    return _AFRESH


def _state() -> dict[str, Any]:
    ctx, language = viewer().ctx, viewer().language
    return {
        "standing": invoke(page_actions.standing, ctx),
        "earlier": invoke(page_actions.recent, ctx, request.args.get("after", "")),
        "hours": WAITS.seconds // 3600,
        "encodings": page_actions.ENCODINGS,
        "format_of": lambda summary: wording.format_names(language, summary),
        "left_out": lambda summary: wording.left_out(language, summary),
        "day_text": lambda day: dates.date_text(date.fromisoformat(day), language),
    }


def _number(field: str) -> int:
    number = request.form.get(field, type=int)
    return abort(400) if number is None else number


def _names(field: str) -> tuple[str, ...]:
    """One a line, since a name may hold spaces and commas."""
    names = tuple(filter(None, map(str.strip, typed(field).split("\n"))))
    if len(names) > page_actions.MOST_NAMES or any(len(name) > LONGEST_LABEL for name in names):
        raise Problem("page_imports.import_too_many_names", most=page_actions.MOST_NAMES, longest=LONGEST_LABEL)
    return names
