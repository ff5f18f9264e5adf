import threading
from contextlib import contextmanager
from datetime import timedelta
from io import BytesIO
from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest

from kodama.people.model import Privacy
from kodama_cli.local.stack import Killed

REPLY = "That sounds like a good day."
FRAME_BYTES, FRAME_MILLISECONDS = 144, 24


@pytest.fixture
def speech_limits():
    return {}


@pytest.fixture
def environ(speech_limits):
    return dict(speech_limits)


@pytest.fixture(autouse=True)
def _a_talkative_model(model):
    model.transcript = "I walked to the zebra crossing."
    model.respond = lambda _request: {"reply": REPLY}


@pytest.fixture
def polly(stack):
    """The text and the voice of each request to Polly."""
    asked = []

    @contextmanager
    def watcher(call):
        if call.service == "polly":
            asked.append((call.params["Text"], call.params["VoiceId"]))
        yield

    stack.watchers.append(watcher)
    return asked


@pytest.fixture
def fetch(stack):
    return lambda sound, **headers: stack.request("GET", urlsplit(sound.url).path, headers, b"")


@pytest.fixture
def files(app):
    return lambda: app.bucket.versions("audio/")


@pytest.fixture
def listener(aki):
    aki.say("/voice on")
    return aki


@pytest.fixture
def on_the_phone(english, on_line):
    aki = on_line.person()
    aki.say("/voice on")
    return aki


@pytest.mark.parametrize(
    ("request_", "reply", "voice"),
    [("turn on spoken replies", REPLY, "Brian"), ("声で返事して", "そいつは、いい一日だったな。", "Takumi")],
)
def test_a_voice_message_is_answered_aloud_in_the_characters_voice(
    platform, model, polly, fetch, request_, reply, voice
):
    aki = platform.person()
    aki.say("/cast gonroku")
    aki.say(request_)
    model.respond = lambda _request: {"reply": reply}
    heard = aki.send_voice(b"sound")
    [sound] = heard.sounds
    assert (heard.text, heard.pushed, polly) == (reply, False, [(reply, voice)])
    mp3 = sound.content or fetch(sound).body
    assert mp3.startswith(b"\xff\xf3")
    if platform.name == "line":
        assert sound.milliseconds == len(mp3) // FRAME_BYTES * FRAME_MILLISECONDS
        assert len(sound.url) < 200
    assert not aki.say("And this one is typed.").sounds


def test_the_switch_is_offered_once_and_only_in_private(aki, polly, on_discord):
    assert "Answer aloud" in aki.send_voice(b"sound").buttons
    assert aki.send_voice(b"sound").text == REPLY
    assert on_discord.person("Ben").send_voice(b"sound", on_discord.room()).text == REPLY
    assert not polly


def test_the_offers_button_and_the_settings_both_work(aki):
    aki.send_voice(b"sound")
    assert "only silence" in aki.press("Answer aloud").text
    assert aki.send_voice(b"sound").sounds
    aki.say("/settings")
    aki.press("Spoken replies")
    aki.press("Text only")
    heard = aki.send_voice(b"sound")
    assert (heard.text, heard.sounds) == (REPLY, [])


def test_someone_in_distress_is_offered_nothing(aki, model):
    model.transcript = "I want to kill myself."
    assert "Answer aloud" not in aki.send_voice(b"sound").buttons
    model.transcript = "I am still here."
    assert "Answer aloud" not in aki.send_voice(b"sound").buttons


def test_a_request_that_a_model_reads_can_be_undone(aki, ask, inside):
    ask(aki, "I'd love to hear you talk back when I record something", "voice", text="on")
    assert inside.person(aki.scope).spoken_replies
    aki.press("Undo")
    assert not inside.person(aki.scope).spoken_replies


def test_a_wrong_argument_changes_nothing(listener, inside):
    assert "/voice on or /voice off" in listener.say("/voice loud").text
    assert inside.person(listener.scope).spoken_replies


def test_a_trio_is_one_file_in_three_voices(listener, polly, fetch):
    listener.say("/cast lenora")
    [one] = listener.send_voice(b"sound").sounds
    listener.say("/cast gonroku lenora nimbo")
    heard = listener.send_voice(b"sound")
    [three] = heard.sounds
    assert len(heard.bubbles) == 3
    assert sorted(voice for _, voice in polly[1:]) == ["Amy", "Brian", "Kevin"]
    assert len(three.content or fetch(three).body) == 3 * len(one.content or fetch(one).body)


@pytest.mark.parametrize("cast", ["lenora", "lenora nimbo"])
def test_in_a_discord_room_the_file_joins_the_last_message(english, on_discord, files, cast):
    aki, room = on_discord.person(), on_discord.room()
    aki.say(f"/cast {cast}", room)
    aki.say("/voice on", room)
    heard = aki.send_voice(b"sound", room)
    assert heard.sounds == [heard.messages[-1].sound]
    assert not files()


