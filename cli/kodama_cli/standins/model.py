"""A stand-in for an OpenAI-compatible provider. It has no model: its answers are scripted."""

import json
import math
import re
import struct
import threading
import zlib
from base64 import b64encode
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from flask import Response, request

from kodama.llm import config
from kodama.llm.prompt import estimate_tokens
from kodama_cli.standins.server import StandIn, answer

Schema = dict[str, Any]
SCRIPTED_REPLY = "(scripted reply)"
_REFUSED_KEYWORDS = {"allOf", "oneOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas"}


@dataclass(frozen=True)
class ModelRequest:
    """One request for a chat completion."""

    body: dict[str, Any]

    @property
    def model(self) -> str:
        return str(self.body["model"])

    @property
    def messages(self) -> list[dict[str, Any]]:
        return list(self.body["messages"])

    @property
    def text(self) -> str:
        return "\n".join(part["text"] for part in self._parts() if part["type"] == "text")

    @property
    def images(self) -> list[str]:
        return [part["image_url"]["url"] for part in self._parts() if part["type"] == "image_url"]

    @property
    def schema_name(self) -> str:
        """The name of the result's class."""
        return str(self._format().get("name", ""))

    @property
    def schema(self) -> Schema:
        return dict(self._format().get("schema", {}))

    def _format(self) -> Schema:
        return dict(self.body.get("response_format", {}).get("json_schema", {}))

    def _parts(self) -> Iterator[dict[str, Any]]:
        for message in self.messages:
            content = message["content"]
            yield from [{"type": "text", "text": content}] if isinstance(content, str) else content


@dataclass(frozen=True)
class Scripted:
    content: Mapping[str, Any] | str = field(default_factory=dict)
    """Fields are laid over the smallest answer that fits the schema. A string is sent as it is."""
    finish_reason: str = "stop"
    refusal: str | None = None
    usage: Mapping[str, Any] | None = None
    """None counts the tokens, and an empty mapping leaves usage out."""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0


Answer = Scripted | Mapping[str, Any] | str


def refusal() -> Scripted:
    return Scripted("", refusal="I can't help with that.")


def filtered() -> Scripted:
    return Scripted("", finish_reason="content_filter")


def cut_off(text: str) -> Scripted:
    return Scripted(text, finish_reason="length")


def error(status: int, code: str = "", message: str = "Scripted failure.", *, retry_after: int = 0) -> Scripted:
    body = {"error": {"message": message, "type": code or "server_error", "param": None, "code": code or None}}
    return Scripted(body, status=status, headers={"Retry-After": str(retry_after)} if retry_after else {})


def rate_limited(retry_after: int = 30) -> Scripted:
    """By default the wait is too long for the client to retry, so one of these fails one call."""
    return error(429, "rate_limit_exceeded", retry_after=retry_after)


def out_of_credit() -> Scripted:
    return error(429, "insufficient_quota")


def delayed(seconds: float, then: Answer | None = None) -> Scripted:
    """In real time. To let a fake clock pass instead, advance it in `respond`."""
    return replace(_scripted(then), delay=seconds)


