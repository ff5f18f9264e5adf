"""A stand-in for an OpenAI-compatible provider. It has no model: its answers are scripted."""

import json
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from flask import Response, request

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


def error(status: int, code: str = "", message: str = "Scripted failure.", *, retry_after: int = 0) -> Scripted:
    body = {"error": {"message": message, "type": code or "server_error", "param": None, "code": code or None}}
    return Scripted(body, status=status, headers={"Retry-After": str(retry_after)} if retry_after else {})


class ModelStandIn(StandIn):
    def __init__(self) -> None:
        super().__init__()
        self.requests: list[ModelRequest] = []
        self.respond: Callable[[ModelRequest], Answer | None] = lambda _request: None
        """Answers whenever the script is empty. None gives the smallest answer that fits the schema."""
        self.violations: list[str] = []
        self._script: deque[Answer] = deque()
        self._closing = threading.Event()
        self.flask.post("/v1/chat/completions")(self._chat)

    def __exit__(self, *details: object) -> None:
        self._closing.set()
        super().__exit__(*details)

    def environ(self) -> dict[str, str]:
        key = "stand-in-model-key"
        return {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": key, "KODAMA_EMBEDDING_MODEL": "none"}

    def script(self, *answers: Answer) -> None:
        self._script.extend(answers)

    def _chat(self) -> Response:
        asked = ModelRequest(request.get_json())
        self.requests.append(asked)
        if asked.schema and (broken := list(strict_violations(asked.schema))):
            self.violations += broken
            return error_response(error(400, "invalid_json_schema", f"Invalid schema for response_format: {broken[0]}"))
        try:
            given: Answer | None = self._script.popleft()
        except IndexError:
            given = self.respond(asked)
        scripted = as_scripted(given)
        self._closing.wait(scripted.delay)
        return answer(_completion(asked, scripted)) if scripted.status == 200 else error_response(scripted)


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


def as_scripted(given: Answer | None) -> Scripted:
    return given if isinstance(given, Scripted) else Scripted({} if given is None else given)


def error_response(scripted: Scripted) -> Response:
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
