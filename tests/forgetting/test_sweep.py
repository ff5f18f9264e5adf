from datetime import timedelta

import pytest

from kodama.aws.errors import BucketDown, Overtaken, TableDown
from kodama.aws.keys import Shelf
from kodama.conversation.summaries import Summary
from kodama.conversation.turns import Reply, Turn, recent_turns, turn_key
from kodama.forgetting import earlier_turns, sweep
from kodama.forgetting.memories import forget
from kodama.life.store import begin_life, get_life
from kodama.life.vault import writing
from kodama.life.vault.changes import Change, apply_change
from kodama.life.vault.store import Vault
from kodama.memory import store
from kodama.memory.forgettings import guard
from kodama.memory.model import Memory
from kodama.pieces.worker import Run
from kodama.provenance import EVER, Provenance, origins_since
from kodama.records import Derived, Record
from kodama.sources import joined
from tests.rig.forgetting import REAL_TURNS, cost_of_an_unsend

SCOPE, CHAT = "pscope", "line:chat"


def remember(app, name, **fields):
    memory = Memory(id=name, scope=SCOPE, time=app.now(), text=name, person=SCOPE).but(**fields)
    store.add(app, [memory])
    return memory


def asked(app, *read):
    """What a model call that read these leaves behind."""
    provenance = Provenance(SCOPE, joined(read), guard(app, SCOPE))
    provenance.record(app)
    return provenance.cited


class Almanac(Record):
    """A kind of record that forgetting has never heard of."""

    title: str = "kept"
    lines: tuple[Derived, ...] = ()


def test_a_new_kind_of_record_is_reached_through_links_that_were_written_over(app):
    secret, other = remember(app, "secret"), remember(app, "other")
    cited = secret.cited
    for _ in range(5):
        cited = asked(app, cited)
    innocent = asked(app, other.cited)
    whole, mixed = Shelf.MANNERS.key(SCOPE, "whole"), Shelf.MANNERS.key(SCOPE, "mixed")
    app.table.put(whole, cited)
    app.table.put(mixed, Almanac(lines=(cited, innocent)))
    forget(app, SCOPE, ["secret"])
    assert app.table.get(whole, Record) is None
    assert app.table.get(mixed, Almanac) == Almanac(lines=(innocent,))
    assert [(origin.id,) for origin in origins_since(app, SCOPE, EVER).values()] == [innocent.sources]


def test_an_imported_entry_may_be_dated_after_what_came_from_it(app):
    plan = remember(app, "plan", import_id="import", time=app.now() + timedelta(days=1))
    app.table.put(Shelf.WISH.key(SCOPE, "wish"), asked(app, plan.cited))
    forget(app, SCOPE, ["plan"])
    assert not app.table.query(Shelf.WISH.of(SCOPE), Record)


def test_a_prompt_that_was_read_before_a_forgetting_cannot_be_recorded(app):
    provenance = Provenance(SCOPE, remember(app, "secret").cited, guard(app, SCOPE))
    forget(app, SCOPE, ["secret"])
    with pytest.raises(Overtaken):
        provenance.record(app)


def test_a_retry_looks_as_far_back_as_the_try_that_removed_the_memory(app, clock, monkeypatch):
    cited = asked(app, remember(app, "secret").cited)
    clock.advance(timedelta(days=30))

    def write_and_fail(_):
        app.table.put(Shelf.WISH.key(SCOPE, "late"), asked(app, cited))
        raise TableDown

    with monkeypatch.context() as patches, pytest.raises(TableDown):  # noqa: PT012
        patches.setattr(sweep.Sweep, "finish", write_and_fail)
        forget(app, SCOPE, ["secret"])
    forget(app, SCOPE, ["secret"])
    assert not app.table.query(Shelf.WISH.of(SCOPE), Record)


@pytest.fixture
def old_talk(app, clock):
    """As format 1 wrote it: of four replies only the second names the imported entry, and no summary names anything."""
    remember(app, "diary", import_id="import", time=app.now() - timedelta(days=900))
    for number in range(4):
        clock.advance(timedelta(hours=1))
        now, sources = app.now(), (f"m{number}", *["diary"] * (number == 1))
        reply = Reply(speaker="echo", name="Echo", text="Hm.", sources=sources)
        turn = Turn(conversation=CHAT, stamp=int(now.timestamp() * 1e6), event=str(number), time=now, text="Hi.")
        app.table.put(turn_key(SCOPE, CHAT, turn.stamp), turn.but(replies=(reply,)))
        summary = Summary(conversation=CHAT, character="echo", text=str(number), covers=turn.stamp, time=now)
        app.table.put(Shelf.SUMMARY.key(SCOPE, CHAT, "echo", str(number)), summary)


