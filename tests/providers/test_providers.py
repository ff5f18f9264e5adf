"""Gemini, Claude, OpenAI's restricted keys and Ollama, each against a stand-in with its ways."""

import logging
from dataclasses import replace
from datetime import timedelta
from typing import get_args

import pytest

from kodama.features.health.ailments import EXAMINATIONS
from kodama.llm.config import BEDROCK_MODELS, TITAN_MODEL
from kodama.llm.errors import Reason
from kodama.llm.prices import PRICES
from kodama.log import logger
from kodama.texts import LANGUAGES, catalogue
from kodama_cli.setup.model import PRESETS
from kodama_cli.standins.model import SCRIPTED_REPLY, error
from tests.flows.test_health import next_morning
from tests.standins.model import FullModel, rate_limited
from tests.standins.providers import Claude, Gemini, Ollama, RestrictedOpenAi

pytestmark = pytest.mark.usefixtures("english")


@pytest.fixture
def owner(on_line, inside):
    def paired():
        user = on_line.person("Owner")
        inside.change_person(user.person_id, owner=True)
        user.say("/cast nimbo")
        return user

    return paired


@pytest.mark.parametrize("typing", [None, ["a-key", "", ""]])
def test_setup_warns_about_a_free_gemini_key_and_gives_the_price(started, owner_runs, monkeypatch, typing):
    monkeypatch.setitem(PRESETS, "gemini", replace(PRESETS["gemini"], url=f"{started(Gemini()).url}/v1"))
    ran = owner_runs("setup", "--only", "model", "--provider", "gemini", env={"OPENAI_API_KEY": "k"}, typing=typing)
    assert ran.status == 0, ran.out
    assert ran.out.index("people there may read it") < ran.out.index("answers.")
    assert "$0.30 a million tokens read, and $2.50 a million written: about 4 times" in ran.out


@pytest.mark.parametrize(
    ("limit", "in_chat", "to_the_owner"),
    [("day", "no more requests today", "day's requests are used up"), ("credit", "out of credit", "out of credit")],
)
def test_geminis_lasting_limits_cost_one_request_and_the_owner_is_told(
    using, stack, owner, limit, in_chat, to_the_owner
):
    gemini, user = using(Gemini()), owner()
    gemini.limit = limit
    assert in_chat in user.say("How was the weather?").text
    assert len(gemini.calls_to("/chat/completions")) == 1
    assert to_the_owner in next_morning(stack, user)


def test_the_owner_hears_of_a_daily_limit_that_has_lifted_by_the_time_of_the_check(using, stack, owner):
    gemini, user = using(Gemini()), owner()
    gemini.limit = "day"
    user.say("How was the weather?")
    gemini.limit = ""
    assert SCRIPTED_REPLY in user.say("And now?").text
    assert "day's requests are used up" in next_morning(stack, user)
    stack.clock.set(stack.clock.now() + timedelta(days=1))
    assert EXAMINATIONS["model"](stack.app) == []


def test_geminis_limit_for_a_minute_still_counts_as_passing(using, doctor_finds):
    gemini = using(Gemini())
    gemini.limit = "minute"
    assert (doctor_finds(), len(gemini.calls_to("/chat/completions"))) == ({"model_limited"}, 2)


def test_turns_that_geminis_filter_stops_are_not_sent_to_be_summarised_every_hour(using, stack, owner):
    gemini, user = using(Gemini()), owner()
    gemini.prohibited = lambda request: request.schema_name == "Notes"
    for number in range(21):
        user.say(f"I read a grim novel, part {number}.")

    def summaries_after(hours):
        stack.advance(timedelta(hours=hours))
        return sum(request.schema_name == "Notes" for request in gemini.requests)

    assert 0 < summaries_after(3) == summaries_after(3)


@pytest.mark.parametrize(("model", "effort"), [("gemini-3.8-flash", "low"), ("gemini-3.5-flash-lite", None)])
def test_gemini_thinks_as_little_as_it_can_and_has_room_to(using, owner, model, effort):
    gemini = using(Gemini(), KODAMA_CHAT_MODEL=model)
    owner().say("Hello")
    [request] = gemini.requests
    assert (request.body.get("reasoning_effort"), request.body["max_tokens"] > 2000) == (effort, True)


