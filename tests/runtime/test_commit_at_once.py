"""Plain talk is recorded in one transaction, from what was read before the model. Whatever came between must stand."""

from contextlib import contextmanager

import pytest

from kodama.aws.keys import Roster, Shelf
from kodama.aws.snapshot import Snapshot
from kodama.aws.transaction import Transaction
from kodama.conversation.friend_book import Page
from kodama.conversation.talk import change_talk, get_talk
from kodama.conversation.turns import recent_turns
from kodama.forgetting.memories import forget
from kodama.memory import changes, store
from kodama.memory.model import Memory
from kodama.records import Record
from tests.rig.world import World
from tests.watching import writes_to

NEWS = "I signed the lease on the shop."


@pytest.fixture
def world():
    with World("line", "en") as world:
        yield world


@pytest.fixture
def aki(world):
    return world.person("/cast gonroku", "Hello")


def say_overtaken(world, aki, rival):
    """Calls `rival` with the new memory's id, just before the transaction."""
    ran = []

    @contextmanager
    def watch(call):
        if not ran and writes_to("handled")(call) and writes_to("memory")(call):
            puts = (step["Put"]["Item"] for step in call.params["TransactItems"] if "Put" in step)
            ran.extend(item["sk"]["S"] for item in puts if item["pk"]["S"].startswith("memory#"))
            rival(*ran)
        yield

    world.stack.watchers.append(watch)
    reply = world.say(aki, NEWS)
    assert ran
    assert len(reply.prompts) == 1
    assert not list(world.stack.app.table.items(Shelf.RECEIPT.of(aki.scope)))


def stored(world, aki):
    """How many memories and turns hold the message."""
    app = world.stack.app
    kept = store.everything(app, aki.scope), recent_turns(app, aki.scope, aki.place.conversation)
    return tuple(sum(it.text == NEWS for it in records) for records in kept)


def test_it_leaves_what_the_separate_steps_would(monkeypatch):
    def left():
        with World("line", "en") as world:
            aki, table = world.person("/cast gonroku", "Hello", NEWS), world.stack.app.table
            partitions = (*(shelf.of(aki.scope) for shelf in Shelf), *(roster.partition for roster in Roster))
            return [item | {"rev": ""} for partition in partitions for item in table.items(partition)]

    at_once = left()
    monkeypatch.setattr("kodama.runtime.pipeline.commit_at_once", lambda *_: False)
    assert at_once == left()


def test_a_change_to_the_conversation_stands(world, aki):
    app = world.stack.app
    say_overtaken(world, aki, lambda _: change_talk(app, aki.place, lambda talk: talk.but(mode="journal")))
    assert (get_talk(app, aki.place).mode, stored(world, aki)) == ("journal", (1, 1))


def test_a_change_to_a_page_stands(world, aki):
    table, key = world.stack.app.table, Shelf.PAGE.key(aki.scope, aki.scope)
    say_overtaken(world, aki, lambda _: table.update(key, Page, lambda page: page.but(profile="A florist")))
    assert (table.get(key, Page).profile, stored(world, aki)) == ("A florist", (1, 1))


def test_another_writers_log_entry_stands(world, aki):
    app = world.stack.app
    other = Memory(id="other", scope=aki.scope, person="", time=app.now(), text="It snowed.")
    say_overtaken(world, aki, lambda _: store.add(app, [other]))
    assert (changes.newest(app, aki.scope, 2)[1].ids, stored(world, aki)) == (("other",), (1, 1))


def test_a_log_that_has_been_emptied_starts_again(world, aki):
    app = world.stack.app
    log = [key for key, _ in app.table.entries(Shelf.LOG.of(aki.scope), changes.Entry)]
    say_overtaken(world, aki, lambda _: app.table.delete_many(log))
    assert changes.head(app, aki.scope).position == 1


def test_a_message_that_is_forgotten_meanwhile_is_not_stored(world, aki):
    say_overtaken(world, aki, lambda memory: forget(world.stack.app, aki.scope, [memory]))
    assert stored(world, aki) == (0, 0)


def test_a_forgetting_that_has_only_begun_keeps_the_memory_out(world, aki):
    table = world.stack.app.table
    say_overtaken(world, aki, lambda memory: table.put(Shelf.FORGOTTEN.key(aki.scope, memory), Record()))
    assert stored(world, aki)[0] == 0


def test_a_write_that_could_not_wait_for_the_commit_is_refused(app):
    with pytest.raises(TypeError, match="update_item"):
        Transaction(app.table, Snapshot()).add(Shelf.LIMIT.key("anyone"), {"count": 1})
