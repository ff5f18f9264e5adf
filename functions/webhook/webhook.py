"""Verify, enqueue, acknowledge."""

from typing import Any

from kodama.collector import loading_for_good

with loading_for_good():
    from kodama.webhook.routes import serve


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    return serve(event)
