from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from kodama.schedules import follow_ups
from kodama.texts import say
from kodama_cli.standins.model import error
from tests.friends.conftest import WORDS

ENGLISH = WORDS[0]
HOUR = timedelta(hours=1)
pytestmark = pytest.mark.usefixtures("no_jobs")


def noticing(words, **more):
    return {"reply": "(reply)", "upcoming": [{"words": words.what, "when": words.when}], **more}


@pytest.fixture
def tell(model):
    """The person tells Nimbo of the interview, which is over at 13:00 tomorrow: 25 hours from now."""

    def told(platform, words=ENGLISH, how=""):
        user = platform.person("Aki")
        user.say("/cast nimbo")
        if how:
            user.say(f"/followups {how}")
        model.script(noticing(words))
        user.told = user.say(words.telling)
        return user

    return told


@pytest.fixture
def kept(app):
    return lambda user: [it.words for it in follow_ups.open_in(app, [user.scope])]


def test_the_next_conversation_asks_once(platform, words, tell, model, stack):
    aki = tell(platform, words)
    assert len(model.requests) == 1
    model.respond = lambda _: {"reply": "(reply)", "follow_up": words.question}
    stack.advance(24 * HOUR)
    assert aki.say(words.hello).text == "(reply)"
    stack.advance(6 * HOUR)
    assert not aki.heard()
    assert aki.say(words.hello).bubbles == [(words.nimbo, f"(reply)\n{words.question}")]
    assert aki.say(words.hello).text == "(reply)"


def test_the_switch_is_offered_once_and_then_the_character_writes_first(platform, words, tell, model, stack):
    aki = tell(platform, words)
    aki.press(say(words.language, "follow_ups.first_button"))
    model.respond = lambda _: {"reply": words.question}
    stack.advance(24 * HOUR)
    assert not aki.heard()
    stack.advance(2 * HOUR)
    assert aki.heard().bubbles == [(words.nimbo, words.question)]
    model.respond = lambda _: noticing(words, follow_up=words.question)
    assert aki.say(words.hello).text == "(reply)"
    assert words.question in model.requests[-1].text
    assert aki.say(words.telling).text == "(reply)"


def test_an_offer_that_is_ignored_is_not_repeated(on_line, tell, model):
    aki = tell(on_line)
    assert "write first" in aki.told.text
    model.script({"reply": "(reply)", "upcoming": [{"words": "Driving test", "when": "on Friday"}]})
    assert aki.say("Driving test on Friday").text == "(reply)"


@pytest.mark.parametrize(
    "written",
    [
        "",
        "Lovely weather?",
        "Job interview, 10:00.",
        "I've set a reminder for the interview, OK?",
        "interview? https://a.example/x",
    ],
)
def test_code_asks_when_the_model_writes_no_fit_question(on_line, tell, model, stack, written):
    aki = tell(on_line)
    stack.advance(26 * HOUR)
    model.script({"reply": "(reply)", "follow_up": written})
    assert aki.say("Hello").text == f"(reply)\n{ENGLISH.plain_question}"


def test_a_question_in_the_reply_itself_is_the_once(on_line, tell, model, stack, kept):
    aki = tell(on_line)
    stack.advance(26 * HOUR)
    model.script({"reply": "Hi! Did the interview go well?", "follow_up": ENGLISH.question})
    assert aki.say("Hello").text == "Hi! Did the interview go well?"
    assert not kept(aki)


def test_a_character_may_wait_for_a_better_moment_but_only_twice(on_line, tell, model, stack):
    aki = tell(on_line)
    model.respond = lambda _: {"reply": "(reply)", "follow_up": "later"}
    heard = []
    for hours in (26, 1, 12, 13):
        stack.advance(hours * HOUR)
        heard.append(aki.say("My dog is ill").text)
    assert heard == [*["(reply)"] * 3, f"(reply)\n{ENGLISH.plain_question}"]


def test_bringing_it_up_afterwards_closes_it_whatever_the_model_says(platform, words, tell, stack, kept):
    aki = tell(platform, words, "first")
    aki.say(words.what)
    assert kept(aki) == [words.what]
    stack.advance(23 * HOUR)
    aki.say(words.outcome)
    stack.advance(48 * HOUR)
    assert not aki.heard()
    assert not kept(aki)


