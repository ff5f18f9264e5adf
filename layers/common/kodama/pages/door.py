"""The pages as the stack serves them: to people who have signed in with a link from their chat."""

from urllib.parse import urlsplit

from flask import Blueprint, Flask, Response, abort, g, jsonify, render_template, request, url_for

from kodama.app import App
from kodama.pages.requests import typed, viewer
from kodama.pages.site import PUBLIC, make_site
from kodama.people import sign_ins
from kodama.texts import Problem

blueprint = Blueprint("door", __name__)

# The prefix stops any other host from setting it. Other people's APIs have addresses next to ours.
COOKIE = "__Host-kodama"


def make_served_site(app: App) -> Flask:
    site = make_site(app)
    site.register_blueprint(blueprint)
    site.before_request(_check)
    return site


def _check() -> None:
    if request.endpoint in (*PUBLIC, "door.entrance"):
        return
    origin = request.headers.get("Origin")
    is_ours = urlsplit(origin).netloc == request.host if origin else request.method in ("GET", "HEAD")
    if not is_ours:
        abort(403)
    if person := sign_ins.holder_of(viewer().app, request.cookies.get(COOKIE, "")):
        g.signed_in = person
    elif request.endpoint != "door.enter":
        abort(401)
    if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        abort(403)


@blueprint.get("/enter")
def entrance() -> str:
    """The same for everyone, since link previews fetch it. The token is in the fragment, which no browser sends."""
    return render_template("entrance.html")


@blueprint.post("/enter")
def enter() -> Response:
    token, answer = typed("token"), jsonify(go=url_for("memories.page"))
    try:
        cookie = sign_ins.trade(viewer().app, token, source=request.remote_addr or "")
    except Problem:
        # An old button is the way back in for someone who is still signed in.
        if "signed_in" in g and token.startswith(f"{g.signed_in.id}."):
            return answer
        raise
    answer.set_cookie(COOKIE, cookie, sign_ins.COOKIE_LASTS, secure=True, httponly=True, samesite="Strict")
    return answer


@blueprint.post("/leave")
def leave() -> Response:
    sign_ins.end(viewer().app, viewer().person.id, request.cookies[COOKIE])
    answer = jsonify(go=url_for(".entrance", left=1))
    answer.delete_cookie(COOKIE, secure=True, httponly=True, samesite="Strict")
    return answer
