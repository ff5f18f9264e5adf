"""The rest of a sweep that reaches far back. No prompt reads these turns, so they are done in pieces, afterwards."""

from functools import partial

from kodama.aws.items import key_of
from kodama.aws.keys import Shelf
from kodama.forgetting.pruning import Pruning
from kodama.forgetting.sweep import CLOCKS_DIFFER, HandedOn, Sweep, first_heard
from kodama.forgetting.unwanted import Unwanted
from kodama.pieces.worker import Run
from kodama.provenance import origins_since

_PAGE = 500


def sweep_earlier_turns(run: Run) -> HandedOn | None:
    app, place = run.app, run.place(HandedOn)
    asked = Unwanted(frozenset(place.ids), place.why, place.since, place.heard)
    origins = [it for owner in place.owners for it in origins_since(app, owner, place.since - CLOCKS_DIFFER).values()]
    unwanted = asked.following(origins)
    while place.done < len(place.owners):
        owner = place.owners[place.done]
        turns = list(app.table.items(Shelf.TURN.of(owner), after=place.after, limit=_PAGE))
        if (heard := unwanted.heard_at(first_heard(unwanted, turns))) != unwanted:
            unwanted = heard.following(origins)
        app.each(partial(Pruning(app, unwanted, owner).prune, Shelf.TURN), turns)
        moved = {"after": key_of(turns[-1]).name} if turns else {"after": "", "done": place.done + 1}
        place = place.but(heard=unwanted.heard, **moved)
        if not run.has_time:
            return place
    # An export may have read these turns meanwhile, and the origins were kept until now.
    Sweep(app, place.owners, asked.heard_at(place.heard)).finish(handed_on=True)
    return None
