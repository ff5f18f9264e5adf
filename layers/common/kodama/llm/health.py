"""Records model errors that only the owner can fix, for the daily health check."""

from datetime import datetime, timedelta

from kodama.app import App
from kodama.aws.keys import STACK, Shelf
from kodama.llm.errors import DAILY_LIMITS, Reason
from kodama.records import Record
from kodama.texts import Language, say

_KEPT_FOR = timedelta(days=3)
_A_DAY_AND_MORE = timedelta(hours=26)
# Clear the record now and then even without an error here, since another container may have written one.
_CLEAR_EVERY = timedelta(hours=1)


class Trouble(Record):
    model: str
    reason: Reason
    time: datetime

    def say(self, language: Language) -> str:
        return say(language, f"llm.rejected_{self.reason}", model=self.model)


def note_trouble(app: App, model: str, reason: Reason) -> None:
    _cleared(app).pop(model, None)
    trouble = Trouble(model=model, reason=reason, time=app.now())
    if reason in DAILY_LIMITS:
        # The model answers again when the provider's day ends, which may be before the check. So this one stays.
        app.table.put(Shelf.HEALTH.key(STACK, "model", model, reason), trouble, expires=app.now() + _A_DAY_AND_MORE)
    else:
        app.table.put(Shelf.HEALTH.key(STACK, "model", model), trouble, expires=app.now() + _KEPT_FOR)


def forget_troubles(app: App, model: str) -> None:
    limits = [Shelf.HEALTH.key(STACK, "model", model, reason) for reason in DAILY_LIMITS]
    app.table.delete_many([Shelf.HEALTH.key(STACK, "model", model), *limits])


def note_success(app: App, model: str) -> None:
    last = _cleared(app).get(model)
    if last is None or app.now() - last >= _CLEAR_EVERY:
        app.table.delete(Shelf.HEALTH.key(STACK, "model", model))
        _cleared(app)[model] = app.now()


def troubles(app: App) -> list[Trouble]:
    return app.table.query(Shelf.HEALTH.of(STACK), Trouble, prefix="model#")


def _cleared(app: App) -> dict[str, datetime]:
    return app.host.keep("troubles cleared", dict)
