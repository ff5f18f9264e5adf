import threading
from contextlib import contextmanager
from datetime import timedelta

from kodama_cli.local.stack import Killed
from tests.watching import writes_to

NEWS = "I signed the lease on the shop."


def texts(inside, user):
    return [memory.text for memory in inside.memories(user.scope)]


def die_once(stack, when):
    @contextmanager
    def watcher(call):
        if call.function == "reply" and call.service == "dynamodb" and when(call) and watcher in stack.watchers:
            stack.watchers.remove(watcher)
            raise Killed
        yield

    stack.watchers.append(watcher)


def test_a_webhook_that_comes_again_after_the_queue_has_forgotten_it_is_handled_once(
    aki, platform, clock, model, inside
):
    aki.say(NEWS)
    clock.advance(timedelta(minutes=6))
    assert not aki.send(aki.last_request)
    assert platform.standin.texts(aki.id) == ["(scripted reply)"]
    assert (len(model.requests), texts(inside, aki)) == (1, [NEWS])


def test_a_crash_after_the_send_waits_one_visibility_timeout_and_repeats_nothing(
    aki, platform, stack, clock, model, inside
):
    die_once(stack, writes_to("turn"))
    sent = clock.now()
    aki.say(NEWS)
    # A reply on LINE leaves its message hidden only until the function must have ended.
    assert (clock.now() - sent) // timedelta(minutes=1) == {"line": 2, "discord": 9}[aki.place.channel]
    assert platform.standin.texts(aki.id) == ["(scripted reply)"]
    assert (len(model.requests), texts(inside, aki)) == (1, [NEWS])
    assert len(inside.turns(aki)) == 1


def test_the_last_attempt_only_apologises_and_the_next_message_is_still_answered(aki, platform, stack, outage, model):
    aki.say("/note first")
    poison = platform.standin.say(aki.id, "a long message that can never be stored, whatever is tried")

    def holds_poison(call):
        return "never be stored" in str(call.params) and writes_to("receipt")(call)

    with outage("dynamodb", holds_poison, "ValidationException", 400):
        platform.post(poison)
        model.requests.clear()
        heard = aki.say("/note second")
    assert [text.split(",")[0] for _, text in heard.bubbles] == ["Sorry", "Noted (other)."]
    assert not heard.pushed
    assert ["never be stored" in dead.text for dead in stack.dead_letters()] == [True]
    assert sum("never be stored" in request.text for request in model.requests) == 3


def test_a_slow_conversation_does_not_hold_up_another_in_its_batch(english, on_line, line, model, stack):
    slow, quick = on_line.person("Slow"), on_line.person("Quick")
    quick_has_its_answer = threading.Event()

    @contextmanager
    def watcher(call):
        if call.service == "dynamodb" and writes_to("turn")(call) and "quick one" in str(call.params):
            quick_has_its_answer.set()
        yield

    stack.watchers.append(watcher)
    model.respond = lambda request: {"reply": str("slow one" not in request.text or quick_has_its_answer.wait(20))}
    on_line.post(line.say(slow.id, "the slow one"))
    on_line.post(line.say(quick.id, "the quick one"))
    stack.drain()
    assert (slow.heard().text, quick.heard().text) == ("True", "True")


def test_an_expired_reply_token_is_followed_by_a_push(english, on_line, line, clock, stack):
    aki = on_line.person()
    on_line.post(line.say(aki.id, NEWS))
    clock.advance(timedelta(minutes=2))
    stack.drain()
    assert aki.heard().pushed


def test_with_the_push_quota_spent_the_answer_rides_once_on_the_next_reply(english, on_line, line, clock, stack, model):
    aki, line.used = on_line.person(), 200
    model.script({"reply": "Late."}, {"reply": "Prompt."}, {"reply": "Third."})
    on_line.post(line.say(aki.id, NEWS))
    clock.advance(timedelta(minutes=2))
    stack.drain()
    assert not aki.heard()
    assert aki.say("Are you there?").text == "Late.\nPrompt."
    assert aki.say("Good.").text == "Third."


