"""Asking for something to be found out."""

from contextlib import nullcontext
from datetime import timedelta
from itertools import count

import pytest

from kodama.people.model import Privacy
from kodama_cli.local.stack import Killed
from kodama_cli.standins.players import Platform
from tests.life.scenes import Friends, acting
from tests.standins.model import out_of_credit

TOPIC = "co-op board games for four"
SEARCHES = ["co-op board games four players", "co-op board game reviews", "co-op board games compared"]
ANSWER = "Zebracorn Island suits four."


def unsend(line, user, request):
    user.send(line.signed(line.event("unsend", user.id, unsend={"messageId": request.message_id})))


@pytest.fixture
def searcher(model, search):
    answers = {"ErrandPlan": {"searches": SEARCHES}, "ErrandAnswer": {"reply": ANSWER, "used": [2, 7]}}
    model.respond = lambda request: answers.get(request.schema_name)
    return answers


@pytest.fixture
def aki(platform, searcher):
    return Friends(platform)


@pytest.fixture
def mio(on_line, searcher):
    return Friends(on_line)


@pytest.fixture
def no_workers(stack, monkeypatch):
    """Errands wait until the test calls what this returns."""
    drain = stack.drain
    monkeypatch.setattr(stack, "drain", lambda jobs=False: drain(jobs=jobs))
    return drain


@pytest.mark.parametrize(
    ("language", "message", "topic"),
    [
        ("en", f"/research {TOPIC}", TOPIC),
        ("en", f"Could you look into {TOPIC}?", TOPIC),
        ("en", "/research no knead bread", "no knead bread"),
        ("ja", "/調べもの 4人用の協力ボードゲーム", "4人用の協力ボードゲーム"),
        ("ja", "ねえ、4人用の協力ボードゲームについて調べておいてください。", "4人用の協力ボードゲーム"),
    ],
)
def test_an_errand_comes_back_once_with_sources_and_a_note(aki, model, search, inside, language, message, topic):
    aki.choose(language=language)
    started, answer = aki.say(message).messages[-2:]
    assert started.text.endswith(inside.text(language, "errands.started", topic=topic))
    assert answer.name in ("Nimbo", "ニンボ")
    assert answer.text.startswith(f"{inside.text(language, 'errands.about', topic=topic)}\n\n{ANSWER}")
    used = [search.pages(SEARCHES[0])[1]["url"], search.pages(SEARCHES[2])[0]["url"]]
    assert (answer.text.count("https://"), all(url in answer.text for url in used)) == (2, True)
    assert (search.queries, len(model.requests)) == (SEARCHES, 2)
    note = aki.note(f"research/{topic}.md")
    assert (ANSWER in note.body, list(note.texts("sources")), aki.life.on) == (True, used, False)
    aki.tick()
    assert not aki.user.heard()
    assert inside.text(language, "errands.none") in aki.say("/research list").text


def test_a_model_can_pick_out_an_errand_again_and_again_with_no_button(aki, ask):
    for topic in (TOPIC, "quiet hiking trails"):
        assert ANSWER in ask(aki.user, f"find me {topic}", "errand", text=topic).text


def test_a_topic_that_the_person_never_said_waits_for_a_button(aki, ask, search):
    ask(aki.user, "Could you see to that?", "errand", text="reindeer")
    assert not search.queries
    assert ANSWER in aki.user.press("Look into it").text


def test_a_question_that_one_search_answered_starts_no_errand(mio, model, search):
    errand = {"requests": [{"do": "errand", "said": "When is high tide", "text": "high tide"}]}
    model.script(acting(("search", "high tide")) | errand, {"reply": "At noon."})
    assert mio.say("When is high tide?").text.startswith("At noon.\n\n🔎 Sources:")
    assert search.queries == ["high tide"]


def test_with_only_the_past_self_it_is_answered_in_nobodys_voice(aki, inside, model):
    inside.choose(aki.user.place, cast=("echo",))
    started, answer = aki.say(f"/research {TOPIC}").messages[-2:]
    assert (answer.name, ANSWER in answer.text) == (started.name, True)
    assert TOPIC in aki.user.press("Notes").text
    aki.say("/cast nimbo")
    aki.say("Any good co-op board games?")
    assert "Zebracorn" not in model.requests[-1].text


def test_in_a_room_a_character_answers_instead(platform, searcher, model, search, english):
    aki, room = platform.person(), platform.room()
    aki.say("/cast nimbo", room)
    errand = {"requests": [{"do": "errand", "said": f"look into {TOPIC}", "text": TOPIC}]}
    model.script(acting(("search", "board games")) | errand, {"reply": "Try this one."})
    assert "Try this one." in aki.say(f"Nimbo, look into {TOPIC}", room).text
    assert (search.queries, bool(aki.heard())) == (["board games"], False)


