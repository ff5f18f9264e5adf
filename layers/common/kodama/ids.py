"""Ids derived from what they name, so that doing a thing again gives the same id."""

import hashlib
import json
from base64 import b32encode
from collections.abc import Iterable

_as_json = json.JSONEncoder(default=str).encode


def digest(*parts: object, length: int = 16) -> str:
    """Lower-case letters and digits only: legal in a key, a schedule's name, a file name and a button."""
    hashed = hashlib.sha256(_as_json(parts).encode()).digest()
    # b32encode is slow, so it is given only the bytes that are wanted, at five bits a letter.
    return b32encode(hashed[: length * 5 // 8 + 1]).decode().lower()[:length]


def digest_of_list(items: Iterable[str], *, length: int) -> str:
    """The same as `digest(list(items))`, without holding them all."""
    hashed = hashlib.sha256(b"[[")
    for number, item in enumerate(items):
        hashed.update(f"{', ' if number else ''}{json.dumps(item)}".encode())
    hashed.update(b"]]")
    return b32encode(hashed.digest()).decode().lower()[:length]


def person_id(account: str) -> str:
    """A person's id, which is also the id of their private scope."""
    return "p" + digest(account)


def room_id(conversation: str) -> str:
    """A room's id, which is also the id of its scope."""
    return "r" + digest(conversation)


def server_id(channel: str, server: str) -> str:
    """The owner of the impressions that a server's open channels share."""
    return "s" + digest(channel, server)
