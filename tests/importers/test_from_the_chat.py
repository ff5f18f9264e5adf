"""A file sent in a chat. The clock starts on 10 June 2026."""

import re
from datetime import timedelta

import pytest

from kodama.features.imports import reading
from kodama.features.imports.uploads import actions
from kodama.memory import store
from kodama.people.directory import get_person
from kodama.texts import say
from tests.importers.helpers import zipped

CHAT = (
    "2024/06/10(月)\n9:05\tKen\tI got divorced last month.\n21:07\tYui\tI planted a fig tree by the gate.\n"
    "\n2025/03/15(土)\n8:00\tYui\tBought new shoes.\n8:01\tKen\t[Sticker]\n"
).encode()
DIARY = b"date,text\n2025-03-14,Walked to the river.\n2025-03-15,Bought new shoes.\n2025-03-16,Rested.\n"
SAID = ["Walked to the river.", "Bought new shoes.", "Rested."]


@pytest.fixture(params=["en", "ja"])
def language(request):
    return request.param


@pytest.fixture
def environ(request):
    chosen = getattr(request.node, "callspec", None) and request.node.callspec.params.get("language")
    return {"KODAMA_LANGUAGE": chosen or "en"}


@pytest.fixture
def aki(platform):
    return platform.person("Aki")


@pytest.fixture
def phone(on_line):
    return on_line.person("Aki")


@pytest.fixture
def imported(app):
    return lambda user: [it for it in store.everything(app, user.scope) if it.import_id]


@pytest.fixture
def in_the_background(monkeypatch):
    monkeypatch.setattr(actions, "_READ_AT_ONCE", 0)
    monkeypatch.setattr(reading, "PART_ROWS", 1)


def files(app):
    return app.bucket.versions("uploads/")


def downloads(standin):
    return [it for it in standin.calls if it.path.endswith("/content") or "/attachments/" in it.path]


def test_a_chat_is_asked_about_shown_imported_and_undone(aki, language, app, imported, stored):
    def press(key, **values):
        return aki.press(say(language, f"uploads.{key}_button", **values))

    asked = aki.send_file("chat.txt", CHAT)
    assert list(asked.buttons)[:2] == ["Ken", "Yui"]
    preview = aki.press("Yui").text
    assert say(language, "formats.line") in preview
    assert say(language, "uploads.whose", me="Yui", own=2) in preview
    assert ("fig tree" in preview, "new shoes" in preview, "2024" in preview, "2025" in preview) == (True,) * 4
    assert not imported(aki)

    done = press("yes").text
    assert say(language, "uploads.done", name="chat.txt", added=3) in done
    assert say(language, "uploads.on_this_day", year=2024, quote="I planted a fig tree by the gate.") in done
    assert [(it.speaker, bool(it.person)) for it in imported(aki)] == [("Ken", False), ("Yui", True), ("Yui", True)]
    assert not files(app)

    press("undo")
    assert imported(aki)
    assert say(language, "uploads.undone") in press("take_out").text
    assert "fig tree" not in stored()


def test_the_questions_that_follow_are_answered_from_the_import(aki, language):
    entries = ("Walked to the river.", "Bought new shoes.", "Planted a fig tree.")
    aki.send_file("a.csv", "\n".join(f"2025-0{n}-14,{text}" for n, text in enumerate(entries, 1)).encode())
    *questions, _ = aki.press(say(language, "uploads.yes_button")).buttons.values()
    assert [text in aki.say(question).text for question, text in zip(questions, entries, strict=True)] == [True] * 3


def test_the_order_of_day_and_month_is_asked(aki, imported):
    asked = aki.send_file("diary.csv", b"date,text\n03/04/2025,Walked.\n")
    assert "03/04/2025" in asked.text
    aki.press(next(label for label in asked.buttons if "Apr" in label))
    aki.press("Import")
    assert [f"{it.time:%m-%d}" for it in imported(aki)] == ["04-03"]


def test_undated_pages_are_left_out_only_by_leave(aki):
    assert "README.md" in aki.send_file("a.zip", zipped({"README.md": "Hi", "2025-03-14.md": "Ran", "a.jpg": ""})).text
    preview = aki.press("Leave them out").text
    assert ("1 with no date" in preview, ".jpg × 1" in preview) == (True, True)


def test_answers_can_be_typed_and_a_wrong_name_put_right(aki, imported):
    aki.send_file("chat.txt", CHAT)
    assert "divorced" in aki.say("ken").text
    aki.press("That isn't me")
    aki.press("Yui")
    aki.say("Yes")
    assert {it.speaker for it in imported(aki) if it.person} == {"Yui"}


