"""Builds the body of a chat request, adjusted to what each provider accepts."""

import json
import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from pydantic import BaseModel

from kodama.ids import digest
from kodama.llm.errors import Refused, failure_of
from kodama.llm.prompt import Message, most_in_prompt, most_tokens, well_formed
from kodama.llm.schema import strict_schema

Body = dict[str, Any]
Quirks = frozenset[str]
"""Workarounds that a model needs: the names of fields to leave out, and the four flags below."""
OTHER_CAP, PLAIN_ROLES, THINKS, TEXT_ONLY = "other cap", "plain roles", "thinks", "text only"

_OPTIONAL = (
    "response_format",
    "reasoning_effort",
    "safety_identifier",
    "prompt_cache_key",
    "prompt_cache_options",
    "store",
)
_REASONS = re.compile(r"gpt-[5-9]|o\d")
_CAN_SKIP_REASONING = re.compile(r"gpt-(5\.\d(?!.*-pro)|[\d.]+-(luna|terra)|6-sol)")
_THINKS_ELSEWHERE = re.compile(r"gemini|gpt-oss|[./]gpt-[5-9]")
# Gemini's Flash-Lite already thinks less than at `low`.
_CANNOT_STOP_THINKING = re.compile(r"gemini-(2\.5-pro|[3-9])(?!.*-lite)|gpt-oss")
_CAN_STOP_THINKING = re.compile(r"openai\.gpt-[\d.]+-(luna|terra)|^qwen3")
_OPENAIS_ON_BEDROCK = re.compile(r"(^|\.)openai\.gpt-")
_HAS_BREAKPOINTS = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_MAX_BREAKPOINTS = 4
# The cap counts hidden reasoning, which can use it up before any text is written.
_REASONING_TOKENS = 2000


@dataclass(frozen=True)
class ChatRequest:
    model: str
    messages: Sequence[Message]
    result: type[BaseModel]
    max_tokens: int
    payer: str
    to_openai: bool

    def cap(self, quirks: Quirks) -> int:
        if self.to_openai:
            thinks = bool(self._effort) and (self._effort != "none" or "reasoning_effort" in quirks)
        else:
            thinks = bool(_THINKS_ELSEWHERE.search(self.model))
        return self.max_tokens + _REASONING_TOKENS * (thinks or THINKS in quirks)

    def most_tokens(self, quirks: Quirks) -> int:
        """The most that the request can be billed for, even if a complaint has it reworded."""
        schema = json.dumps(strict_schema(self.result), ensure_ascii=False, separators=(",", ":"))
        return most_in_prompt(self.messages) + most_tokens(schema) + self.cap(quirks | {"reasoning_effort"})

    def body(self, quirks: Quirks) -> Body:
        name = re.sub(r"\W", "_", self.result.__name__, flags=re.ASCII)[:64]
        schema = {"name": name, "strict": True, "schema": strict_schema(self.result)}
        optional: Body = {"response_format": {"type": "json_schema", "json_schema": schema}}
        optional |= self._openai_fields() if self.to_openai else self._least_thinking(quirks)
        optional = {field: value for field, value in optional.items() if field not in quirks}
        messages = _without_optional_images(self.messages) if TEXT_ONLY in quirks else self.messages
        messages = _alternating(messages) if PLAIN_ROLES in quirks else messages
        if "prompt_cache_options" in optional:
            marked = [n for n, message in enumerate(messages) if message.cache_to_here][-_MAX_BREAKPOINTS:]
        else:
            messages, marked = _with_one_system_message(messages), []
        is_openais = self.to_openai or bool(_OPENAIS_ON_BEDROCK.search(self.model))
        cap = "max_completion_tokens" if is_openais != (OTHER_CAP in quirks) else "max_tokens"
        return {
            "model": self.model,
            "messages": [_message_body(message, n in marked) for n, message in enumerate(messages)],
            cap: self.cap(quirks),
            **optional,
        }

    def may_be_the_pictures(self, status: int, complaint: str) -> bool:
        """Whether a failure may be over pictures that it can do without. Not every provider says so, or says 400."""
        if not any(image.optional for message in self.messages for image in message.images):
            return False
        if re.search("image|vision|multi-?modal", complaint):
            return status != 429 and not isinstance(failure_of(status, complaint), Refused)
        is_about_a_field = any(name in complaint for name in (*_OPTIONAL, "schema", "max_tokens", "max_completion"))
        return failure_of(status, complaint).args == ("request",) and not is_about_a_field

    @property
    def _effort(self) -> str:
        if _CAN_SKIP_REASONING.match(self.model):
            return "none"
        return "low" if _REASONS.match(self.model) else ""

    def _least_thinking(self, quirks: Quirks) -> Body:
        """Left to themselves these models think at length, which is slow and is billed as output."""
        if _CANNOT_STOP_THINKING.search(self.model):
            return {"reasoning_effort": "low"}
        return {"reasoning_effort": "none"} if THINKS in quirks or _CAN_STOP_THINKING.search(self.model) else {}

    def _openai_fields(self) -> Body:
        fields: Body = {
            "store": False,
            "safety_identifier": digest("safety", self.payer, length=32),
            "prompt_cache_key": digest("cache", self.payer, self.result.__name__),
        }
        if self._effort:
            fields["reasoning_effort"] = self._effort
        if _HAS_BREAKPOINTS.match(self.model):
            # The automatic breakpoint falls after the part that changes, so every call would pay for a write.
            fields["prompt_cache_options"] = {"mode": "explicit"}
        return fields