def test_an_answer_outlasts_an_outage_of_the_platform(english, on_line, line, inside):
    aki = on_line.person()
    line.fail("POST /v2/bot/message/reply", 500, times=20)
    assert not aki.say(NEWS)
    assert texts(inside, aki) == [NEWS]
    line.recover()
    assert aki.say("What about the lease?").text.startswith("Noted. I have nothing on this yet.\nOn 10 Jun")


def test_line_shows_the_loading_animation_and_discord_quotes_the_question(english, on_line, on_discord):
    phone, desk = on_line.person(), on_discord.person()
    phone.say(NEWS)
    assert on_line.standin.loading == [phone.id]
    (message,) = desk.say(f"@everyone {NEWS}", on_discord.room()).messages
    assert (message.quote, message.pings, message.pushed) == (f"@everyone {NEWS}", (), False)


def test_a_burst_of_short_messages_gets_one_answer_that_covers_them_all(aki, platform, model, inside):
    for text in ("guess what", "I got the job"):
        platform.post(platform.standin.say(aki.id, text))
    assert aki.say("starting in May").text == "(scripted reply)"
    (request,) = model.requests
    assert all(text in request.text for text in ("guess what", "I got the job", "starting in May"))
    assert texts(inside, aki) == ["guess what", "I got the job", "starting in May"]


def test_with_the_table_down_a_known_person_is_answered_and_the_turn_is_stored_later(
    aki, model, outage, stack, stored, inside
):
    aki.say("/cast lenora")
    with outage("dynamodb"):
        heard = aki.say(NEWS)
        assert not aki.send(aki.last_request)
    assert heard.bubbles[0] == ("Lenora", "(scripted reply)")
    assert "can't reach my memories" in heard.text
    stack.advance(timedelta(hours=1))
    assert not aki.heard()
    assert (len(model.requests), texts(inside, aki)) == (1, [NEWS])
    assert not stack.app.bucket.versions("waiting/")


def test_what_waited_out_an_outage_is_stored_before_the_next_message(aki, outage):
    with outage("dynamodb"):
        aki.say(NEWS)
        assert "I've kept that" in aki.say("/note The rent is due on Fridays.").text
    heard = aki.say("Did I sign the lease?")
    assert {text for _, text in heard.bubbles} == {"Noted (money).", f"On 10 Jun 2026 I said:\n“{NEWS}”"}


def test_with_the_table_down_a_stranger_is_not_let_in(english, platform, model, outage):
    stranger = platform.person(paired=False)
    with outage("dynamodb"):
        assert "Sorry" in stranger.say(NEWS).text
    assert not model.requests


def test_with_the_table_down_a_discord_reply_sees_the_channel(english, on_discord, discord, model, outage):
    aki, room = on_discord.person(), on_discord.room()
    discord.write(aki.id, "The picnic moved to Sunday.", room.place)
    with outage("dynamodb"):
        aki.say("When is the picnic?", room)
    assert "The picnic moved to Sunday." in model.requests[-1].text


def test_with_s3_down_the_past_self_still_recalls(aki, outage, stack):
    aki.say(NEWS)
    stack.restart()
    with outage("s3"):
        assert NEWS in aki.say("Did I sign the lease?").text


def test_while_the_table_is_down_a_request_that_a_model_hears_waits_for_it(aki, model, outage, inside):
    aki.say("/cast lenora")
    request = {"do": "profile", "said": "I go by Akko", "which": "name", "text": "Akko"}
    model.respond = lambda asked: {"requests": [request] * ("go by Akko" in asked.text.rpartition("## ")[2])}
    with outage("dynamodb"):
        assert aki.say("I go by Akko").text == inside.text("en", "chat.put_off")
    assert "Akko" in aki.say("/profile").bubbles[-1].text
