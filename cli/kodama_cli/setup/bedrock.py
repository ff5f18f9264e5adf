"""Setting up Amazon Bedrock, which needs no key."""

from collections.abc import Collection, Generator, Iterator
from dataclasses import replace

import boto3

from kodama.llm.config import BEDROCK_MODELS, TITAN_MODEL, ModelConfig, bedrock_url
from kodama.texts import Problem
from kodama_cli.doctor.findings import Finding
from kodama_cli.doctor.model import check_embeddings, check_first_model
from kodama_cli.setup.bedrock_choice import LIMITS, REFUSALS, Choice, as_note
from kodama_cli.setup.guide import Guide, done
from kodama_cli.target import is_on_aws

_CHAT, _EMBEDDING = "KODAMA_CHAT_MODEL", "KODAMA_EMBEDDING_MODEL"
_KEPT = ("KODAMA_MODEL_PRICES", "KODAMA_MODEL_TIMEOUT", "KODAMA_BEDROCK_API_URL")


def connect_bedrock(guide: Guide, model_settings: Collection[str]) -> Iterator[Finding]:
    region, stored = region_of(guide), guide.stored()
    own = {name: stored.get(name, "") for name in model_settings if stored.get("KODAMA_MODEL_PROVIDER") == "bedrock"}
    values = dict.fromkeys(model_settings, "") | own | guide.known(_KEPT)
    values |= {"KODAMA_MODEL_PROVIDER": "bedrock", "OPENAI_BASE_URL": bedrock_url(region)}

    def check(model: str) -> Iterator[Finding]:
        app = guide.trying(values | {_CHAT: model, _EMBEDDING: "none"})
        return check_first_model(app, on_aws=is_on_aws(guide.target))

    embedding = yield from _choose_embedding(guide, values, (own[_EMBEDDING] or TITAN_MODEL) if own else "")
    if not embedding:
        return
    yield Finding(
        "note", "setup.bedrock_no_embeddings" if embedding == "none" else "setup.bedrock_embeddings", {"region": region}
    )
    named = guide.offered([_CHAT]).get(_CHAT, "")
    choice = Choice(guide, region, check, tuple(BEDROCK_MODELS), _CHAT, stored=own.get(_CHAT, ""))
    if model := (yield from choice.make(named if named in BEDROCK_MODELS else "")):
        guide.store(values | {_CHAT: model, _EMBEDDING: "none" if embedding == "none" else ""})
        yield done("stored")


def _choose_embedding(guide: Guide, values: dict[str, str], stored: str) -> Generator[Finding, None, str]:
    """Titan or "none". It is empty after a failure that doing without Titan wouldn't cure."""
    named = "" if guide.interactive and stored else guide.offered([_EMBEDDING]).get(_EMBEDDING)
    if named == "none":
        return "none"
    app = guide.trying(values | {_EMBEDDING: TITAN_MODEL})
    if not ModelConfig.of(app.settings).embedding_model:
        return "none"  # The local stack's environment wins.
    outcome = check_embeddings(app, on_aws=is_on_aws(guide.target))
    if outcome.key in LIMITS and stored == TITAN_MODEL:
        yield replace(outcome, status="warn")  # It has worked, and the limit may pass.
        return TITAN_MODEL
    if outcome.key in REFUSALS:
        yield as_note(outcome)
        return "none"
    yield outcome
    if outcome.status == "fail":
        return ""
    if stored != "none" or named == TITAN_MODEL:
        return TITAN_MODEL
    if guide.interactive:
        return TITAN_MODEL if guide.agrees("bedrock_use_titan", default=False) else "none"
    yield Finding("note", "setup.bedrock_could_switch", {"model": TITAN_MODEL, "name": _EMBEDDING})
    return "none"


def region_of(guide: Guide) -> str:
    """A deployed stack's own region, which is the one that its role allows."""
    if not guide.target.local:
        return str(guide.app.host.client("ssm").meta.region_name)
    region = guide.environ.get("AWS_REGION") or guide.environ.get("AWS_DEFAULT_REGION") or boto3.Session().region_name
    if not region:
        raise Problem("local.no_region")
    return str(region)
