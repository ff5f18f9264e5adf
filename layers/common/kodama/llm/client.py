"""Calls to an OpenAI-compatible provider. Whatever costs money goes through `meter.Meter` instead."""

import re
from base64 import b64decode
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from kodama.app import App
from kodama.llm import bedrock
from kodama.llm.config import BEDROCK_MODELS, MODERATION_MODEL, Endpoint, ModelConfig
from kodama.llm.dialect import PLAIN_ROLES, TEXT_ONLY, THINKS, Body, ChatRequest, Quirks, objects_to_roles, quirks_shown
from kodama.llm.errors import ModelBusy, ModelRejected, NoModel, Unusable, failure_of
from kodama.llm.prompt import estimate_prompt, well_formed
from kodama.llm.reasoning import opens_with_reasoning
from kodama.log import logger

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

CUTS_PROMPTS = "cuts prompts"
"""Among a model's quirks once its server has been seen to drop part of a prompt."""
_PAUSE = 0.5
_LONGEST_PAUSE = 5
_SHORTEST_ATTEMPT = 2
_SMALLEST_CONTEXT = 1024
_AUDIO_SUFFIXES = {"mpeg": "mp3", "mp4": "m4a", "aac": "m4a", "opus": "ogg", "wave": "wav"}


@dataclass(frozen=True)
class Completion:
    text: str = field(repr=False)
    cut_off: bool
    refused: bool
    usage: object


@dataclass(frozen=True)
class ModelInfo:
    exists: bool
    shutdown_date: date | None = None


def warm_up() -> None:
    """Load the SDK, which a cold container can do while it waits for something else."""
    from kodama.llm import transport

    transport.sdk()


def known_quirks(app: App, endpoint: Endpoint, model: str) -> set[str]:
    # Bedrock compiles each new schema, which can take minutes. The prompt describes the shape as well.
    return app.host.keep(("quirks", endpoint.url, model), lambda: {"response_format"} if endpoint.aws_region else set())


def complete(app: App, endpoint: Endpoint, request: ChatRequest, quirks: Quirks, timeout: float) -> Completion:
    known = known_quirks(app, endpoint, request.model)
    if endpoint.aws_region:
        bedrock.check_role(app, request.model)
        if not BEDROCK_MODELS.get(request.model, True):
            if any(not image.optional for message in request.messages for image in message.images):
                raise NoModel
            quirks |= {TEXT_ONLY}

    def reword(status: int, complaint: str) -> Body | None:
        nonlocal quirks
        shown: Quirks = frozenset()
        if objects_to_roles(complaint):
            shown = frozenset({PLAIN_ROLES})
        elif TEXT_ONLY not in quirks and request.may_be_the_pictures(status, complaint):
            shown = frozenset({TEXT_ONLY})
        elif status in (400, 422) and failure_of(status, complaint).args == ("request",):
            shown = quirks_shown(complaint, request.body(quirks))
        if shown <= quirks:
            return None
        logger.warning("rewording a model request", extra={"model": request.model, "quirks": sorted(shown)})
        quirks |= shown
        return request.body(quirks)

    answer = _call(app, endpoint, "/chat/completions", request.body(quirks), timeout, reword)
    known.update(quirks)
    message, finish = dig(answer, "choices", 0, "message"), dig(answer, "choices", 0, "finish_reason")
    text = _text_of(dig(message, "content"))
    if finish == "length" and (not text.strip() or opens_with_reasoning(text)):
        known.add(THINKS)
    # Ollama cuts a prompt down to its context without a word. Only its count of tokens shows it.
    read = dig(answer, "usage", "prompt_tokens")
    if isinstance(read, int) and _SMALLEST_CONTEXT <= read < estimate_prompt(request.messages) / 2:
        logger.warning("the model's context is too small", extra={"model": request.model, "tokens": read})
        known.add(CUTS_PROMPTS)
    # Gemini adds its reason, as in "content_filter: PROHIBITED_CONTENT".
    refused = bool(dig(message, "refusal")) or str(finish).startswith(("content_filter", "refusal"))
    return Completion(text, finish == "length", refused, dig(answer, "usage"))


def embed(app: App, config: ModelConfig, texts: Sequence[str], timeout: float) -> object:
    body: Body = {"model": config.embedding_model, "input": [well_formed(text) for text in texts]}
    if config.embedding_endpoint.aws_region:
        size = config.embedding_dimensions
        return bedrock.embed(app, config.embedding_endpoint, config.embedding_model, body["input"], size, timeout)
    if config.embedding_endpoint.is_openai:
        body["encoding_format"] = "base64"
    if config.embedding_dimensions:
        body["dimensions"] = config.embedding_dimensions
    return _call(app, config.embedding_endpoint, "/embeddings", body, timeout)


