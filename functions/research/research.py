"""From a timer and events: one tick of the characters' inner lives."""

from typing import Any

from kodama.collector import loading_for_good

with loading_for_good():
    from kodama.features.research.job import run_research
    from kodama.runtime.wiring import current_app


def handler(event: dict[str, Any], context: Any) -> Any:
    return run_research(current_app(), event, context)
