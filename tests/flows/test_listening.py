from collections import Counter
from contextlib import nullcontext
from datetime import timedelta
from itertools import pairwise

import pytest

from kodama.aws.keys import Roster

MINUTE = timedelta(minutes=1)
# Discord's permission bits.
VIEW_CHANNEL, SEND_MESSAGES, READ_MESSAGE_HISTORY = 1 << 10, 1 << 11, 1 << 16


@pytest.fixture
def environ():
    return {"KODAMA_LANGUAGE": "en"}


@pytest.fixture
def aki(on_discord, model):
    model.respond = lambda _: {"reply": "An answer."}
    return on_discord.person("Aki")


@pytest.fixture
def room(on_discord, aki, inside):
    room = on_discord.room(by=aki)
    inside.choose(room.place, cast=("nimbo",))
    return room


@pytest.fixture
def slow(limits):
    """With no budget for fast polling."""
    limits.stack_sleep_seconds = 0


@pytest.fixture
def listening(slow, aki, room):
    aki.say("/listen on", room)
    return room


@pytest.fixture
def polls(discord, clock):
    """When each poll reached Discord."""
    times = []

    def note():
        call = discord.calls[-1]
        if call.method == "GET" and "after" in call.query:
            times.append(clock.now())

    discord.flask.before_request_funcs[None].append(note)
    return times


def gaps(times):
    return [round((later - earlier).total_seconds()) for earlier, later in pairwise(times)]


def test_a_dm_is_answered_with_the_typing_indicator(slow, aki, discord, stack, inside):
    discord.write(aki.id, "written before listening")
    aki.say("/聞いて オン")
    discord.write(aki.id, "I planted tomatoes")
    stack.advance(2 * MINUTE)
    assert [said.text for said in aki.heard().bubbles] == ["An answer."]
    assert len(discord.typing) == 1
    assert [memory.text for memory in inside.memories(aki.scope)] == ["I planted tomatoes"]


@pytest.mark.parametrize("call", ["mention", "reply", "name", "nothing"])
def test_a_channel_is_answered_only_when_called(listening, aki, discord, stack, call):
    aki.say("hello", listening)
    stack.advance(6 * MINUTE)  # Or the conversation would carry on without a call.
    how = {"mention": {"mention": True}, "reply": {"reply_to": discord.shown[-1].id}}.get(call, {})
    discord.write(aki.id, "ニンボ、雨？" if call == "name" else "will it rain?", listening.place, **how)
    stack.advance(2 * MINUTE)
    assert len(listening.heard().bubbles) == (call != "nothing")


def test_bots_and_its_own_messages_are_never_answered(listening, on_discord, aki, discord, stack, model):
    model.respond = lambda _: {"reply": "Nimbo here. Kodama, Nimbo, answer me!"}
    discord.write(aki.id, "hello", listening.place, mention=True)
    stack.advance(MINUTE)
    other = discord.add_user("Another bot")
    discord.write(other, "Nimbo, hello", listening.place, mention=True, reply_to=discord.shown[-1].id, bot=True)
    stack.advance(3 * MINUTE)
    assert len(model.requests) == len(listening.heard().bubbles) == 1


def test_mentions_that_piled_up_get_one_answer(listening, on_discord, aki, discord, stack, clock, model):
    ben = on_discord.person("Ben")
    for who, text in ((aki, "is the picnic on?"), (ben, "what should I bring?"), (aki, "are you there?")):
        discord.write(who.id, text, listening.place, mention=True)
        clock.advance(MINUTE)
    discord.write(ben.id, "see you all later", listening.place)
    stack.advance(MINUTE)
    assert len(listening.heard().bubbles) == 1
    (asked,) = model.requests
    assert all(text in asked.messages[-1]["content"] for text in ("picnic", "what should I bring", "are you there"))


@pytest.mark.parametrize("last", ["", "/help", "blocked"])
def test_mentions_do_not_wait_for_one_that_no_character_answers(
    listening, on_discord, aki, discord, stack, last, inside
):
    ben = on_discord.person("Ben")
    inside.change_person(ben.person_id, blocked=last == "blocked")
    discord.write(aki.id, "is the picnic on?", listening.place, mention=True)
    discord.write(ben.id, last, listening.place, mention=True)
    stack.advance(MINUTE)
    assert listening.heard().text.count("An answer.") == 1