def test_private_details_reach_neither_the_plan_nor_the_search_engine(mio, model, search, searcher):
    mio.say("My sister Hana has asthma")
    searcher["ErrandPlan"] = {"searches": []}
    mio.say("/research board games for Hana and Akiko, call 090-1234-5678")
    plan = next(request for request in model.requests if request.schema_name == "ErrandPlan")
    assert "board games" in search.queries[0]
    assert not any(word in f"{plan.text} {search.queries}" for word in ("Hana", "Akiko", "1234", "asthma"))


def test_only_code_lists_sources_and_the_searches_are_capped(mio, searcher, search):
    searcher["ErrandPlan"] = {"searches": [f"board games {word}" for word in ("red", "blue", "green", "pink")]}
    searcher["ErrandAnswer"] = {"reply": "Buy at https://invented.example/a", "used": [99]}
    text = mio.say(f"/research {TOPIC}").text
    assert (len(search.queries), "invented" in text, text.count("https://pages.example/")) == (3, False, 5)


@pytest.mark.parametrize(
    ("language", "listing", "cancelling"),
    [
        ("en", "/research", "/research cancel 1"),
        ("en", "/research list", ""),
        ("en", "show my errands", "stop looking into board games"),
        ("ja", "頼んだ調べものを見せて", "ゲームはもう調べなくていいよ"),
        ("ja", "/調べもの 一覧", "ゲームの調べものを取り消して"),
    ],
)
def test_errands_are_listed_and_one_is_cancelled(aki, no_workers, inside, language, listing, cancelling):
    aki.choose(language=language)
    aki.say("/research board games ゲーム")
    aki.say("/research tide tables")
    assert "2. tide tables" in aki.say(listing).text
    button = inside.text(language, "errands.cancel_number_button", number=1)
    heard = aki.say(cancelling) if cancelling else aki.user.press(button)
    assert heard.text.endswith(inside.text(language, "errands.cancelled", topic="board games ゲーム"))
    no_workers()
    text = aki.user.heard().text
    assert (text.count(ANSWER), "tide tables" in text, aki.paths) == (1, True, ["research/tide tables.md"])


@pytest.mark.parametrize(("message", "button"), [(f"/research {TOPIC}", "Cancel"), (f"look into {TOPIC}", "Undo")])
def test_the_confirmations_button_stops_it_before_anything_is_spent(aki, no_workers, model, search, message, button):
    aki.say(message)
    aki.user.press(button)
    no_workers()
    assert (bool(aki.user.heard()), search.queries, model.requests) == (False, [], [])


def test_an_unclear_cancellation_asks_and_a_fourth_errand_is_refused(mio, no_workers):
    for topic in ("moss", "tides", "kites"):
        mio.say(f"/research {topic}")
    assert "3 things" in mio.say("/research herons").text
    assert list(mio.say("cancel the errand").buttons) == ["Cancel 1", "Cancel 2", "Cancel 3"]
    assert "None of them is “culture”" in mio.say("/research cancel culture").text
    assert mio.say("/research cancel all").text.count("Cancelled") == 3


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize(("fixtures", "why"), [(["model"], "no_key"), (["search"], "no_model")])
def test_it_says_what_the_stack_lacks(request, line, fixtures, why, language):
    for name in fixtures:
        request.getfixturevalue(name)
    aki = Friends(request.getfixturevalue("on_line"))
    aki.choose(language=language)
    assert aki.say(f"/research {TOPIC}").text == aki.inside.text(language, f"errands.{why}")


@pytest.mark.parametrize(
    ("why", "arrange"),
    [
        ("needs_privacy", lambda mio, *_: mio.choose(privacy=Privacy.OFF)),
        ("over_budget", lambda mio, *_: mio.inside.spend_tokens(mio.scope, 10**7)),
        ("nothing", lambda _, search, __: setattr(search, "pages", lambda _: [])),
        ("search_quota", lambda _, search, __: setattr(search, "credits", 0)),
        ("search_busy", lambda _, search, __: search.fail("/search", 500, times=3)),
        ("no_answer", lambda _, __, model: model.script(out_of_credit(), out_of_credit())),
    ],
)
def test_it_says_why_there_is_no_answer(mio, search, model, inside, why, arrange):
    arrange(mio, search, model)
    text = mio.say(f"/research {TOPIC}").text
    assert text.count(inside.text("en", f"errands.{why}")) == 1
    assert ("https://pages.example/" in text, mio.paths) == (why == "no_answer", [])


