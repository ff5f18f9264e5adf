"""How much a memory counts, and the history of why."""

from collections.abc import Iterable
from datetime import datetime

from kodama.app import App
from kodama.memory import store
from kodama.memory.model import Memory, WeightChange

_PIN = 2.0
_REPEAT = 1.15
_HEAVIEST = 4.0
_HISTORY = 30


def pinned(memory: Memory, pin: bool, now: datetime) -> Memory:
    if memory.pinned == pin:
        return memory
    weight = memory.weight * (_PIN if pin else 1 / _PIN)
    change = WeightChange(time=now, reason="pinned" if pin else "unpinned", weight=weight)
    return _weighed(memory, change).but(pinned=pin)


def repeated(memory: Memory, now: datetime, event: str) -> Memory:
    if any(change.event == event for change in memory.weight_history):
        return memory
    weight = min(memory.weight * _REPEAT, _HEAVIEST * (_PIN if memory.pinned else 1))
    return _weighed(memory, WeightChange(time=now, reason="repeated", weight=weight, event=event))


def note_repeat(app: App, scopes: Iterable[str], memory_id: str, event: str) -> None:
    for scope in scopes:
        store.change(app, scope, memory_id, lambda memory: repeated(memory, app.now(), event))


def _weighed(memory: Memory, change: WeightChange) -> Memory:
    change = change.but(weight=round(change.weight, 4))
    return memory.but(weight=change.weight, weight_history=(*memory.weight_history, change)[-_HISTORY:])