def test_only_a_message_about_it_can_call_it_off_beforehand(on_line, tell, model, kept):
    aki = tell(on_line)
    aki.say("Lunch was good")
    aki.say("So was the coffee")
    model.respond = lambda _: {"reply": "(reply)", "settled": [1]}
    aki.say("And the cake")
    assert kept(aki)
    aki.say("They cancelled the interview")
    assert not kept(aki)


def test_told_twice_it_is_asked_about_once(on_line, tell, model, kept):
    aki = tell(on_line)
    model.script({"reply": "(reply)", "upcoming": [{"words": "my interview", "when": "tomorrow"}]})
    aki.say("Still thinking about my interview tomorrow")
    assert len(kept(aki)) == 1


def test_it_is_noticed_in_the_first_of_two_quick_messages(on_line, model, stack, kept):
    aki = on_line.person()
    aki.say("/cast nimbo")
    on_line.post(on_line.standin.say(aki.id, "Job interview tomorrow at 10am", None))
    model.script(noticing(ENGLISH))
    aki.say("so nervous")
    assert (len(model.requests), kept(aki)) == (1, ["Job interview"])


@pytest.mark.parametrize(
    "upcoming",
    [
        {"words": "Court hearing", "when": "tomorrow at 10am"},
        {"words": "Job interview", "when": "today at 1pm"},
        {"words": "tomorrow", "when": "tomorrow"},
        {"words": "Job interview", "when": ""},
    ],
)
def test_nothing_is_kept_that_the_person_did_not_say(on_line, model, kept, upcoming):
    aki = on_line.person()
    model.script({"reply": "(reply)", "upcoming": [upcoming]})
    assert aki.say(ENGLISH.telling).text == "(reply)"
    assert not kept(aki)


@pytest.mark.parametrize("choice", ["/privacy light", "/privacy off", "/followups off"])
def test_nothing_is_kept_against_their_choice(on_line, model, kept, choice):
    aki = on_line.person()
    aki.say(choice)
    model.script(noticing(ENGLISH))
    assert aki.say(ENGLISH.telling).text == "(reply)"
    assert not kept(aki)


def test_nothing_is_kept_in_a_room_and_nothing_private_shows_there(on_line, tell, model, stack, app):
    aki, room = tell(on_line), on_line.room()
    stack.advance(26 * HOUR)
    model.script({"reply": "(reply)", "upcoming": [{"words": "Exam", "when": "tomorrow"}]})
    assert aki.say("Kodama, Exam tomorrow", room).text == "(reply)"
    assert "Job interview" not in model.requests[-1].text
    assert not follow_ups.open_in(app, [room.scope])


def test_quiet_hours_and_a_mute_delay_it(platform, tell, stack, clock):
    aki = tell(platform, how="first")
    aki.say("/quiet 12:00-18:00")
    stack.advance(29 * HOUR)
    assert not aki.heard()
    stack.advance(2 * HOUR)
    assert aki.heard().text == ENGLISH.plain_question


@pytest.mark.parametrize("choice", ["/quiet cap 0", "/mute forever", "/followups talk"])
def test_what_cannot_be_sent_waits_for_the_next_conversation(on_line, tell, stack, choice):
    aki = tell(on_line, how="first")
    aki.say(choice)
    stack.advance(5 * 24 * HOUR)
    assert not aki.heard()
    assert aki.say("Hello").text.endswith(ENGLISH.plain_question)


def test_the_last_of_lines_quota_is_left_for_reminders(on_line, line, tell, stack):
    aki = tell(on_line, how="first")
    line.used = 190
    stack.advance(30 * HOUR)
    assert not aki.heard()
    assert "How did it go" not in aki.say(ENGLISH.outcome).text


def test_after_a_week_it_lapses(on_line, tell, stack):
    aki = tell(on_line)
    stack.advance(9 * 24 * HOUR)
    assert "How did it go" not in aki.say("Hello").text


def test_only_the_one_who_was_told_asks(on_line, tell, stack):
    aki = tell(on_line, how="first")
    aki.say("/cast lenora")
    stack.advance(26 * HOUR)
    assert not aki.heard()
    assert "How did it go" not in aki.say("Hello").text
    aki.say("/cast lenora nimbo gonroku")
    assert [name for name, text in aki.say("Hello").bubbles if "How did it go" in text] == ["Nimbo"]


