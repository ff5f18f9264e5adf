"""A decorator for optional channel calls, whose failure must never stop a reply."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from kodama.log import log_failure
from kodama.messages.channel import Blocked

P = ParamSpec("P")
T = TypeVar("T")


def quietly(otherwise: Any) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Return `otherwise` in place of raising. A refusal is ordinary; any other failure is logged."""

    def decorate(work: Callable[P, T]) -> Callable[P, T]:
        @wraps(work)
        def attempt(*args: P.args, **kwargs: P.kwargs) -> T:
            fallback: T = otherwise
            try:
                return work(*args, **kwargs)
            except Blocked:
                return fallback
            except Exception as error:
                log_failure(f"{work.__name__} failed", error)
                return fallback

        return attempt

    return decorate
