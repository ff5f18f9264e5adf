"""The model proposes, and code decides."""

from dataclasses import replace
from datetime import timedelta

import pytest

from kodama.actions import Caller, invoke
from kodama.actions.context import context_for
from kodama.actions.definition import NeedsAButton
from kodama.aws.keys import Shelf
from kodama.features.archive.actions import erase, set_privacy
from kodama.features.quiet.actions import mute
from kodama.manners.gate import get_manners
from kodama.records import Record


@pytest.fixture
def state(inside, app):
    """All that a request can change."""

    def of(user):
        person, talk = inside.person(user.person_id), inside.talk(user.place)
        pages = [it.model_dump() for it in app.table.query(Shelf.PAGE.of(user.scope), Record)]
        return {
            "person": person.but(language=person.language_chosen and person.language),
            "talk": (talk.cast, talk.mode),
            "manners": get_manners(app, person),
            "mission": inside.mission([user.scope]),
            "rituals": {it.kind: it.rule.but(start=None) for it in inside.rituals([user.scope])},
            "memories": sorted((it.text, it.pinned) for it in inside.memories(user.scope)),
            "profile": [(it.get("name"), it.get("profile")) for it in pages if it.get("name") or it.get("profile")],
            "research": bool((life := inside.life(user.scope, "lenora")) and life.on),
        }

    return of


@pytest.fixture
def aki(aki, on_line):
    on_line.person("Ben").say("/settings")
    for command in (
        "/note Went to Kyoto with Mika.",
        "/mission values honesty;thrift",
        "/rituals question 21:00",
        "/cast lenora",
    ):
        aki.say(command)
    return aki


@pytest.mark.parametrize(
    ("do", "arguments", "part"),
    [
        ("mute", {"when": "until Friday"}, "manners"),
        ("quiet_hours", {"when": "from 22:00"}, "manners"),
        ("daily_limit", {"text": "1"}, "manners"),
        ("language", {"text": "ja"}, "person"),
        ("timezone", {"text": "Europe/London"}, "person"),
        ("categories", {"text": "travel"}, "person"),
        ("mode", {"text": "journal"}, "talk"),
        ("cast", {"which": "Nimbo", "text": "add"}, "talk"),
        ("mission", {"which": "roles", "text": "gardener"}, "mission"),
        ("mission_remove", {"text": "thrift"}, "mission"),
        ("profile", {"which": "name", "text": "Akko"}, "profile"),
        ("pin", {"which": "Kyoto"}, "memories"),
        ("ritual", {"which": "weekly", "text": "on"}, "rituals"),
        ("ritual", {"which": "question", "when": "8"}, "rituals"),
        ("ritual", {"text": "off"}, "rituals"),
        ("research", {"text": "on"}, "research"),
    ],
)
def test_a_request_changes_one_thing_in_one_call_and_words_undo_it(aki, ask, model, state, do, arguments, part):
    before, calls = state(aki), len(model.requests)
    heard = ask(aki, f"kindly: {' '.join(arguments.values())}", do, **arguments)
    assert [name for name, value in state(aki).items() if value != before[name]] == [part]
    assert (len(model.requests) - calls, next(iter(heard.buttons.values()))[:7]) == (1, "/undo u")
    aki.say("undo that")
    assert state(aki) == before


@pytest.mark.parametrize(
    ("do", "arguments", "button"),
    [
        ("forget", {"which": "Kyoto"}, "Forget"),
        ("correct", {"which": "Mika", "text": "Kyoto → Osaka"}, "Correct it"),
        ("privacy", {"text": "off"}, "Off"),
        ("share_journal", {"text": "on"}, "Share the journal"),
        ("share", {"which": "Ben", "text": "work"}, "Share"),
    ],
)
def test_what_is_grave_waits_for_a_button(aki, ask, state, do, arguments, button):
    before = state(aki)
    ask(aki, "do as I say", do, **arguments)
    assert state(aki) == before
    aki.press(button)
    assert state(aki) != before


def test_a_correction_changes_only_the_wrong_words(aki, ask, inside):
    ask(aki, "it was Osaka, fix that", "correct", which="trip with Mika", text="Kyoto → Osaka")
    aki.press("Correct it")
    assert [memory.text for memory in inside.memories(aki.scope)] == ["Went to Osaka with Mika."]


def test_neither_erasing_nor_linking_can_be_confirmed_in_words(aki, ask, inside):
    assert "/link " not in ask(aki, "link my accounts", "link").text
    ask(aki, "wipe it all", "erase")
    aki.say("yes")
    assert inside.memories(aki.scope)