@pytest.mark.parametrize("speech_limits", [{f"KODAMA_{who}_DAILY_SPEECH": "60"} for who in ("PERSON", "STACK")])
def test_the_daily_limit_is_hard_and_shows_in_the_usage(listener, polly, clock):
    answers = [listener.send_voice(b"sound") for _ in range(3)]
    assert [(it.text, len(it.sounds)) for it in answers] == [(REPLY, 1), (REPLY, 1), (REPLY, 0)]
    assert len(polly) == 2
    usage = listener.say("/usage").text
    assert "Read aloud today: 56 of" in usage
    assert " 4 are left" in usage
    clock.sleep(86400)
    assert listener.send_voice(b"sound").sounds


@pytest.mark.parametrize("speech_limits", [{"KODAMA_STACK_DAILY_SPEECH": "0"}])
def test_the_owner_can_turn_it_off(aki):
    assert aki.send_voice(b"sound").text == REPLY
    assert "has turned spoken replies off" in aki.say("/voice on").text


def test_when_polly_fails_the_text_comes_and_nothing_is_charged(listener, outage):
    with outage("polly"):
        heard = listener.send_voice(b"sound")
    assert (heard.text, heard.sounds) == (REPLY, [])
    assert "Read aloud today: 0 of" in listener.say("/usage").text


@pytest.mark.parametrize("service", ["s3", "dynamodb"])
def test_when_the_file_cant_be_kept_the_text_comes(on_the_phone, outage, files, service):
    with outage(service, lambda call: call.operation.startswith(("Put", "Transact")) and _is_about_audio(call)):
        heard = on_the_phone.send_voice(b"sound")
    assert (heard.text, heard.sounds, files()) == (REPLY, [], [])


def _is_about_audio(call):
    return str(call.params.get("Key")).startswith("audio/") or "'audio#" in str(call.params)


def test_the_text_doesnt_wait_for_a_slow_polly(listener, platform, stack, limits):
    limits.audio_seconds = 0.01
    sent, shown_first = threading.Event(), []

    @contextmanager
    def slow(call):
        if call.service == "polly":
            sent.wait(20)
            shown_first.append(REPLY in platform.standin.texts(listener.id))
        elif call.function and REPLY in platform.standin.texts(listener.id):
            sent.set()
        yield

    stack.watchers.append(slow)
    heard = listener.send_voice(b"sound")
    assert (heard.text, heard.sounds, shown_first) == (REPLY, [], [True])
    assert "Read aloud today: 28 of" in listener.say("/usage").text


def test_when_line_refuses_the_audio_the_text_keeps_its_sender(on_the_phone, line):
    on_the_phone.say("/cast lenora")
    line.fail("message/reply", 400, {"message": "The request body has 1 error(s)"})
    heard = on_the_phone.send_voice(b"sound")
    assert (heard.bubbles, heard.sounds, heard.pushed) == ([("Lenora", REPLY)], [], False)


@pytest.mark.parametrize("status", [403, 413, 500])
def test_when_discord_refuses_the_file_the_text_stays(english, on_discord, discord, stack, status):
    aki, room = on_discord.person(), on_discord.room()
    aki.say("/cast lenora nimbo", room)
    aki.say("/voice on")
    discord.fail("PATCH /api/v10/webhooks/" + _webhook_after(aki, room, discord), status)
    heard = aki.send_voice(b"sound", room)
    assert (len(heard.bubbles), heard.sounds, list(stack.crashes)) == (2, [], [])


def _webhook_after(user, room, discord):
    user.say("Hello, both.", room)
    return discord.channels[room.id].webhooks[0]["id"]


def test_a_send_that_is_tried_again_on_line_uses_the_same_file(on_the_phone, line, polly):
    line.fail("message/reply", 500, times=3)
    heard = on_the_phone.send_voice(b"sound")
    assert (heard.text, len(heard.sounds), len(polly)) == (REPLY, 1, 1)


def test_a_push_that_is_repeated_without_its_audio_is_not_shown_twice(on_the_phone, line, stack, outage):
    line.fail("message/reply", 400, {"message": "The request body has 1 error(s)"}, times=100)
    line.drop_answer("message/push", times=3)
    with outage("s3", lambda call: call.operation == "GetObject" and _is_about_audio(call)):
        heard = on_the_phone.send_voice(b"sound")
    assert (heard.text, len(heard.sounds)) == (REPLY, 1)
    assert [len(call.json["messages"]) for call in line.calls_to("message/push")] == [2, 2, 2, 1]


@pytest.mark.sqlite(reason="it answers some fifty messages, each of them twice")
def test_a_crash_at_any_call_neither_doubles_the_answer_nor_pays_twice(listener, stack, polly):
    calls_left, crashed = 0, True

    @contextmanager
    def dying(call):
        nonlocal calls_left, crashed
        yield
        if call.function == "reply" and (calls_left := calls_left - 1) == 0:
            crashed = True
            raise Killed

    stack.watchers.append(dying)
    for position in range(1, 200):
        calls_left, crashed = position, False
        polly.clear()
        heard = listener.send_voice(b"sound")
        assert (heard.text, len(heard.sounds) <= len(polly) <= 1) == (REPLY, True), position
        if not crashed:
            break
    assert 20 < position < 199
    assert heard.sounds


