"""The friend book: a page for each person and each character, with what the characters make of them.

A book belongs to a realm: a private scope, a room, or the open channels of one Discord server.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.aws.table import Guard
from kodama.ids import server_id
from kodama.messages.incoming import Place
from kodama.records import Derived, NewerFormat, Record

MOST_AFFINITY = 100
MOST_MOOD = 10
_AFFINITY_HALF_LIFE = timedelta(days=120)
_MOOD_HALF_LIFE = timedelta(hours=6)
_LARGEST_STEP = 2
IMPRESSION_CHARS = 160
LONGEST = {"name": 40, "profile": 500}


class Feeling(Record):
    """A bounded level that settles back to nothing while it is left alone."""

    level: float = 0
    time: datetime | None = None
    event: str = ""

    def at(self, now: datetime, half_life: timedelta) -> float:
        return float(self.level * 0.5 ** (max(now - (self.time or now), timedelta()) / half_life))

    def moved(self, step: int, now: datetime, event: str, *, half_life: timedelta, most: int) -> "Feeling":
        if event == self.event or not step:
            return self
        level = self.at(now, half_life) + max(-_LARGEST_STEP, min(_LARGEST_STEP, step))
        return Feeling(level=round(max(-most, min(most, level)), 2), time=now, event=event)


class Impression(Derived):
    text: str
    topic: str = ""
    """The gist of what they last talked about."""
    time: datetime
    said_in: Place | None = None
    """On a server's page, the channel that it was formed in."""


class Page(Record):
    name: str = ""
    profile: str = ""
    impressions: dict[str, Impression] = {}
    affinities: dict[str, Feeling] = {}
    mood: Feeling = Feeling()
    """On a character's own page."""
    shown_names: tuple[str, ...] = ()
    """What the platform has called them, so that their facts can be found by name; see `page_facts`."""
    cleared: datetime | None = None

    def is_cleared(self, said: datetime) -> bool:
        return self.cleared is not None and said <= self.cleared

    def affinity(self, character: str, now: datetime) -> float:
        return self.affinities.get(character, Feeling()).at(now, _AFFINITY_HALF_LIFE)

    def mood_at(self, now: datetime) -> float:
        return self.mood.at(now, _MOOD_HALF_LIFE)


class Meeting(Record):
    """What one exchange changes on one page."""

    realm: str
    about: str
    character: str
    event: str
    time: datetime
    impression: Impression | None = None
    affinity: int = 0
    mood: int = 0


def realm_of(app: App, place: Place) -> str:
    if place.server and app.channel(place).is_open(place):
        return server_id(place.channel, place.server)
    return place.scope


def read_pages(app: App, realms: Sequence[str], about: Sequence[str]) -> dict[str, Page]:
    """Each one's page, from the first of the realms that has it."""
    found = app.table.get_many((Shelf.PAGE.key(realm, who) for realm in realms for who in about), Page)
    return {
        who: next((found[key] for realm in realms if (key := Shelf.PAGE.key(realm, who)) in found), Page())
        for who in about
    }


def still_shared(app: App, place: Place, page: Page) -> Page:
    """Without the impressions that were formed in another channel, if that has been closed since."""

    def is_shared(it: Impression) -> bool:
        return it.said_in is None or it.said_in == place or app.channel(place).is_open(it.said_in)

    return page.but(impressions={who: it for who, it in page.impressions.items() if is_shared(it)})


def record(app: App, place: Place, meetings: Iterable[Meeting], unchanged: Guard | None) -> None:
    by_page: dict[tuple[str, str], list[Meeting]] = {}
    for meeting in meetings:
        impression = meeting.impression and meeting.impression.but(said_in=place if place.server else None)
        by_page.setdefault((meeting.realm, meeting.about), []).append(meeting.but(impression=impression))
    for (realm, about), changes in by_page.items():
        with suppress(NewerFormat):
            app.table.update(Shelf.PAGE.key(realm, about), Page, partial(after, changes), guard=unchanged)


def after(meetings: Iterable[Meeting], page: Page | None) -> Page:
    page = page or Page()
    for meeting in meetings:
        who, when = meeting.character, (meeting.time, meeting.event)
        affinity = page.affinities.get(who, Feeling())
        affinity = affinity.moved(meeting.affinity, *when, half_life=_AFFINITY_HALF_LIFE, most=MOST_AFFINITY)
        page = page.but(
            impressions=page.impressions | ({who: meeting.impression} if meeting.impression else {}),
            affinities=page.affinities | ({who: affinity} if affinity.time else {}),
            mood=page.mood.moved(meeting.mood, *when, half_life=_MOOD_HALF_LIFE, most=MOST_MOOD),
        )
    return page
