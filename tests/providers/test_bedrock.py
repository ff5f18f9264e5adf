"""Amazon Bedrock, from setup to a reply, against a stand-in that checks every signature."""

import pytest

from kodama.aws.keys import STACK
from kodama.chat.describing import Description
from kodama.llm.config import BEDROCK_MODELS, TITAN_MODEL
from kodama.llm.errors import ModelBusy, ModelRejected, NoModel
from kodama.llm.meter import Meter
from kodama.llm.prompt import Image, Message
from kodama.provenance import Provenance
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


def test_setup_asks_nothing_and_a_person_is_answered_with_no_key(bedrock, set_up, app, on_line):
    ran = set_up(typing=[], OPENAI_API_KEY="a-shells-own-key")
    assert ran.status == 0, ran.out
    assert all(words in ran.out for words in (f"outside {TOKYO}", "Voice messages are not", "Marketplace"))
    assert "OPENAI_API_KEY" not in app.secrets.read()
    bedrock.script({"reply": "Signed and answered."})
    assert "Signed and answered." in on_line.person().say("I planted tomatoes today.").text
    assert {request.model for request in bedrock.requests} == {LUNA}
    assert {request.body["reasoning_effort"] for request in bedrock.requests} == {"none"}
    assert any("tomatoes" in text for text in bedrock.embedded)
    assert set(bedrock.signers) == {"ROLE"}


@pytest.mark.parametrize("trouble", ["refused", "unsubscribed"])
def test_setup_offers_the_next_model_and_says_what_is_lost(bedrock, set_up, app, trouble):
    getattr(bedrock, trouble).add(LUNA)
    declined = set_up(typing=["n", "n"])
    assert (declined.status, app.secrets.read()) == (1, {})
    ran = set_up(typing=["y"])
    assert (ran.status, app.settings.get("KODAMA_CHAT_MODEL")) == (0, OSS)
    assert all(words in ran.out + ran.err for words in (f"Try {OSS}", f"text in {TOKYO}", "Neither photos nor voice"))
    assert bedrock.requests[-1].body["reasoning_effort"] == "low"


def test_setup_goes_on_without_titan_and_stores_nothing_if_every_model_is_refused(bedrock, set_up, app):
    bedrock.refused = {*BEDROCK_MODELS, TITAN_MODEL}
    ran = set_up()
    assert (ran.status, app.secrets.read(), f"does not offer {QWEN}" in ran.out) == (1, {}, True)
    bedrock.refused.remove(QWEN)
    assert "Without Titan" in set_up().out
    assert (app.settings.get("KODAMA_CHAT_MODEL"), app.settings.get("KODAMA_EMBEDDING_MODEL")) == (QWEN, "none")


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

    def test_the_local_role_check_stops_a_function(self, bedrock, stack, app):
        url = f"https://bedrock-runtime.{TOKYO}.amazonaws.com/openai/v1"
        app.secrets.write({**bedrock.environ(), "OPENAI_BASE_URL": url})
        with Meter(stack.app_of("reply"), STACK, "check") as meter, pytest.raises(ModelRejected, match="permission"):
            meter.embed(["tea"], timeout=5)
        assert (stack.denials.pop()[1].action, bedrock.signers) == ("bedrock:InvokeModel", [])
