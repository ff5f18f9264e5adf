from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

pytestmark = pytest.mark.usefixtures("no_jobs")

AN_HOUR, A_DAY = timedelta(hours=1), timedelta(days=1)


@pytest.fixture
def environ():
    return {"KODAMA_LANGUAGE": "en", "KODAMA_TIMEZONE": "Asia/Tokyo"}


def test_quiet_hours_the_cap_and_muting_are_set_by_buttons_alone(platform, stack, nudge):
    aki = platform.person()
    assert "23:00–07:00" in aki.say("/quiet").text
    aki.press("21:00–07:00")
    aki.press("Daily limit")
    aki.press("2 a day")
    aki.press("Mute")
    assert "15:05" in aki.press("3 hours").text
    assert not nudge(aki)
    stack.advance(3 * AN_HOUR)
    assert [bool(nudge(aki)) for _ in range(3)] == [True, True, False]
    stack.advance(A_DAY + 6 * AN_HOUR)
    assert not nudge(aki)
    aki.say("/おやすみ時間 なし")
    assert nudge(aki)
    aki.say("/ミュート ずっと")
    assert not nudge(aki)


def test_bad_settings_are_named_and_change_nothing(on_discord):
    aki = on_discord.person()
    before = aki.say("/quiet").text
    assert "“bedtime”" in aki.say("/quiet bedtime").text
    assert "different start and end" in aki.say("/quiet 8:00-8:00").text
    assert "0 to 10" in aki.say("/quiet cap 50").text
    assert "“a bit”" in aki.say("/mute a bit").text
    assert aki.say("/quiet").text == before


def test_new_quiet_hours_name_the_rituals_that_they_silence(on_discord):
    aki = on_discord.person()
    aki.say("/rituals question 21:30")
    aki.say("/quiet hours")
    assert "won't come until you move them: Daily question" in aki.say("9pm to 6am").text


def test_reminders_ignore_manners(on_discord, stack):
    aki = on_discord.person()
    aki.say("/mute 1 week")
    aki.say("/remind at 23:30 to lock the door")
    stack.advance(12 * AN_HOUR)
    assert "lock the door" in aki.heard().text


def test_linked_accounts_share_one_cap(on_line, on_discord, nudge, inside):
    here, there = on_line.person(), on_discord.person()
    for one, other in ((here, there), (there, here)):
        inside.change_person(one.person_id, linked=(other.person_id,))
    there.say("/quiet cap 1")
    assert nudge(here)
    assert not nudge(there)


def test_unanswered_questions_thin_out_until_the_person_writes(on_discord, stack):
    aki = on_discord.person()
    aki.say("/rituals question 13:00")

    def a_day_brings_one():
        stack.advance(A_DAY)
        return bool(aki.heard())

    assert [day for day in range(7) if a_day_brings_one()] == [0, 1, 2, 4]
    aki.say("Sorry, it was a busy week.")
    assert a_day_brings_one()


def test_a_late_review_waits_out_quiet_hours_and_costs_nothing_meanwhile(on_discord, stack, clock, model, wrote):
    aki = on_discord.person()
    wrote(aki, "Planted tomatoes on the balcony.")
    aki.say("/rituals weekly wed 22:00")
    clock.advance(12 * AN_HOUR)
    stack.advance(21 * AN_HOUR)
    assert not aki.heard()
    assert model.requests == []
    stack.advance(AN_HOUR)
    assert "tomatoes" in aki.heard().text


def test_a_review_that_is_finished_after_quiet_hours_begin_comes_the_next_day(on_discord, stack, clock, model, wrote):
    aki = on_discord.person()
    wrote(aki, "Planted tomatoes on the balcony.")
    aki.say("/rituals weekly wed 22:59")
    model.respond = lambda _: clock.sleep(70) if len(model.requests) == 1 else None
    stack.advance(12 * AN_HOUR)
    assert len(model.requests) == 1
    assert not aki.heard()
    stack.advance(A_DAY)
    assert "tomatoes" in aki.heard().text


def test_a_send_that_is_retried_into_quiet_hours_waits_for_the_next_reply(on_line, line, stack, clock):
    aki = on_line.person()
    aki.say("/rituals question 22:59")
    line.fail("POST /v2/bot/message/push", 500, times=100)
    clock.set(datetime(2026, 6, 10, 13, 59, tzinfo=UTC))
    stack.fire_due()
    stack.step()
    line.recover()
    clock.advance(timedelta(minutes=2))
    stack.drain()
    assert not aki.heard()
    assert aki.say("/mute").bubbles[0].name == "Past self"


