"""The checks of the model and of web search. Setup runs them too, before it stores anything."""

import ipaddress
from collections.abc import Callable, Iterator
from functools import partial
from urllib.parse import urlsplit

import httpx2
from pydantic import BaseModel, Field

from kodama.app import App
from kodama.aws.keys import STACK
from kodama.features.health.ailments import models_in_use, retires_soon
from kodama.llm import client
from kodama.llm.config import BEDROCK_MODELS, TITAN_MODEL, ModelConfig
from kodama.llm.errors import ModelBusy, ModelError, ModelRejected, OverBudget
from kodama.llm.meter import Meter
from kodama.llm.prices import price_of
from kodama.llm.prompt import Message
from kodama.provenance import Provenance
from kodama.texts import say
from kodama_cli.doctor.findings import Finding, check_key, found

# A model on the owner's own computer may have to be loaded first.
_SECONDS = 60


class Greeting(BaseModel):
    reply: str = Field(description="A greeting of a few words")


def check_model(app: App, *, on_aws: bool) -> Iterator[Finding]:
    config = ModelConfig.of(app.settings)
    if not config.has_chat:
        yield found("warn", "no_model")
        if not config.embedding_model:
            return
    for endpoint in (config.endpoint, config.embedding_endpoint):
        if on_aws and _is_private(endpoint.url):
            yield found("fail", "model_out_of_reach", host=urlsplit(endpoint.url).hostname)
            return
    if obstacle := bedrock_obstacle(app):
        yield obstacle
        return
    timeout, messages = max(_SECONDS, config.timeout), [Message("user", say("en", "doctor.greet"))]
    with Meter(app, STACK, "check") as meter:
        tried = {
            model: partial(
                meter.ask, messages, Greeting, Provenance(STACK), model=model, timeout=timeout, max_tokens=100
            )
            for model in (config.chat_model, config.strong_model)
            if config.has_chat
        }
        calls: dict[str, Callable[[], object]] = {
            **tried,
            config.embedding_model: lambda: meter.embed(["hello"], timeout=timeout),
        }
        for model in models_in_use(app):
            outcome = _try(model, calls[model]) if model in calls else None
            yield from [outcome] if outcome else []
            if outcome and outcome.status == "fail":
                if outcome.key != "doctor.model_model" and model == config.chat_model:
                    return  # The others would fail in the same way.
                continue
            yield from _price_and_retirement(app, model, is_proven=outcome is not None)


def bedrock_obstacle(app: App) -> Finding | None:
    """The probes are signed as the owner, so they pass even where the functions' role would be turned away."""
    config = ModelConfig.of(app.settings)
    used = (
        (config.endpoint, config.chat_model),
        (config.endpoint, config.strong_model),
        (config.embedding_endpoint, config.embedding_model),
        (config.second_endpoint, config.second_model),
    )
    for model in (model for endpoint, model in used if model and endpoint.aws_region):
        if app.settings.get("KODAMA_BEDROCK") != "on":
            return found("fail", "bedrock_off")
        if model not in (*BEDROCK_MODELS, TITAN_MODEL):
            return found("fail", "bedrock_unlisted", model=model, models=", ".join(BEDROCK_MODELS))
    return None


def check_search(app: App) -> Iterator[Finding]:
    """One search, which costs one of the month's credits."""
    if not (key := app.settings.get("TAVILY_API_KEY")):
        return
    check_key("TAVILY_API_KEY", key)
    url = app.settings.get("KODAMA_TAVILY_API_URL", "https://api.tavily.com").rstrip("/")
    query = {"query": "weather", "max_results": 1, "search_depth": "basic"}
    try:
        status = httpx2.post(
            f"{url}/search", json=query, headers={"Authorization": f"Bearer {key}"}, timeout=20
        ).status_code
    except httpx2.HTTPError as error:
        yield found("fail", "platform_down", platform="Tavily", cause=type(error).__name__)
        return
    outcomes = {200: found("ok", "search"), 401: found("fail", "search_key")}
    outcomes |= dict.fromkeys((432, 433), found("warn", "search_spent"))
    yield outcomes.get(status, found("fail", "platform_down", platform="Tavily", cause=status))


def _try(model: str, call: Callable[[], object]) -> Finding:
    try:
        call()
    except ModelRejected as rejected:
        return found("fail", f"model_{rejected.reason}", model=model)
    except OverBudget:
        return found("warn", "model_untried", model=model)
    except ModelBusy as busy:
        return found("fail", "model_busy", model=model, cause=busy)
    except ModelError:
        return found("fail", "model_unusable", model=model)
    return found("ok", "model", model=model)


def _price_and_retirement(app: App, model: str, *, is_proven: bool) -> Iterator[Finding]:
    if is_proven and price_of(model, app.settings) is None:
        yield found("note", "model_unpriced", model=model)
    try:
        info = client.model_info(app, model)
    except ModelError:
        return  # Many providers don't describe their models.
    if not (info.exists or is_proven):
        yield found("warn", "model_model", model=model)
    elif info.shutdown_date:
        soon = retires_soon(app, info.shutdown_date)
        yield found("warn" if soon else "note", "model_retires", model=model, date=info.shutdown_date)


def _is_private(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return host == "localhost" or host.endswith((".local", ".localhost"))