def test_invoke_itself_holds_the_line(aki, app, inside):
    ctx = replace(context_for(app, inside.person(aki.person_id), Caller.COMMAND), in_words=True)
    for action, arguments, outside_text in ((erase, [], False), (set_privacy, ["off"], False), (mute, [None], True)):
        with pytest.raises(NeedsAButton):
            invoke(action, replace(ctx, outside_text=outside_text), *arguments)


def test_several_requests_and_talk_share_one_call_and_one_undo(aki, model, inside, coming, state):
    before, calls = state(aki)["manners"], len(model.requests)
    text = "I finally passed the exam today! Remind me at 6pm to buy cake, and hush until Friday"
    requests = [
        {"do": "remind", "said": "Remind me at 6pm to buy cake", "when": "6pm", "text": "buy cake"},
        {"do": "mute", "said": "hush until Friday", "when": "until Friday"},
    ]
    model.script({"reply": "Well earned.", "requests": requests})
    heard = aki.say(text)
    assert [bubble.name for bubble in heard.bubbles] == ["Lenora", "", ""]
    assert (list(heard.buttons), len(model.requests) - calls) == (["Undo"], 1)
    assert coming(aki) == {"buy cake": "Wed 18:00"}
    assert text in [memory.text for memory in inside.memories(aki.scope)]
    aki.press("Undo")
    assert (coming(aki), state(aki)["manners"]) == ({}, before)


def test_a_time_is_read_in_the_zone_that_the_same_message_set(aki, model, inside):
    requests = [
        {"do": "timezone", "said": "I'm on London time", "text": "Europe/London"},
        {"do": "remind", "said": "wake me at 7am", "when": "7am", "text": "wake"},
    ]
    model.script({"reply": "", "requests": requests})
    aki.say("I'm on London time. So wake me at 7am")
    [reminder] = inside.coming_reminders([aki.scope])
    assert f"{reminder.due:%H:%M %Z}" == "06:00 UTC"


def test_of_two_questions_only_one_is_left_open_and_the_other_is_owned_up_to(aki, model, coming):
    model.script({"requests": [{"do": "remind", "said": it, "text": it} for it in ("milk", "eggs")]})
    assert "I haven't done “milk”" in aki.say("two nudges: milk, eggs").text
    aki.say("6pm")
    assert coming(aki) == {"eggs": "Wed 18:00"}


def test_a_trio_makes_one_call_for_a_request(aki, ask, model):
    aki.say("/cast lenora nimbo gonroku")
    calls = len(model.requests)
    assert [bubble.name for bubble in ask(aki, "hush now", "mute", reply="Sure thing.").bubbles] == [""]
    assert len(model.requests) - calls == 1


@pytest.mark.parametrize("reply", ["Done! I've cancelled it.", "Consider it forgotten."])
def test_a_character_cannot_say_that_it_did_what_nobody_did(aki, model, inside, reply):
    model.script({"reply": reply})
    assert aki.say("cancel the thing for me").text == inside.text("en", "requests.nothing_done")


def test_nor_when_the_request_fails(aki, model):
    request = {"do": "cancel", "said": "cancel yoga", "which": "yoga"}
    model.script({"reply": "I've cancelled yoga. Get well!", "requests": [request]})
    assert aki.say("I have caught a terrible cold, so cancel yoga").text.startswith("Get well!\nNo reminders here")


def test_talk_that_was_taken_for_a_request_is_not_lost(aki, ask, inside):
    ask(aki, "Yoga is off for good", "cancel", which="yoga")
    assert "Yoga is off for good" in [memory.text for memory in inside.memories(aki.scope)]


def test_words_that_the_model_wrote_are_not_kept_as_the_persons(aki, ask, inside):
    ask(aki, "put being frank in my values", "mission", which="values", text="Radical candour")
    assert inside.mission([aki.scope]).values == ("honesty", "thrift")


def test_the_thread_holds_what_code_did_and_a_summary_does_not(aki, model, stack):
    aki.say("remind me at 7pm to feed the zebra")
    aki.say("Thanks")
    assert 'then answered: "Reminder set.' in model.requests[-1].text
    for number in range(6):
        aki.say(f"I walked for {number + 1} hours.")
    summaries = [asked.text for asked in model.requests if asked.schema_name == "Notes"]
    assert summaries
    assert "zebra" not in "".join(summaries)


def test_a_companion_does_not_learn_of_the_past_selfs_reminders_from_a_list(aki, model):
    aki.say("/cast echo")
    aki.say("remind me at 7pm to feed the zebra")
    aki.say("/cast lenora")
    assert "zebra" in aki.say("show my reminders").text
    aki.say("Do I need more reminders?")
    assert "zebra" not in model.requests[-1].text


def test_an_undo_and_an_offer_go_with_the_message(aki, ask, line, stored):
    aki.say("remind me at 7pm to feed the zebra")
    message = aki.last_request.message_id
    aki.say("make it 8")
    undo = aki.say("cancel that").buttons["Undo"]
    aki.send(line.signed(line.event("unsend", aki.id, unsend={"messageId": message})))
    assert "zebra" not in stored()
    assert "can't be undone" in aki.say(undo).text


