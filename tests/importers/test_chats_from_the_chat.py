"""Other apps' chats, sent from a phone."""

import pytest

from kodama.memory import store
from kodama.texts import say
from tests.importers.helpers import zipped

CHAT = "3/14/25, 9:05 AM - Ken: I moved house.\n3/14/25, 9:07 PM - Yui: Where to?\n"


@pytest.fixture(params=["en", "ja"])
def language(request):
    return request.param


@pytest.fixture
def environ(language):
    return {"KODAMA_LANGUAGE": language}


def test_a_whatsapp_zip_is_asked_about_and_imported(platform, language, app):
    aki = platform.person("Aki")
    aki.send_file("WhatsApp Chat - Ken.zip", zipped({"_chat.txt": CHAT, "2025-03-01.txt": "Ken's diary"}))
    assert say(language, "formats.whatsapp") in aki.press("Yui").text
    aki.press(say(language, "uploads.yes_button"))
    kept = [(it.speaker, bool(it.person)) for it in store.everything(app, aki.scope) if it.import_id]
    assert kept == [("Ken", False), ("Yui", True)]


def test_an_unknown_chat_is_refused_with_what_to_do(platform, language, app):
    answer = platform.person("Aki").send_file("talk.txt", b"2025-03-14\nKen: I moved.\nYui: Where?\nKen: Kobe.")
    assert say(language, "chat_exports.some_chat", file="talk.txt") in answer.text
    assert not app.bucket.versions("uploads/")
