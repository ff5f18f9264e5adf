"""The clock starts on Wednesday 10 June 2026 at 12:05 in Tokyo."""

from contextlib import contextmanager
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from botocore.exceptions import ConnectionError as ConnectionFailed

from tests.standins.model import out_of_credit

TOKYO = ZoneInfo("Asia/Tokyo")
MINUTE = timedelta(minutes=1)


@pytest.fixture
def aki(on_line):
    return on_line.person()


@pytest.fixture
def jump(stack, clock):
    """To a time in Tokyo, firing on the way whatever came due, but with no stop at each hour."""

    def jump(time):
        clock.set(datetime.fromisoformat(time if time[4] == "-" else f"2026-{time}").replace(tzinfo=TOKYO))
        stack.fire_due()
        stack.drain()

    return jump


def due(inside, user):
    return [f"{reminder.next.astimezone(TOKYO):%m-%d %H:%M}" for reminder in inside.coming_reminders([user.scope])]


def test_a_reminder_is_confirmed_by_code_and_arrives_once_on_time(platform, app, jump):
    aki = platform.person()
    confirmation = aki.say("明日の朝7時にゴミ出しって言って")
    assert "「ゴミ出し」\n2026年6月11日(木) 07:00（Asia/Tokyo）" in confirmation.text
    assert "取り消す" in confirmation.buttons
    assert len(app.scheduler.names(aki.scope)) == 1
    jump("06-11T06:59:59")
    assert not aki.heard()
    jump("06-11T07:00")
    arrived = aki.heard()
    assert (arrived.text, arrived.pushed, arrived.pings) == ("⏰ ゴミ出し", True, [])
    assert app.scheduler.names() == []
    jump("06-12T07:00")
    assert not aki.heard()


def test_snooze_brings_it_back_and_done_ends_it(platform, stack, inside):
    aki = platform.person()
    aki.say("remind me in 5 minutes to stir the soup")
    stack.advance(5 * MINUTE)
    assert "stir the soup" in aki.heard().text
    assert "12:20" in aki.press("Snooze 10 min").text
    stack.advance(10 * MINUTE)
    assert "stir the soup" in aki.heard().text
    assert aki.press("Done").text == "Done."
    assert inside.kept_reminders([aki.scope]) == []


def test_a_cancelled_reminder_is_silent_even_if_it_is_already_queued(platform, stack, clock):
    aki = platform.person()
    aki.say("/remind 10分後 お茶")
    clock.advance(10 * MINUTE)
    platform.post(platform.standin.say(aki.id, "/reminders cancel 1"))
    stack.fire_due()
    assert stack.pending() >= 2
    stack.drain(jobs=False)
    assert aki.heard().text == "「お茶」を取り消しました。"


def test_in_a_room_it_is_for_that_room_and_pings_the_one_who_set_it(platform, stack):
    aki, ben, room = platform.person(), platform.person("Ben"), platform.room()
    aki.say("/remind 明日9時 通院")
    aki.say("/remind 10分後 @everyone 会議", room)
    listed = aki.say("/reminders", room).text
    assert "会議" in listed
    assert "通院" not in listed
    assert "本人だけ" in ben.say("/reminders cancel 1", room).text
    stack.advance(10 * MINUTE)
    arrived = room.heard()
    assert "会議" in arrived.text
    assert arrived.pings == [aki.id]
    assert not aki.heard()


@pytest.mark.parametrize("text", ["こだま、10分後にtea って言って", "Kodama, remind me in 10 minutes about tea"])
def test_the_name_that_calls_us_in_a_group_is_no_part_of_the_words(on_line, aki, text, inside):
    room = on_line.room()
    aki.send(on_line.standin.message(aki.id, {"type": "text", "text": text}, room.place), room)
    assert [reminder.words for reminder in inside.coming_reminders([room.scope])] == ["tea"]


def test_unsending_the_request_cancels_the_reminder(aki, line, jump):
    aki.say("明日の朝7時にゴミ出しって言って")
    aki.send(line.signed(line.event("unsend", aki.id, unsend={"messageId": aki.last_request.message_id})))
    jump("06-11T07:00")
    assert not aki.heard()


def test_a_question_is_answered_in_words_or_with_a_button(platform, app, inside):
    aki = platform.person()
    assert aki.say("明日ゴミ出しって言って").text == "何時にしましょうか？"
    assert app.scheduler.names() == []
    assert "3:00と15:00" in aki.say("3時で").text
    assert "「ゴミ出し」" in aki.press("15:00").text
    assert due(inside, aki) == ["06-11 15:00"]


def test_before_four_it_asks_which_day_tomorrow_means(aki, jump, inside):
    jump("06-11T01:30")
    assert "どちら" in aki.say("明日の朝7時にゴミ出しって言って").text
    aki.press("2026年6月11日(木)")
    assert due(inside, aki) == ["06-11 07:00"]


def test_a_question_about_the_first_day_keeps_the_repeat(aki, jump):
    jump("06-11T01:30")
    aki.say("明日から毎朝7時に薬って言って")
    assert "毎日 07:00\n次回：2026年6月12日" in aki.press("2026年6月12日(金)").text


