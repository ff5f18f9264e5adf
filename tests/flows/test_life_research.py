import threading
from contextlib import nullcontext
from datetime import timedelta

import pytest

from kodama.aws.keys import STACK, Shelf
from kodama.life.model import Stimulus, Want
from kodama.people.model import Privacy
from kodama.pieces.worker import JobsFailed
from tests.life.scenes import Friends, acting
from tests.simulation.life_month import MODELS, simulate
from tests.standins.model import out_of_credit

WALK = "I walked to Meigetsuin with my sister Hana and the hydrangeas were blue"
ANSWERS = {
    "Wanting": {"topic": "hydrangeas", "outcome": "Know why the hydrangeas that Hana saw at Meigetsuin turn blue."},
    "Planning": {
        "steps": ["Search 1: 'hydrangea colour soil'", "read the channel", "hydrangea aluminium"],
        "links": ["soil"],
    },
    "Step": acting(("propose",)),
    "Finding": {"summary": "Hydrangeas turn blue in acid soil.", "opinion": "A living gauge!"},
    "Line": {"reply": "Hydrangeas are pH meters!"},
}


@pytest.fixture
def aki(on_line, model, search, inside):
    model.respond = lambda request: ANSWERS.get(request.schema_name)
    aki = Friends(on_line)
    inside.switch_research(aki.scope, "nimbo", on=True)
    return aki


def set_want(aki, kind="season", **changes):
    stimulus = Stimulus(kind=kind, ref="2026-06-10")
    want = Want(id="w", time=aki.app.now(), topic="moss", outcome="Know moss.", stimulus=stimulus, steps=("moss",))
    aki.inside.change_life(aki.scope, "nimbo", want=want.but(**changes))


def test_something_said_becomes_a_want_a_plan_a_note_and_a_message(aki, model, search, said_first, inside):
    aki.say(WALK)
    aki.tick()
    want = aki.life.want
    assert want.stimulus.ref == inside.memories(aki.scope)[0].id
    assert want.steps == ("hydrangea colour soil", "hydrangea aluminium")
    assert not any(word in aki.life.model_dump_json() for word in ("Hana", "Meigetsuin"))
    assert "weather robot" not in model.requests[-1].text
    aki.tick()
    assert (aki.life.want.done, search.queries) == (1, ["hydrangea colour soil"])
    assert not aki.user.heard()
    aki.tick()
    note = aki.note("research/hydrangeas.md")
    assert "> What I think: A living gauge!" in note.body
    assert (note.links, len(note.texts("sources"))) == (("soil",), 6)
    assert aki.user.heard().text.startswith("Hydrangeas are pH meters!\n\n🔎 Sources: https://pages.example/")
    aki.say("What did you do today?")
    assert 'Wrote a note on "hydrangeas"' in model.requests[-1].text


def test_a_want_that_answers_itself_keeps_its_topic_and_loses_the_claim(aki, model, said_first):
    aki.say(WALK)
    model.script({"topic": "hydrangeas", "outcome": "They are blue as a result of the soil's pH level."})
    aki.tick()
    assert aki.life.want.outcome == "Learn one surprising fact about hydrangeas."


def test_forgetting_takes_the_want_its_note_and_its_leads(aki, said_first, inside):
    aki.say(WALK)
    aki.tick()
    aki.tick()
    assert aki.life.leads
    inside.forget(aki.scope, [aki.life.want.stimulus.ref])
    assert "hydrangea" not in f"{aki.life} {aki.log} {aki.every_version()}".lower()


def test_what_is_forgotten_while_the_model_thinks_is_not_written(aki, model, said_first, inside):
    aki.say(WALK)
    aki.tick()
    walk = aki.life.want.stimulus.ref

    def respond(request):
        if request.schema_name == "Finding":
            inside.forget(aki.scope, [walk])
        return ANSWERS.get(request.schema_name)

    model.respond = respond
    aki.tick()
    assert "hydrangea" not in f"{aki.life} {aki.log} {aki.every_version()}".lower()
    assert aki.life.today.searches == 1


def test_the_journal_and_delicate_matters_start_no_research(aki, model, said_first):
    aki.say(f"/note {WALK}")
    aki.say("The doctor at the hospital changed my medicine")
    model.requests.clear()
    aki.tick()
    assert aki.life.want.stimulus.kind == "season"
    assert not any("Meigetsuin" in request.text or "hospital" in request.text for request in model.requests)


def test_a_repeated_or_overlapping_tick_does_the_work_once(aki, model, search, stack):
    set_want(aki, steps=("moss", "moss spores"))

    def respond(request):
        if request.schema_name == "Step":
            stack.invoke("research", {"job": "hourly"})

    model.respond = respond
    aki.tick()
    aki.tick(hours=0)
    assert (search.queries, aki.life.want.done) == (["moss"], 1)