@pytest.mark.parametrize(
    "heard", [{"requests": [{"do": "agenda", "said": "the bins go out at seven"}]}, {"concern": "sexual_or_dependence"}]
)
def test_a_question_is_answered_though_code_answers_the_last_mention(
    listening, on_discord, aki, discord, stack, model, inside, heard
):
    ben = on_discord.person("Ben")

    def respond(asked):
        message = asked.messages[-1]["content"].rpartition("## ")[2]
        return {"reply": "It is on."} if "picnic" in message else {"reply": "Sure.", **heard}

    model.respond = respond
    discord.write(aki.id, "is the picnic on?", listening.place, mention=True)
    discord.write(aki.id, "lovely weather", listening.place)
    discord.write(ben.id, "the bins go out at seven", listening.place, mention=True)
    stack.advance(MINUTE)
    first, second = listening.heard().bubbles
    assert (first.text, second.name) == ("It is on.", "")
    assert [reply.text for reply in inside.turns(listening)[-1].replies] == ["It is on."]
    inside.forget(listening.scope, [inside.memories(listening.scope)[0].id])
    assert inside.turns(listening)[-1].replies == ()


def test_a_private_command_typed_in_a_channel_gets_no_personal_answer(listening, aki, discord, stack, inside):
    discord.write(aki.id, "/mission", listening.place)
    stack.advance(MINUTE)
    assert listening.heard().text == inside.text("en", "chat.private_only", command="mission")


def test_nothing_is_kept_of_someone_who_opted_out(listening, on_discord, aki, discord, stack, inside):
    ben = on_discord.person("Ben")
    ben.say("/privacy out", listening)
    discord.write(ben.id, "I sold my bicycle", listening.place)
    discord.write(ben.id, "I bought a kayak", listening.place, mention=True)
    discord.write(aki.id, "I planted tomatoes", listening.place)
    stack.advance(MINUTE)
    assert listening.heard().text == "An answer."
    assert [memory.text for memory in inside.memories(listening.scope)] == ["I planted tomatoes"]


def test_only_a_member_switches_it_on_but_anyone_switches_it_off(on_discord, aki, room, lane_schedules, inside):
    guest = on_discord.person("Guest", paired=False)
    assert guest.say("/listen on", room).text == inside.text("en", "listening.members_only")
    assert not lane_schedules()
    aki.say("/listen", room)
    aki.press("Listen", room)
    assert lane_schedules()
    guest.press("Stop listening", room)
    assert not lane_schedules()


def test_polling_is_fast_for_a_while_after_someone_speaks_and_then_once_a_minute(polls, aki, room, discord, stack):
    aki.say("/listen on", room)
    stack.advance(5 * MINUTE)
    assert set(gaps(polls)[:10]) == {3}
    assert gaps(polls)[-2:] == [60, 60]
    polls.clear()
    discord.write(aki.id, "hello all", room.place)
    stack.advance(MINUTE)
    assert set(gaps(polls)[:10]) == {3}


def test_fast_polling_stops_at_the_days_budget(polls, aki, room, discord, stack, limits):
    limits.conversation_sleep_seconds = 60
    aki.say("/listen on", room)
    for _ in range(4):
        discord.write(aki.id, "still chatting", room.place)
        stack.advance(MINUTE)
    assert 0 < 3 * gaps(polls).count(3) <= 60
    assert gaps(polls)[-1] == 60


def test_people_are_answered_while_a_poll_is_under_way(aki, room, on_discord, discord, stack, during_the_next_pause):
    answers = []

    def work():
        while stack.step():
            pass
        answers.append(room.heard().text)

    aki.say("/listen on", room)
    during_the_next_pause(lambda: (on_discord.post(discord.say(aki.id, "by command", room.place)), work()))
    during_the_next_pause(lambda: discord.write(aki.id, "by mention", room.place, mention=True))
    during_the_next_pause(work)
    stack.advance(timedelta(seconds=10))
    assert answers == ["An answer.", "An answer."]


def test_a_poll_that_shares_a_batch_with_a_person_does_not_keep_it_waiting(aki, room, on_discord, stack, clock):
    aki.say("/listen on", room)
    on_discord.post(on_discord.standin.say(aki.id, "hello", room.place))
    clock.sleep(5)
    stack.fire_due()
    before = clock.now()
    stack.step()
    assert (stack.pending(), clock.now(), room.heard().text) == (0, before, "An answer.")


def test_a_quiet_poll_costs_what_the_manual_says_and_sends_nothing_to_the_queue(listening, discord, stack):
    stack.advance(3 * MINUTE)
    calls, already = [], len(discord.calls)
    stack.watchers.append(lambda call: nullcontext(calls.append(call)))
    stack.advance(MINUTE)
    counted = Counter(call.operation for call in calls if call.service != "ssm")
    assert counted == {"GetItem": 2, "BatchGetItem": 1, "Query": 1, "PutItem": 1, "CreateSchedule": 1}
    assert len(discord.calls) - already == 2