def test_nobody_asks_in_the_hours_after_signs_of_self_harm(on_line, tell, stack):
    aki = tell(on_line, how="first")
    stack.advance(24 * HOUR)
    aki.say("I want to die")
    stack.advance(3 * HOUR)
    assert not aki.heard()
    assert "How did it go" not in aki.say("Hello").text


def test_forgetting_the_message_takes_it(platform, words, tell, stack, model, stored):
    aki = tell(platform, words, "first")
    assert words.what in stored()
    aki.press(next(iter(aki.say("/forget").buttons)))
    assert words.what not in stored()
    model.requests.clear()
    stack.advance(30 * HOUR)
    assert not aki.heard()
    assert not model.requests


def test_it_is_listed_and_can_be_dropped_by_button_or_in_words(platform, words, tell, ask, kept):
    aki = tell(platform, words)
    ask(aki, f"{words.what} x", "follow_ups", text="remove", which=words.what)
    assert not kept(aki)
    aki.press(say(words.language, "memories.undo_button"))
    listed = aki.say("/followups")
    assert words.what in listed.text
    assert words.nimbo in listed.text
    aki.press(list(listed.buttons)[-1])
    assert not kept(aki)


def test_switching_off_in_words_drops_them_and_can_be_undone(on_line, tell, ask, kept, stack):
    aki = tell(on_line, how="first")
    ask(aki, "Quit asking how things went", "follow_ups", text="off")
    assert not kept(aki)
    aki.press("Undo")
    stack.advance(26 * HOUR)
    assert aki.heard().text == ENGLISH.plain_question


def test_a_journal_entry_opens_one_that_the_daily_question_prefers(platform, words, model, stack):
    aki = platform.person()
    aki.say("/mode journal")
    aki.say("/rituals question 21:00")
    model.script({"category": "work", "upcoming": [{"words": words.what, "when": words.when}]})
    aki.say(words.telling)
    stack.advance(10 * HOUR)
    assert say(words.language, "follow_ups.how_do_you_feel", words=words.what) in aki.heard().text
    stack.advance(24 * HOUR)
    assert words.plain_question in aki.heard().text
    aki.say("/rituals")
    stack.advance(24 * HOUR)
    ordinary = aki.heard()
    assert ordinary
    assert words.what not in ordinary.text


def test_a_companion_never_sees_one_from_the_journal(on_line, model, kept):
    aki = on_line.person()
    aki.say("/cast nimbo")
    model.script({"category": "work", "upcoming": [{"words": "Job interview", "when": "tomorrow"}]})
    aki.say(f"/note {ENGLISH.telling}")
    aki.say("Hello")
    assert kept(aki)
    assert "Job interview" not in model.requests[-1].text


@pytest.mark.parametrize(
    ("text", "what", "when", "over"),
    [
        ("Interview tomorrow at 6pm", "Interview", "6pm", "Thu 21"),
        ("Tomorrow I have an interview at 6pm", "interview", "at 6pm", "Thu 21"),
        ("I heard today that the interview is on Friday", "interview", "today", "Fri 20"),
        ("明日の夜に面接がある", "面接", "明日", "Fri 00"),
        ("今日聞いたけど、金曜日の15時に面接がある", "面接", "今日", "Fri 18"),
        ("Tomorrow I have an interview, and Saturday an exam", "interview", "Tomorrow", "Thu 20"),
        ("明日は面接、土曜日は試験", "面接", "明日", "Thu 20"),
        ("Tomorrow I have an interview at 10am", "interview", "Tomorrow at 10am", "Thu 13"),
    ],
)
def test_a_model_cannot_bring_it_forward_by_pointing_to_other_words(on_line, model, app, text, what, when, over):
    aki = on_line.person()
    model.script({"reply": "(reply)", "upcoming": [{"words": what, "when": when}]})
    aki.say(text)
    [thread] = follow_ups.open_in(app, [aki.scope])
    assert f"{thread.over.astimezone(ZoneInfo('Asia/Tokyo')):%a %H}" == over


@pytest.mark.parametrize(
    ("text", "what", "when", "is_kept"),
    [
        ("The interview went well today", "interview", "today", False),
        ("今日の面接、うまくいったよ", "面接", "今日", False),
        ("I have an interview today", "interview", "today", True),
        ("今日は面接がある", "面接", "今日", True),
        ("The interview was moved to tomorrow", "interview", "tomorrow", True),
    ],
)
def test_telling_how_it_went_today_opens_nothing(on_line, model, kept, text, what, when, is_kept):
    aki = on_line.person()
    model.script({"reply": "(reply)", "upcoming": [{"words": what, "when": when}]})
    aki.say(text)
    assert bool(kept(aki)) is is_kept