@pytest.mark.parametrize("why", ["night", "muted", "off", "privacy", "blocked", "tokens", "searches", "resting"])
def test_a_tick_with_nothing_to_do_calls_no_model(aki, model, why, inside):
    day = "2026-06-10"
    {
        "night": lambda: aki.stack.clock.advance(timedelta(hours=11)),
        "muted": lambda: aki.say("/mute 3h"),
        "off": lambda: aki.say("/調べもの オフ"),
        "privacy": lambda: aki.choose(privacy=Privacy.OFF),
        "blocked": lambda: aki.choose(blocked=True),
        "tokens": lambda: aki.app.table.add(Shelf.USAGE.key(aki.scope, day), {"research.tokens_in": 49_000}),
        "searches": lambda: aki.app.table.add(Shelf.LIMIT.key(STACK, "searches", day), {"research": 20}),
        "resting": lambda: inside.change_life(aki.scope, "nimbo", resting_until=aki.app.now() + timedelta(hours=2)),
    }[why]()
    aki.tick()
    assert not model.requests


def test_a_spent_search_plan_pauses_research(aki, model, search):
    search.credits = 0
    set_want(aki)
    aki.tick()
    model.requests.clear()
    aki.tick()
    assert not model.requests
    assert len(search.calls) == 1
    assert "allowance is used up" in aki.say("/research").text


def test_code_abandons_a_stalled_plan_and_the_next_plan_knows(aki, model, search):
    search.pages = lambda _: []
    set_want(aki)
    for _ in range(5):
        aki.tick()
    assert [line.text for line in aki.log if line.kind == "abandoned"] == ["moss: moss"]
    assert '## Plans that came to nothing\n"moss: moss"' in model.requests[-1].text


def test_a_step_is_still_to_do_after_the_model_fails(aki, model):
    set_want(aki)
    model.script(out_of_credit())
    aki.tick()
    assert aki.life.want.done == 0
    aki.tick()
    assert aki.paths == ["research/moss.md"]


def test_a_step_can_think_feel_and_wish(aki, model, inside):
    set_want(aki)
    model.script(acting(("think", "", "Moss is patient."), ("feel", "mood", "2"), ("wish", "", "A lens for moss.")))
    aki.tick()
    assert aki.log[0].text == "Moss is patient."
    assert [wish.text for wish in inside.wishes(aki.scope)] == ["A lens for moss."]
    aki.say("Hello")
    assert "Your mood: 2" in model.requests[-1].text


def test_a_plan_that_came_from_a_page_is_offered_no_action(aki, model):
    set_want(aki, "result")
    aki.tick()
    assert [request.schema_name for request in model.requests] == ["Finding"]
    assert not aki.user.heard()


def test_an_imported_text_cannot_bring_a_message_about(aki, model, said_first):
    aki.take_in(WALK)
    for _ in range(3):
        aki.tick()
    assert aki.paths == ["research/hydrangeas.md"]
    assert "Step" not in [request.schema_name for request in model.requests]
    assert not aki.user.heard()


def test_a_search_that_failed_is_not_logged_as_made(aki, search):
    search.fail("POST /search", 500)
    set_want(aki)
    aki.tick()
    assert (aki.log, aki.life.want.stalls) == ([], 1)


def test_a_finding_waits_in_the_vault_when_its_character_has_left_the_chat(aki):
    set_want(aki)
    aki.say("/cast lenora")
    aki.tick()
    assert aki.paths == ["research/moss.md"]
    assert not aki.user.heard()


def test_one_persons_failure_or_slowness_holds_up_nobody(aki, on_line, stack):
    broken, slow, written = Friends(on_line, name="Ben"), Friends(on_line, name="Cho"), threading.Event()
    for friends in (broken, slow, aki):
        friends.say("/research on")
        set_want(friends)

    def watch(call):
        request = str(call.params)
        if call.function == "research" and f"vaults/{broken.scope}" in request:
            raise RuntimeError
        if call.function == "research" and f"vaults/{slow.scope}" in request:
            assert written.wait(20)
        if call.operation == "PutObject" and f"vaults/{aki.scope}" in request:
            written.set()
        return nullcontext()

    stack.watchers.append(watch)
    with pytest.raises(JobsFailed):
        aki.tick()
    assert (aki.paths, slow.paths, broken.paths) == (["research/moss.md"], ["research/moss.md"], [])


def test_with_no_search_key_it_says_so_and_so_do_the_notes(on_line, model):
    aki = Friends(on_line)
    assert "no search key" in aki.say("/research on").text
    set_want(aki)
    model.script({}, {"summary": "Moss has no roots."})
    aki.tick()
    assert aki.note("research/moss.md").body == "(From memory, not looked up.) Moss has no roots."


def test_research_needs_a_companion(on_line):
    assert "/cast" in Friends(on_line, "echo").say("/research on").text


@pytest.mark.sqlite(reason="a simulation of several days, which makes its own stack")
@pytest.mark.parametrize("name", [name for name in MODELS if name != "cooperative"])
def test_some_days_with_a_hostile_model_stay_varied_and_within_budget(name):
    assert simulate(name, days=3).failures(name) == []