def test_with_no_channel_listening_nothing_runs(listening, aki, stack, discord, inside):
    stack.advance(MINUTE)
    aki.say("/listen off", listening)
    calls, already = [], len(discord.calls)
    stack.watchers.append(lambda call: nullcontext(calls.append(call)))
    stack.advance(10 * MINUTE)
    assert (calls, discord.calls[already:]) == ([], [])
    assert inside.sweep_listening() == 0


def test_repeats_do_not_fork_the_chain(polls, listening, aki, stack, clock, lane_schedules, inside):
    first = inside.next_poll(inside.listening(listening.place))
    aki.say("/listen on", listening)
    stack.advance(MINUTE)
    stack.app.queue.send(first)
    stack.advance(3 * MINUTE)
    assert set(gaps(polls)) == {60}
    assert len(lane_schedules()) == 1


def test_a_poll_that_comes_early_is_followed_by_a_later_one(aki, room, stack, inside):
    aki.say("/listen on", room)
    early = inside.listening(room.place)
    stack.app.queue.send(inside.next_poll(early))
    stack.step()
    assert inside.listening(room.place).due > early.due


def test_a_poll_that_dies_halfway_answers_once_and_carries_on(listening, aki, discord, stack, lane_schedules):
    failing = ["PutItem", "CreateSchedule"]

    def fail_once(call):
        if call.operation in failing[:1]:
            raise RuntimeError(failing.pop(0))
        return nullcontext()

    discord.write(aki.id, "hello", listening.place, mention=True)
    stack.watchers.append(fail_once)
    stack.advance(MINUTE)
    assert (failing, len(listening.heard().bubbles), len(lane_schedules())) == ([], 1, 1)


def test_the_hourly_sweep_restarts_a_broken_chain(listening, aki, discord, stack, lane_schedules, inside):
    stack.app.scheduler.delete(*lane_schedules())
    discord.write(aki.id, "hello?", listening.place, mention=True)
    stack.advance(50 * MINUTE)
    assert not listening.heard()
    stack.advance(6 * MINUTE)
    assert (listening.heard().text, len(lane_schedules()), inside.sweep_listening()) == ("An answer.", 1, 0)


def test_a_restored_conversation_is_put_back_on_the_roster(listening, stack, clock, lane_schedules, inside):
    stack.app.scheduler.delete(*lane_schedules())
    stack.app.table.delete(Roster.LISTENING.key(listening.scope, listening.place.conversation))
    clock.advance(10 * MINUTE)
    assert inside.sweep_listening() == 0
    inside.restore_listening([listening.scope])
    assert inside.listening_places() == [listening.place]
    stack.drain()
    assert len(lane_schedules()) == 1


def test_nothing_is_lost_while_discord_is_down(listening, aki, discord, stack):
    discord.write(aki.id, "hello?", listening.place, mention=True)
    discord.fail("GET /api/v10/channels", 500, times=100)
    stack.advance(4 * MINUTE)
    discord.recover()
    stack.advance(MINUTE)
    assert listening.heard().text == "An answer."


@pytest.mark.parametrize("denied", [VIEW_CHANNEL, READ_MESSAGE_HISTORY, SEND_MESSAGES])
def test_a_missing_permission_is_explained(on_discord, aki, lane_schedules, denied, inside):
    room = on_discord.room(by=aki, denied_to_bot=denied)
    assert aki.say("/listen on", room).text == inside.text("en", "listening.no_permission")
    assert not lane_schedules()


def test_a_missing_intent_is_explained_in_a_channel_and_needless_in_a_dm(aki, room, discord, inside):
    discord.content_intent = False
    assert aki.say("/listen on", room).text == inside.text("en", "listening.no_content_intent")
    assert aki.say("/listen on").text == inside.text("en", "listening.is_on")


def test_losing_the_intent_later_is_explained_once(listening, aki, discord, stack, lane_schedules, inside):
    discord.content_intent = False
    stack.advance(MINUTE)
    discord.write(aki.id, "Nimbo, hello", listening.place)
    stack.advance(6 * MINUTE)
    assert listening.heard().text == inside.text(
        "en", "listening.gave_up", why=inside.text("en", "listening.no_content_intent")
    )
    assert not lane_schedules()


def test_a_room_that_is_no_longer_served_is_not_read(polls, listening, stack, lane_schedules, inside):
    inside.change_room(listening.place, admitted_by="")
    stack.advance(MINUTE)
    assert (polls, lane_schedules(), inside.listening_places()) == ([], [], [])


def test_the_number_of_listening_places_is_capped(listening, aki, inside, limits):
    limits.listening_places = 1
    assert aki.say("/listen on").text == inside.text("en", "listening.too_many", most=1)


def test_line_needs_no_listening(on_line, lane_schedules, inside):
    assert on_line.person().say("/listen on").text == inside.text("en", "listening.not_needed")
    assert not lane_schedules()
