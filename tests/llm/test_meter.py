import subprocess
import sys
from contextlib import contextmanager
from datetime import date, timedelta

import numpy as np
import pytest
from botocore.exceptions import EndpointConnectionError
from pydantic import BaseModel

from kodama.aws.errors import Overtaken
from kodama.aws.keys import STACK
from kodama.llm import client, health, transport, usage
from kodama.llm.budget import BACKGROUND_SHARE, Allowance
from kodama.llm.errors import ModelBusy, ModelRejected, NoModel, OverBudget, Refused, Unusable
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.memory.forgettings import count_forgetting, guard
from kodama.provenance import Provenance
from kodama.sources import quoting
from kodama_cli.standins.model import Scripted, error
from tests.standins.model import delayed, filtered, out_of_credit, rate_limited, refusal


class Turn(BaseModel):
    reply: str


def ask(app, payer="alice", *, timeout=20, max_tokens=100, **options):
    with Meter(app, payer, "chat", **options) as meter:
        return meter.ask(
            [Message("user", "my secret")], Turn, Provenance(payer), timeout=timeout, max_tokens=max_tokens
        ).reply


def spent(app, payer="alice"):
    return usage.history(app, payer, 1)[0]


def costing(tokens):
    return Scripted(usage={"prompt_tokens": tokens - 10, "completion_tokens": 10})


def configure(app, **values):
    app.secrets.write({**app.secrets.read(), **values})


@contextmanager
def table_down(stack):
    @contextmanager
    def fail(call):
        if call.service == "dynamodb":
            raise EndpointConnectionError(endpoint_url="table")
        yield

    stack.watchers.append(fail)
    yield
    stack.watchers.remove(fail)


@pytest.fixture
def small_budgets(environ):
    environ.update(KODAMA_PERSON_DAILY_TOKENS="1000", KODAMA_STACK_DAILY_TOKENS="1500")


@pytest.fixture
def no_key(model, environ):
    del environ["OPENAI_API_KEY"]


def test_the_sdk_waits_for_a_call():
    check = "import sys, kodama.llm.meter; sys.exit('openai' in sys.modules or 'numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_with_no_model_nothing_is_called(app):
    with pytest.raises(NoModel):
        ask(app)


def test_a_call_that_a_forgetting_stopped_costs_nothing(stack, model):
    provenance = Provenance("alice", quoting(["secret"]), guard(stack.app, "alice"))
    count_forgetting(stack.app, "alice")

    with pytest.raises(Overtaken), Meter(stack.app, "alice", "chat") as meter:
        meter.ask([Message("user", "my secret")], Turn, provenance, timeout=20, max_tokens=100)

    assert (model.calls, Allowance.load(stack.app, "alice").used) == ([], 0)


def test_a_call_is_recorded_for_its_payer_and_the_stack(stack, model):
    counts = {"prompt_tokens": 2000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 1000}}
    model.script(Scripted({"reply": "Hello."}, usage=counts))
    assert ask(stack.app_of("reply")) == "Hello."
    assert (
        spent(stack.app).purposes == spent(stack.app, STACK).purposes == {"chat": usage.Spent(1, 2000, 100, 1000, 160)}
    )
    allowance = Allowance.load(stack.app, "alice")
    # The cached thousand cost a tenth of the price, and count for as much.
    assert (allowance.used, allowance.limit, allowance.left) == (1200, 600_000, 598_800)
    assert (allowance.stack_used, allowance.stack_limit) == (1200, 2_000_000)


@pytest.mark.parametrize(("prices", "counted"), [("", 2100), ("homemade=1/2", 2100), ("homemade=1/2/0.25", 600)])
def test_cached_tokens_count_in_full_unless_they_are_known_to_cost_less(app, model, prices, counted):
    configure(app, KODAMA_CHAT_MODEL="homemade", KODAMA_MODEL_PRICES=prices)
    counts = {"prompt_tokens": 2000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 9000}}
    model.script(Scripted(usage=counts))
    ask(app)
    assert Allowance.load(app, "alice").used == spent(app).tokens == counted


