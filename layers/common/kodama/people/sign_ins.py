"""Signing in to the stack's pages. A link's token is traded, once, for a cookie's. Only their hashes are stored.

A token is its person's id, a dot and a secret. All of one account's are in one item, so that a trade is one
conditional write, and deleting that item ends them all.
"""

import re
import secrets
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from kodama.app import App
from kodama.aws.keys import STACK, Key, Shelf
from kodama.ids import digest
from kodama.people.directory import get_person
from kodama.people.model import Person, is_member
from kodama.records import Record
from kodama.texts import Problem

LINK_LASTS = timedelta(minutes=10)
COOKIE_LASTS = timedelta(days=7)
MOST_LINKS = 5
MOST_COOKIES = 10
"""A new one past these ends the oldest."""
WRONG_TRIES_AN_HOUR = 10
_TOKEN = re.compile(r"(\w{1,64})\.[\w-]{43}", re.ASCII)


class Pass(Record):
    expires: datetime
    hashes: tuple[str, ...] = ()
    """A link has one for each time that its message was sent. Using any of them uses up all."""
    request: str = ""


class SignIns(Record):
    links: tuple[Pass, ...] = ()
    cookies: tuple[Pass, ...] = ()


def offer(app: App, person: str, request: str) -> None:
    """Allow one link. Its token is made only as it is sent, so that no stored answer holds it."""
    link = Pass(request=request, expires=app.now() + LINK_LASTS)

    def offering(stored: SignIns) -> SignIns:
        is_new = all(it.request != request for it in stored.links)
        return stored.but(links=(*stored.links, link)[-MOST_LINKS:]) if is_new else stored

    _change(app, person, offering)


def link_token(app: App, person: str, request: str) -> str:
    """Empty if the offer has expired, or been used or ended."""
    token = _new_token(person)

    def adding(stored: SignIns) -> SignIns:
        links = (it.but(hashes=(*it.hashes, _hash(token))) if it.request == request else it for it in stored.links)
        return stored.but(links=tuple(links))

    return token if _holds(_change(app, person, adding).links, token) else ""


def address(app: App, token: str) -> str:
    """The token is in the fragment, which reaches no server, log or link preview."""
    return f"{app.settings.get('KODAMA_PUBLIC_URL').rstrip('/')}/web/enter#{token}"


def trade(app: App, token: str, *, source: str) -> str:
    """Use up a link's token, and return a cookie's. Wrong tries are counted by `source`, the asker's address."""
    now = app.now()
    tries = Shelf.LIMIT.key(STACK, "sign-ins", digest(source), f"{now:%Y-%m-%dT%H}")
    if app.table.counts(tries).get("wrong", 0) >= WRONG_TRIES_AN_HOUR:
        raise Problem("web.too_many_tries")
    if person := _member(app, token):
        cookie = _new_token(person.id)

        def trading(stored: SignIns) -> SignIns:
            if not _holds(stored.links, token):
                return stored
            cookies = (*stored.cookies, Pass(expires=now + COOKIE_LASTS, hashes=(_hash(cookie),)))
            return SignIns(links=_without(stored.links, token), cookies=cookies[-MOST_COOKIES:])

        if _holds(_change(app, person.id, trading).cookies, cookie):
            return cookie
    app.table.add(tries, {"wrong": 1}, expires=now + timedelta(hours=1))
    raise Problem("web.bad_link")


def holder_of(app: App, cookie: str) -> Person | None:
    """Read at every request, so that whatever ends a sign-in does so at once."""
    person = _member(app, cookie)
    stored = person and app.table.get(_key(person.id), SignIns)
    return person if stored and _holds(_unexpired(stored, app.now()).cookies, cookie) else None


def end(app: App, person: str, cookie: str) -> None:
    _change(app, person, lambda stored: stored.but(cookies=_without(stored.cookies, cookie)))


def end_all(app: App, people: Iterable[str]) -> None:
    """Links that haven't been used yet go too."""
    app.table.delete_many(map(_key, people))


def _change(app: App, person: str, change: Callable[[SignIns], SignIns]) -> SignIns:
    now = app.now()

    def changing(stored: SignIns | None) -> SignIns | None:
        before = _unexpired(stored or SignIns(), now)
        after = change(before)
        return after if after != before else None

    return _unexpired(app.table.update(_key(person), SignIns, changing, expires=now + COOKIE_LASTS) or SignIns(), now)


def _member(app: App, token: str) -> Person | None:
    person = get_person(app, found[1]) if (found := _TOKEN.fullmatch(token)) else None
    return person if person and is_member(person, app.settings.allowed) else None


def _unexpired(stored: SignIns, now: datetime) -> SignIns:
    links, cookies = (tuple(it for it in passes if it.expires > now) for passes in (stored.links, stored.cookies))
    return SignIns(links=links, cookies=cookies)


def _holds(passes: tuple[Pass, ...], token: str) -> bool:
    return _without(passes, token) != passes


def _without(passes: tuple[Pass, ...], token: str) -> tuple[Pass, ...]:
    return tuple(it for it in passes if _hash(token) not in it.hashes)


def _new_token(person: str) -> str:
    return f"{person}.{secrets.token_urlsafe(32)}"


def _hash(token: str) -> str:
    return digest("sign-in", token, length=32)


def _key(person: str) -> Key:
    return Shelf.SIGN_INS.key(person)