class ModelStandIn(StandIn):
    def __init__(self) -> None:
        super().__init__()
        self.requests: list[ModelRequest] = []
        self.respond: Callable[[ModelRequest], Answer | None] = lambda _request: None
        """Answers whenever the script is empty. None gives the smallest answer that fits the schema."""
        self.embedded: list[str] = []
        self.transcript = "(scripted transcript)"
        self.recordings: list[tuple[str, bytes]] = []
        self.flagged: dict[str, str] = {}
        """A moderation category for each phrase that should be flagged."""
        self.models: dict[str, str | None] = dict.fromkeys(
            (config.CHAT_MODEL, config.STRONG_MODEL, config.EMBEDDING_MODEL, config.TRANSCRIPTION_MODEL)
        )
        """The listed models, with their shutdown dates."""
        self.violations: list[str] = []
        self._script: deque[Answer] = deque()
        self._closing = threading.Event()
        self.flask.post("/v1/chat/completions")(self._chat)
        self.flask.post("/v1/embeddings")(self._embeddings)
        self.flask.post("/v1/audio/transcriptions")(self._transcription)
        self.flask.post("/v1/moderations")(self._moderation)
        self.flask.get("/v1/models")(self._list_models)
        self.flask.get("/v1/models/<path:name>")(self._model)

    def __exit__(self, *details: object) -> None:
        self._closing.set()
        super().__exit__(*details)

    def environ(self, *, embeddings: bool = False, openai: bool = False) -> dict[str, str]:
        """With `openai`, it is treated as OpenAI itself: moderation, cache marks and the rest."""
        return {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": "stand-in-model-key",
            "KODAMA_EMBEDDING_MODEL": config.EMBEDDING_MODEL if embeddings else "none",
            **({"KODAMA_MODEL_PROVIDER": "openai"} if openai else {}),
        }

    def script(self, *answers: Answer) -> None:
        self._script.extend(answers)

    def _chat(self) -> Response:
        asked = ModelRequest(request.get_json())
        self.requests.append(asked)
        if asked.schema and (broken := list(strict_violations(asked.schema))):
            self.violations += broken
            return _failure(error(400, "invalid_json_schema", f"Invalid schema for response_format: {broken[0]}"))
        try:
            given: Answer | None = self._script.popleft()
        except IndexError:
            given = self.respond(asked)
        scripted = _scripted(given)
        self._closing.wait(scripted.delay)
        return answer(_completion(asked, scripted)) if scripted.status == 200 else _failure(scripted)

    def _embeddings(self) -> Response:
        body = request.get_json()
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        if not 0 < len(texts) <= 2048 or not all(0 < estimate_tokens(text) <= 8192 for text in texts):
            return _failure(error(400, "invalid_request_error", "Invalid input."))
        self.embedded += texts
        rows: list[Any] = [bag_of_words(text, body.get("dimensions", 256)) for text in texts]
        if body.get("encoding_format") == "base64":
            rows = [b64encode(struct.pack(f"<{len(row)}f", *row)).decode() for row in rows]
        data = [{"object": "embedding", "index": index, "embedding": row} for index, row in enumerate(rows)]
        usage = dict.fromkeys(("prompt_tokens", "total_tokens"), sum(map(estimate_tokens, texts)))
        return answer({"object": "list", "model": body["model"], "data": data, "usage": usage})

    def _transcription(self) -> Response:
        file = request.files["file"]
        if not re.search(r"\.(flac|mp3|mp4|mpeg|mpga|m4a|ogg|wav|webm)$", name := file.filename or ""):
            return _failure(error(400, "invalid_request_error", "Unsupported file format."))
        self.recordings.append((name, file.read()))
        return answer({"text": self.transcript})

    def _moderation(self) -> Response:
        found = {category for phrase, category in self.flagged.items() if phrase in request.get_json()["input"]}
        categories = {name: name in found for name in ("harassment", "self-harm", "violence", *found)}
        return answer({"results": [{"flagged": bool(found), "categories": categories}]})

    def _list_models(self) -> Response:
        return answer({"object": "list", "data": [{"id": name, "object": "model"} for name in self.models]})

    def _model(self, name: str) -> Response:
        if name not in self.models:
            return _failure(error(404, "model_not_found"))
        return answer({"id": name, "object": "model", "shutdown_date": self.models[name]})


def strict_violations(node: Schema, depth: int = 0) -> Iterator[str]:
    if depth == 0 and node.get("type") != "object":
        yield "the root must be an object"
    if depth > 10:
        yield "more than 10 levels"
    if not node.keys() & {"type", "anyOf", "$ref"}:
        yield "a type is required"
    yield from (f"{keyword} is not permitted" for keyword in sorted(_REFUSED_KEYWORDS & node.keys()))
    fields = node.get("properties", {})
    if node.get("type") == "object":
        if node.get("additionalProperties") is not False:
            yield "additionalProperties must be false"
        if set(node.get("required", ())) != fields.keys():
            yield "every field must be required"
    for inner in (*fields.values(), *node.get("anyOf", ()), *([node["items"]] if "items" in node else ())):
        yield from strict_violations(inner, depth + bool(fields) or 1)


def smallest(node: Schema) -> Any:
    if "anyOf" in node:
        return None if {"type": "null"} in node["anyOf"] else smallest(node["anyOf"][0])
    if "enum" in node:
        return node["enum"][0]
    if node["type"] == "object":
        return {name: SCRIPTED_REPLY if name == "reply" else smallest(n) for name, n in node["properties"].items()}
    if node["type"] == "array":
        return [smallest(node["items"])] * node.get("minItems", 0)
    return {"string": "", "boolean": False, "null": None}.get(node["type"], node.get("minimum", 0))


def bag_of_words(text: str, dimensions: int) -> list[float]:
    """Texts are near if they share words, or pairs of characters where there are no spaces."""
    vector = [0.0] * dimensions
    for word in re.findall(r"[a-z0-9]+", text.lower()) + re.findall(r"(?=([^\x00-\x7f]{2}))", text) or [text]:
        vector[zlib.crc32(word.encode()) % dimensions] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]


def _scripted(given: Answer | None) -> Scripted:
    return given if isinstance(given, Scripted) else Scripted({} if given is None else given)


def _failure(scripted: Scripted) -> Response:
    return answer(scripted.content, scripted.status, scripted.headers)


def _completion(asked: ModelRequest, scripted: Scripted) -> dict[str, Any]:
    content = scripted.content
    if not isinstance(content, str):
        defaults = smallest(asked.schema) if asked.schema else {"reply": SCRIPTED_REPLY}
        content = json.dumps({**defaults, **content}, ensure_ascii=False)
    read, written = estimate_tokens(asked.text), estimate_tokens(content)
    counted = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    usage = counted if scripted.usage is None else scripted.usage
    message = {"role": "assistant", "content": content or None, "refusal": scripted.refusal}
    return {
        "id": "chatcmpl-scripted",
        "object": "chat.completion",
        "model": asked.model,
        "choices": [{"index": 0, "message": message, "finish_reason": scripted.finish_reason}],
        **({"usage": usage} if usage else {}),
    }
