"""What a reply is shown of the record, and what is said from it with no model."""

from datetime import date

import pytest

from kodama.memory import passages
from kodama.memory.happenings import day_told_of
from kodama.memory.intents import Intent
from kodama.memory.query import Query
from kodama.memory.question import read_question
from tests.memory.remembering import NOW, TOKYO

FILLER = "朝から雨で、洗濯物がなかなか乾かなかった。昼は残りもので済ませた。午後は机の上を片づけた。" * 14
BURIED = "祖母の形見の腕時計は、銀座の時計屋で三万円で直してもらった。"
LONG = f"{FILLER}{BURIED}{FILLER}"
GYM = {f"2026-0{month}-{day}": "ジムに行った。" for month in range(1, 6) for day in (10, 13, 16, 19, 22)}


@pytest.mark.parametrize("text", [LONG, "word " * 400, "あ" * 1700, "One line.\n\n" * 90, "Short."])
def test_passages_cover_a_text_exactly_and_none_is_too_long(text):
    spans = passages.split(text)
    assert "".join(span.of(text) for span in spans) == text
    assert max(end - start for start, end in spans) <= passages.LONGEST


def test_the_middle_of_a_long_entry_reaches_the_model_and_why(me, diary, model, prompt):
    diary({"2026-02-01": LONG})
    model.script({"reply": "三万円。", "used": [1]})
    me.say("腕時計の修理っていくらだった？")
    assert BURIED in prompt()
    assert BURIED in me.say("/why").text


def test_with_no_model_the_passage_is_quoted(me, diary):
    diary({"2026-02-01": LONG})
    answer = me.say("腕時計の修理っていくらだった？").text
    assert BURIED in answer
    assert len(answer) < passages.LONGEST


def test_small_talk_sees_a_few_memories_and_a_question_is_told_what_was_left_out(english, me, diary, model, prompt):
    diary(
        {
            date.fromordinal(739_000 + n): f"Walked {n} laps of the harbour, {'and then some more ' * 9}"
            for n in range(90)
        }
    )
    me.say("/privacy off")
    me.say("The harbour was lovely.")
    assert 0 < prompt().count("laps of the harbour") <= 8
    assert "usual length" not in prompt()
    me.say("What did I see at the harbour?")
    shown = prompt().count("laps of the harbour")
    assert shown > 30
    assert f"{90 - shown} more memories match" in prompt()


def test_entries_that_say_the_same_are_folded_with_their_dates(me, diary, model, prompt):
    diary(GYM)
    me.say("ジムはどうだった？")
    assert prompt().count("ジムに行った。") == 1
    assert "2026-05-19" in prompt()


def test_a_question_may_have_a_longer_answer_than_small_talk(english, me, diary, model):
    diary({"2026-02-01": "The harbour froze over."})
    model.respond = lambda _: {"reply": "It froze that winter. " * 20}
    assert len(me.say("The harbour is lovely.").text) <= 200
    assert len(me.say("What happened to the harbour?").text) > 400


def test_a_count_covers_every_match_of_the_period(me, diary, model, prompt):
    diary(GYM | {"2025-12-20": "ジムに行った。"})
    me.say("今年何回ジムに行った？")
    assert prompt().count("ジムに行った。") >= 25
    assert "2026-01: 5, 2026-02: 5, 2026-03: 5, 2026-04: 5, 2026-05: 5" in prompt()


def test_with_no_model_a_count_says_what_was_counted(me, diary):
    diary(GYM | {"2025-12-20": "ジムに行った。", "2026-06-01": "今日はジムをサボった。"})
    counted, doubtful, _ = me.say("今年何回ジムに行った？").text.splitlines()
    assert counted == "2026年1月1日から2026年6月10日までで、「ジム」が出てくる記録は26件（26日分）。"
    assert doubtful.startswith("うち1件は")


@pytest.mark.parametrize(
    ("question", "answer"),
    [("When did I first go sailing?", "3 Feb 2026"), ("When was the last time I went sailing?", "9 Apr 2026")],
)
def test_the_first_and_last_time_pass_over_plans(english, me, diary, question, answer):
    diary({"2026-01-05": "I want to try sailing.", "2026-02-03": "Went sailing with Jo."})
    diary({"2026-04-09": "Sailing in a gale.", "2026-05-01": "Sailing was cancelled."})
    assert answer in me.say(question).text.splitlines()[0]


def test_a_look_back_has_the_milestones_and_not_the_routine_over_and_over(me, diary):
    events = {
        "2026-02-14": "美咲にプロポーズした。",
        "2026-03-28": "三鷹に引っ越した。",
        "2026-05-30": "結婚式を挙げた。",
    }
    diary(GYM | events)
    answer = me.say("今年を振り返って").text
    assert [event for event in events.values() if event not in answer] == []
    assert answer.count("ジムに行った") == 1


