import json
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from kodama.llm.dialect import PLAIN_ROLES, ChatRequest
from kodama.llm.prompt import Image, Message
from kodama.llm.schema import strict_schema, with_shape
from kodama_cli.standins.model import strict_violations


class Search(BaseModel):
    kind: Literal["search"]
    title: str = Field("", max_length=9, description="What to look for.")


class Wait(BaseModel):
    kind: Literal["wait"]


class Turn(BaseModel):
    reply: str
    mood: Literal["up", "down"] | None = None
    actions: list[Annotated[Search | Wait, Field(discriminator="kind")]] = []


MESSAGES = [Message("system", "persona", cache_to_here=True), Message("system", "memories"), Message("user", "hi")]


def body(model, *, to_openai=True, messages=MESSAGES, quirks=()):
    return ChatRequest(model, messages, Turn, 300, "p-alice", to_openai).body(frozenset(quirks))


def test_the_schema_is_strict_and_keeps_the_order_of_fields():
    assert list(strict_violations(Turn.model_json_schema()))
    assert not list(strict_violations(strict_schema(Turn)))
    assert list(strict_schema(Turn)["properties"]) == ["reply", "mood", "actions"]


def test_a_result_that_cannot_be_strict_fails_before_any_call():
    class Loose(BaseModel):
        extras: dict[str, str]

    with pytest.raises(TypeError):
        strict_schema(Loose)


def test_the_first_message_describes_the_shape():
    first, *rest = with_shape(MESSAGES, Turn)
    assert first.cache_to_here
    assert rest == MESSAGES[1:]
    assert first.text.endswith(
        '{"reply": string, "mood": "up" | "down" | null, '
        '"actions": [{"kind": "search", "title": string} | {"kind": "wait"}]}\n- title: What to look for.'
    )


def test_openai_is_told_not_to_store_or_reason_and_where_to_cache():
    sent = body("gpt-6-luna")
    assert (sent["store"], sent["reasoning_effort"], sent["max_completion_tokens"]) == (False, "none", 300)
    assert sent["prompt_cache_options"] == {"mode": "explicit"}
    assert ["prompt_cache_breakpoint" in json.dumps(message) for message in sent["messages"]] == [True, False, False]
    assert "p-alice" not in json.dumps(sent)


def test_a_model_that_must_think_gets_room_to():
    assert (body("gpt-6.1-sol")["reasoning_effort"], body("gpt-6.1-sol")["max_completion_tokens"]) == ("low", 2300)
    assert body("gemini-3.8-flash", to_openai=False)["max_tokens"] == 2300


def test_other_providers_get_only_portable_fields():
    sent = body("gpt-6-luna", to_openai=False)
    assert sent.keys() == {"model", "messages", "max_tokens", "response_format"}
    assert sent["messages"] == [{"role": "system", "content": "persona\n\nmemories"}, {"role": "user", "content": "hi"}]


def test_an_image_goes_as_a_data_url():
    sent = body("gpt-6-luna", messages=[Message("user", "", (Image(b"abc", "image/png"),))])
    assert sent["messages"][0]["content"] == [{"type": "image_url", "image_url": {"url": "data:image/png;base64,YWJj"}}]


def test_a_strict_chat_template_gets_one_system_message_and_alternating_turns():
    messages = [MESSAGES[0], Message("assistant", "a"), Message("user", "b"), *MESSAGES[1:]]
    sent = body("gemma", to_openai=False, messages=messages, quirks=[PLAIN_ROLES])["messages"]
    assert [message["content"] for message in sent] == ["persona\n\nmemories", "…", "a", "b\n\nhi"]
