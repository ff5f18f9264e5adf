"""Amazon Bedrock, from setup to a reply, against a stand-in that checks every signature."""

import re

import pytest

from kodama.aws.keys import STACK
from kodama.chat.describing import Description
from kodama.features.health.ailments import EXAMINATIONS
from kodama.llm.config import BEDROCK_MODELS, TITAN_MODEL, ModelConfig
from kodama.llm.errors import ModelBusy, ModelRejected, NoModel
from kodama.llm.meter import Meter
from kodama.llm.prompt import Image, Message
from kodama.provenance import Provenance
from kodama.texts import LANGUAGES
from kodama_cli.local.permissions import needs
from kodama_cli.local.template import Template
from kodama_cli.standins.bedrock import BedrockStandIn
from tests.standins.model import FullModel

LUNA, OSS, QWEN = BEDROCK_MODELS
TOKYO = "ap-northeast-1"


@pytest.fixture(autouse=True)
def bedrock(environ, monkeypatch):
    for name, value in {"ACCESS_KEY_ID": "ROLE", "SECRET_ACCESS_KEY": "its-secret", "SESSION_TOKEN": "t"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "a-shells-own-token")
    environ["KODAMA_BEDROCK"] = "on"
    with BedrockStandIn("its-secret", TOKYO) as stand_in:
        yield stand_in
    assert not stand_in.violations


@pytest.fixture
def set_up(bedrock, owner_runs):
    def run(*, typing=None, on=None, **env):
        env = {**bedrock.environ(), "AWS_REGION": TOKYO, **env}
        where = {"on": on} if on else {}
        return owner_runs("setup", "--only", "model", "--provider", "bedrock", env=env, typing=typing, **where)

    return run


def chosen(app):
    config = ModelConfig.of(app.settings)
    return config.chat_model, config.embedding_model


def test_setup_takes_one_enter_and_a_person_is_answered_with_no_key(bedrock, set_up, app, on_line):
    ran = set_up(typing=[""], OPENAI_API_KEY="a-shells-own-key")
    assert ran.status == 0, ran.out
    assert all(words in ran.out for words in (f"outside {TOKYO}", "Voice messages are not", "Marketplace"))
    assert "OPENAI_API_KEY" not in app.secrets.read()
    bedrock.script({"reply": "Signed and answered."})
    assert "Signed and answered." in on_line.person().say("I planted tomatoes today.").text
    assert {request.model for request in bedrock.requests} == {LUNA}
    assert {request.body["reasoning_effort"] for request in bedrock.requests} == {"none"}
    assert any("tomatoes" in text for text in bedrock.embedded)
    assert set(bedrock.signers) == {"ROLE"}


@pytest.mark.parametrize("trouble", ["refused", "unsubscribed", "out_of_quota", "limited"])
def test_setup_offers_the_next_model_and_says_what_is_lost(bedrock, set_up, app, trouble):
    getattr(bedrock, trouble).add(LUNA)
    declined = set_up(typing=["n", "n", "n"])
    assert (declined.status, app.secrets.read()) == (1, {})
    ran = set_up(typing=["y"])
    assert (ran.status, app.settings.get("KODAMA_CHAT_MODEL")) == (0, OSS)
    assert all(words in ran.out + ran.err for words in (f"Use {OSS}", f"text in {TOKYO}", "Neither photos nor voice"))
    assert bedrock.requests[-1].body["reasoning_effort"] == "low"


def test_setup_goes_on_without_titan_and_stores_nothing_if_every_model_is_refused(bedrock, set_up, app):
    bedrock.refused = {*BEDROCK_MODELS, TITAN_MODEL}
    ran = set_up()
    assert (ran.status, app.secrets.read(), f"does not offer {QWEN}" in ran.out) == (1, {}, True)
    bedrock.refused.remove(QWEN)
    assert "Without Titan" in set_up().out
    assert (app.settings.get("KODAMA_CHAT_MODEL"), app.settings.get("KODAMA_EMBEDDING_MODEL")) == (QWEN, "none")