def test_searches_that_run_out_half_way_still_give_an_answer(mio, search):
    search.credits = 1
    text = mio.say(f"/research {TOPIC}").text
    assert ANSWER in text
    assert "allowance is used up" in text


def test_lines_reserve_holds_and_the_answer_comes_with_the_next_reply(mio, line, inside):
    line.used = 195
    assert mio.say(f"/research {TOPIC}").text == inside.text("en", "errands.started_held", topic=TOPIC)
    assert mio.say("Anything?").text.count(ANSWER) == 1
    assert line.used == 195


def test_it_comes_while_muted_unless_it_is_late(mio, no_workers, clock):
    mio.say("/mute 1 day")
    for wait, comes in ((1, True), (90, False)):
        mio.say(f"/research {TOPIC}")
        clock.advance(timedelta(minutes=wait))
        mio.tick(0)
        assert bool(mio.user.heard()) == comes
    assert ANSWER in mio.say("Hello").text


@pytest.mark.parametrize("finished", [False, True])
@pytest.mark.parametrize("message", [f"/research {TOPIC}", f"look into {TOPIC}"])
def test_forgetting_the_message_cancels_it_and_removes_what_came_of_it(aki, no_workers, stored, message, finished):
    aki.say(message)
    if finished:
        no_workers()
        assert ANSWER in aki.user.heard().text
    aki.say("forget that")
    aki.user.press("Forget")
    no_workers()
    assert not aki.user.heard()
    assert not any(words in stored() for words in ("board game", "Zebracorn"))


@pytest.mark.parametrize("removal", ["unsend", "erase", "cancel"])
@pytest.mark.parametrize("during", ["ErrandPlan", "ErrandAnswer"])
def test_nothing_comes_of_an_errand_that_is_removed_while_the_model_works(
    mio, line, model, searcher, no_workers, inside, stored, removal, during
):
    mio.say(f"/research {TOPIC}")
    removals = {
        "unsend": lambda: unsend(line, mio.user, mio.user.last_request),
        "erase": lambda: inside.erase_person(inside.person(mio.scope)),
        "cancel": lambda: mio.user.press("Cancel"),
    }

    def respond(request):
        if request.schema_name == during:
            removals.pop(removal)()
        return searcher[request.schema_name]

    model.respond = respond
    no_workers()
    assert removal not in removals
    assert not mio.user.heard()
    assert "Zebracorn" not in stored()
    assert removal == "cancel" or "board game" not in stored()


def test_forgetting_something_else_leaves_it_running(mio, line, ask, no_workers):
    mio.say("I saw a zebra")
    zebra = mio.user.last_request
    ask(mio.user, f"find me {TOPIC}", "errand", text=TOPIC)
    unsend(line, mio.user, zebra)
    no_workers()
    assert ANSWER in mio.user.heard().text


def test_another_assistant_can_list_them(mio, no_workers, assistant_of):
    mio.say(f"/research {TOPIC}")
    assert [it["topic"] for it in assistant_of(mio.user).call("list_errands")["errands"]] == [TOPIC]


def test_light_privacy_gets_the_answer_and_keeps_no_note(mio):
    mio.choose(privacy=Privacy.LIGHT)
    assert (ANSWER in mio.say(f"/research {TOPIC}").text, mio.paths) == (True, [])


@pytest.mark.sqlite(reason="it runs the errand once for each of its AWS calls")
def test_a_death_at_any_call_loses_nothing_and_repeats_nothing(line, searcher, search, new_stack, environ):
    stack = new_stack(environ | {"KODAMA_MONTHLY_SEARCHES": "100000"})
    for fatal in count():
        aki, calls = Friends(Platform(line, stack), name=f"Aki {fatal}"), count()
        line.used = 0
        search.queries.clear()

        def die(call, calls=calls, fatal=fatal):
            if call.function in ("reply", "research") and next(calls) == fatal:
                raise Killed
            return nullcontext()

        stack.watchers.append(die)
        text = aki.say(f"/research {TOPIC}").text
        is_past_the_end = next(calls) <= fatal
        stack.watchers.remove(die)
        aki.tick()
        text += aki.user.heard().text + aki.say("/research list").text
        assert (text.count("Looking into it"), text.count(ANSWER), len(aki.paths)) == (1, 1, 1), fatal
        assert len(search.queries) <= len(SEARCHES) + 1
        if is_past_the_end:
            break
    assert fatal > 50


def test_an_errand_under_way_is_exported_and_carries_on_after_a_restore(
    mio, line, no_workers, owner_runs, new_stack, environ
):
    mio.say(f"/research {TOPIC}")
    owner_runs("export", "out")
    empty = new_stack(environ)
    assert owner_runs("restore", "out", on=empty).status == 0
    empty.drain()
    assert ANSWER in mio.user.heard().text