def test_other_talk_leaves_it_waiting(phone, imported):
    phone.send_file("diary.csv", DIARY)
    assert "Shall I import" not in phone.say("The weather is fine.").text
    phone.say("I want to import my diary")
    phone.press("Import")
    assert [it.text for it in imported(phone)] == SAID


def test_nothing_comes_twice_and_nothing_forgotten_comes_back(aki, imported):
    aki.send_file("diary.csv", DIARY)
    aki.press("Import")
    aki.say(f"/forget {imported(aki)[0].id}")
    assert "river" not in aki.send_file("later.csv", DIARY + b"2025-03-17,Swam.\n").text
    assert "New memories: 1." in aki.press("Import").text
    assert [it.text for it in imported(aki)] == [*SAID[1:], "Swam."]


@pytest.mark.parametrize("ending", ["cancel", "silence", "unsend", "erase"])
def test_a_file_that_is_not_confirmed_leaves_nothing(phone, line, stack, app, stored, ending):
    yes = phone.send_file("diary.csv", DIARY).buttons["Import"]
    sent = phone.last_request
    assert files(app)
    if ending == "silence":
        stack.advance(timedelta(hours=5))
    elif ending == "unsend":
        phone.send(line.signed(line.event("unsend", phone.id, unsend={"messageId": sent.message_id})))
    else:
        for command in ["cancel"] if ending == "cancel" else ["/erase", "/erase confirm"]:
            phone.say(command)
    assert not files(app)
    phone.say(yes)
    assert not store.everything(app, phone.scope)
    assert ending == "silence" or "river" not in stored()


def test_a_strangers_file_and_one_in_a_room_are_never_downloaded(platform, aki, app):
    platform.person("Mallory", paired=False).send_file("diary.csv", DIARY)
    aki.send_file("diary.csv", DIARY, platform.room(by=aki))
    assert not downloads(platform.standin)
    aki.send_file("diary.csv", DIARY)
    assert len(downloads(platform.standin)) == 1


def test_nobody_else_can_confirm_it(platform, aki, imported):
    ben = platform.person("Ben")
    assert "no longer have" in ben.say(aki.send_file("diary.csv", DIARY).buttons["Import"]).text
    assert not imported(ben) + imported(aki)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"date,text\n2025-13-45,Walked.", "line 2"), (b"PK\x03\x04", "damaged"), (b"date,text\n\x81\x81\x81", "UTF-8")],
)
def test_a_bad_file_is_refused_by_its_cause_and_deleted(aki, app, content, cause):
    refusal = aki.send_file("diary.csv", content).text
    assert cause in refusal
    assert " --" not in refusal
    assert not files(app)


def test_a_file_over_the_limit_is_not_fetched(phone, line):
    huge = line.message(phone.id, {"type": "file", "fileName": "all.zip", "fileSize": 10**9}, None)
    assert "over 100 MB" in phone.send(huge).text
    assert not downloads(line)


def test_on_discord_it_can_come_with_a_message(on_discord, discord):
    aki = on_discord.person()
    heard = aki.send(discord.attach(aki.id, DIARY, "text/csv", text="my diary"))
    assert heard.text.startswith("text.csv: Table")


def test_a_large_file_is_read_in_the_background(aki, in_the_background, imported):
    heard = aki.send_file("chat.txt", CHAT)
    assert ("Reading chat.txt" in heard.text, "Which of these" in heard.text) == (True, True)
    aki.say("Yui")
    assert "New memories: 3." in aki.press("Import").text


def test_undoing_in_words_waits_for_its_button(aki, imported):
    aki.send_file("diary.csv", DIARY)
    aki.press("Import")
    assert "diary.csv" in aki.say("undo the import").text
    assert imported(aki)
    aki.press("Take it out")
    assert not imported(aki)


@pytest.mark.parametrize(
    ("language", "day", "me"),
    [("en", "3 April", "I’m Yui"), ("en", "Apr 3rd, 2025", "yui"), ("ja", "４月３日", "私はYuiです")],
)
def test_every_button_can_be_typed_instead(phone, app, language, day, me):
    skip, not_me, yes = (say(language, f"uploads.{key}_button") for key in ("skip", "not_me", "yes"))
    for name, content, answers in (
        ("a.csv", b"date,text\n03/04/2025,Walked.\n", [day]),
        ("a.zip", zipped({"README.md": "Hi", "2025-05-14.md": "Ran"}), [skip]),
        ("b.zip", zipped({"README.md": "Hi", "2025-05-15.md": "Swam"}), ["はい" if language == "ja" else "yes"]),
        ("chat.txt", CHAT, ["Ken", not_me, me]),
    ):
        phone.send_file(name, content)
        for answer in (*answers, yes):
            phone.say(answer)
    zone = get_person(app, phone.person_id).zone
    own = [f"{it.time.astimezone(zone):%m-%d}" for it in store.everything(app, phone.scope) if it.person]
    assert sorted(own) == ["03-15", "04-03", "05-14", "05-15", "06-10"]


