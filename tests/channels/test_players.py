import pytest

from kodama.messages.incoming import Incoming
from kodama.messages.outgoing import Button
from kodama.runtime.wiring import current_app
from tests.channels.outgoing import notice


@pytest.fixture(autouse=True)
def parrot(stack):
    def handler(event, context):
        for record in event["Records"]:
            incoming = Incoming.from_json(record["body"])
            channel = current_app().channel(incoming.place)
            photos = [channel.download(one, max_bytes=100)[0].decode() for one in incoming.attachments]
            channel.send(incoming, notice(f"got {incoming.text}{''.join(photos)}", Button(label="Why", command="/why")))
        return {"batchItemFailures": []}

    stack.handlers["reply"] = handler


def test_a_person_talks_and_presses_a_button(platform):
    aki = platform.person("Aki")
    heard = aki.say("hello\n*there*")
    assert (heard.text, heard.buttons, heard.pushed) == ("got hello\n*there*", {"Why": "/why"}, False)
    assert aki.press("Why").text == "got /why"
    assert not aki.heard()


def test_a_button_in_a_room_is_answered_there(platform):
    aki, ben, room = platform.person("Aki"), platform.person("Ben"), platform.room()
    assert aki.say("hello", room=room).text == "got hello"
    assert ben.heard(room).text == "got hello"
    assert aki.press("Why").ephemeral == (platform.name == "discord")
    assert ben.heard(room).text == ("" if platform.name == "discord" else "got /why")


def test_a_photo_can_be_downloaded(platform):
    assert platform.person().send_photo(b"pixels").text == "got pixels"