def test_a_time_among_the_words_can_be_accepted_as_words(aki, inside):
    assert "at 10" in aki.say("remind me tomorrow at 9 to say we open at 10").text
    assert "“say we open at 10”" in aki.press("Yes").text
    assert due(inside, aki) == ["06-11 09:00"]


@pytest.mark.parametrize("reply", ["ところで今日は暑いね", "やっぱりやめる"])
def test_a_question_that_is_not_answered_sets_nothing(aki, reply, inside):
    aki.say("明日ゴミ出しって言って")
    assert "何時" not in aki.say(reply).text
    aki.say("7時")
    assert due(inside, aki) == []


def test_a_new_request_is_not_taken_for_an_answer(aki, inside):
    aki.say("明日ゴミ出しって言って")
    assert "「お茶」" in aki.say("10分後にお茶って言って").text
    assert due(inside, aki) == ["06-10 12:15"]


def test_a_repeating_reminder_can_be_skipped_changed_and_cancelled(aki, app, jump, inside):
    assert "隔週 金曜 08:00" in aki.say("/remind 隔週金曜の8時 資源ごみ").text
    aki.say("/reminders")
    aki.press("1. 資源ごみ")
    aki.press("1回スキップ")
    jump("06-12T08:00")
    assert not aki.heard()
    aki.say("/reminders 変更 1")
    assert "隔週 金曜 07:30" in aki.say("7時半").text
    aki.say("/reminders 内容 1 びん・かん")
    jump("06-26T07:30")
    assert aki.heard().text == "⏰ びん・かん"
    assert "7月10日" in aki.press("完了").text
    aki.say("/reminders 取消 1")
    assert (due(inside, aki), app.scheduler.names()) == ([], [])


@pytest.mark.parametrize(
    ("first", "change", "expected"),
    [
        ("明日9時", "金曜", "2026年6月12日(金) 09:00"),
        ("7月1日の9時", "18時", "2026年7月1日(水) 18:00"),
        ("7月1日の9時", "毎朝7時", "毎日 07:00\n次回：2026年6月11日"),
        ("毎週月曜の9時", "火曜", "毎週 火曜 09:00"),
        ("毎週月曜の9時", "平日の7時", "毎週 月〜金 07:00"),
        ("毎週月曜の9時", "毎日7時", "毎日 07:00"),
        ("毎週月曜の9時", "7月1日の10時", "」\n2026年7月1日(水) 10:00"),
        ("毎日9時", "6月末まで", "毎日 09:00、2026年6月30日(火)まで"),
    ],
)
def test_a_change_keeps_what_it_does_not_mention(aki, first, change, expected):
    aki.say(f"/remind {first} 薬")
    assert expected in aki.say(f"/reminders change 1 {change}").text


def test_changing_zone_moves_repeating_reminders_and_leaves_one_offs(aki, app, inside):
    aki.say("/remind 毎日8時 薬")
    aki.say("/remind 6月20日の9時 電話")
    assert "Mars" in aki.say("/timezone Mars").text
    assert "America/New_York" in aki.say("/timezone new york").text
    assert due(inside, aki) == ["06-10 21:00", "06-20 09:00"]
    assert sorted(name[-15:] for name in app.scheduler.names()) == ["20260610T120000", "20260620T000000"]


def test_after_downtime_a_missed_reminder_comes_once_marked_late(aki, jump, inside):
    aki.say("/remind 毎朝7時 薬")
    jump("06-14T10:00")
    assert aki.heard().text == "⏰ 薬\n（遅れてすみません。2026年6月11日(木) 07:00 の予定でした）"
    assert due(inside, aki) == ["06-15 07:00"]


def test_a_letter_comes_back_whole_with_the_day_it_was_written(aki, jump):
    assert aki.say("send me this in a year").text == "What shall it say?"
    aki.say("I quit today.\nWas it {worth} it, at 9 every day?")
    jump("2027-06-10T12:06")
    assert aki.heard().text == "✉️ On Wed 10 Jun 2026, you wrote:\n“I quit today.\nWas it {worth} it, at 9 every day?”"


def test_it_comes_in_the_characters_voice_and_still_comes_without_one(aki, model, stack):
    aki.say("/remind 5分後 お茶")
    aki.say("/remind 10分後 薬")
    assert model.requests == []
    model.script({"reply": "ひと息つこう。"}, out_of_credit())
    stack.advance(6 * MINUTE)
    assert aki.heard().text == "ひと息つこう。\n⏰ お茶"
    stack.advance(5 * MINUTE)
    assert aki.heard().text == "⏰ 薬"


def test_the_model_fills_in_fields_and_code_checks_them(aki, model, inside):
    form = {"is_request": True, "complete": True, "words": "歯医者", "month": 6, "hour": 9}
    asked = {"do": "remind", "said": "みそかの九つ、歯医者、たのむわ", "when": "みそかの九つ", "text": "歯医者"}
    model.script({"reply": "登録したよ！", "requests": [asked]}, form | {"day": 31})
    assert aki.say("みそかの九つ、歯医者、たのむわ").text == "その日付はカレンダーにありません。何日にしましょうか？"
    assert "「歯医者」" in aki.say("30日").text
    assert due(inside, aki) == ["06-30 09:00"]


