"""A signed body, as JSON within limits."""

import json
from dataclasses import dataclass, field
from typing import Any

from kodama.channels.fields import Fields
from kodama.messages.incoming import Incoming
from kodama.webhook.http import Malformed

MAX_DEPTH = 32


@dataclass(frozen=True)
class Reading:
    """What a request asks for, and the answer to give once all of it is in the queue."""

    incoming: tuple[Incoming, ...] = ()
    acknowledgement: dict[str, Any] = field(default_factory=dict)


def parse(body: bytes) -> Fields:
    try:
        value = json.loads(body.decode())
    except RecursionError:
        raise Malformed("the body is nested too deeply") from None
    except ValueError:
        raise Malformed("the body is not JSON in UTF-8") from None
    if not isinstance(value, dict):
        raise Malformed("the body is not a JSON object")
    if _deeper_than(MAX_DEPTH, value):
        raise Malformed("the body is nested too deeply")
    return Fields(value)


def _deeper_than(limit: int, value: dict[str, Any]) -> bool:
    level: list[Any] = [value]
    for _ in range(limit):
        children = (child for parent in level for child in (parent.values() if isinstance(parent, dict) else parent))
        level = [child for child in children if isinstance(child, dict | list)]
    return bool(level)
