"""Working through the conversations that are due a summary. What fails stays on the roster, for the next sweep."""

from kodama.app import App
from kodama.aws.errors import Conflict
from kodama.aws.keys import Roster, Shelf
from kodama.chat.summary_job import summarise
from kodama.conversation.summaries import SummaryDue, make_due
from kodama.llm.errors import ModelError, NoModel
from kodama.log import log_failure
from kodama.memory import index_upkeep
from kodama.pieces import leases, store
from kodama.pieces.store import Job
from kodama.pieces.sweeps import Sweep, on_roster
from kodama.pieces.worker import Run

SUMMARIES = Job("summaries")


def ask_for_summary(app: App, due: SummaryDue) -> None:
    """For another job. Its worker takes the piece next, so none is woken."""
    make_due(app, due)
    store.add(app, store.new_piece(app, SUMMARIES))


def _summarise_each(run: Run, conversations: list[SummaryDue]) -> None:
    for due in conversations:
        app, place = run.app, due.place
        # Every request for a summary begins a sweep, so several can reach a conversation. Only one must pay for it.
        with leases.holding(app, Shelf.LIMIT.key(place.scope, "summarising", place.conversation), run.lease) as held:
            went_well = held and _summarise(run, due)
        # Looked at after letting go, since the sweep for a newer request may have found the lease taken and left.
        if held and (still_due := app.table.get(due.key, SummaryDue)) and (went_well or still_due != due):
            store.add(app, store.new_piece(app, SUMMARIES))
        if went_well:
            index_upkeep.keep_up(run, place.scope)


def _summarise(run: Run, due: SummaryDue) -> bool:
    """False if it is put off. A long backlog that outlasts the worker's time stays due."""
    try:
        while not summarise(run.app, due):
            if not run.has_time:
                return True
    except NoModel:
        pass
    except (ModelError, Conflict) as error:
        log_failure("summary put off", error, scope=due.place.scope)
        return False
    run.app.table.delete_unchanged(due.key, due)
    return True


# Only four at once, since each holds its scope's index in memory.
sweep_summaries = Sweep(on_roster(Roster.SUMMARIES_DUE, SummaryDue), _summarise_each, page=16, at_once=4)
