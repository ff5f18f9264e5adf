"""Puts the pages together: routes, template filters, response headers and error pages."""

from io import BytesIO
from typing import IO, Any

from flask import Flask, Request, Response, render_template, request, url_for
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException
from werkzeug.local import LocalProxy

from kodama.app import App
from kodama.aws.failures import explain
from kodama.log import log_failure
from kodama.memory import undo
from kodama.memory.categories import label
from kodama.pages import assets
from kodama.pages.markdown import linked, markdown
from kodama.pages.navigation import section_of, sections
from kodama.pages.requests import THEMES, name_of, viewer
from kodama.pages.routes import (
    chat,
    editor,
    imports,
    life,
    memories,
    mission,
    people,
    personas,
    portrait,
    reminders,
    usage,
)
from kodama.pages.storage import bucket_origin
from kodama.people.directory import all_people
from kodama.texts import Problem

LARGEST_REQUEST = 32 * 1024 * 1024
"""An avatar is the largest thing that a form holds. A file to import goes to the bucket."""
PUBLIC = ("static", "assets.joined")
"""The endpoints that hold nothing of anyone's."""
_PAGES = (assets, chat, memories, imports, mission, personas, editor, portrait, people, reminders, life, usage)
_EXPLAINED = (401, 403, 404, 413, 500)
_BY_THE_DOOR = (401, 403, 500)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src {ours}; connect-src {ours}; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Request(Request):
    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        # Werkzeug would keep an uploaded diary in a temporary file.
        return BytesIO()


def make_site(app: App, *, account: str = "", stack: str = "") -> Flask:
    """The site lets everyone in. The caller must add its own check as a `before_request` function.

    For the console, `account` is the person shown first, and `stack` the name of a deployed stack.
    With no account, the check must put whoever has signed in at `g.signed_in`.
    """
    site = Flask(__name__)
    site.request_class = _Request
    site.config.update(
        APP=app,
        ACCOUNT=account,
        STACK=stack,
        STACK_LANGUAGE=app.settings.language,
        MAX_CONTENT_LENGTH=LARGEST_REQUEST,
        MAX_FORM_MEMORY_SIZE=LARGEST_REQUEST,
        SEND_FILE_MAX_AGE_DEFAULT=24 * 3600,
    )
    site.after_request(_add_headers)
    site.url_defaults(_keep_the_person)
    site.register_error_handler(Exception, _show_error)
    _set_up_templates(site)
    for page in _PAGES:
        site.register_blueprint(page.blueprint)
    return site


def _set_up_templates(site: Flask) -> None:
    site.jinja_options = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    site.jinja_env.globals.update(
        viewer=LocalProxy(viewer),
        t=LocalProxy(lambda: viewer().say),
        everyone=lambda: all_people(viewer().app) if viewer().at_the_console else [],
        themes=THEMES,
        sections=sections,
        section_of=section_of,
        undo_seconds=undo.MINUTES * 60,
        bundle=assets.bundle,
        logo=LocalProxy(lambda: url_for("static", filename="kodama.svg")),
    )
    site.jinja_env.filters.update(
        markdown=markdown,
        linked=linked,
        name=name_of,
        number="{:,}".format,
        category=lambda name: label(name, viewer().language),
    )


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    bucket = bucket_origin(viewer().app) if response.mimetype == "text/html" else ""
    response.headers["Content-Security-Policy"] = _POLICY.format(ours=f"'self' {bucket}".strip())
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _keep_the_person(endpoint: str, values: dict[str, Any]) -> None:
    if endpoint not in (*PUBLIC, "personas.avatar") and request.args.get("as") and viewer().at_the_console:
        values.setdefault("as", request.args["as"])


def _show_error(error: Exception) -> ResponseReturnValue:
    problem, status = _problem_of(error)
    message = problem.say(viewer().language)
    if request.method == "POST" or request.accept_mimetypes.best == "application/json":
        return {"error": message, "line": problem.values.get("line")}, status
    return render_template("trouble.html", message=message, status=status), status


def _problem_of(error: Exception) -> tuple[Problem, int]:
    if isinstance(error, Problem):
        return error, 422
    if isinstance(error, HTTPException):
        status = error.code or 500
        subject = "console" if viewer().at_the_console or status not in _BY_THE_DOOR else "web"
        return Problem(f"{subject}.status_{status if status in _EXPLAINED else 400}"), status
    if problem := explain(error):
        return problem, 503
    if not viewer().at_the_console:
        # Flask would log the error's message, which can quote what someone wrote.
        log_failure("page failed", error, endpoint=request.endpoint)
        return Problem("web.status_500"), 500
    # Flask prints it on the owner's terminal, and comes back here with a 500.
    raise error