def unit_vectors(answer: object, count: int) -> "NDArray[np.float32]":
    import numpy as np

    try:
        rows = [row["embedding"] for row in sorted(dig(answer, "data"), key=lambda row: row.get("index") or 0)]
        vectors = np.array([np.frombuffer(b64decode(r), "<f4") if isinstance(r, str) else r for r in rows], np.float32)
    except (AttributeError, KeyError, TypeError, ValueError):
        raise Unusable("no vectors") from None
    if vectors.ndim != 2 or len(vectors) != count or not vectors.size or not np.isfinite(vectors).all():
        raise Unusable("wrong vectors")
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return vectors


def transcribe(app: App, config: ModelConfig, data: bytes, media_type: str, timeout: float) -> object:
    # The provider tells the format from the file's name.
    kind = re.sub(r"^.*?/(x-)?|\W.*$", "", media_type.lower(), flags=re.DOTALL)
    file = (f"voice.{_AUDIO_SUFFIXES.get(kind, kind)}", data, f"audio/{kind}")
    body = {"model": config.transcription_model, "file": file}
    return _call(app, config.endpoint, "/audio/transcriptions", body, timeout)


def moderate(app: App, endpoint: Endpoint, text: str, timeout: float) -> frozenset[str]:
    answer = _call(app, endpoint, "/moderations", {"model": MODERATION_MODEL, "input": well_formed(text)}, timeout)
    categories = dig(answer, "results", 0, "categories")
    return (
        frozenset(name for name, flagged in categories.items() if flagged) if type(categories) is dict else frozenset()
    )


def model_info(app: App, model: str, *, timeout: float = 10) -> ModelInfo:
    """Free of charge. Raises ModelRejected for a bad key, and ModelBusy if the provider cannot be reached."""
    config = ModelConfig.of(app.settings)
    embeds = model == config.embedding_model
    if not model or not (embeds or config.has_chat):
        raise NoModel
    endpoint = config.embedding_endpoint if embeds else config.endpoint
    if endpoint.aws_region:
        return ModelInfo(exists=True)  # The role may call its models, but not ask about them.
    try:
        found = _call(app, endpoint, f"/models/{quote(model, safe='')}", None, timeout)
    except ModelRejected as error:
        if error.reason == "scope":
            return ModelInfo(exists=True)  # A restricted key may be able to chat, though it can't list models.
        if error.reason not in ("model", "request"):
            raise
        if endpoint.is_openai:
            return ModelInfo(exists=False)
        # Many servers only list their models, and llama.cpp answers to any name with its only one.
        listed = dig(_call(app, endpoint, "/models", None, timeout), "data") or []
        names = {str(dig(row, "id")).removeprefix("models/").removesuffix(":latest") for row in listed}
        return ModelInfo(exists=model in names or (len(names) == 1 and dig(listed, 0, "owned_by") == "llamacpp"))
    with suppress(ValueError):
        return ModelInfo(exists=True, shutdown_date=date.fromisoformat(str(dig(found, "shutdown_date"))[:10]))
    return ModelInfo(exists=True)


def dig(value: Any, *path: str | int) -> Any:
    """The value at a path in a JSON answer, or None. Compatible servers omit many fields."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def _text_of(content: object) -> str:
    """Content is a string or a list of typed parts, some of which may be reasoning."""
    if isinstance(content, list):
        spoken = (part for part in content if not re.search("think|thought|reason", str(dig(part, "type"))))
        return "".join(text for part in spoken if isinstance(text := dig(part, "text"), str))
    return content if isinstance(content, str) else ""


def _call(
    app: App,
    endpoint: Endpoint,
    path: str,
    body: Body | None,
    timeout: float,
    reword: Callable[[int, str], Body | None] = lambda _status, _complaint: None,
) -> object:
    warm_up()
    from kodama.llm.transport import send

    deadline = app.now() + timedelta(seconds=timeout)
    retried = False
    while (left := (deadline - app.now()).total_seconds()) > 0:
        response = send(endpoint, path, body, left)
        if response.is_success:
            return _decoded(response.json)
        complaint = response.text[:4000].lower()
        if reworded := reword(response.status_code, complaint):
            body = reworded
            continue
        failure = failure_of(response.status_code, complaint)
        asked = re.fullmatch(r"\d+(\.\d+)?", wait := response.headers.get("retry-after", str(_PAUSE)))
        pause = float(wait) if asked else _PAUSE
        fits = pause <= min(_LONGEST_PAUSE, (deadline - app.now()).total_seconds() - _SHORTEST_ATTEMPT)
        if retried or not fits or not isinstance(failure, ModelBusy) or failure.billed:
            raise failure
        retried = True
        app.host.clock.sleep(pause)
    raise ModelBusy("no time left")


def _decoded(parse: Callable[[], object]) -> object:
    try:
        answer = parse()
    except (ValueError, RecursionError):
        raise ModelBusy("not JSON", billed=True) from None
    if dig(answer, "error"):
        # A gateway that has already sent 200 reports a failure in the body.
        raise ModelBusy("error in the body", billed=True)
    return answer
