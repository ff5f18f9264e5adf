"""From timers and events: exports, summaries, indexes and sweeps, in pieces."""

from typing import Any

from kodama.collector import loading_for_good

with loading_for_good():
    from kodama.runtime.jobs import run_summarize
    from kodama.runtime.wiring import current_app


def handler(event: dict[str, Any], context: Any) -> Any:
    return run_summarize(current_app(), event, context)
