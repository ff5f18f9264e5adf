"""The pages as a Lambda function: API Gateway's event in, and its answer out."""

from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from apig_wsgi import make_lambda_handler
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from kodama.app import App
from kodama.pages.door import make_served_site

MOUNT = "/web"
Event = dict[str, Any]


def serve(app: App, event: Event, context: object) -> Event:
    # An HTTP API has already decoded the path. The adapter would do so again, which breaks Japanese and "%".
    path = quote(event.get("pathParameters", {}).get("proxy", ""))
    return app.shared(_handler)({**event, "rawPath": f"{MOUNT}/{path}"}, context)


def _handler(app: App) -> Callable[[Event, object], Event]:
    return make_lambda_handler(DispatcherMiddleware(NotFound(), {MOUNT: make_served_site(app)}))
