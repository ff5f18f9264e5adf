"""The second model, which answers when the first is down or turns the stack away."""

from datetime import timedelta

import pytest
from pydantic import BaseModel

from kodama.features.health.ailments import EXAMINATIONS
from kodama.llm import attempts
from kodama.llm.config import ModelConfig
from kodama.llm.errors import ModelBusy, ModelRejected, Refused
from kodama.llm.health import troubles
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.provenance import Provenance
from kodama_cli.standins.model import Scripted, error
from tests.standins.model import FullModel, delayed, filtered, out_of_credit, rate_limited

pytestmark = pytest.mark.usefixtures("english")


class Turn(BaseModel):
    reply: str


@pytest.fixture
def second(started):
    stand_in = started(FullModel())
    usage = {"prompt_tokens": 1000, "completion_tokens": 100}
    stand_in.respond = lambda _request: Scripted({"reply": "From the second."}, usage=usage)
    return stand_in


@pytest.fixture
def first(using, second):
    settings = {"MODEL": "claude-haiku-4-5", "BASE_URL": f"{second.url}/v1", "API_KEY": "second-key"}
    stand_in = using(FullModel(), **{f"KODAMA_SECOND_{name}": value for name, value in settings.items()})
    stand_in.respond = lambda _request: {"reply": "From the first."}
    return stand_in


def ask(app, timeout=20):
    with Meter(app, "alice", "chat") as meter:
        return meter.ask([Message("user", "hi")], Turn, Provenance("alice"), timeout=timeout, max_tokens=100).reply


def keys_seen_by(stand_in):
    return {call.headers.get("authorization") for call in stand_in.calls}


@pytest.mark.parametrize("failure", [error(503, retry_after=30), rate_limited(), out_of_credit(), error(401)])
def test_it_answers_with_its_own_key_at_its_own_price(first, second, on_line, failure):
    aki = on_line.person()
    aki.say("/cast nimbo")
    first.script(failure)
    assert "From the second." in aki.say("Hello").text
    assert (keys_seen_by(first), keys_seen_by(second)) == ({"Bearer stand-in-model-key"}, {"Bearer second-key"})
    assert "$0.0015" in aki.say("/usage").text


def test_the_first_is_passed_over_for_a_minute_and_its_trouble_is_still_noted(first, app, clock):
    first.script(out_of_credit())
    assert ([ask(app), ask(app)], len(first.requests)) == (["From the second."] * 2, 1)
    assert [trouble.reason for trouble in troubles(app)] == ["credit"]
    clock.set(clock.now() + timedelta(minutes=1))
    assert ask(app) == "From the first."


def test_the_first_is_tried_after_all_if_the_second_fails_meanwhile(first, second, app):
    first.script(rate_limited())
    ask(app)
    second.script(rate_limited())
    assert ask(app) == "From the first."


def test_it_answers_after_a_timeout(first, app):
    first.script(delayed(60))
    assert ask(app, timeout=2) == "From the second."


def test_two_models_that_hang_share_one_deadline(first, app, clock):
    given = []

    def hang(_endpoint, _model, seconds):
        given.append(seconds)
        clock.sleep(seconds)
        raise ModelBusy("timeout", billed=True)

    with pytest.raises(ModelBusy):
        attempts.answer(app, ModelConfig.of(app.settings), "first", 25, hang)
    assert given == [15, 10]


def test_it_is_not_tried_once_the_time_is_gone(first, second, app, clock):
    first.respond = lambda _request: clock.sleep(20) or out_of_credit()
    with pytest.raises(ModelRejected):
        ask(app)
    assert second.calls == []


def test_it_is_no_way_round_a_content_filter(first, second, app):
    first.script(filtered())
    with pytest.raises(Refused):
        ask(app)
    assert second.calls == []


def test_when_both_fail_the_firsts_reason_is_given(first, second, app):
    first.script(out_of_credit())
    second.script(error(401))
    with pytest.raises(ModelRejected, match="credit"):
        ask(app)


def test_doctor_tries_each_by_itself(first, second, doctor_finds):
    assert doctor_finds() == set()
    first.script(out_of_credit())
    assert doctor_finds() == {"model_credit"}
    second.script(error(401))
    assert doctor_finds() == {"model_key"}


@pytest.mark.parametrize("failure", [error(401), error(404, "model_not_found"), error(400)])
def test_doctors_advice_about_it_never_leads_to_the_first_models_step(first, second, owner_runs, failure):
    second.respond = lambda _request: failure
    [row] = [row for row in owner_runs("doctor", "--json").rows if row["link"] == "model" and row["status"] == "fail"]
    assert ("the second model" in row["message"], "setup --only second" in row["fix"]) == (True, True)


def test_the_daily_check_tells_its_key_from_the_firsts(first, second, app):
    first.script(error(401))
    second.script(error(401))
    with pytest.raises(ModelRejected):
        ask(app)
    found = {ailment.id: ailment.say("en") for ailment in EXAMINATIONS["model"](app)}
    assert {name: "--only second" in text for name, text in found.items()} == {"key": False, "second key": True}


def test_enter_keeps_it_and_its_key(first, app, owner_runs):
    before = app.secrets.read()
    assert (owner_runs("setup", "--only", "second", typing=[""] * 4).status, app.secrets.read()) == (0, before)


def test_setup_offers_adds_moves_and_removes_it_and_lends_it_no_key(started, second, app, owner_runs):
    def second_settings():
        return [value for name, value in sorted(app.secrets.read().items()) if "SECOND" in name]

    assert "No first model" in owner_runs("setup", "--only", "second", typing=["other", "n"]).out
    first = started(FullModel())
    assert "setup --only second" in owner_runs("setup", "--only", "model", env=first.environ()).out
    url = f"{second.url}/v1"
    assert owner_runs("setup", "--only", "second", env=first.environ(), typing=["other", url, "own", "m"]).status == 0
    assert (second_settings(), keys_seen_by(second)) == (["own", url, "m"], {"Bearer own"})
    assert owner_runs("setup", "--only", "model").status == 0
    assert second_settings() == ["own", url, "m"]

    third = started(FullModel())
    elsewhere = {"KODAMA_SECOND_BASE_URL": f"{third.url}/v1", "KODAMA_SECOND_MODEL": "n"}
    assert owner_runs("setup", "--no-input", env=elsewhere).status == 0
    assert (second_settings(), keys_seen_by(third)) == ([f"{third.url}/v1", "n"], {None})
    assert owner_runs("setup", "--only", "second", typing=["none"]).status == 0
    assert second_settings() == []
