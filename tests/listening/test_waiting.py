from contextlib import ExitStack
from datetime import timedelta

import pytest

from kodama.actions import Attempt
from kodama.features.listening.sleep_slots import (
    CONVERSATION_SECONDS_A_DAY,
    SLOTS,
    STACK_SECONDS_A_DAY,
    reserve_sleep_slot,
)
from kodama.messages.incoming import Incoming, Kind, Place
from kodama.runtime.loading import load_context
from kodama_cli.local.deliveries import sources_of


@pytest.fixture
def asking(app):
    def ask(room, seconds=10, *, alone=True):
        task = Incoming("task", Kind.TASK, Place("discord", room, private=False), app.now())
        return reserve_sleep_slot(
            load_context(app, task, Attempt(app.now() + timedelta(seconds=90), alone=alone)), seconds
        )

    return ask


@pytest.fixture
def waits(asking, clock):
    def wait(room, seconds=10, *, using=None, alone=True):
        with asking(room, seconds, alone=alone) as granted:
            clock.sleep((seconds if using is None else using) * granted)
            return granted

    return wait


def test_a_task_that_shares_its_batch_may_not_wait(waits):
    assert not waits("a", alone=False)
    assert waits("a")


def test_waiting_takes_at_most_half_of_the_reply_functions_places(stack, asking, waits):
    places = next(source.concurrency for source in sources_of(stack.template) if source.arn)
    with ExitStack() as waiting:
        granted = [waiting.enter_context(asking(str(room))) for room in range(places)]
    assert sum(granted) == SLOTS <= places / 2
    assert waits("a")


def test_the_seat_of_a_killed_function_comes_free(asking, waits, clock):
    with asking("a"), asking("b"):
        assert not waits("c")
        clock.sleep(90)
        assert waits("c")


def test_one_conversation_cannot_use_up_the_stacks_day(waits, clock):
    assert waits("a", CONVERSATION_SECONDS_A_DAY)
    assert not waits("a")
    assert waits("b", STACK_SECONDS_A_DAY - CONVERSATION_SECONDS_A_DAY)
    assert not waits("c")
    clock.advance(timedelta(days=1))
    assert waits("a")


def test_unused_time_is_given_back(waits):
    assert waits("a", CONVERSATION_SECONDS_A_DAY, using=5)
    assert not waits("a", CONVERSATION_SECONDS_A_DAY - 4)
    assert waits("a", CONVERSATION_SECONDS_A_DAY - 5)