def test_an_undo_lasts_ten_minutes(aki, stack):
    undo = aki.say("be quiet today").buttons["Undo"]
    stack.advance(timedelta(minutes=11))
    assert "can't be undone" in aki.say(undo).text


def test_in_journal_mode_a_request_is_done_and_an_entry_is_kept(aki, ask, inside):
    aki.say("/mode journal")
    ask(aki, "add patience to my values", "mission", which="values", text="patience")
    aki.say("Slept badly.")
    assert inside.mission([aki.scope]).values[-1] == "patience"
    assert sorted(it.text for it in inside.memories(aki.scope)) == ["Slept badly.", "Went to Kyoto with Mika."]


def test_how_do_i_is_answered_by_code(aki, ask):
    heard = ask(aki, "how do I change the time zone?", "help", which="timezone", reply="Use the moon.")
    assert "Set my time zone to London" in heard.text
    assert "moon" not in heard.text


def test_the_filing_of_an_entry_notices_a_request_that_no_cue_does(aki, model, inside):
    aki.say("/mode journal")
    model.script({"is_request": True}, {"requests": [{"do": "mode", "said": "answer me again", "text": "reply"}]})
    aki.say("you may answer me again")
    assert inside.talk(aki.place).mode == "reply"


def test_two_buttons_of_one_name_are_numbered(aki, model):
    aki.say("/note Lost my keys.")
    model.script({"requests": [{"do": "forget", "said": it, "which": it} for it in ("Kyoto", "keys")]})
    assert {"(1) Forget", "(2) Forget"} <= aki.say("lose Kyoto and keys").buttons.keys()


@pytest.mark.parametrize(
    ("when", "until"),
    [
        ("til 2", "10 Jun 2026, 14:00"),
        ("9時まで", "10 Jun 2026, 21:00"),
        ("for the next 3 hours", "10 Jun 2026, 15:05"),
        ("the rest of today", "11 Jun 2026, 00:00"),
        ("until this evening", "10 Jun 2026, 18:00"),
        ("tonight", "11 Jun 2026, 07:00"),
        ("this week", "15 Jun 2026, 00:00"),
    ],
)
def test_a_silence_ends_when_people_mean_it_to(aki, ask, when, until):
    aki.say("/language en")
    assert until in ask(aki, f"hush {when}", "mute", when=when).text


@pytest.mark.parametrize(
    ("when", "day"),
    [
        ("Feb 20th", "20 Feb 2026"),
        ("15 February", "15 Feb 2026"),
        ("2月末", "28 Feb 2026"),
        ("late February", "28 Feb 2026"),
        ("this time last year", "10 Jun 2025"),
        ("two years ago", "10 Jun 2024"),
        ("last March", "31 Mar 2026"),
    ],
)
def test_an_earlier_self_is_found_by_any_way_of_naming_its_day(aki, ask, when, day):
    assert day in ask(aki, f"get me the me of {when}", "past", when=when).text


def test_what_the_grammar_takes_for_a_reminder_may_be_a_ritual(aki, ask, inside, coming):
    ask(aki, "あの日の言葉を毎朝8時半に送って", "ritual", which="memory", when="毎朝8時半", text="on")
    assert (sorted(it.kind for it in inside.rituals([aki.scope])), coming(aki)) == (["memory", "question"], {})


def test_a_reminder_that_is_named_only_by_a_rituals_hour_is_asked_about(aki, ask, coming):
    aki.say("/remind every day at 21:00 pills")
    assert "Daily question" in ask(aki, "no more of the 9pm one", "cancel", which="9pm").buttons
    assert list(coming(aki)) == ["pills"]


@pytest.mark.parametrize("mode", ["reply", "journal"])
@pytest.mark.parametrize(
    ("told", "request_"), [("Dad died. ", "Remind me at 7pm to call Ann"), ("離婚した。", "19時に姉に電話って言って")]
)
def test_however_little_is_told_beside_a_request_it_is_kept(aki, model, inside, mode, told, request_):
    aki.say(f"/mode {mode}")
    for proposals in ([{"do": "remind", "said": request_}], []):
        model.script({"reply": "", "requests": proposals} if proposals else {})
        aki.say(told + request_)
    assert [memory.text for memory in inside.memories(aki.scope)].count(told + request_) == 2


