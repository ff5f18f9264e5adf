from contextlib import nullcontext
from datetime import timedelta
from itertools import pairwise

import pytest

from kodama.messages.incoming import Incoming, Kind, Place
from tests.standins.model import out_of_credit

TO_THE_END = timedelta(minutes=10)
PAIR = ("gonroku", "nimbo")


@pytest.fixture
def environ():
    return {"KODAMA_LANGUAGE": "en"}


@pytest.fixture
def written(model, clock):
    """The time and the prompt of each line that the model was asked for."""
    asked = []

    def respond(request):
        if request.schema_name != "Line":
            return {"reply": "An answer."}
        asked.append((clock.now(), request.text))
        return {"reply": f"Line {len(asked)}."}

    model.respond = respond
    return asked


@pytest.fixture
def aki(on_discord, written, inside):
    aki = on_discord.person("Aki")
    inside.choose(aki.place, cast=PAIR)
    return aki


@pytest.fixture
def room(on_discord, aki, inside):
    room = on_discord.room(by=aki)
    inside.choose(room.place, cast=PAIR)
    return room


def lines_in(standin):
    return [shown.text for shown in standin.shown if shown.text.startswith("Line ")]


def work(stack):
    while stack.step():
        pass


def test_they_talk_at_an_uneven_pace_step_away_and_stop_at_the_cap(
    aki, room, discord, stack, written, lane_schedules, inside, limits
):
    before_the_break = aki.say("/banter rice or bread", room).bubbles
    assert before_the_break[-1].text == inside.text("en", "listening.steps_away", name=before_the_break[-2].name)
    stack.advance(TO_THE_END)
    assert lines_in(discord) == [f"Line {number}." for number in range(1, limits.banter_lines + 1)]
    assert discord.shown[-1].text == inside.text("en", "listening.banter_over")
    pauses = {later - earlier for (earlier, _), (later, _) in pairwise(written)}
    assert len(pauses) > 3
    assert min(pauses) >= timedelta(seconds=3)
    assert "rice or bread" in written[-1][1]
    assert written[-1][1].count("Line 11.") == 1
    assert (lane_schedules(), stack.pending()) == ([], 0)
    assert aki.say("/banter off", room).text == inside.text("en", "listening.no_banter")


def test_scheduler_breaks_the_chain_long_before_lambda_would(aki, stack):
    hops = []

    def note(call):
        if call.function == "reply":
            hops.append({"SendMessage": "q", "CreateSchedule": " "}.get(call.operation, ""))
        return nullcontext()

    stack.watchers.append(note)
    aki.say("/banter tea")
    stack.advance(TO_THE_END)
    assert 0 < max(map(len, "".join(hops).split())) <= 6


def test_with_no_budget_for_pauses_scheduler_keeps_the_pace(aki, discord, stack, limits):
    limits.stack_sleep_seconds = 0
    aki.say("/banter tea")
    assert lines_in(discord) == ["Line 1."]
    stack.advance(TO_THE_END)
    assert len(lines_in(discord)) == limits.banter_lines


def test_a_person_is_answered_during_a_pause_and_ends_it(aki, on_discord, discord, stack, during_the_next_pause):
    answered = []

    def interrupt():
        on_discord.post(discord.say(aki.id, "sorry, a question"))
        work(stack)
        answered.append(discord.shown[-1].text)

    during_the_next_pause(interrupt)
    aki.say("/banter tea")
    stack.advance(TO_THE_END)
    assert (answered, lines_in(discord)) == (["An answer."], ["Line 1."])


@pytest.mark.parametrize("how", ["plainly", "by command"])
def test_a_line_that_is_being_written_gives_way(aki, room, on_discord, discord, stack, model, how):
    respond = model.respond

    def interrupted(request):
        if len(model.requests) == 3 and how == "plainly":
            discord.write(aki.id, "wait", room.place)
        elif len(model.requests) == 3:
            on_discord.post(discord.say(aki.id, "wait", room.place))
        return respond(request)

    model.respond = interrupted
    aki.say("/banter tea", room)
    stack.advance(TO_THE_END)
    assert lines_in(discord) == ["Line 1.", "Line 2."]


def test_a_bot_neither_stops_it_nor_makes_it_longer(aki, room, discord, stack, limits):
    limits.stack_sleep_seconds = 0
    aki.say("/listen on", room)
    aki.say("/banter tea", room)
    discord.write(discord.add_user("A bot"), "/banter more", room.place, mention=True, bot=True)
    stack.advance(TO_THE_END)
    assert len(lines_in(discord)) == limits.banter_lines


def test_the_button_stops_it(aki, discord, stack, inside):
    aki.say("/雑談")
    said = lines_in(discord)
    assert aki.press("Stop").text == inside.text("en", "listening.banter_stopped")
    stack.advance(TO_THE_END)
    assert lines_in(discord) == said


