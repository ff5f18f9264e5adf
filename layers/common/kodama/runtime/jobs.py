"""The summarize function: work that no reply waits for. Each job is safe to repeat, and fails alone."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from kodama.app import App
from kodama.aws.errors import Conflict
from kodama.aws.keys import STACK, Folder, Roster, Shelf
from kodama.chat.summary_job import summarise
from kodama.conversation.receipts import read_waiting
from kodama.conversation.summaries import SummaryDue
from kodama.features.health.tasks import check_daily
from kodama.features.listening.tasks import sweep as sweep_listening
from kodama.features.reminders.sweep import sweep as sweep_reminders
from kodama.forgetting.erasure import sweep as sweep_erasures
from kodama.forgetting.expiry import sweep_expired
from kodama.llm.errors import ModelError, NoModel
from kodama.log import log_failure
from kodama.memory import index_upkeep
from kodama.messages.incoming import Incoming, Kind
from kodama.records import Record
from kodama.runtime.routes import REPLAY
from kodama.schedules.ritual_store import sweep as sweep_rituals

_TO_FINISH = timedelta(seconds=75)
_AT_ONCE = 4


class JobsFailed(Exception):
    """Raised at the end, so that Lambda counts an error and runs the event again."""


def run_summarize(app: App, event: Mapping[str, Any], context: Any) -> None:
    stop = app.now() + timedelta(milliseconds=context.get_remaining_time_in_millis())
    job, deadline = event.get("detail", event)["job"], stop - _TO_FINISH
    steps: list[Callable[[], object]] = []
    if job == "hourly":
        steps += [partial(sweep, app) for sweep in (sweep_reminders, sweep_listening, sweep_erasures, _replay)]
        steps.append(partial(sweep_expired, app, partial(_make_due, app)))
    elif job == "daily":
        steps += [partial(sweep_rituals, app), partial(check_daily, app)]
    steps.append(partial(_summaries, app, deadline, stop))
    if job == "hourly":
        steps.append(partial(index_upkeep.refresh_due, app, deadline=deadline))
    failures = 0
    for step in steps:
        try:
            step()
        except Exception as error:
            log_failure("job failed", error, job=job)
            failures += 1
    if failures:
        raise JobsFailed(job)


def _replay(app: App) -> None:
    """Nudge each conversation that has events waiting from an outage of the table."""
    firsts = {entry.path.rpartition("/")[0]: entry.path for entry in app.bucket.listing(f"{Folder.WAITING}/")}
    for waiting in filter(None, (read_waiting(app, path) for path in firsts.values())):
        now = app.now()
        app.queue.send(Incoming(f"{REPLAY}-{now.timestamp()}", Kind.TASK, waiting.incoming.place, now, task=REPLAY))


def _make_due(app: App, due: SummaryDue) -> None:
    app.table.put(Roster.SUMMARIES_DUE.key(due.place.scope, due.place.conversation), due)


def _summaries(app: App, deadline: datetime, stop: datetime) -> None:
    tried: set[str] = set()

    def untried() -> list[SummaryDue]:
        due = app.table.query(Roster.SUMMARIES_DUE.partition, SummaryDue)
        return [entry for entry in due if entry.model_dump_json() not in tried][:_AT_ONCE]

    # Looked at again after letting go, in case another invocation found the lease taken and left.
    while app.now() < deadline and (batch := untried()):
        with _lease(app, stop) as held:
            if not held:
                return
            tried.update(entry.model_dump_json() for entry in batch)
            for outcome in [app.start(_summarise, app, entry, deadline) for entry in batch]:
                if error := outcome.exception():
                    log_failure("not summarised", error)


@contextmanager
def _lease(app: App, until: datetime) -> Iterator[bool]:
    """One invocation summarises at a time: a new account runs only ten functions, and the webhook needs its share."""
    key = Shelf.LIMIT.key(STACK, "summarising")
    held = app.table.create(key, Record(), expires=min(until, app.now() + timedelta(minutes=5)))
    try:
        yield held
    finally:
        if held:
            app.table.delete(key)


def _summarise(app: App, due: SummaryDue, deadline: datetime) -> None:
    """What fails stays on the roster, for the next job."""
    key = Roster.SUMMARIES_DUE.key(due.place.scope, due.place.conversation)
    try:
        while not summarise(app, due):
            if app.now() >= deadline:
                return
    except NoModel:
        pass
    except (ModelError, Conflict) as error:
        log_failure("summary put off", error, scope=due.place.scope)
        return
    if app.table.get(key, SummaryDue) == due:
        app.table.delete(key)
    index_upkeep.refresh(app, due.place.scope, deadline=deadline)
