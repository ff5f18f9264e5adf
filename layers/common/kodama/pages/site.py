"""The one place where the console is put together."""

import secrets
from io import BytesIO
from typing import IO, Any

from flask import Flask, Request, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException
from werkzeug.local import LocalProxy

from kodama.aws.failures import explain
from kodama.features.imports.sources import MAX_BYTES
from kodama.memory.categories import label
from kodama.pages.markdown import linked, markdown
from kodama.pages.routes import chat, editor, imports, life, memories, people, personas, reminders, usage
from kodama.pages.viewer import THEMES, Launch, name_of, viewer
from kodama.people.directory import all_people
from kodama.texts import Problem
from kodama_cli.door import Door

LARGEST_REQUEST = MAX_BYTES + 1024 * 1024
_PAGES = (chat, memories, imports, personas, editor, people, reminders, life, usage)
_EXPLAINED = (401, 403, 404, 413, 500)


class _Request(Request):
    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        # Werkzeug would keep an uploaded diary in a temporary file.
        return BytesIO()


def make_site(launch: Launch) -> Flask:
    site = Flask(__name__)
    site.request_class = _Request
    site.config.update(
        LAUNCH=launch,
        STACK_LANGUAGE=launch.target.app.settings.language,
        MAX_CONTENT_LENGTH=LARGEST_REQUEST,
        MAX_FORM_MEMORY_SIZE=LARGEST_REQUEST,
        SECRET_KEY=secrets.token_bytes(32),
        SESSION_COOKIE_NAME=f"kodama-news-{launch.port}",
        SESSION_COOKIE_SAMESITE="Strict",
    )
    door = Door(launch)
    site.before_request(door.check)
    site.after_request(door.seal)
    site.url_defaults(_keep_the_person)
    site.register_error_handler(Exception, _trouble)
    _furnish_templates(site)
    for page in _PAGES:
        site.register_blueprint(page.blueprint)
    return site


def _furnish_templates(site: Flask) -> None:
    site.jinja_options = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    site.jinja_env.globals.update(
        viewer=LocalProxy(viewer),
        t=LocalProxy(lambda: viewer().say),
        everyone=lambda: all_people(viewer().app),
        themes=THEMES,
    )
    site.jinja_env.filters.update(
        markdown=markdown,
        linked=linked,
        name=name_of,
        number="{:,}".format,
        category=lambda name: label(name, viewer().language),
    )


def _keep_the_person(endpoint: str, values: dict[str, Any]) -> None:
    if endpoint not in ("static", "personas.avatar") and request.args.get("as"):
        values.setdefault("as", request.args["as"])


def _trouble(error: Exception) -> ResponseReturnValue:
    problem, status = _problem_of(error)
    message = problem.say(viewer().language)
    if request.method == "POST":
        return {"error": message, "line": problem.values.get("line")}, status
    return render_template("trouble.html", message=message, status=status), status


def _problem_of(error: Exception) -> tuple[Problem, int]:
    if isinstance(error, Problem):
        return error, 422
    if isinstance(error, HTTPException):
        status = error.code or 500
        return Problem(f"console.status_{status if status in _EXPLAINED else 400}"), status
    if problem := explain(error):
        return problem, 503
    # Flask prints it on the owner's terminal, and comes back here with a 500.
    raise error
