"""The attempts that one question may take: again with room to think, and at the second model if the first fails."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TypeVar

from kodama.app import App
from kodama.llm.client import known_quirks
from kodama.llm.config import Endpoint, ModelConfig
from kodama.llm.dialect import THINKS
from kodama.llm.errors import ModelBusy, ModelRejected, Unusable
from kodama.log import log_failure

R = TypeVar("R")
Attempt = Callable[[Endpoint, str, float], R]
"""One metered call: to this model at this endpoint, within these seconds."""

# A first model that hangs must leave the second some of the time.
_FIRST_SHARE = 0.6
_SHORTEST_ATTEMPT = 1
_PASSED_OVER_FOR = timedelta(minutes=1)


def answer(app: App, config: ModelConfig, model: str, timeout: float, attempt: Attempt[R]) -> R:
    """A content filter's refusal stands: the second model is for outages, not a way round one."""
    deadline = app.now() + timedelta(seconds=timeout)
    if not config.second_model:
        return _with_room_to_think(app, config.endpoint, model, timeout, attempt)

    def second() -> R:
        return _with_room_to_think(app, config.second_endpoint, config.second_model, _left(app, deadline), attempt)

    failed_at: dict[tuple[Endpoint, str], datetime] = app.host.keep("failed models", dict)
    first = (config.endpoint, model)
    if first in failed_at and app.now() - failed_at[first] < _PASSED_OVER_FOR:
        try:
            return second()
        except (ModelBusy, ModelRejected):
            failed_at.pop(first, None)
            if _left(app, deadline) < _SHORTEST_ATTEMPT:
                raise
        return _with_room_to_think(app, *first, _left(app, deadline), attempt)
    try:
        return _with_room_to_think(app, *first, timeout * _FIRST_SHARE, attempt)
    except (ModelBusy, ModelRejected) as error:
        if error.args != ("request",):  # That one is about this request alone.
            failed_at[first] = app.now()
        if _left(app, deadline) < _SHORTEST_ATTEMPT:
            raise
        log_failure("turning to the second model", error)
        try:
            return second()
        except (ModelBusy, ModelRejected):
            raise error from None


def _with_room_to_think(app: App, endpoint: Endpoint, model: str, timeout: float, attempt: Attempt[R]) -> R:
    """A model shows that it thinks by using up its cap before it answers. Then it is asked once more."""
    deadline = app.now() + timedelta(seconds=timeout)
    quirks = known_quirks(app, endpoint, model)
    was_known = THINKS in quirks
    try:
        return attempt(endpoint, model, timeout)
    except Unusable:
        if was_known or THINKS not in quirks or _left(app, deadline) < _SHORTEST_ATTEMPT:
            raise
    return attempt(endpoint, model, _left(app, deadline))


def _left(app: App, deadline: datetime) -> float:
    return (deadline - app.now()).total_seconds()
