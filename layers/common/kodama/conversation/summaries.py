"""Summaries: each character's own account of a conversation so far."""

from collections.abc import Iterable
from datetime import datetime

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.messages.incoming import Place
from kodama.records import Record

SUMMARY_CHARS = 1200


class Summary(Record):
    conversation: str
    character: str
    text: str
    covers: int
    """The stamp of the last turn in it."""
    time: datetime
    journal: bool = False
    checkpoint: bool = False
    """A week's last version, kept so that forgetting something recent doesn't cost the months before it."""


class SummaryDue(Record):
    place: Place
    person: str
    stamp: int


def summary_key(place: Place, character: str) -> Key:
    return Shelf.SUMMARY.key(place.scope, place.conversation, character)


def checkpoint_key(place: Place, character: str, time: datetime) -> Key:
    return Shelf.SUMMARY.key(place.scope, place.conversation, character, f"{time:%G-W%V}")


def last_checkpoint(app: App, place: Place, character: str, *, journal: bool) -> Summary | None:
    partition, name = summary_key(place, character)
    newest = app.table.query(partition, Summary, prefix=f"{name}#", newest_first=True, limit=52)
    return next((summary for summary in newest if journal or not summary.journal), None)


def read_summaries(app: App, place: Place, cast: Iterable[str]) -> dict[str, Summary]:
    found = app.table.get_many((summary_key(place, character) for character in cast), Summary)
    return {summary.character: summary for summary in found.values()}