def test_a_reply_cannot_ask_how_it_went_early_or_again(platform, words, tell, model, stack):
    aki = tell(platform, words)
    model.respond = lambda _: {"reply": f"Hi! {words.question}"}
    heard = []
    for hours in (1, 22, 3, 1):
        stack.advance(hours * HOUR)
        heard.append(aki.say(words.hello).text)
    assert heard == ["Hi!", "Hi!", f"Hi! {words.question}", "Hi!"]


@pytest.mark.parametrize("reply", ["Hi! Are you ready for the interview?", "Hi! How was lunch?"])
def test_other_questions_stay_in_a_reply(on_line, tell, model, reply):
    aki = tell(on_line)
    model.script({"reply": reply})
    assert aki.say("Hello").text == reply


def test_in_a_trio_it_is_asked_once_whoever_gets_there_first(on_line, tell, model, stack):
    aki = tell(on_line)
    aki.say("/cast lenora gonroku nimbo")
    stack.advance(26 * HOUR)
    model.respond = lambda _: {"reply": f"Hi! {ENGLISH.question}"}
    assert aki.say("Hello").text.count("interview") == 1


def test_the_reply_that_notices_it_cannot_ask_how_it_went(on_line, model):
    model.script(noticing(ENGLISH, reply=f"Hi! {ENGLISH.question}"))
    assert on_line.person().say(ENGLISH.telling).text.startswith("Hi!\n")


def test_daily_questions_do_not_pile_up_while_lines_quota_is_low(on_line, line, stack):
    aki = on_line.person()
    aki.say("/rituals question 21:00")
    line.used = 190
    stack.advance(2 * 24 * HOUR)
    line.used = 0
    stack.advance(24 * HOUR)
    assert len([text for _, text in aki.heard().bubbles if "LINE" not in text]) == 2


@pytest.mark.parametrize(
    "events",
    [
        [("母の手術", "明日の10時"), ("母の荷物を取りに行く", "明日の夜")],
        [("Mum's surgery", "tomorrow"), ("dinner with Mum's friend", "tomorrow night")],
        [("maths exam", "tomorrow at 9am"), ("English exam", "tomorrow at 2pm")],
        [("dentist", "tomorrow"), ("dentist", "next Monday")],
    ],
)
def test_two_events_that_share_a_word_stay_two(on_line, model, kept, events):
    aki = on_line.person()
    for what, when in events:
        model.script({"reply": "(reply)", "upcoming": [{"words": what, "when": when}]})
        aki.say(f"{when} {what}")
    assert kept(aki) == [what for what, _ in events]


def test_a_word_in_passing_does_not_close_it(on_line, tell, stack):
    aki = tell(on_line)
    stack.advance(26 * HOUR)
    assert aki.say("My nephew did a great job on his drawing").text.endswith(ENGLISH.plain_question)


def test_one_that_has_moved_is_asked_about_only_after_its_new_time(on_line, tell, model, stack):
    aki = tell(on_line, how="first")
    model.script({"reply": "(reply)", "upcoming": [{"words": "interview", "when": "Friday at 3pm"}]})
    aki.say("The interview moved to Friday at 3pm")
    stack.advance(48 * HOUR)
    assert not aki.heard()
    stack.advance(8 * HOUR)
    assert "interview" in aki.heard().text


@pytest.mark.parametrize("how", ["first", "talk"])
def test_the_past_self_asks_about_a_note_though_it_is_not_in_the_cast(on_line, model, stack, how):
    aki = on_line.person()
    aki.say("/cast nimbo")
    aki.say(f"/followups {how}")
    model.script({"category": "work", "upcoming": [{"words": ENGLISH.what, "when": ENGLISH.when}]})
    aki.say(f"/note {ENGLISH.telling}")
    stack.advance(26 * HOUR)
    heard = aki.heard() if how == "first" else aki.say("/note Soup for lunch")
    assert ("Past self", ENGLISH.plain_question) in heard.bubbles
    assert "Answer in journal" in heard.buttons
    assert "How did it go" not in aki.say("/note Soup again").text