@pytest.mark.parametrize("trouble", ["out_of_quota", "limited"])
def test_a_new_accounts_limits_name_service_quotas_and_titans_alone_stops_nothing(bedrock, set_up, app, clock, trouble):
    getattr(bedrock, trouble).add(TITAN_MODEL)
    started = clock.now()
    ran = set_up()
    assert (ran.status, chosen(app), "Service Quotas" in ran.out) == (0, (LUNA, ""), True)
    assert (clock.now() - started).total_seconds() < 10
    getattr(bedrock, trouble).update(BEDROCK_MODELS)
    ran = set_up()
    assert (ran.status, ran.out.count("Service Quotas")) == (1, 2)
    assert not re.search("Gemini|base URL", ran.out)


def test_the_daily_check_names_service_quotas_even_after_the_limit_has_lifted(bedrock, set_up, app, on_line):
    set_up()
    aki = on_line.person()
    bedrock.out_of_quota.add(LUNA)
    aki.say("I planted tomatoes today.")
    bedrock.out_of_quota.clear()
    aki.say("And basil.")
    [ailment] = EXAMINATIONS["model"](app)
    assert all("Service Quotas" in ailment.say(language) for language in LANGUAGES)


@pytest.mark.parametrize("typing", [None, ["", ""]])
def test_a_limit_that_may_pass_replaces_nothing_that_is_stored(bedrock, set_up, app, typing):
    set_up()
    bedrock.limited = {LUNA, TITAN_MODEL}
    assert set_up(typing=typing).status == (0 if typing else 1)
    assert chosen(app) == (LUNA, TITAN_MODEL)


def test_an_owner_can_keep_text_in_the_region_and_nobody_else_moves_it_out(bedrock, set_up, app):
    assert f"outside {TOKYO}" in set_up(typing=[]).out  # The input ends at the question.
    assert app.secrets.read() == {}
    assert (set_up(typing=["n", ""]).status, chosen(app)[0]) == (0, OSS)
    bedrock.refused.add(OSS)
    assert (set_up().status, chosen(app)[0]) == (0, QWEN)


def test_a_run_again_offers_what_answers_now_and_enter_keeps_what_is_stored(bedrock, set_up, app):
    bedrock.refused = {LUNA, TITAN_MODEL}
    set_up()
    assert f"does not offer {LUNA}" in set_up(typing=[]).out
    bedrock.refused.clear()
    ran = set_up()
    assert all(words in ran.out for words in (f"KODAMA_CHAT_MODEL={LUNA}", f"KODAMA_EMBEDDING_MODEL={TITAN_MODEL}"))
    assert (set_up(typing=["", ""]).status, chosen(app)) == (0, (OSS, ""))
    assert (set_up(typing=["y", "y"]).status, chosen(app)) == (0, (LUNA, TITAN_MODEL))


def test_when_every_model_is_refused_a_retry_asks_for_the_provider(bedrock, set_up, app, started, owner_runs):
    bedrock.refused = set(BEDROCK_MODELS)
    url = f"{started(FullModel()).url}/v1"
    assert set_up(typing=["y", "other", url, "its-key", "m", ""]).status == 0
    assert owner_runs("setup", "--only", "model", typing=[""] * 5).status == 0
    assert (app.settings.get("OPENAI_BASE_URL"), chosen(app)) == (url, ("m", ""))


def test_doctor_asks_titan_once_and_leaves_the_daily_check_nothing(bedrock, set_up, app, doctor_finds):
    set_up()
    bedrock.refused.add(TITAN_MODEL)
    bedrock.signers.clear()
    assert (doctor_finds(), len(bedrock.signers), EXAMINATIONS["model"](app)) == ({"model_account"}, 2, [])


def test_setup_run_again_keeps_bedrock_whatever_key_the_shell_has(set_up, app, owner_runs):
    set_up(KODAMA_CHAT_MODEL=OSS)
    before = app.secrets.read()
    assert before["KODAMA_CHAT_MODEL"] == OSS
    assert owner_runs("setup", "--only", "model", env={"AWS_REGION": TOKYO, "OPENAI_API_KEY": "k"}).status == 0
    assert app.secrets.read() == before


def test_a_wrong_signature_is_turned_away_for_chat_and_embeddings(bedrock, set_up, app, owner_runs):
    set_up()
    bedrock.secret_key = "another"
    assert "model_permission" in {row["id"] for row in owner_runs("doctor", "--json").rows}
    with Meter(app, STACK, "check") as meter, pytest.raises(ModelRejected, match="permission"):
        meter.embed(["tea"], timeout=5)


