"""Words led along one path each, with a model that rewords."""

import pytest

from kodama.aws.keys import Shelf
from tests.simulation.faulting.shortcuts import shortcuts
from tests.simulation.long_stories.stories import PATHS, run_path

# Each path, what guards it, and the promise that breaks without that.
GUARDS = {
    "into an export": ("kodama.forgetting.exports._exports_any", "forgotten"),
    "through a summary": ("kodama.provenance.Provenance.record", "forgotten"),
    "into search keys": ("kodama.memory.readings.clear", "forgotten"),
    "to a guest, then unlinked": ("kodama.features.access.actions.withhold_all", "unlinked"),
    "to a sibling channel": ("kodama.forgetting.reach.all_rooms", "forgotten"),
    "unsent after it expired": ("kodama.chat.summary_job.note_the_day", "other days kept"),
    "imported during an erasure": ("kodama.features.imports.storing.tombstone_of", "forgotten"),
    "a corrected reminder": ("kodama.forgetting.reminders.reword", "reminders kept"),
    "a reminder forgotten and brought back": ("kodama.forgetting.reminders.bring_back", "reminders kept"),
    "a question beside a reminder": ("kodama.features.listening.forwarding._may_be_for_code", "answered"),
}


def broken_on(path):
    with shortcuts():
        return run_path(path).verdict.broken


@pytest.mark.parametrize("path", PATHS)
def test_the_path_breaks_no_promise(path):
    assert broken_on(path) == []


@pytest.mark.parametrize("path", GUARDS)
def test_the_checks_notice_a_missing_guard(path, monkeypatch):
    guard, promise = GUARDS[path]
    monkeypatch.setattr(guard, lambda *_, **__: ())
    assert promise in dict(broken_on(path))


def test_a_budget_outlasts_an_erasure_only_if_its_counter_does(monkeypatch):
    monkeypatch.setattr("kodama.llm.day_counter.counter_key", lambda owner, day: Shelf.LIMIT.key(owner, str(day)))
    assert "within budget" in dict(broken_on("spending past an erasure"))
