"""The reply function dies after each of its AWS calls in turn, and the message is delivered again."""

from contextlib import contextmanager
from itertools import count

import pytest

from kodama.personas import transfer
from kodama_cli.local.stack import Killed
from tests.cards.test_cards import card
from tests.owner.test_cards_in_chat import CARDS, OTHER_MIO
from tests.owner.test_describing import sheets
from tests.owner.test_inviting import code_in, codes


@pytest.fixture
def at_every_call(stack):
    """Yields a context for each call, until one outlasts the work that is done in it."""

    def contexts():
        for fatal in count(1):
            calls = count(1)

            @contextmanager
            def dying(call, calls=calls, fatal=fatal):
                yield
                if call.function == "reply" and next(calls) == fatal:
                    raise Killed

            @contextmanager
            def watching(dying=dying):
                stack.watchers.append(dying)
                yield
                stack.watchers.remove(dying)

            yield watching
            if next(calls) <= fatal:
                assert fatal > 10
                return

    return contexts()


@pytest.mark.parametrize("fragile", ["send", "Add", "Undo"])
def test_a_card_is_added_once_and_wholly_undone(phone, app, added, at_every_call, fragile):
    def step(name, dying):
        def do():
            return phone.send_file("mio.png", CARDS["mio.png"]) if name == "send" else phone.press(name)

        if name != fragile:
            return do()
        with dying():
            return do()

    for dying in at_every_call:
        step("send", dying)
        step("Add", dying)
        assert (added(), len(transfer.pull(app, "mio"))) == (["mio"], 4)
        assert "Undone" in step("Undo", dying).text
        assert not added()


def test_a_replaced_character_always_comes_back(phone, app, at_every_call):
    phone.send_file("mio.json", card())
    phone.press("Add")
    before = transfer.pull(app, "mio")
    for dying in at_every_call:
        phone.send_file("new.json", OTHER_MIO)
        with dying():
            phone.press("Replace")
        assert transfer.pull(app, "mio") != before
        phone.press("Undo")
        assert transfer.pull(app, "mio") == before


def test_a_rewrite_is_shown_and_can_be_added(model, phone, added, at_every_call):
    model.script(*[sheets()] * 300)
    phone.say("/character a lighthouse keeper")
    for dying in at_every_call:
        with dying():
            assert phone.press("Write it again").text.count("Wipe your boots.") == 1
    phone.press("Add")
    assert added() == ["maren"]


def test_each_invitation_makes_one_code(owner, app, at_every_call):
    for asked, dying in enumerate(at_every_call, 1):
        with dying():
            assert code_in(owner.say("/invite"))
        assert len(codes(app)) == asked