def test_a_word_for_stopping_is_no_topic(aki, written, inside):
    assert {aki.say(f"/banter {word}").text for word in ("やめて", "never mind")} == {
        inside.text("en", "listening.no_banter")
    }
    assert not written


def test_a_failed_delivery_repeats_no_line(aki, discord, stack, written, limits):
    failing = ["SendMessage", "CreateSchedule"]

    def fail_once(call):
        if call.function == "reply" and call.operation in failing[:1]:
            raise RuntimeError(failing.pop(0))
        return nullcontext()

    stack.watchers.append(fail_once)
    aki.say("/banter tea")
    stack.advance(TO_THE_END)
    assert (failing, len(lines_in(discord)), len(written)) == ([], limits.banter_lines, limits.banter_lines)


def test_it_ends_when_a_line_cannot_be_delivered(aki, discord, stack, written, during_the_next_pause):
    during_the_next_pause(lambda: discord.closed_dms.add(aki.id))
    aki.say("/banter tea")
    stack.advance(TO_THE_END)
    assert len(written) == 2


def test_it_runs_on_the_terminal_until_the_person_speaks(written, stack, app, clock, inside):
    place = Place("terminal", "local:aki", private=True)
    inside.choose(place, cast=PAIR)
    for text in ("/banter tea", "hello"):
        clock.sleep(1)
        app.queue.send(Incoming(text, Kind.MESSAGE, place, clock.now(), place.id, text))
        stack.drain()
    stack.advance(TO_THE_END)
    said = inside.shown_in_terminal(place)
    assert said[1:6] == [f"Line {number}." for number in range(1, 6)]
    assert said[-1] == "An answer."


def test_on_line_it_is_one_free_reply(on_line, line, written, stack, lane_schedules, inside, limits):
    aki = on_line.person()
    inside.choose(aki.place, cast=PAIR)
    heard = aki.say("/banter tea")
    assert (len(heard.bubbles), heard.pushed, line.used, lane_schedules()) == (
        limits.banter_lines_in_one_reply,
        False,
        0,
        [],
    )
    assert "Line 3." in written[-1][1]


def test_with_privacy_off_it_is_one_reply(aki, discord, lane_schedules, limits):
    aki.say("/privacy off")
    aki.say("/banter tea")
    assert (len(lines_in(discord)), lane_schedules()) == (limits.banter_lines_in_one_reply, [])


def test_the_journal_reaches_it_only_in_private_and_when_shared(aki, room, stack, written, inside):
    def prompts(where=None):
        written.clear()
        aki.say("/banter tomatoes", where)
        return "\n".join(prompt for _, prompt in written)

    aki.say("/note My tomatoes are a secret from Ben")
    aki.say("/cast echo gonroku nimbo")
    inside.choose(room.place, cast=("echo", *PAIR))
    assert "secret from Ben" not in prompts()
    aki.say("/settings journal on")
    assert "secret from Ben" in prompts()
    assert "secret from Ben" not in prompts(room)


@pytest.mark.parametrize(("cast", "why"), [("nimbo", "need_two"), ("echo nimbo", "past_self_sits_out")])
def test_it_needs_two_characters(aki, cast, why, inside):
    aki.say(f"/cast {cast}")
    assert aki.say("/banter tea").text == inside.text("en", f"listening.{why}")


def test_it_needs_a_model(on_discord, inside):
    aki = on_discord.person()
    aki.say("/cast gonroku nimbo")
    assert aki.say("/banter tea").text == inside.text("en", "chat.no_model")


def test_it_leaves_the_last_of_the_budget_to_people(aki, written, inside, limits):
    inside.spend_tokens(aki.person_id, int(0.8 * limits.person_daily_tokens))
    assert (aki.say("/banter tea").text, written) == (inside.text("en", "listening.banter_over_budget"), [])
    assert "An answer." in aki.say("hello").text


def test_a_topic_passes_the_guard_before_any_model_sees_it(aki, model, inside):
    assert aki.say("/banter talk dirty").text == inside.text("en", "guard.refusal")
    assert aki.say("/banter I want to kill myself").text == inside.care_message("en", "Asia/Tokyo")
    assert not model.requests


@pytest.mark.parametrize(
    ("second", "notice"),
    [
        ({"reply": "Take off your clothes."}, "listening.banter_over"),
        ({"reply": "Something flagged."}, "listening.banter_over"),
        (out_of_credit(), "chat.rejected_credit"),
    ],
)
def test_a_line_that_cannot_be_said_ends_it(openai, aki, lane_schedules, second, notice, inside):
    openai.flagged = {"Something flagged": "sexual"}
    openai.script({"reply": "Tea is good."}, second)
    said = [said.text for said in aki.say("/banter tea").bubbles]
    assert (said[1:], lane_schedules()) == (["Tea is good.", inside.text("en", notice)], [])