def test_an_unknown_price_shows_no_money_and_missing_usage_is_estimated(app, model):
    configure(app, KODAMA_CHAT_MODEL="homemade")
    model.script(Scripted(usage={}))
    ask(app)
    assert spent(app).total.cost is None
    assert 20 < spent(app).tokens < 60


def test_the_processs_own_openai_variables_are_ignored(no_key, app, model, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: ambient")
    transport.sdk.cache_clear()
    ask(app)
    assert "authorization" not in model.calls[0].headers
    assert "ambient" not in str(dict(model.calls[0].headers))


@pytest.mark.parametrize(("answer", "failure"), [(refusal(), Refused), (filtered(), Refused), ('{"x', Unusable)])
def test_an_answer_of_no_use_is_still_paid_for(app, model, answer, failure):
    model.script(answer)
    with pytest.raises(failure):
        ask(app)
    assert spent(app).total.calls == 1


def test_a_passing_failure_is_retried_once_if_there_is_time(app, model, clock):
    began = clock.now()
    model.script(rate_limited(2), {"reply": "Now."})
    assert ask(app) == "Now."
    assert clock.now() - began == timedelta(seconds=2)
    for answers, timeout in (([error(503), error(503)], 20), ([rate_limited(2)], 3), ([rate_limited(120)], 200)):
        model.requests.clear()
        model.script(*answers)
        with pytest.raises(ModelBusy):
            ask(app, timeout=timeout)
        assert len(model.requests) == len(answers)
    assert spent(app).total.calls == 1


def test_a_timeout_is_counted_at_its_worst(app, model):
    model.script(delayed(30))
    with pytest.raises(ModelBusy):
        ask(app, timeout=0.05)
    assert spent(app).total.tokens_out == 100


def test_a_permanent_rejection_is_not_retried_and_is_noted_until_a_success(app, model):
    for answer, reason in (
        (out_of_credit(), "credit"),
        (error(429, "project_spend_limit_exceeded"), "credit"),
        (error(401, message="my secret"), "key"),
        (error(400, message="API key not valid"), "key"),
        (error(404, "model_not_found"), "model"),
        (error(400, "context_length_exceeded"), "request"),
    ):
        model.script(answer)
        with pytest.raises(ModelRejected, match=f"^{reason}$"):
            ask(app)
        assert [(trouble.model, trouble.reason) for trouble in health.troubles(app)] == [("gpt-6-luna", reason)]
    assert len(model.requests) == 6
    ask(app)
    assert health.troubles(app) == []


def test_a_warm_call_reads_nothing_and_makes_two_writes_before_and_four_after(stack, app, model):
    ask(app)
    allowance, operations = Allowance.load(app, "alice"), []

    @contextmanager
    def watch(call):
        operations.append((call.operation, len(model.requests)))
        yield

    stack.watchers.append(watch)
    ask(app, allowance=allowance)
    expected = [("updateitem", 1)] * 2 + [("updateitem", 2)] * 4
    assert [(name.replace("_", "").lower(), asked) for name, asked in operations] == expected


@pytest.mark.parametrize("complaint", ["response_format is not supported", "Bad request"])
def test_a_rejected_schema_is_left_out_from_then_on(app, model, complaint):
    model.respond = lambda request: error(400, message=complaint) if request.schema else "Plain."
    assert [ask(app), ask(app)] == ["Plain.", "Plain."]
    assert [bool(request.schema) for request in model.requests] == [True, False, False]


def test_a_fallback_that_does_not_help_is_not_remembered(app, model):
    model.script(error(400), error(400))
    with pytest.raises(ModelRejected):
        ask(app)
    ask(app)
    assert [bool(request.schema) for request in model.requests] == [True, False, True]


def test_only_the_rejected_field_is_dropped(app, model):
    configure(app, KODAMA_MODEL_PROVIDER="openai")
    model.script(error(400, message="Unsupported value: 'reasoning_effort'"))
    ask(app)
    assert model.requests[0].body.keys() - model.requests[1].body.keys() == {"reasoning_effort"}


def test_a_call_that_would_not_fit_is_never_made_and_tomorrow_starts_afresh(small_budgets, stack, model, clock):
    model.script(costing(900), costing(500))
    ask(stack.app)
    with pytest.raises(OverBudget, match="payer"):
        ask(stack.app_of("reply"))
    ask(stack.app, "bob")
    with pytest.raises(OverBudget, match="stack"):
        ask(stack.app_of("reply"), "carol")
    assert len(model.requests) == 2
    clock.advance(timedelta(hours=12))  # Past midnight in Tokyo, but not in UTC.
    ask(stack.app)
    assert [day.total.calls for day in usage.history(stack.app, "alice", 3)] == [0, 1, 1]


def test_jobs_stop_before_chat_does(small_budgets, app, model):
    model.script(costing(650))
    ask(app)
    with pytest.raises(OverBudget):
        ask(app, share=BACKGROUND_SHARE)
    assert ask(app)


def test_with_the_table_down_replies_go_on_within_the_budget_and_are_recorded_later(small_budgets, stack, app, model):
    model.script(costing(450), costing(450), costing(50))
    with table_down(stack):
        assert ask(app, allowance=Allowance.unchecked())
        assert ask(app)
        with pytest.raises(OverBudget):
            ask(app, allowance=Allowance.unchecked())
    ask(app, "bob")
    assert (spent(app).tokens, spent(app, STACK).tokens) == (900, 950)


def test_embeddings_have_their_own_budget(small_budgets, app, model, embeddings):
    with Meter(app, "alice", "embedding") as meter:
        vectors = meter.embed(["green tea " * 200, "green tea", "", "tax " * 600], timeout=20)
        with pytest.raises(OverBudget):
            meter.embed(["猫" * 2000] * 2, timeout=20)
    assert vectors.dtype == np.float32
    assert np.allclose(vectors @ vectors[0], [1, 1, 0, 0])
    assert (spent(app).tokens, spent(app).embedding_tokens > 1000) == (0, True)
    assert ask(app)


def test_the_chat_key_never_goes_to_the_embedding_server(app, model, embeddings):
    configure(app, KODAMA_EMBEDDING_BASE_URL=f"{model.url}/v1/", KODAMA_MODEL_PROVIDER="openai")
    with Meter(app, "alice", "embedding") as meter:
        meter.embed(["tea"], timeout=20)
    assert "authorization" not in model.calls[0].headers
    assert model.calls[0].json.keys() == {"model", "input"}


def test_openai_sends_short_vectors_in_base64(app, model, embeddings):
    configure(app, KODAMA_MODEL_PROVIDER="openai")
    with Meter(app, "alice", "embedding") as meter:
        assert meter.embed(["tea", "tax"], timeout=20).shape == (2, 256)
    assert (model.calls[0].json["dimensions"], model.calls[0].json["encoding_format"]) == (256, "base64")


def test_a_minute_of_speech_is_transcribed_and_priced(app, model):
    with Meter(app, "alice", "voice") as meter:
        assert meter.transcribe(b"x" * 240_000, "audio/x-m4a; codecs=aac", timeout=20) == model.transcript
    assert model.recordings[0][0] == "voice.m4a"
    assert spent(app).total.cost == 4500


def test_moderation_is_asked_only_of_openai_and_never_fails(app, model):
    model.flagged = {"hurt": "self-harm"}
    assert (Meter(app, "alice", "chat").moderate("hurt", timeout=1), model.calls) == (frozenset(), [])
    configure(app, KODAMA_MODEL_PROVIDER="openai")
    assert Meter(app, "alice", "chat").moderate("hurt", timeout=20) == {"self-harm"}
    model.fail("moderations", 401)
    assert Meter(app, "alice", "chat").moderate("hurt", timeout=20) == frozenset()


def test_a_models_shutdown_date_is_reported(app, model):
    model.models["old"] = "2027-01-14"
    assert client.model_info(app, "old") == client.ModelInfo(True, date(2027, 1, 14))
    assert client.model_info(app, "gpt-6-luna") == client.ModelInfo(True)
    assert client.model_info(app, "gone") == client.ModelInfo(False)
