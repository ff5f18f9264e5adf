"""Short seasons. benchmarks/season.py plays all 90 days."""

from datetime import timedelta
from functools import cache
from pathlib import Path

import pytest

from kodama.actions import Effects
from kodama.records import Derived
from tests.simulation.faulting.shortcuts import shortcuts
from tests.simulation.faulting.simulation import run_scene
from tests.simulation.faulting.weather import Weather
from tests.simulation.season import checking
from tests.simulation.season.checking import Check
from tests.simulation.season.models import MIXED
from tests.simulation.season.world import simulate
from tests.test_layout import imports_in


def play(who, days, vices=("none",)):
    return Check(simulate(days=days, vices=vices, only=who.split())).run()


guarded = cache(play)


def test_a_week_with_every_vice_breaks_no_promise():
    verdict = play("Aki Ben Eve Gus Family Club", 7, MIXED)
    assert not verdict.broken
    assert verdict.fates["asked by writing first"]
    assert verdict.fates["asked in an answer"]
    assert verdict.counts["times joined in on line"]
    assert verdict.counts["times joined in on discord"]


def test_the_oracle_imports_nothing_from_the_product():
    imports = [it for it in imports_in(Path(checking.__file__).parent) if it[0] in ("checking.py", "record.py")]
    assert imports
    assert not [it for it in imports if it[1].startswith("kodama")]


def returning(value):
    return lambda *_, **__: value


EVE, FAMILY = ("Eve", 12), ("Family", 8, ("never passes",))
GUARDS = {
    "closing": ("schedules.follow_ups.close", returning(None), EVE, "once"),
    "closing on a mention": ("chat.noticing.closing", returning(Effects()), EVE, "wanted"),
    "the schedule": ("schedules.follow_ups.arm", returning(None), EVE, "written first"),
    "asking in an answer": ("chat.speaking.due_in", returning(None), ("Ben", 8), "asked"),
    "the limit on later": ("chat.following_up._MOST_PUT_OFF", 99, ("Hana", 16, ("says later",)), "asked"),
    "quiet hours": ("manners.rules.Manners.is_quiet_at", returning(False), EVE, "not in quiet hours"),
    "the cap": ("manners.gate.is_capped", returning(False), EVE, "within the cap"),
    "naming it": ("chat.following_up.is_about", returning(True), ("Eve", 16, ("none", "invents")), "not invented"),
    "the whole sentence": (
        "when.events._times_beside", returning([]), ("Chie", 12, ("lies about times",)), "after its event"
    ),
    "dropping early questions": (
        "chat.speaking.without_untimely_questions", lambda *given: given[2], ("Eve", 12, ("slips in",)), "no early slip"
    ),
    "a thread's sources": ("chat.noticing.joined", returning(Derived()), ("Chie", 20), "forgotten"),
    "the cap on joining": ("conversation.floor.JOINS_A_DAY", 9, FAMILY, "joins within its cap"),
    "the wait after joining": (
        "conversation.floor._WAITS", (timedelta(),), ("Club", 3, ("never passes",)), "joins an hour apart"
    ),
    "being taken up": ("runtime.rooms.takes_it_up", returning(True), FAMILY, "backs off when ignored"),
}  # fmt: skip


@pytest.mark.parametrize("guard", GUARDS)
def test_the_oracle_notices_when_a_guard_is_removed(guard, monkeypatch):
    name, replacement, season, promise = GUARDS[guard]
    assert not guarded(*season).broken
    monkeypatch.setattr(f"kodama.{name}", replacement)
    assert promise in {broken for broken, _ in play(*season).broken}


def test_the_fault_simulation_notices_a_follow_up_that_outlives_its_message(monkeypatch):
    with shortcuts():
        assert run_scene("a follow-up, opened", Weather()).verdict.seen["follow-ups"] == 1
        assert not run_scene("a follow-up, unsent", Weather()).verdict.broken
        monkeypatch.setattr("kodama.chat.noticing.joined", returning(Derived()))
        assert "forgotten" in dict(run_scene("a follow-up, unsent", Weather()).verdict.broken)