@pytest.mark.parametrize(
    ("way", "finding", "said"),
    [
        ({"key_has_a_workspace": False}, "model_workspace", "make a key for one workspace"),
        ({"limit_is_spent": True}, "model_credit", "over its spending limit"),
    ],
)
def test_claudes_refusals_cost_one_request_and_get_their_own_advice(
    using, stack, owner, doctor_finds, way, finding, said
):
    claude, user = using(Claude()), owner()
    vars(claude).update(way)
    user.say("Hello")
    assert len(claude.calls_to("/chat/completions")) == 1
    assert said in next_morning(stack, user)
    assert doctor_finds() == {finding}


def test_a_restricted_openai_key_is_a_problem_only_if_it_cannot_chat(using, app, doctor_finds):
    openai = using(RestrictedOpenAi(), KODAMA_MODEL_PROVIDER="openai")
    assert (doctor_finds(), EXAMINATIONS["model"](app)) == (set(), [])
    openai.scopes = set()
    assert doctor_finds() == {"model_scope"}


@pytest.mark.parametrize(
    ("model", "can_stop", "requests"), [("qwen3", True, 1), ("qwen3", False, 2), ("unheard-of", True, 2)]
)
def test_a_thinking_model_passes_setup_and_answers_a_first_message(
    started, owner_runs, owner, model, can_stop, requests
):
    ollama = started(Ollama())
    ollama.can_stop_thinking = can_stop
    ran = owner_runs(
        "setup", "--only", "model", env={"OPENAI_BASE_URL": f"{ollama.url}/v1", "KODAMA_CHAT_MODEL": model}
    )
    assert ran.status == 0, ran.out
    ollama.requests.clear()
    assert SCRIPTED_REPLY in owner().say("Hello").text
    assert len(ollama.requests) == requests


def test_a_context_that_is_too_small_is_named(using, doctor_finds):
    ollama = using(Ollama(), KODAMA_CHAT_MODEL="qwen3")
    assert doctor_finds() == {"model_context"}
    ollama.context = 32768
    assert doctor_finds() == set()
    too_long = error(400, "exceed_context_size_error", "The request exceeds the available context size.")
    ollama.script({}, too_long)
    assert doctor_finds() == {"model_context"}


def test_doctor_logs_no_json_and_leaves_logging_on(using, doctor_finds, monkeypatch):
    logged, handler = [], logging.Handler()
    handler.emit = logged.append
    monkeypatch.setattr(logging.getLogger(logger.name), "handlers", [handler])
    using(Ollama(), KODAMA_CHAT_MODEL="qwen3")
    assert "model_context" in doctor_finds()
    logger.warning("afterwards")
    assert [record.msg for record in logged] == ["afterwards"]


def test_a_rate_limit_is_not_blamed_on_the_address(using, doctor_finds):
    using(FullModel()).respond = lambda _request: rate_limited()
    assert doctor_finds() == {"model_limited"}


def test_doctor_sends_what_a_real_message_does_and_nobodys_words(using, owner, doctor_finds):
    openai = using(FullModel(), KODAMA_MODEL_PROVIDER="openai", KODAMA_SUMMARY_MODEL="for-summaries")
    owner().say("My secret is marzipan.")
    real = openai.requests[0]
    openai.requests.clear()
    assert doctor_finds() == set()
    probe, summary = openai.requests
    assert (probe.body.keys(), probe.schema, probe.messages[0]) == (real.body.keys(), real.schema, real.messages[0])
    assert "marzipan" not in probe.text
    assert (summary.model, summary.schema_name, len(openai.recordings)) == ("for-summaries", "Notes", 1)


def test_doctor_warns_of_a_model_that_is_slower_than_a_reply_can_wait(using, clock, doctor_finds):
    using(FullModel()).respond = lambda _request: clock.sleep(40)
    assert doctor_finds() == {"model_slow"}


def test_a_model_that_was_only_tried_is_not_brought_up_by_the_daily_check(using, app, owner_runs):
    using(FullModel()).script(error(404, "model_not_found"))
    assert owner_runs("setup", "--only", "model", env={"KODAMA_CHAT_MODEL": "misspelt"}).status == 1
    assert EXAMINATIONS["model"](app) == []


def test_every_model_that_setup_offers_has_a_price():
    offered = {model for preset in PRESETS.values() for model in (preset.chat, preset.strong)}
    assert {*offered, *BEDROCK_MODELS, TITAN_MODEL} <= PRICES.keys()


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_reason_for_a_refusal_has_its_words(language):
    for reason in get_args(Reason):
        assert f"rejected_{reason}" in catalogue(language, "chat").keys() & catalogue(language, "llm").keys()
        assert {f"model_{reason}", f"model_{reason}_fix"} <= catalogue(language, "doctor").keys()
