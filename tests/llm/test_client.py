import pytest
from pydantic import BaseModel

from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.provenance import Provenance
from kodama_cli.standins import model as standin


class Turn(BaseModel):
    reply: str


def ask(app):
    with Meter(app, "alice", "chat") as meter:
        return meter.ask([Message("user", "hi")], Turn, Provenance("alice"), timeout=20, max_tokens=100).reply


@pytest.mark.parametrize("opens", ["<think>", "[THINK]", "<|channel>thought\n", "<|channel|>analysis<|message|>"])
def test_a_model_that_ran_out_of_tokens_while_reasoning_is_asked_again_with_more(app, model, opens):
    model.script(standin.Scripted(f"{opens}Let me see. First", finish_reason="length"))
    ask(app)
    assert [request.body["max_tokens"] for request in model.requests] == [100, 2100]


def test_parts_that_are_marked_as_reasoning_are_left_out(app, model, monkeypatch):
    parts = [{"type": "reasoning", "text": "They greet me."}, {"type": "text", "text": "Hello."}]
    monkeypatch.setattr(standin, "_completion", lambda *_: {"choices": [{"message": {"content": parts}}]})
    assert ask(app) == "Hello."
