"""Setting up Amazon Bedrock, which needs no key. Some accounts are refused some models, so each is tried in turn."""

from collections.abc import Collection, Iterator

import boto3

from kodama.llm.config import BEDROCK_MODELS, TITAN_MODEL, bedrock_url
from kodama.texts import Problem
from kodama_cli.doctor.findings import Finding
from kodama_cli.doctor.model import check_first_model
from kodama_cli.setup.guide import Guide, done
from kodama_cli.setup.prices import prices_of
from kodama_cli.target import is_on_aws

_CHAT, _EMBEDDING = "KODAMA_CHAT_MODEL", "KODAMA_EMBEDDING_MODEL"
_KEPT = ("KODAMA_MODEL_PRICES", "KODAMA_MODEL_TIMEOUT", "KODAMA_BEDROCK_API_URL")
_REFUSALS = tuple(f"doctor.model_{reason}" for reason in ("account", "subscription", "model", "request", "daily"))


def connect_bedrock(guide: Guide, model_settings: Collection[str]) -> Iterator[Finding]:
    region, stored = region_of(guide), guide.stored()
    own = {name: stored.get(name, "") for name in model_settings if stored.get("KODAMA_MODEL_PROVIDER") == "bedrock"}
    values = dict.fromkeys(model_settings, "") | own | guide.known(_KEPT)
    values |= {"KODAMA_MODEL_PROVIDER": "bedrock", "OPENAI_BASE_URL": bedrock_url(region)}
    if (embedding := guide.offered([_EMBEDDING]).get(_EMBEDDING, "")) in (TITAN_MODEL, "none"):
        values[_EMBEDDING] = embedding
    # Only a model that was chosen by name is used without trying the others.
    named = guide.offered([_CHAT]).get(_CHAT, "")
    untried = (
        [named] if named in BEDROCK_MODELS else list(dict.fromkeys(filter(None, (own.get(_CHAT), *BEDROCK_MODELS))))
    )
    values[_CHAT] = untried.pop(0)
    while True:
        findings = list(check_first_model(guide.trying(values), on_aws=is_on_aws(guide.target)))
        failure = next((finding for finding in findings if finding.status == "fail"), None)
        if failure is None:
            break
        refused = failure.values.get("model") if failure.key in _REFUSALS else None
        if refused == TITAN_MODEL:
            yield Finding("note", "setup.bedrock_no_embeddings")
            values[_EMBEDDING] = "none"
        elif refused == values[_CHAT] and untried:
            yield Finding("note", "setup.bedrock_refused", {"reason": Problem(failure.key, **failure.values)})
            if guide.interactive and not guide.agrees("bedrock_try_next", default=True, model=untried[0]):
                yield failure
                return
            values[_CHAT] = untried.pop(0)
        else:
            yield from findings
            return
    yield from findings
    yield from prices_of([values[_CHAT]], guide.trying(values).settings)
    yield from consequences(values[_CHAT], region)
    if values[_EMBEDDING] != "none":
        yield Finding("note", "setup.bedrock_embeddings", {"region": region})
    yield Finding("note", "setup.bedrock_no_voice" if BEDROCK_MODELS[values[_CHAT]] else "setup.bedrock_text_only")
    guide.store(values)
    yield done("stored")


def consequences(model: str, region: str) -> Iterator[Finding]:
    """Where the model processes text, and what may yet go wrong."""
    if model.startswith("global."):
        yield Finding("note", "setup.bedrock_anywhere", {"model": model, "region": region})
        yield Finding("note", "setup.bedrock_subscription")
    else:
        yield Finding("note", "setup.bedrock_in_region", {"model": model, "region": region})


def region_of(guide: Guide) -> str:
    """A deployed stack's own region, which is the one that its role allows."""
    if not guide.target.local:
        return str(guide.app.host.client("ssm").meta.region_name)
    region = guide.environ.get("AWS_REGION") or guide.environ.get("AWS_DEFAULT_REGION") or boto3.Session().region_name
    if not region:
        raise Problem("local.no_region")
    return str(region)