def test_titan_gets_one_text_a_call_and_a_throttle_is_waited_out(bedrock, set_up, app):
    set_up()
    bedrock.embedded.clear()
    bedrock.throttled, texts = 3, list("abcdefghi")
    with Meter(app, STACK, "index") as meter:
        vectors = meter.embed(texts, timeout=60)
        assert (vectors.shape, vectors.argmax(axis=1).tolist()) == ((9, 256), list(map(ord, texts)))
        assert sorted(bedrock.embedded) == texts
        bedrock.throttled = 1
        with pytest.raises(ModelBusy):
            meter.embed(["a reply can't wait"], timeout=3)


def test_a_photo_is_never_sent_to_a_model_that_takes_only_text(bedrock, set_up, app):
    def look(*, optional):
        message = Message("user", "Look.", (Image(b"photo", "image/png", optional),))
        with Meter(app, STACK, "photo") as meter:
            meter.ask([message], Description, Provenance(STACK), timeout=5, max_tokens=100)

    set_up(KODAMA_CHAT_MODEL=OSS)
    bedrock.signers.clear()
    with pytest.raises(NoModel):
        look(optional=False)
    look(optional=True)
    assert (len(bedrock.signers), bedrock.requests[-1].images) == (1, [])


def test_with_no_aws_credentials_setup_says_so(bedrock, set_up, monkeypatch, tmp_path):
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN"):
        monkeypatch.delenv(f"AWS_{name}")
    for name in ("CONFIG_FILE", "SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(f"AWS_{name}", str(tmp_path / "missing"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    ran = set_up()
    assert (ran.status, "Your own sign-in" in ran.out, bedrock.signers) == (1, True, [])


def test_it_can_be_the_second_model(bedrock, app, owner_runs, started):
    app.secrets.write(started(FullModel()).environ())
    env = {**bedrock.environ(), "AWS_REGION": TOKYO}
    ran = owner_runs("setup", "--only", "second", "--provider", "bedrock", env=env)
    assert (ran.status, f"outside {TOKYO}" in ran.out, bedrock.signers) == (0, True, ["ROLE"])


def test_as_the_second_model_the_next_is_offered_and_enter_keeps_it(bedrock, app, owner_runs, started):
    def set_up_second(*typing):
        ran = owner_runs("setup", "--only", "second", env={**bedrock.environ(), "AWS_REGION": TOKYO}, typing=typing)
        return ran.status, app.settings.get("KODAMA_SECOND_MODEL")

    app.secrets.write(started(FullModel()).environ())
    bedrock.refused.add(LUNA)
    assert set_up_second("bedrock", "") == (0, OSS)
    bedrock.refused.clear()
    assert set_up_second("", "") == (0, OSS)
    assert set_up_second("", "y") == (0, LUNA)


def test_the_permission_exists_only_when_chosen_and_only_for_the_offered_models():
    def callers(template, model):
        wanted = needs("bedrock-runtime", "InvokeModel", {"modelId": model}, template.where)
        return {name for name, function in template.functions.items() if all(map(function.role.allows, wanted))}

    on = Template({"Bedrock": "on"})
    for model in (*BEDROCK_MODELS, TITAN_MODEL):
        assert callers(on, model) == {"reply", "summarize", "research", "web"}
    assert callers(on, "global.openai.gpt-6-astra") == set()
    assert not [action for role in Template({}).roles.values() for action in role.grants if "bedrock" in action]


class TestWithTheParameterOff:
    @pytest.fixture(autouse=True)
    def _off(self, bedrock, environ):
        del environ["KODAMA_BEDROCK"]

    def test_setup_names_the_cause_and_calls_nothing(self, bedrock, set_up):
        ran = set_up()
        assert (ran.status, "parameter Bedrock is off" in ran.out, bedrock.signers) == (1, True, [])
        assert 'make deploy ARGS="--provider bedrock"' in ran.out

    def test_the_local_role_check_stops_a_function(self, bedrock, stack, app):
        url = f"https://bedrock-runtime.{TOKYO}.amazonaws.com/openai/v1"
        app.secrets.write({**bedrock.environ(), "OPENAI_BASE_URL": url})
        with Meter(stack.app_of("reply"), STACK, "check") as meter, pytest.raises(ModelRejected, match="permission"):
            meter.embed(["tea"], timeout=5)
        assert (stack.denials.pop()[1].action, bedrock.signers) == ("bedrock:InvokeModel", [])
