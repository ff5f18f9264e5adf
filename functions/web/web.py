"""From the HTTP API: the pages, for people who have signed in."""

from typing import Any

from kodama.collector import loading_for_good

with loading_for_good():
    from kodama.pages.function import serve
    from kodama.runtime.wiring import current_app


def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    return serve(current_app(), event, context)
