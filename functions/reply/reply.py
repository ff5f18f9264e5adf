"""From the queue: the next piece of work in each conversation."""

from typing import Any

from kodama.collector import loading_for_good

with loading_for_good():
    from kodama.runtime.batch import handle_batch
    from kodama.runtime.wiring import current_app


def handler(event: dict[str, Any], context: Any) -> Any:
    return handle_batch(current_app(), event, context)
