"""A message from the chat page, with a fault or a forgetting at each call in turn."""

import pytest

from kodama.aws.keys import Shelf
from kodama.chat.recording import memory_id
from kodama.forgetting import memories as forgetting
from kodama.pages.conversation import Conversation
from kodama.pages.history import read_history
from tests.simulation.faulting import holdings
from tests.simulation.faulting.shortcuts import shortcuts
from tests.simulation.faulting.weather import Fault, OneFault, Overtaking, Weather
from tests.simulation.faulting.world import new_world

WORD = "xylophone"


def play(weather, text):
    """Returns the history, and everything that is stored."""
    with shortcuts(), new_world(0, weather, {"OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""}) as world:
        app = world.stack.app
        conversation = Conversation(app, world.open("line", "echo").users[0].account, "en")
        place, first = conversation.place, conversation.send_from_a_page(f"I hid a {WORD}.", signed_in=True)
        world.wait(5)

        def forget():
            forgetting.forget(app, place.scope, [memory_id(place, first)])

        weather.rival = lambda: world.running.invoke("owner", forget)
        conversation.send_from_a_page(text, signed_in=True)
        weather.calm = False
        world.wait(5)
        weather.calm = True
        world.wait(600)
        conversation.send_from_a_page("/timezone", signed_in=True)
        world.wait(5)
        assert not world.stack.denials
        left = holdings.on_shelf(app, Shelf.OUTBOX, place.scope)
        return read_history(app, place, 40).entries, left, holdings.everything(app)


def writes_of(text):
    play(weather := Weather(), text)
    positions = [position for position, call in enumerate(weather.calls) if call.writes]
    assert len(positions) > 5
    return positions


@pytest.mark.parametrize("fault", [Fault.ERROR, Fault.DEATH])
def test_after_a_fault_the_message_and_its_answer_are_there_once(fault):
    for position in writes_of("/memories"):
        entries, outbox, _ = play(OneFault(position, fault), "/memories")
        [entry] = [it for it in entries if it.message == "/memories"]
        assert [WORD in bubble.text for bubble in entry.bubbles] == [True], position
        assert not any(it.is_awaited for it in entries), position
        assert WORD not in outbox, position


@pytest.mark.parametrize("text", ["/memories", "What did I hide?"])
def test_a_forgetting_that_overtakes_it_leaves_none_of_the_words(text):
    for position in writes_of(text):
        entries, _, stored = play(Overtaking(position, None), text)
        assert [where for where, held in stored.items() if WORD in held] == [], position
        assert not any(it.is_awaited for it in entries), position
