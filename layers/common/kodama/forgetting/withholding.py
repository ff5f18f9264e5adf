"""Taking words back from someone who could read them: a guest, or an account that was linked. The words stay."""

from collections.abc import Iterable, Sequence

from kodama.app import App
from kodama.aws.items import key_of
from kodama.aws.keys import Shelf
from kodama.forgetting.sweep import Sweep
from kodama.forgetting.unwanted import Unwanted, stored_since
from kodama.memory.model import Memory
from kodama.provenance import EVER, origins_since
from kodama.sources import voice


def withhold_memory(app: App, memory: Memory, *, from_: Sequence[str]) -> None:
    if from_:
        Sweep(app, from_, Unwanted(frozenset({memory.id}), "withheld", stored_since(memory))).finish()


def withhold_all(app: App, people: Sequence[str], *, from_: Sequence[str]) -> None:
    """Their memories, and all that their own characters have written."""
    if from_:
        ids = frozenset(source for person in people for source in _sources_in(app, person))
        Sweep(app, from_, Unwanted(ids, "withheld")).finish()


def voices_in(app: App, scope: str, person: str) -> list[str]:
    return [voice(key_of(talk).name, person) for talk in app.table.items(Shelf.TALK.of(scope))]


def _sources_in(app: App, person: str) -> Iterable[str]:
    yield from voices_in(app, person, person)
    yield from (key_of(memory).name for memory in app.table.items(Shelf.MEMORY.of(person)))
    yield from (origin.id for origin in origins_since(app, person, EVER).values())