def test_records_without_sources_go_from_the_moment_that_the_words_came_up(app, old_talk):
    latest = app.table.query(Shelf.SUMMARY.of(SCOPE), Summary)[-1]
    app.table.put(Shelf.WISH.key(SCOPE, "from the summary"), asked(app, latest.cited))
    forget(app, SCOPE, ["diary"])
    assert [turn.removed for turn in recent_turns(app, SCOPE, CHAT)] == [None, *["forgotten"] * 3]
    assert [summary.text for summary in app.table.query(Shelf.SUMMARY.of(SCOPE), Summary)] == ["0"]
    assert not app.table.query(Shelf.WISH.of(SCOPE), Record)


def test_they_stay_if_the_words_never_came_up_or_came_later(app, clock, old_talk):
    clock.advance(timedelta(hours=1))
    remember(app, "unread", import_id="import", time=app.now() - timedelta(days=900))
    remember(app, "new")
    forget(app, SCOPE, ["unread"])
    forget(app, SCOPE, ["new"])
    assert not any(turn.removed for turn in recent_turns(app, SCOPE, CHAT))
    assert len(app.table.query(Shelf.SUMMARY.of(SCOPE), Summary)) == 4


@pytest.mark.parametrize(("forgotten", "dies"), [("secret", False), ("secret", True), ("other", False)])
def test_a_note_that_lands_after_the_sweep_goes_only_if_it_came_from_what_was_forgotten(
    app, monkeypatch, forgotten, dies
):
    cited, vault = asked(app, remember(app, "secret").cited), Vault(app, SCOPE, "nimbo")
    remember(app, "other")
    begin_life(app, SCOPE, "nimbo")
    change = Change(
        kind="add", scope=SCOPE, event="e", id="e", time=app.now(), title="Money", text="Up.", **dict(cited)
    )

    def late(*arguments):
        forget(app, SCOPE, [forgotten])
        apply_change(*arguments)
        if dies:
            raise BucketDown

    monkeypatch.setattr(writing, "apply_change", late)
    try:
        writing.write_notes(app, SCOPE, "nimbo", [change], guard(app, SCOPE))
    except BucketDown:
        life = get_life(app, SCOPE, "nimbo")
        assert [life.is_withdrawn(card) for card in vault.cards()] == [True], "so no prompt shows it meanwhile"
        writing.settle(app, SCOPE, "nimbo", life, [vault])
    assert [card.title for card in vault.cards()] == ["Money"] * (forgotten == "other")


def test_turns_that_no_prompt_reads_are_left_to_a_job_which_saves_its_place(stack, app, clock, monkeypatch):
    monkeypatch.setattr(sweep, "_LATEST_TURNS", 3)
    monkeypatch.setattr(earlier_turns, "_PAGE", 2)
    monkeypatch.setattr(Run, "has_time", False)
    cited = remember(app, "secret").cited
    for number in range(8):
        clock.advance(timedelta(hours=1))
        cited, now = asked(app, cited), app.now()
        reply = Reply(speaker="echo", name="Echo", text="Hm.", **dict(cited))
        turn = Turn(conversation=CHAT, stamp=int(now.timestamp() * 1e6), event=str(number), time=now, replies=(reply,))
        app.table.put(turn_key(SCOPE, CHAT, turn.stamp), turn)
    forget(app, SCOPE, ["secret"])
    assert [len(turn.replies) for turn in recent_turns(app, SCOPE, CHAT)] == [1] * 5 + [0] * 3
    undone = Shelf.REMINDER.key(SCOPE, "brought back")
    app.table.put(undone, Derived(sources=("secret",)))
    stack.drain()
    assert app.table.get(undone, Record)
    assert [turn.removed for turn in recent_turns(app, SCOPE, CHAT)] == ["forgotten"] * 8
    assert not origins_since(app, SCOPE, EVER)


def test_a_longer_history_adds_no_work_in_the_table():
    short, long = (cost_of_an_unsend(REAL_TURNS + more)[0] for more in (20, 200))
    assert short == long