def test_notes_and_the_talk_beside_them_make_one_whole_entry(aki, model, inside):
    notes = [{"do": "note", "said": f"note that {it}", "text": it} for it in ("I ran", "Mika moved")]
    for text, kept in (
        ("note that I ran, and note that Mika moved", "I ran"),
        ("I am scared. Do note that I ran", "scared"),
    ):
        model.script({"reply": "", "requests": [it for it in notes if it["said"] in text]})
        aki.say(text)
        assert sum(kept in it.text and it.journal for it in inside.memories(aki.scope)) == 1
    assert any("Mika moved" in memory.text for memory in inside.memories(aki.scope))


def test_the_request_to_forget_goes_with_what_it_named(aki, ask, stored):
    ask(aki, "forget that I went to Kyoto", "forget", which="Kyoto")
    aki.press("Forget")
    assert "Kyoto" not in stored()


def test_with_privacy_off_a_request_leaves_no_words_and_can_still_be_undone(aki, ask, stored, inside):
    aki.say("/privacy off")
    ask(aki, "hush, zebra", "mute")
    assert "zebra" not in stored()
    aki.say("undo")
    assert not inside.is_quiet_time(aki.person_id)


def test_undo_after_something_else_asks_first(aki, coming):
    aki.say("remind me at 7pm to run")
    aki.say("/note Bought milk.")
    assert "“run”" in aki.say("undo that").text
    assert coming(aki)
    aki.press("Undo")
    assert not coming(aki)


def test_an_older_undo_leaves_later_changes(aki, ask, inside):
    undo = ask(aki, "drop honesty", "mission_remove", text="honesty").buttons["Undo"]
    ask(aki, "add courage", "mission", which="values", text="courage")
    aki.say(undo)
    assert inside.mission([aki.scope]).values == ("honesty", "thrift", "courage")


def test_words_given_to_the_past_self_stay_from_a_companion(aki, ask, model):
    aki.say("remind me at 7pm to cook")
    aki.say("/cast echo")
    ask(aki, "rename it to ring the lawyer", "reword", text="ring the lawyer")
    aki.say("/cast lenora")
    aki.say("I ate 2 eggs")
    assert "lawyer" not in model.requests[-1].text


@pytest.mark.parametrize(
    ("text", "reply"),
    [("the dentist is at 11 now", "I've moved it to 11."), ("歯医者のやつ、もういらない", "取り消しておいたよ。")],
)
def test_a_claim_is_dropped_even_when_nothing_looked_like_an_order(aki, model, text, reply):
    model.script({"reply": reply})
    assert reply not in aki.say(text).text


def test_a_correction_leaves_longer_words_alone(aki, ask):
    aki.say("/note Ann is at the annual meeting.")
    assert "Beth is at the annual" in ask(aki, "it was Beth", "correct", which="meeting", text="Ann → Beth").text


def test_a_request_is_not_taken_for_the_question_to_an_earlier_self(aki, model, inside):
    aki.say("/past 2026-02-20")
    model.respond = lambda _: {"reply": "", "requests": [{"do": "today", "said": "bring me back"}]}
    assert aki.say("enough, bring me back").text == "Back to today."
    assert inside.talk(aki.place).visit is None


def test_memories_are_shown_by_period(aki, ask, inside):
    inside.add_old_memory(aki.scope, aki.person_id, "oldmemory", "Planted beans.")
    shown = ask(aki, "let me see May", "memories", when="May 2026").text
    assert ("beans" in shown, "Kyoto" in shown) == (True, False)


@pytest.mark.parametrize("when", ["毎晩9時半から朝7時まで", "between 9:30pm and 7am", "21:30-7:00"])
def test_quiet_hours_are_read_as_people_say_them(aki, ask, when):
    aki.say("/language en")
    assert "21:30–07:00" in ask(aki, f"9 {when}", "quiet_hours", when=when).text


def test_after_a_question_that_is_not_the_question(aki, ask, inside):
    aki.say("When is Mum's birthday?")
    ask(aki, "keep that handy", "pin")
    assert not any(memory.pinned for memory in inside.memories(aki.scope))


def test_an_argument_under_the_wrong_name_is_still_used(aki, ask, inside):
    aki.say("Lost my keys.")
    ask(aki, "keep Kyoto handy", "pin", text="Kyoto")
    assert [it.text for it in inside.memories(aki.scope) if it.pinned] == ["Went to Kyoto with Mika."]


def test_a_silence_that_would_start_later_is_not_started_now_unasked(aki, ask, inside):
    ask(aki, "hush tomorrow", "mute", when="tomorrow")
    assert not inside.is_quiet_time(aki.person_id)
    aki.press("Mute")
    assert inside.is_quiet_time(aki.person_id)


@pytest.mark.parametrize("when", ["8", "8:00", "8時", "an hour earlier"])
def test_a_rituals_new_hour_stays_in_its_half_of_the_day(aki, ask, inside, when):
    ask(aki, f"the question: {when}", "ritual", which="question", when=when)
    assert inside.ritual(aki.scope, "question").rule.minutes == (20 * 60,)