def test_nothing_is_sent_after_an_unfollow_until_they_come_back(on_line, line, stack):
    aki = on_line.person()
    aki.say("/rituals question 13:00")
    aki.send(line.signed(line.event("unfollow", aki.id)))
    stack.advance(A_DAY)
    assert line.used == 0
    aki.send(line.signed(line.event("follow", aki.id, follow={"isUnblocked": True})))
    stack.advance(A_DAY)
    assert aki.heard().pushed


def test_only_line_shows_what_a_ritual_will_use(platform):
    confirmation = platform.person().say("/rituals question 21:00").text
    assert ("about 30 of the 200" in confirmation) is (platform.name == "line")


def test_the_last_pushes_go_to_reminders_and_the_rest_rides_on_a_reply(on_line, line, stack):
    aki, ben = on_line.person(), on_line.person("Ben")
    ben.say("/remind every day at 18:00 to take the pills")  # 21 more this month, and 20 are kept spare.
    aki.say("/rituals question 13:00")
    line.used = 157
    stack.advance(A_DAY)
    assert "only 43 more" in aki.heard().text
    stack.advance(A_DAY)
    assert len(aki.heard().bubbles) == 1
    stack.advance(A_DAY)
    assert not aki.heard()
    assert ben.heard().text.count("take the pills") == 3

    used, reply = line.used, aki.say("/mute")
    assert reply.bubbles[0].name == "Past self"
    assert line.used == used


@pytest.mark.sqlite(reason="a long simulation: nine weeks of firings")
@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/New_York", "Australia/Lord_Howe"])
def test_months_of_late_and_repeated_firings_never_break_the_manners(
    on_discord, stack, app, clock, wrote, zone, inside
):
    random, local, aki = Random(zone), ZoneInfo(zone), on_discord.person()
    clock.set(datetime(2026, 9, 20, 3, tzinfo=UTC))  # Both of the other zones change their clocks.
    aki.say(f"/timezone {zone}")
    aki.say("/quiet cap 1")
    for ritual in ("question mon and thu 22:30", "memory thu 7:00", "weekly thu 22:00", "monthly 22:45"):
        aki.say(f"/rituals {ritual}")
    aki.say("/mission values Keep walking")
    wrote(aki, "I always walk when I can.", days_ago=30)
    arrivals, outcomes, end = [], Counter(), app.now() + timedelta(days=63)
    while app.now() < end:
        ritual = min(inside.rituals([aki.scope]), key=lambda it: it.due)
        clock.set(max(app.now(), ritual.due + timedelta(minutes=random.choice([0, 0, 0, 45, 200]))))
        if ritual.kind == "weekly":
            wrote(aki, f"Walked to the harbour on {app.now():%d %B}.")
        if random.random() < 0.3:
            app.queue.send(inside.ritual_task(ritual))
        stack.fire_due()
        stack.drain()
        bubbles = aki.heard().bubbles
        arrivals += [app.now().astimezone(local)] * len(bubbles)
        outcomes["sent" if bubbles else "quiet" if inside.is_quiet_time(aki.scope) else "other"] += 1
        inside.change_talk(aki.place, heard_at=app.now())

    assert all(7 <= arrival.hour < 23 for arrival in arrivals)
    assert max(Counter(arrival.date() for arrival in arrivals).values()) == 1
    assert outcomes["sent"] >= 12
    assert outcomes["quiet"] >= 3
    assert not stack.crashes


@pytest.mark.parametrize(
    ("command", "answer", "expected"),
    [
        ("/mute", "1時間", "13:05"),
        ("/quiet cap", "2回", "at most 2 a day"),
        ("/rituals 質問", "20時半", "every day at 20:30"),
        ("/rituals 週", "土曜の10時", "Saturday at 10:00"),
    ],
)
def test_a_question_with_buttons_takes_a_typed_answer_and_lets_talk_pass(on_line, command, answer, expected):
    aki = on_line.person()
    aki.say(command)
    assert "Noted" in aki.say("ところで今日は暑かった").text
    aki.say(command)
    assert expected in aki.say(answer).text
