"""One-time codes, for pairing and for linking accounts. Only their hashes are stored."""

import hmac
import re
import secrets
import unicodedata
from datetime import datetime, timedelta
from typing import Literal

from kodama.app import App
from kodama.aws.keys import STACK, Key, Shelf
from kodama.ids import digest
from kodama.records import Record
from kodama.texts import Problem

Purpose = Literal["pair", "link"]
TRIES_AN_HOUR = 5
PAIRING_LIFETIME = timedelta(hours=24)
# No 0, O, 1, I or L, which people mistake for each other. Ten of these are about 49 bits.
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


class Code(Record):
    issuer: str = ""
    owner: bool = False
    used_in: str = ""
    """The event that redeemed it, so that handling that event again still succeeds."""


def issue(app: App, purpose: Purpose, *, lifetime: timedelta, issuer: str = "", owner: bool = False) -> str:
    code = "".join(secrets.choice(_ALPHABET) for _ in range(10))
    app.table.put(_key(purpose, code), Code(issuer=issuer, owner=owner), expires=app.now() + lifetime)
    return f"{code[:5]}-{code[5:]}"


def issue_for(app: App, purpose: Purpose, event: str, *, expires: datetime, issuer: str) -> str:
    """The same code on every delivery of the event, and one that has been used stays used.

    It is derived with the bots' tokens, so the table alone doesn't give it away. With no token it is random.
    """
    tokens = app.settings.get("LINE_CHANNEL_ACCESS_TOKEN") + app.settings.get("DISCORD_BOT_TOKEN")
    signed = hmac.digest(tokens.encode() or secrets.token_bytes(), f"{purpose} code {event}".encode(), "sha256")
    number = int.from_bytes(signed)
    code = "".join(_ALPHABET[number // len(_ALPHABET) ** place % len(_ALPHABET)] for place in range(10))
    app.table.create(_key(purpose, code), Code(issuer=issuer), expires=expires)
    return f"{code[:5]}-{code[5:]}"


def is_issued(app: App, purpose: Purpose, code: str) -> bool:
    return app.table.get(_key(purpose, code), Code) is not None


def redeem(app: App, purpose: Purpose, code: str, *, person: str, event: str) -> Code:
    now = app.now()
    tries = Shelf.LIMIT.key(person, "codes", f"{now:%Y-%m-%dT%H}")
    if app.table.counts(tries).get("wrong", 0) >= TRIES_AN_HOUR:
        raise Problem("pairing.too_many_tries")
    found = app.table.update(_key(purpose, code), Code, lambda c: c.but(used_in=event) if c and not c.used_in else None)
    if found is None or found.used_in != event:
        app.table.add(tries, {"wrong": 1}, expires=now + timedelta(hours=1))
        raise Problem("pairing.bad_code")
    return found


def _key(purpose: Purpose, code: str) -> Key:
    typed = re.sub(r"[^0-9A-Z]", "", unicodedata.normalize("NFKC", code).upper())
    return Shelf.CODE.key(STACK, digest(purpose, typed, length=32))