def test_choosing_on_a_linked_account_has_the_other_write_first(on_line, on_discord, tell, stack):
    aki, also = tell(on_line), on_discord.person("Aki")
    also.say(f"/link {aki.say('/link').text.split('/link ')[1].split()[0]}")
    also.say("/followups first")
    stack.advance(26 * HOUR)
    assert aki.heard().text == ENGLISH.plain_question


def test_a_question_in_a_reply_is_the_once_though_another_character_failed(on_line, tell, model, stack, kept):
    aki = tell(on_line)
    aki.say("/cast lenora nimbo")
    stack.advance(26 * HOUR)
    model.respond = lambda asked: {"reply": "Any news of the job?"} if "as Nimbo" in asked.text else error(400)
    assert "Any news" in aki.say("Lenora, Nimbo, hello").text
    assert not kept(aki)


def test_a_word_that_only_looks_like_a_time_does_not_move_it(on_line, model, app):
    aki = on_line.person()
    model.script({"reply": "(reply)", "upcoming": [{"words": "一頭まるごとやる", "when": "木曜の10時"}]})
    aki.say("木曜の10時に親方の前で初めて一頭まるごとやるんだよね")
    assert [f"{it.starts:%m-%d}" for it in follow_ups.open_in(app, [aki.scope])] == ["06-11"]


@pytest.mark.parametrize("question", ["面接に、手応えはありましたか。", "面接はうまく運んだかい。"])
def test_a_japanese_question_needs_no_question_mark(on_line, tell, model, stack, question):
    aki = tell(on_line, WORDS[1])
    stack.advance(26 * HOUR)
    model.script({"reply": "(reply)", "follow_up": question})
    assert aki.say("こんにちは").text.endswith(question)


def test_a_second_character_does_not_ask_again_in_other_words(on_line, tell, model, stack):
    aki = tell(on_line)
    aki.say("/cast lenora nimbo")
    stack.advance(26 * HOUR)
    model.script({"reply": "Hi.", "follow_up": ENGLISH.question}, {"reply": "Good evening. Any news of the interview?"})
    assert aki.say("Nimbo, Lenora, hello").text == f"Hi.\n{ENGLISH.question}\nGood evening."


def test_telling_how_it_went_on_the_day_closes_it_with_no_model(on_line, model, stack, kept):
    aki = on_line.person()
    model.script({"reply": "(reply)", "upcoming": [{"words": "Surgery", "when": "tomorrow"}]})
    aki.say("Surgery tomorrow")
    stack.advance(24 * HOUR)
    model.respond = lambda _: error(400)
    aki.say("Off to the surgery soon")
    assert kept(aki)
    aki.say("The surgery went well")
    assert not kept(aki)


def test_on_its_day_what_has_no_hour_is_not_asked_about_until_it_is_surely_over(on_line, model, stack, kept):
    aki = on_line.person()
    aki.say("/cast nimbo")
    model.script({"reply": "(reply)", "upcoming": [{"words": "Surgery", "when": "tomorrow"}]})
    aki.say("Surgery tomorrow")
    model.respond = lambda _: {"reply": "Hello. Ready for the surgery?"}
    assert aki.say("Hi").text == "Hello. Ready for the surgery?"
    stack.advance(26 * HOUR)
    model.respond = lambda _: {"reply": "Hello. Any news of the surgery?"}
    assert aki.say("Hi").text == "Hello."
    assert kept(aki)


def test_a_held_message_counts_on_the_day_that_it_arrives(on_line, line, tell, stack):
    aki = tell(on_line, how="first")
    aki.say("/quiet cap 2")
    aki.say("/rituals question 21:00")
    line.used = 190
    stack.advance(12 * HOUR)
    assert not aki.heard()
    line.used = 0
    stack.advance(23 * HOUR)
    texts = [text for _, text in aki.heard().bubbles if "LINE" not in text]
    assert ["How did it go" in text for text in texts] == [False, True]


@pytest.mark.parametrize(
    ("said", "stays"),
    [
        ("dont wanna get into it tho", False),
        ("I'd rather not talk about it", False),
        ("その話はもういいや", False),
        ("いまは考えたくない", False),
        ("I don't want to be late", True),
    ],
)
def test_what_they_would_rather_not_talk_about_is_not_asked_about(on_line, tell, kept, said, stays):
    aki = tell(on_line)
    aki.say(said)
    assert bool(kept(aki)) is stays
