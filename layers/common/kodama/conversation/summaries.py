"""Summaries: each character's own account of a conversation so far."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Self

from kodama.app import App
from kodama.aws.errors import ServiceDown
from kodama.aws.events import request_job
from kodama.aws.keys import Key, Roster, Shelf
from kodama.messages.incoming import Place
from kodama.records import Derived, Record
from kodama.sources import UNTRACED

# The chat model adds a line every few turns. When there is no room for one, the stronger model writes it all afresh.
ADDITION_CHARS = 200
SUMMARY_CHARS = 1200
MOST_WITH_ADDITIONS = 2000
# Well past the week in which a message can be unsent, and the week between checkpoints before that.
DAY_NOTES_KEPT_FOR = timedelta(days=30)


class Summary(Derived):
    conversation: str
    place: Place | None = None
    character: str
    text: str
    covers: int
    """The stamp of the last turn in it."""
    time: datetime
    checkpoint: bool = False
    """It is kept only so that forgetting something recent doesn't cost the months before it: a week's last version."""

    @property
    def cited(self) -> Derived:
        """Older releases gave a summary no sources at all."""
        return Derived(sources=self.sources or (UNTRACED,), journal=self.journal)


class DayNotes(Summary):
    """On up to a day of people's messages, at light privacy. See `chat.day_notes`."""

    character: str = ""
    first: int
    """The stamp of the first turn in it."""
    checkpoint: bool = True


class SummaryDue(Record):
    place: Place
    person: str
    stamp: int

    @classmethod
    def of(cls, place: Place) -> Self:
        return cls(place=place, person=place.scope if place.private else "", stamp=0)

    @property
    def key(self) -> Key:
        return Roster.SUMMARIES_DUE.key(self.place.scope, self.place.conversation)


def make_due(app: App, due: SummaryDue) -> None:
    app.table.put(due.key, due)


def start_summaries(app: App) -> None:
    with suppress(ServiceDown):  # The hourly job reads the roster too.
        request_job(app.host, "summaries")


def summary_key(place: Place, character: str) -> Key:
    return Shelf.SUMMARY.key(place.scope, place.conversation, character)


def checkpoint_key(place: Place, character: str, time: datetime) -> Key:
    return Shelf.SUMMARY.key(place.scope, place.conversation, character, f"{time:%G-W%V}")


def last_checkpoint(app: App, place: Place, character: str, *, journal: bool) -> Summary | None:
    partition, name = summary_key(place, character)
    newest = app.table.query(partition, Summary, prefix=f"{name}#", newest_first=True, limit=52)
    return next((summary for summary in newest if journal or not summary.journal), None)


def day_notes_key(place: Place, covers: int) -> Key:
    return Shelf.SUMMARY.key(place.scope, place.conversation, "", f"{covers:017d}")


def read_day_notes(app: App, place: Place) -> list[DayNotes]:
    """Oldest first."""
    return app.table.query(Shelf.SUMMARY.of(place.scope), DayNotes, prefix=f"{place.conversation}##")


def read_summaries(app: App, place: Place, cast: Iterable[str]) -> dict[str, Summary]:
    found = app.table.get_many((summary_key(place, character) for character in cast), Summary)
    return {summary.character: summary for summary in found.values()}