@pytest.mark.parametrize("talk", ["3/4", "I ran on 3 April and it rained", "5 April"])
def test_what_only_resembles_an_answer_is_talk(phone, talk):
    phone.send_file("a.csv", b"date,text\n03/04/2025,Walked.\n")
    assert "a.csv" not in phone.say(talk).text


def test_a_late_answer_counts_but_a_late_bare_yes_asks_again(phone, stack, imported):
    phone.send_file("chat.txt", CHAT)
    stack.advance(timedelta(hours=1))
    assert "as Yui" in phone.say("Yui").text
    stack.advance(timedelta(hours=1))
    assert ("Shall I import" in phone.say("ok").text, imported(phone)) == (True, [])
    phone.say("ok")
    assert imported(phone)


@pytest.mark.parametrize("ending", ["Import", "Cancel"])
def test_files_sent_in_a_row_are_all_come_back_to(phone, imported, ending):
    phone.send_file("diary.csv", DIARY)
    phone.send_file("chat.txt", CHAT)
    phone.send_file("more.csv", b"date,text\n2025-04-20,Swam.\n")
    assert "as Yui" in phone.say("Yui").text
    assert "Waiting for your answer: diary.csv, more.csv." in phone.press(ending).text
    for _ in range(2):
        phone.press("Next file")
        heard = phone.press("Import")
    assert ("Waiting" in heard.text, len(imported(phone))) == (False, 7 if ending == "Import" else 4)


def test_with_the_quota_spent_held_news_says_which_words_go_on(phone, line, language, in_the_background, imported):
    def obey(heard, key, **values):
        advice = say(language, key, **values)
        assert advice in heard.text
        return phone.say(re.search("[“「](.+?)[”」]", advice)[1])

    line.quota, hello = 0, {"en": "Hello there", "ja": "こんにちは"}[language]
    phone.send_file("diary.csv", DIARY)
    obey(phone.say(hello), "uploads.waiting", names="diary.csv")
    phone.press(say(language, "uploads.yes_button"))
    assert imported(phone)
    obey(phone.say(hello), "uploads.how_to_undo")
    phone.press(say(language, "uploads.take_out_button"))
    assert not imported(phone)


def test_old_buttons_say_what_is_true_now(aki, stack):
    buttons = aki.send_file("diary.csv", DIARY).buttons
    aki.press("Import")
    stack.advance(timedelta(hours=4))
    assert aki.say(buttons["Cancel"]).text == say("en", "uploads.not_waiting")
    buttons = aki.send_file("more.csv", b"date,text\n2025-04-20,Swam.\n").buttons
    for label in ("Import", "Undo the import", "Take it out"):
        aki.press(label)
    assert aki.say(buttons["Import"]).text == say("en", "uploads.was_undone", name="more.csv")


def test_a_yes_that_confirms_nothing_keeps_the_file_no_longer(phone, stack, app):
    phone.send_file("chat.txt", CHAT)
    assert "Which of these" in phone.say("yes").text
    stack.advance(timedelta(hours=5))
    assert not files(app)


def test_a_file_that_comes_while_the_table_is_down_is_taken_up_afterwards(aki, outage):
    with outage("dynamodb"):
        assert aki.send_file("diary.csv", DIARY).text == say("en", "chat.put_off")
    assert "Shall I import it?" in aki.say("Hello").text


def test_a_single_day_is_not_given_as_a_span(phone):
    assert "Entries: 1, on 20 Apr 2025." in phone.send_file("a.csv", b"date,text\n2025-04-20,Swam.\n").text


def test_a_word_about_the_file_does_not_lose_its_question(phone, imported):
    phone.send_file("chat.txt", CHAT)
    phone.say("This is my chat with a friend.")
    assert "as Yui" in phone.say("Yui").text
    for talk in ("That was a good year.", "yes", "no"):
        assert "chat.txt" not in phone.say(talk).text
    assert not imported(phone)
    phone.say("Import")
    assert imported(phone)


def test_talk_goes_on_with_a_file_waiting_and_the_table_down(phone, outage, model):
    phone.send_file("diary.csv", DIARY)
    model.script({"reply": "So it is."})
    with outage("dynamodb"):
        assert "So it is." in phone.say("The weather is fine.").text
