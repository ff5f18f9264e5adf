"""The checks of the model and of web search. Setup runs them too, before it stores anything."""

import ipaddress
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

import httpx2

from kodama.app import App
from kodama.aws.keys import STACK
from kodama.features.health.ailments import models_in_use, retires_soon
from kodama.llm import client, health
from kodama.llm.config import BEDROCK_MODELS, TITAN_MODEL, Endpoint, ModelConfig
from kodama.llm.errors import THROTTLED, ModelBusy, ModelError, ModelRejected, OverBudget
from kodama.llm.meter import Meter
from kodama.llm.prices import price_of
from kodama.log import logger
from kodama.texts import Problem
from kodama_cli.doctor import probes
from kodama_cli.doctor.findings import Finding, Status, check_key, found

Probe = Callable[[App, Meter, float], None]

# A model on the owner's own computer may have to be loaded first.
_SECONDS = 60
_KNOWN_TO_HAVE_ROOM = ("generativelanguage.googleapis.com", "api.anthropic.com")


def check_model(app: App, *, on_aws: bool) -> Iterator[Finding]:
    yield from check_first_model(app, on_aws=on_aws)
    yield from check_second_model(app, on_aws=on_aws)


def check_first_model(app: App, *, on_aws: bool) -> Iterator[Finding]:
    """The chat, summary, embedding and transcription models, with no second model to hide a failure."""
    config = replace(ModelConfig.of(app.settings), second_model="")
    if not config.has_chat:
        yield found("warn", "no_model")
        if not config.embedding_model:
            return
    calls: dict[str, tuple[Endpoint, Probe]] = {
        config.transcription_model: (config.endpoint, probes.transcript),
        config.embedding_model: (config.embedding_endpoint, probes.embedding),
        config.strong_model: (config.endpoint, probes.summary),
        config.chat_model: (config.endpoint, probes.reply),
    }
    models = models_in_use(app)
    if obstacle := next(filter(None, (_obstacle(app, calls[one][0], one, on_aws=on_aws) for one in models)), None):
        yield obstacle
        return
    for model in models:
        endpoint, probe = calls[model]
        findings = (
            list(_check_replies(app, config)) if probe is probes.reply else [_try(app, config, endpoint, model, probe)]
        )
        if findings[0].status != "fail":
            yield from findings
            yield from _price_and_retirement(app, model)
        elif probe is probes.transcript:
            yield replace(findings[0], status="warn")  # Everything but voice messages works without it.
        else:
            yield findings[0]
            if probe is probes.reply and findings[0].key != "doctor.model_model":
                return  # The others would fail in the same way.


def check_embeddings(app: App, *, on_aws: bool) -> Finding:
    config = ModelConfig.of(app.settings)
    endpoint, model = config.embedding_endpoint, config.embedding_model
    return _obstacle(app, endpoint, model, on_aws=on_aws) or _try(app, config, endpoint, model, probes.embedding)


def check_second_model(app: App, *, on_aws: bool) -> Iterator[Finding]:
    config = ModelConfig.of(app.settings)
    endpoint, model = config.second_endpoint, config.second_model
    if not model:
        return
    if obstacle := _obstacle(app, endpoint, model, on_aws=on_aws):
        yield _as_second(obstacle, model)
        return
    for finding in _check_replies(app, replace(config, endpoint=endpoint, chat_model=model, second_model="")):
        yield found("ok", "second_model", model=model) if finding.status == "ok" else _as_second(finding, model)
    if price_of(model, app.settings) is None:
        yield _about(model, "note", "model_unpriced")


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


def _about(model: str, status: Status, name: str, **values: object) -> Finding:
    """Its advice names the step of setup that changes this model."""
    return found(status, name, model=model, step="model", **values)


def _as_second(finding: Finding, model: str) -> Finding:
    return replace(
        finding, values=finding.values | {"model": Problem("doctor.the_second", model=model), "step": "second"}
    )


def _obstacle(app: App, endpoint: Endpoint, model: str, *, on_aws: bool) -> Finding | None:
    """What would stop the functions, though a probe from this computer, signed as the owner, would pass."""
    if endpoint.aws_region and app.settings.get("KODAMA_BEDROCK") != "on":
        return found("fail", "bedrock_off")
    if endpoint.aws_region and model not in (*BEDROCK_MODELS, TITAN_MODEL):
        return _about(model, "fail", "bedrock_unlisted", models=", ".join(BEDROCK_MODELS))
    if on_aws and _is_private(endpoint.url):
        return _about(model, "fail", "model_out_of_reach", host=urlsplit(endpoint.url).hostname)
    return None


def _check_replies(app: App, config: ModelConfig) -> Iterator[Finding]:
    endpoint, model, started = config.endpoint, config.chat_model, app.now()
    yield (outcome := _try(app, config, endpoint, model, probes.reply))
    if outcome.status != "ok":
        return
    if (seconds := (app.now() - started).total_seconds()) > config.timeout:
        yield _about(model, "warn", "model_slow", seconds=round(seconds), limit=config.timeout)
    elif not (endpoint.is_openai or endpoint.aws_region or urlsplit(endpoint.url).hostname in _KNOWN_TO_HAVE_ROOM):
        quirks = client.known_quirks(app, endpoint, model)
        quirks.discard(client.CUTS_PROMPTS)
        long = _try(app, config, endpoint, model, probes.long_reply)
        if client.CUTS_PROMPTS in quirks or long.key == "doctor.model_request":
            yield _about(model, "warn", "model_context")
        elif long.status != "ok":
            yield _about(model, "note", "model_context_untried")


def _try(app: App, config: ModelConfig, endpoint: Endpoint, model: str, probe: Probe) -> Finding:
    try:
        with _without_logs(), Meter(app, STACK, "check") as meter:
            meter.config = config
            probe(app, meter, max(_SECONDS, config.timeout))
    except ModelRejected as rejected:
        # The owner is told here and now. The daily check shouldn't bring up a model that was only being tried.
        health.forget_troubles(app, model)
        return _about(model, "fail", f"model_{rejected.reason}")
    except OverBudget:
        return _about(model, "warn", "model_untried")
    except ModelBusy as busy:
        if busy.args == (THROTTLED,):
            return _about(model, "fail", "bedrock_limited" if endpoint.aws_region else "model_limited")
        return _about(model, "fail", "model_busy", cause=busy)
    except ModelError:
        return _about(model, "fail", "model_unusable")
    return _about(model, "ok", "model")


@contextmanager
def _without_logs() -> Iterator[None]:
    """A model call logs JSON for CloudWatch. Here the finding says the same in words."""
    log = logging.getLogger(logger.name)
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


def _price_and_retirement(app: App, model: str) -> Iterator[Finding]:
    if price_of(model, app.settings) is None:
        yield _about(model, "note", "model_unpriced")
    try:
        shutdown = client.model_info(app, model).shutdown_date
    except ModelError:
        return  # Many providers don't describe their models.
    if shutdown:
        yield _about(model, "warn" if retires_soon(app, shutdown) else "note", "model_retires", date=shutdown)


def _is_private(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return host == "localhost" or host.endswith((".local", ".localhost"))
