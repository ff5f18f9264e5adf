"""Both directions, when a story is over: what was forgotten is gone, and everything else is still there."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from kodama.aws.keys import Shelf
from kodama.schedules import reminder_store, ritual_store
from tests.simulation.faulting import holdings
from tests.simulation.faulting.checking import Verdict

from .household import Household
from .reworder import numbers_in, serials_in

Broken = Iterator[tuple[str, object]]


def check(home: Household) -> Verdict:
    checks = (_gone, _withheld, _words_kept, _replies_kept, _schedules_kept, _answered, _within_budget, _no_crash)
    broken = [(promise, str(case)) for one in checks for promise, case in one(home)]
    seen = Counter(messages=len(home.said), forgettings=sum(bool(said.gone) for said in home.said))
    return Verdict(broken, seen=seen)


def _gone(home: Household) -> Broken:
    held = {place: numbers_in(text) for place, text in holdings.everything(home.app).items()}
    for said in (said for said in home.said if said.gone):
        if places := {place.partition("#")[0].partition("/")[0] for place in held if said.number in held[place]}:
            yield "forgotten", f"{said.number} is in {sorted(places)}"
        if any(call.tick > said.gone and said.number in call.read for call in home.model.calls):
            yield "forgotten", f"{said.number} in a prompt"


def _withheld(home: Household) -> Broken:
    for other in (home.aki, home.ben):
        shelves = (Shelf.TURN, Shelf.SUMMARY, Shelf.PAGE)
        held = numbers_in(" ".join(holdings.on_shelf(home.app, shelf, other.scope) for shelf in shelves))
        if kept := [said.number for said in home.said if said.withheld and said.number in held]:
            yield "unlinked", f"{other.name} still has {kept}"


def _words_kept(home: Household) -> Broken:
    """A person's own words are written `zq`, so a model's retelling doesn't count."""
    on_shelf = cache(lambda shelf, scope: holdings.on_shelf(home.app, shelf, scope))
    for said in (said for said in home.said if not (said.gone or said.passing or said.kind == "reminder")):
        for shelf in (Shelf.MEMORY, Shelf.TURN) if said.kind == "talk" else (Shelf.MEMORY,):
            if f"zq{said.number}z" not in on_shelf(shelf, said.scope):
                yield "words kept", f"{said.number} has no {shelf.value}"
    for number, lost in home.lost_from_summaries.items():
        if lost:
            yield "other days kept", f"{sorted(lost)} went with {number}"


def _replies_kept(home: Household) -> Broken:
    """A reply stays unless it owes something, however indirectly, to what was forgotten."""
    removed = {said.number for said in home.said if said.gone or said.withheld or said.undone}
    kept = cache(lambda scope: serials_in(holdings.on_shelf(home.app, Shelf.TURN, scope)))
    for said in (said for said in home.said if said.kind == "talk" and said.event and not said.passing):
        for serial in serials_in(" ".join(text for _, text in said.event.answers)):
            if removed.isdisjoint(home.model.calls[serial].owes) and serial not in kept(said.scope):
                yield "replies kept", f"the reply to {said.number}"


def _schedules_kept(home: Household) -> Broken:
    for said in (said for said in home.said if said.kind == "reminder" and not said.gone):
        kept = [one for one in reminder_store.kept_in(home.app, [said.scope]) if said.number in numbers_in(one.words)]
        armed = [name for one in kept for name in home.app.scheduler.names() if one.id in name]
        if said.cancelled and kept:
            yield "stopped for good", f"reminder {said.number}"
        elif not said.cancelled and len(armed) != 1:
            yield "reminders kept", f"{said.number} has {len(armed)} schedules"
    for user in home.rituals_off:
        if ritual_store.rituals_in(home.app, [user.scope]):
            yield "stopped for good", f"{user.name}'s ritual"


def _answered(home: Household) -> Broken:
    for said in home.said:
        if said.event and not (said.event.taken or said.gone):
            yield "answered", said.number


def _within_budget(home: Household) -> Broken:
    """For stories of one day."""
    if limit := int(home.world.environ.get("KODAMA_PERSON_DAILY_TOKENS", 0)):
        spent = Counter[str]()
        for prompt in home.world.trace.prompts:
            spent[prompt.payer] += prompt.tokens
        yield from (("within budget", f"{tokens} of {limit}") for tokens in spent.values() if tokens > limit)


def _no_crash(home: Household) -> Broken:
    stack = home.world.stack
    yield from (("no error of our own", trouble) for trouble in (*stack.crashes, *stack.dead_letters(), *stack.denials))