def quirks_shown(complaint: str, body: Body) -> Quirks:
    """The workarounds that a provider's error message, in lower case, calls for."""
    if re.search(r"context.(length|size|window)|too (long|large)|image", complaint):
        return frozenset()
    complaint = complaint.replace("prompt_cache_breakpoint", "prompt_cache_options")
    complaint = re.sub("json.schema|schema|grammar", "response_format", complaint)
    if named := frozenset(name for name in _OPTIONAL if name in body and re.search(rf"\b{name}\b", complaint)):
        return named
    if re.search("max_(completion_)?tokens", complaint):
        return frozenset({OTHER_CAP})
    # A retry must never let the provider store what was said.
    return frozenset(name for name in _OPTIONAL if name in body and name != "store")


def objects_to_roles(complaint: str) -> bool:
    """Some local models' chat templates allow one system message and strict turns, and fail with 400 or 500."""
    return bool(re.search("must alternate|system message must|system role", complaint))


def _without_optional_images(messages: Sequence[Message]) -> Sequence[Message]:
    return [replace(it, images=tuple(image for image in it.images if not image.optional)) for it in messages]


def _with_one_system_message(messages: Sequence[Message]) -> Sequence[Message]:
    """Join the leading system messages. They are split only for caching, and some providers accept one."""
    leading = [message.text for message in takewhile(lambda message: message.role == "system", messages)]
    return [Message("system", "\n\n".join(leading)), *messages[len(leading) :]] if leading else messages


def _alternating(messages: Sequence[Message]) -> list[Message]:
    turns = [Message("system", "\n\n".join(message.text for message in messages if message.role == "system"))]
    for message in messages:
        if message.role == "system":
            continue
        if message.role == turns[-1].role:
            last = turns.pop()
            message = replace(message, text=f"{last.text}\n\n{message.text}", images=last.images + message.images)
        elif message.role == "assistant" and len(turns) == 1:
            turns.append(Message("user", "…"))
        turns.append(message)
    return turns


def _message_body(message: Message, ends_prefix: bool) -> Body:
    text = well_formed(message.text)
    if not message.images and not ends_prefix:
        return {"role": message.role, "content": text}
    parts: list[Body] = [{"type": "text", "text": text}] if text or not message.images else []
    for image in message.images:
        url = f"data:{image.media_type};base64,{b64encode(image.data).decode()}"
        parts.append({"type": "image_url", "image_url": {"url": url}})
    if ends_prefix:
        parts[-1]["prompt_cache_breakpoint"] = {"mode": "explicit"}
    return {"role": message.role, "content": parts}