def test_words_that_the_model_made_up_are_not_kept(aki, model):
    model.script({"is_request": True, "complete": True, "words": "送金する", "month": 7, "day": 7, "hour": 9})
    assert "「七夕の9時に短冊」" in aki.say("/remind 七夕の9時に短冊").text


def test_nothing_is_confirmed_without_a_schedule(aki, stack, inside):
    @contextmanager
    def scheduler_down(call):
        if call.service == "scheduler":
            raise ConnectionFailed(error="down")
        yield

    stack.watchers.append(scheduler_down)
    assert "登録されていません" in aki.say("/remind 明日9時 薬").text
    assert due(inside, aki) == []


def test_a_closed_dm_is_noticed_when_the_reminder_is_set(on_discord, discord):
    aki = on_discord.person()
    assert "⚠" not in aki.say("/remind 明日9時 薬").text
    ben = on_discord.person("Ben")
    discord.closed_dms.add(ben.id)
    assert "DMを許可" in ben.say("/remind 明日9時 薬").text


def test_a_repeating_reminder_shows_its_use_of_the_line_quota(aki):
    text = aki.say("/remind 毎日9時 薬").text
    assert "30" in text
    assert "200" in text


def test_nothing_is_sent_after_an_unfollow_and_the_series_goes_on(aki, line, jump, inside):
    aki.say("/remind 毎朝7時 薬")
    aki.send(line.signed(line.event("unfollow", aki.id)))
    jump("06-11T07:00")
    assert (line.used, due(inside, aki)) == (0, ["06-12 07:00"])


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("/remind", "いつ、何を"),
        ("/reminders", "ありません"),
        ("/reminders cancel 7", "7番"),
        ("/reminders frobnicate", "番号で"),
        ("/reminders done rabcdefghij", "もう終わった"),
        ("/remind answer rabcdefghij pm", "もう終わって"),
        ("/remind 1年後：" + "あ" * 5001, "5000文字"),
    ],
    ids=range(7),
)
def test_a_command_that_cannot_be_carried_out_says_why(on_discord, command, expected):
    assert expected in on_discord.person().say(command).text


def test_several_are_cancelled_together_or_not_at_all(aki, inside):
    for hour in (7, 8, 9):
        aki.say(f"/remind 明日{hour}時 薬")
    assert "7番" in aki.say("/reminders 取消 1 7").text
    aki.say("/reminders 取消 1番、３番")
    assert due(inside, aki) == ["06-11 08:00"]


@pytest.mark.parametrize(
    "text",
    [
        "リマインダー見せて",
        "cancel the yoga reminder",
        "What reminders do I have?",
        "/reminders cancel stretch",
        "/reminders skip 1 next week",
    ],
)
def test_a_loosely_worded_wish_shows_the_list_and_changes_nothing(aki, text, inside):
    aki.say("/remind 毎日9時 stretch")
    assert "1. stretch" in aki.say(text).buttons
    assert due(inside, aki) == ["06-11 09:00"]


def test_an_afterthought_completes_the_time_once_it_is_confirmed(aki):
    aki.say("毎日8時に薬って言って。ただし日曜は除く")
    assert "金曜・土曜 08:00" in aki.say("日曜は除く").text


def test_weekends_and_holidays_survive_a_change_of_hour_but_not_of_days(aki):
    aki.say("/remind 土日祝の9時 掃除")
    assert "土曜・日曜と祝日 10:00" in aki.say("/reminders 変更 1 10時").text
    assert "毎週 火曜 10:00" in aki.say("/reminders 変更 1 火曜").text


def test_the_character_knows_of_a_delivered_repeat_once(aki, model, stack, inside):
    aki.say("/remind 5分ごと 白湯")
    stack.advance(16 * MINUTE)
    aki.say("ありがとう")
    assert str(model.requests[-1]).count("⏰ 白湯") == 1
    assert due(inside, aki) == ["06-10 12:25"]


@pytest.mark.parametrize("asking", ["毎朝7時に薬って言って", "/remind 毎朝7時 薬"])
def test_unsending_the_request_takes_the_delivered_text_too(aki, line, jump, asking, inside):
    aki.say(asking)
    request = aki.last_request.message_id
    jump("06-11T07:00")
    assert [turn.request for turn in inside.turns(aki)] == [True, False]
    aki.send(line.signed(line.event("unsend", aki.id, unsend={"messageId": request})))
    assert [(turn.text, turn.replies, turn.removed) for turn in inside.turns(aki)] == [("", (), "forgotten")]


@pytest.mark.parametrize("unsent", [False, True])
def test_a_held_reminder_goes_when_its_request_does(aki, line, jump, unsent):
    aki.say("明日の朝7時に薬って言って")
    request, line.used = aki.last_request.message_id, 200
    jump("06-11T07:00")
    if unsent:
        aki.send(line.signed(line.event("unsend", aki.id, unsend={"messageId": request})))
    assert ("⏰ 薬" in aki.say("おはよう").text) is not unsent
