"""Reviews, kept as the past self's thought log."""

from datetime import UTC, datetime, timedelta

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.chat.polish import shortened
from kodama.chat.scene import Inner
from kodama.chat.visit import Visit
from kodama.records import Derived
from kodama.rituals.model import REVIEWS, Kind
from kodama.rituals.proposal import Proposal

_LOOKED_AT = 6
_CURRENT_FOR = timedelta(days=45)
_THOUGHT_CHARS = 700


class Review(Derived):
    kind: Kind
    time: datetime
    """The end of the period that it covers."""
    text: str
    """As it was sent."""
    thought: str = ""
    """The part that a model wrote, without the quotes. It is never evidence about the person."""
    quoted: tuple[str, ...] = ()
    gentle: bool = False
    """The entries showed signs of self-harm."""
    proposal: Proposal | None = None
    """Kept until the person accepts or declines it."""

    @property
    def id(self) -> str:
        return review_id(self.kind, self.time)


def review_id(kind: Kind, time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y%m%d%H%M%S}#{kind}"


def review_key(scope: str, id_: str) -> Key:
    return Shelf.REVIEW.key(scope, id_)


def latest_reviews(app: App, scopes: tuple[str, ...], limit: int) -> list[Review]:
    """Newest first."""

    def newest(scope: str) -> list[Review]:
        return app.table.query(Shelf.REVIEW.of(scope), Review, newest_first=True, limit=limit)

    others = [app.start(newest, scope) for scope in scopes[1:]]
    found = newest(scopes[0]) + [review for other in others for review in other.result()]
    return sorted(found, key=lambda review: review.id, reverse=True)[:limit]


def latest_thoughts(visit: Visit) -> Inner:
    """What the past self concluded in its last review of each kind. Nothing, in a room."""
    if not visit.place.private:
        return Inner()
    since = visit.app.now() - _CURRENT_FOR
    recent = [one for one in latest_reviews(visit.app, visit.scopes, _LOOKED_AT) if one.thought and one.time > since]
    latest = list(filter(None, (next((one for one in recent if one.kind == kind), None) for kind in REVIEWS)))
    if not latest:
        return Inner()
    lines = [
        f"{one.time.astimezone(visit.person.zone):%Y-%m-%d} {' '.join(shortened(one.thought, _THOUGHT_CHARS).split())}"
        for one in latest
    ]
    sources = tuple(dict.fromkeys(source for one in latest for source in one.sources))
    return Inner(standing="\n".join((f"## {visit.say('rituals.thoughts')}", *lines)), sources=sources, journal=True)
