"""The pages as a Lambda function: API Gateway's event in, and its answer out."""

from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from apig_wsgi import make_lambda_handler
from flask import Flask
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from kodama.app import App
from kodama.pages.door import make_served_site

MOUNT = "/web"
Event = dict[str, Any]


def serve(app: App, event: Event, context: object) -> Event:
    # An HTTP API has already decoded the path. The adapter would do so again, which breaks Japanese and "%".
    path = quote(event.get("pathParameters", {}).get("path", ""))
    return app.shared(_handler)({**event, "rawPath": f"{MOUNT}/{path}"}, context)


def _handler(app: App) -> Callable[[Event, object], Event]:
    site = make_served_site(app)
    _move_off_the_root(site)
    return make_lambda_handler(DispatcherMiddleware(NotFound(), {MOUNT: site}))


def _move_off_the_root(site: Flask) -> None:
    """The API's route needs something after /web/, so links to the page at "/" must use another address."""
    [root] = [rule for rule in site.url_map.iter_rules() if rule.rule == "/"]
    root.alias = True
    site.add_url_rule("/home", root.endpoint)
