"""Restarting a chain of polls that broke."""

from collections.abc import Iterable
from datetime import timedelta

from kodama.app import App
from kodama.features.listening import store
from kodama.records import NewerFormat

# A poll that is sent twice runs once, so erring early is harmless.
_OVERDUE_AFTER = timedelta(minutes=3)


def sweep(app: App, restored: Iterable[str] = ()) -> int:
    """Returns how many were restarted. `restored` names scopes that may be missing from the roster."""
    for scope in restored:
        for kept in store.kept_in(app, scope):
            store.enlist(app, kept.place)
    restarted = 0
    for place in store.listed(app):
        try:
            listening = store.get_listening(app, place)
        except NewerFormat:
            continue
        if listening is None:
            store.stop(app, place)
        elif listening.due < app.now() - _OVERDUE_AFTER:
            app.queue.send(store.next_poll(listening))
            restarted += 1
    return restarted
