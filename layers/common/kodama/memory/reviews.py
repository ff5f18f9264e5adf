"""Reviews, kept as the past self's thought log."""

from datetime import UTC, datetime

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.memory.proposal import Proposal
from kodama.records import Derived


class Review(Derived):
    kind: str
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


def review_id(kind: str, time: datetime) -> str:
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