def test_a_file_is_served_in_ranges_and_only_at_its_own_address(on_the_phone, stack, fetch):
    [sound] = on_the_phone.send_voice(b"sound").sounds
    whole, path = fetch(sound), urlsplit(sound.url).path
    assert (whole.headers["content-type"], whole.headers["cache-control"]) == ("audio/mpeg", "no-store")
    for wanted, part in [("0-1", slice(2)), ("100-", slice(100, None)), ("-10", slice(-10, None))]:
        answer = fetch(sound, Range=f"bytes={wanted}")
        assert (answer.status, answer.body) == (206, whole.body[part])
    assert fetch(sound, Range="bytes=0-1").headers["content-range"] == f"bytes 0-1/{len(whole.body)}"
    assert [fetch(sound, Range=it).status for it in ("bytes=99999999-", "bytes=-0", "pages=1")] == [416, 416, 200]
    for other in (f"{path[:-36]}{'0' * 32}.mp3", path.replace("-", "0-"), path[:-4]):
        assert stack.request("GET", other, {}, b"").status == 404


def test_a_file_is_gone_within_a_day(on_the_phone, stack, fetch, files):
    [sound] = on_the_phone.send_voice(b"sound").sounds
    stack.advance(timedelta(hours=21))
    assert fetch(sound).status == 200
    stack.advance(timedelta(hours=1, minutes=1))
    assert (fetch(sound).status, len(files())) == (404, 1)
    stack.advance(timedelta(hours=1))
    assert not files()


def test_forgetting_a_message_removes_its_answers_audio_and_no_other(on_the_phone, line, model, fetch, files):
    [earlier] = on_the_phone.send_voice(b"sound").sounds
    model.transcript = "The key is under the mat."
    [sound] = on_the_phone.send_voice(b"sound").sounds
    unsend = line.event("unsend", on_the_phone.id, unsend={"messageId": on_the_phone.last_request.message_id})
    on_the_phone.send(line.signed(unsend))
    assert (fetch(earlier).status, fetch(sound).status, len(files())) == (200, 404, 1)


def test_forgetting_what_an_answer_drew_on_removes_its_audio(on_the_phone, inside, files):
    on_the_phone.say("I saw a zebra at the crossing.")
    [memory] = inside.memories(on_the_phone.scope)
    assert on_the_phone.send_voice(b"sound").sounds
    inside.forget(on_the_phone.scope, [memory.id])
    assert not files()


def test_a_forgetting_just_before_the_upload_leaves_no_file(on_the_phone, stack, inside, files):
    on_the_phone.say("I saw a zebra at the crossing.")
    memories = [memory.id for memory in inside.memories(on_the_phone.scope)]
    overtaken = []

    @contextmanager
    def forgetting(call):
        if call.operation == "PutObject" and _is_about_audio(call) and not overtaken:
            overtaken.append(call.params["Key"])
            inside.forget(on_the_phone.scope, memories)
        yield

    stack.watchers.append(forgetting)
    assert on_the_phone.send_voice(b"sound").text == REPLY
    assert overtaken[0] not in [file.path for file in files()]


def test_erasure_removes_the_audio_in_private_and_in_rooms(on_the_phone, on_line, line, inside, files):
    room = on_line.room()
    on_the_phone.send_voice(b"sound")
    asked = on_the_phone.say("Hello there, everyone.", room).messages[0].id
    voice = line.message(on_the_phone.id, {"type": "audio", "quotedMessageId": asked}, room.place)
    line.contents[voice.message_id] = b"sound", "audio/mp4"
    on_the_phone.send(voice, room)
    assert len(files()) == 2
    inside.erase_person(inside.person(on_the_phone.scope))
    assert not files()


def test_with_privacy_off_no_file_is_kept(listener, platform, inside, files):
    inside.change_person(listener.scope, privacy=Privacy.OFF)
    assert bool(listener.send_voice(b"sound").sounds) == (platform.name == "discord")
    assert ("keep nothing" in listener.say("/voice").text) == (platform.name == "line")
    assert not files()


def test_an_export_holds_the_switch_and_no_audio(on_the_phone, app):
    on_the_phone.send_voice(b"sound")
    on_the_phone.say("/export")
    [packed] = (it.path for it in app.bucket.listing("exports/") if it.path.endswith(".zip"))
    with ZipFile(BytesIO(app.bucket.get(packed).body)) as archive:
        exported = "".join(name + archive.read(name).decode() for name in archive.namelist())
    assert '"spoken_replies":true' in exported.replace(" ", "")
    assert ".mp3" not in exported