def test_a_change_of_mind_shows_turning_points_that_lack_the_word(me, diary, model, prompt):
    turning = {"2025-04-01": "初めて、辞めたいと思った。", "2025-09-01": "転職サイトを眺めた。"}
    diary(GYM | turning)
    me.say("転職に対する考えって、どう変わってきた？")
    assert [entry for entry in turning.values() if entry not in prompt()] == []


def test_an_entry_is_found_by_the_day_that_it_tells_of(me, diary):
    diary({"2026-03-05": "おとといは歯医者に行った。", "2026-03-06": "昨日はよく寝た。"})
    assert me.say("3月3日は何してた？").text.splitlines()[1:] == [
        "「おとといは歯医者に行った。」",
        "（「おととい」は2026年3月3日のこと）",
    ]


def test_a_year_is_a_period_and_not_a_word(me, diary, owner_runs):
    diary({"2025-05-01": "万年筆を買った。", "2025-12-20": "忘年会だった。", "2026-02-02": "ジムに行った。"})
    [row] = owner_runs("recall", "2026年のジム", "--as", me.account, "--json").rows
    assert [memory["text"] for memory in row["memories"]] == ["ジムに行った。"]


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("今日は何もしなかった", Intent.TALK),
        ("何回も起きた", Intent.TALK),
        ("こんばんは", Intent.TALK),
        ("今日のランチ", Intent.TALK),
        ("今年も暑い", Intent.TALK),
        ("一年を振り返ってみた", Intent.TALK),
        ("More rain today", Intent.TALK),
        ("猫の名前は", Intent.QUESTION),
        ("2026年のジム", Intent.QUESTION),
        ("where did I put the keys", Intent.QUESTION),
        ("How often do I swim?", Intent.COUNT),
        ("読んだ本を全部挙げて", Intent.LIST),
        ("How have my feelings about work changed?", Intent.CHANGE),
        ("妹への気持ちってどう変わったかな", Intent.CHANGE),
        ("2025年をざっくりまとめて", Intent.REVIEW),
        ("去年はどうだった？", Intent.REVIEW),
    ],
)
def test_what_a_message_wants(text, intent):
    assert read_question(Query(text, NOW, TOKYO)).intent is intent


def test_an_imported_chat_says_what_the_others_called_the_person(english, me, diary, model, prompt):
    diary({"2026-02-01": "The kiln is hot."}, speaker="Akiko")
    diary({"2026-02-02": "Mind the kiln, Akiko!"}, speaker="Jo", person="")
    me.say("Who warned me about the kiln?")
    assert " is also called Akiko." in prompt()


@pytest.mark.parametrize(
    ("text", "words", "first", "end"),
    [
        ("去年の1月から6月でプール何回行った？", ["プール"], "2025-01-01", "2025-07-01"),
        ("2025年11月から2月まで何回釣り行った？", ["釣り"], "2025-11-01", "2026-03-01"),
        ("3月から5月まで映画見た回数は？", ["映画"], "2026-03-01", "2026-06-01"),
        ("3月から旅行って何回した？", ["旅行"], "2026-03-01", "2026-06-11"),
        ("今年初めて一人で釣りに行ったのはいつ？", ["一人", "釣"], "2026-01-01", "2027-01-01"),
        ("How often did I go bowling from March to May?", ["bowling"], "2026-03-01", "2026-06-01"),
    ],
)
def test_what_is_counted_and_over_which_days(text, words, first, end):
    question = read_question(Query(text, NOW, TOKYO))
    assert (question.spelt, *map(str, question.span)) == (words, first, end)


def test_requests_are_not_counted_as_events_and_none_is_a_count_too(me, diary):
    diary({"2026-03-01": "ジムに行った。", "2025-03-01": "ヨガに行った。"})
    for request in ("ジムの記録を全部見せて", "ジムの回数を数えて"):
        me.say(request)
    assert "は1件" in me.say("今年何回ジムに行った？").text
    assert "は0件" in me.say("今年何回ヨガに行った？").text


@pytest.mark.parametrize(
    ("sentence", "day"),
    [
        ("昨日はジムに行った。", 9),
        ("Went to the gym last Friday.", 6),
        ("昨日サボった分、今日はジムで二時間やった。", 10),
        ("先週の金曜より調子よくジムで走れた。", 10),
        ("Went to the gym, first time since March 1.", 10),
    ],
)
def test_a_day_that_is_only_compared_with_is_not_when_it_happened(sentence, day):
    assert day_told_of(sentence, date(2026, 3, 10)) == date(2026, 3, day)


def test_in_a_room_i_means_the_asker_and_anothers_words_bear_their_name(english, me, on_line):
    ben, room = on_line.person("Ben"), on_line.room(by=me)
    me.say("Went bowling with Jo.", room)
    for text in ("Went bowling alone.", "Bowling again tonight."):
        ben.say(text, room)
    assert "“bowling”: 1." in me.say("How many times did I go bowling?", room).text
    assert "Ben: Bowling again tonight." in me.say("When did we last go bowling?", room).text
