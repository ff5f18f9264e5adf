from datetime import timedelta
from functools import cache
from types import SimpleNamespace
from uuid import uuid4

import pytest

from tests.simulation.faulting.shortcuts import shortcuts
from tests.simulation.faulting.simulation import run_scene, run_seed
from tests.simulation.faulting.weather import Fault, OneFault, Overtaking, Weather

REPLY, REMINDER = "a reply on LINE", "a reminder on LINE"


@cache
def calls_of(scene):
    return [call.name for call in run_scene(scene, Weather()).calls]


def broken(run):
    return {promise for promise, _ in run.verdict.broken}


@pytest.mark.parametrize("seed", [*range(6), 388, 479, 1160, 1490])
def test_a_story_in_a_storm_breaks_no_promise(seed):
    with shortcuts():
        run = run_seed(seed)
    assert not run.verdict.broken, "\n".join(run.lines)


def test_a_seed_repeats_exactly_with_or_without_the_shortcuts():
    with shortcuts():
        quick = run_seed(4)
    on_moto = run_seed(4)
    assert quick.injected
    assert (quick.lines, quick.calls) == (on_moto.lines, on_moto.calls)


GUARDS = {
    "the receipt": (
        {
            "kodama.conversation.receipts.get_receipt": lambda *_: None,
            "kodama.conversation.receipts.create_receipt": lambda *a: a[2],
        },
        (REPLY, OneFault, "TransactWriteItems handled", Fault.DEATH),
        "answered once",
    ),
    "waiting in S3": (
        {"kodama.conversation.receipts.put_waiting": lambda *_: None},
        (REPLY, OneFault, "TransactWriteItems handled", Fault.THROTTLE),
        "stored once",
    ),
    "the count of a part that is stored again": (
        {"kodama.features.imports.uploads.jobs.store": SimpleNamespace(get_many=lambda *_: [])},
        ("an import", OneFault, "PutItem memory", Fault.DEATH),
        "imported once",
    ),
    "the retry key of a push": (
        {"kodama.channels.line.channel._retry_key": lambda *_: str(uuid4())},
        (REMINDER, OneFault, "POST bot/message/push", Fault.DEATH),
        "answered once",
    ),
    "the mark of a send": (
        {"kodama.runtime.sending._tried_at": lambda *_: None},
        (REPLY, OneFault, "POST bot/message/reply", Fault.DEATH),
        "answered once",
    ),
    "the retry within the token's minute": (
        {"kodama.runtime.visibility._TO_START_AGAIN": timedelta(minutes=-8)},
        (REPLY, OneFault, "POST bot/message/reply", Fault.DEATH),
        "answered once",
    ),
    "the search of Discord's history": (
        {"kodama.channels.discord.sender.Sender._look_for": lambda *_: ""},
        ("two characters in a Discord channel", OneFault, "POST webhooks", Fault.DEATH),
        "answered once",
    ),
    "the count of forgettings": (
        {"kodama.chat.summary_job.guard": lambda *_: None},
        ("a summary, overtaken by a forgetting", Overtaking, "POST chat/completions", None),
        "forgotten",
    ),
    "raising that count": (
        {"kodama.forgetting.sweep.count_forgetting": lambda *_: None},
        ("a reply, overtaken by a forgetting", Overtaking, "POST chat/completions", None),
        "forgotten",
    ),
    "the check before prompting": (
        {"kodama.provenance.Provenance.record": lambda *_: None},
        ("a reply, overtaken by a forgetting", Overtaking, "ListObjectsV2 p", None),
        "forgotten",
    ),
}


@pytest.mark.parametrize("guard", GUARDS)
def test_the_simulation_notices_when_a_guard_is_removed(guard, monkeypatch):
    replacements, (scene, weather, call, fault), promise = GUARDS[guard]
    with shortcuts():
        position = calls_of(scene).index(call)
        assert not broken(run_scene(scene, weather(position, fault)))
        for name, replacement in replacements.items():
            monkeypatch.setattr(name, replacement)
        position = [it.name for it in run_scene(scene, Weather()).calls].index(call)  # The guard's own calls are gone.
        assert promise in broken(run_scene(scene, weather(position, fault)))


def test_the_simulation_notices_when_the_budget_is_not_enforced(monkeypatch):
    monkeypatch.setattr("kodama.llm.budget._limit", lambda *_: 10**9)
    with shortcuts():
        assert "within budget" in broken(
            run_scene("a search", Weather(), settings={"KODAMA_STACK_DAILY_TOKENS": "500"})
        )


@pytest.mark.parametrize("scene", ["a file, read in the background", "an import", "an import, undone"])
def test_an_import_carries_on_after_a_death_in_any_piece(scene):
    in_a_piece = ("PutObject uploads", "PutItem upload", "PutItem import", "PutItem memory", "DeleteItem import")
    with shortcuts():
        positions = [position for position, call in enumerate(calls_of(scene)) if call in in_a_piece]
        runs = [run_scene(scene, OneFault(position, Fault.DEATH)) for position in positions]
    assert {(run.verdict.seen["imports"], *run.verdict.broken) for run in runs} == {(1,)}
