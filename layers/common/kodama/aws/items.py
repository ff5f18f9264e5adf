"""A record or a counter as DynamoDB holds it.

An item is `{pk, sk, v, rev, data, expires?}`: its format version, a token that changes at each write, and a
record as JSON. A counter item has number attributes instead of `data`, so that it can be added to atomically.
"""

import secrets
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, TypeVar

from kodama.aws.keys import Key, Shelf
from kodama.log import logger
from kodama.records import FORMAT, Record, check_format, upgrade

R = TypeVar("R", bound=Record)
Item = dict[str, Any]

# Counters and bookkeeping may gain fields but never change them, so every release can read every other's.
_SAME_IN_EVERY_FORMAT = {
    *("roster", Shelf.LOG, Shelf.LIMIT, Shelf.USAGE, Shelf.SENT, Shelf.HANDLED),
    *(Shelf.FORGETTINGS, Shelf.FORGOTTEN, Shelf.ORIGIN),
}


def key_of(item: Item) -> Key:
    return Key(item["pk"]["S"], item["sk"]["S"])


def counts_of(item: Item) -> dict[str, int]:
    return {name: int(value["N"]) for name, value in item.items() if "N" in value and name not in ("v", "expires")}


def is_newer(item: Item) -> bool:
    return format_of(item) > FORMAT


def format_of(item: Item) -> int:
    return FORMAT if _shelf_of(item) in _SAME_IN_EVERY_FORMAT else int(item["v"]["N"])


def readable(items: Iterable[Item], kind: type[R]) -> Iterator[tuple[Key, R]]:
    for item in items:
        if is_newer(item):
            logger.warning("newer format skipped", extra={"partition": item["pk"]["S"], "format": format_of(item)})
        else:
            yield key_of(item), record_of(item, kind)


def record_of(item: Item, kind: type[R]) -> R:
    check_format(found := format_of(item))  # First, since a newer item may have other attributes.
    return kind.model_validate_json(upgrade(_shelf_of(item), item["data"]["S"], found))


def _shelf_of(item: Item) -> str:
    partition: str = item["pk"]["S"]
    return partition.partition("#")[0]


def item_of(key: Key, record: Record, expires: datetime | None) -> Item:
    return {
        **address_of(key),
        "v": number(FORMAT),
        "rev": {"S": secrets.token_hex(6)},
        "data": {"S": record.model_dump_json()},
        **({"expires": number(expires.timestamp())} if expires else {}),
    }


def address_of(key: Key) -> Item:
    return {"pk": {"S": key.partition}, "sk": {"S": key.name}}


def number(value: float) -> Item:
    return {"N": str(int(value))}
