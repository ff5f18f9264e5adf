"""Summaries: each character's own account of a conversation so far."""

from collections.abc import Iterable
from datetime import datetime

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.channels.incoming import Place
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


class SummaryDue(Record):
    place: Place
    person: str
    stamp: int


def summary_key(place: Place, character: str) -> Key:
    return Shelf.SUMMARY.key(place.scope, place.conversation, character)


def read_summaries(app: App, place: Place, cast: Iterable[str]) -> dict[str, Summary]:
    found = app.table.get_many((summary_key(place, character) for character in cast), Summary)
    return {summary.character: summary for summary in found.values()}
