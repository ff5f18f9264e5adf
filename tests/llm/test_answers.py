import json
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, model_validator

from kodama.llm.answers import read_answer
from kodama.llm.errors import Unusable


class Action(BaseModel):
    kind: Literal["remind"]
    when: str


class Turn(BaseModel):
    reply: str
    category: str = "other"
    used: tuple[int, ...] = ()
    actions: list[Action] = []


class Summary(BaseModel):
    text: str = ""
    facts: list["Summary"] = []


@pytest.mark.parametrize(
    "written",
    [
        '{"reply": "やあ。", "category": "work"}',
        '```json\n{"reply": "やあ。", "category": "work"}\n```',
        'Here it is {as asked}:\n{"category": "work", "reply": "やあ。"}\nAnything else?',
        '<think>Maybe {"reply": "no"}</think>{"reply": "やあ。", "category": "work"}',
        'the template opened this</think>\n{"reply": "やあ。", "category": "work"}',
        '{"answer": {"reply": "やあ。", "category": "work"}}',
        '{"reply": "やあ。", "category": "work",}',
        '{"reply": "\\u3084\\u3042\\u3002", "category": "work", "actions": [{"kind": "remind", "when": "tom',
        '{"reply": "やあ。\\ud83d", "category": "work"}',
    ],
)
def test_the_answer_is_found_in_whatever_surrounds_it(written):
    assert read_answer(written, Turn) == Turn(reply="やあ。", category="work")


@pytest.mark.parametrize(
    ("written", "reply"),
    [
        ("Just words.", "Just words."),
        ("<think>hm</think>Just words.", "Just words."),
        ('"Quoted words."', "Quoted words."),
        ("[laughs] Fine {really}.", "[laughs] Fine {really}."),
        ("reply: Hello.\ncategory: work", "Hello."),
        ('Hello.\n```json\n{"category": "work"}\n```', "Hello."),
        ('{"reply": "決めたんだね。それな', "決めたんだね。"),
        ('{"reply": "It costs 3.5 now. And th', "It costs 3.5 now."),
        ('{"reply": "No end in sight\\u30', "No end in sight…"),
        ('{"reply": "You said "no", twice.", "category": "work"}', 'You said "no", twice.'),
        ('{"reply": "One.\nTwo."}', "One.\nTwo."),
        ('{"reply": ["One.", "Two."]}', "One.\nTwo."),
        ('{"reply": "{\\"reply\\": \\"Twice wrapped.\\"}"}', "Twice wrapped."),
        ('{"reply": "What is </think> for?"}', "What is </think> for?"),
    ],
)
def test_a_reply_is_salvaged(written, reply):
    assert read_answer(written, Turn).reply == reply


MARKERS = [
    ("<think>", "</think>"),
    ("<Thinking>\n", "\n</Thinking>\n"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("<|start|>assistant<|channel|>analysis<|message|>", "<|end|><|channel|>final <|constrain|>json<|message|>"),
]
REASONING = 'They sound low. Perhaps {"reply": "A draft.", "text": "A draft."}, or not.'


@pytest.mark.parametrize(("opens", "closes"), MARKERS)
@pytest.mark.parametrize("answer", ["Sleep on it.", '{"reply": "Sleep on it."}'])
def test_reasoning_is_never_the_reply_nor_is_a_draft_in_it(opens, closes, answer):
    thought_first = opens + REASONING + closes + answer
    inside_the_field = json.dumps({"reply": thought_first})
    for written in (thought_first, thought_first.removeprefix(opens), inside_the_field, f"```\n{inside_the_field}```"):
        assert read_answer(written, Turn).reply == "Sleep on it."


@pytest.mark.parametrize("opens", [opens for opens, _ in MARKERS])
def test_reasoning_that_never_ends_is_no_answer(opens):
    inside_the_field = json.dumps({"reply": opens + "They sound low. Hm"})
    for written in (opens + REASONING, inside_the_field, inside_the_field[:-2]):
        with pytest.raises(Unusable):
            read_answer(written, Turn, cut_off=True)


@pytest.mark.parametrize(("opens", "closes"), MARKERS)
def test_reasoning_reaches_no_other_kind_of_answer(opens, closes):
    written = json.dumps({"text": "Moved.", "facts": [{"text": f"{opens}Hm.{closes}Lives in Kobe."}]})
    expected = Summary(text="Moved.", facts=[Summary(text="Lives in Kobe.")])
    assert read_answer(opens + REASONING + closes + written, Summary) == expected


@pytest.mark.parametrize(
    ("written", "reply"),
    [
        ("Try these.\n1. Walk.\n2.", "Try these.\n1. Walk."),
        ("Try these.\n1. Walk.\n2. Sl", "Try these.\n1. Walk."),
        ("Good news. It costs 3.", "Good news."),
        ("いいね♪それな", "いいね♪"),
    ],
)
def test_an_answer_that_was_cut_off_does_not_end_in_a_bare_number(written, reply):
    assert read_answer(written, Turn, cut_off=True).reply == reply
    assert read_answer(json.dumps({"reply": written})[:-2], Turn, cut_off=True).reply == reply


def test_prose_that_was_cut_off_ends_at_a_sentence():
    assert read_answer("Yes. But th", Turn, cut_off=True).reply == "Yes."


@pytest.mark.parametrize(
    "written",
    [
        "",
        "{}",
        '{"rep',
        '{"reply": "',
        '{"reply": null}',
        '{"text": "hi"}',
        "{'reply': 'hi'}",
        "<think>still",
        "[" * 9999,
    ],
    ids=lambda written: written[:20],
)
def test_json_never_passes_for_a_reply(written):
    with pytest.raises(Unusable):
        read_answer(written, Turn)


def test_broken_fields_and_items_are_dropped_one_by_one():
    actions = [{"kind": "launch"}, {"kind": "remind", "when": "9:00"}, 7]
    written = json.dumps({"reply": "OK.", "category": ["x"], "used": [1, "two", 3], "actions": actions})
    assert read_answer(written, Turn) == Turn(reply="OK.", used=(1, 3), actions=[Action(kind="remind", when="9:00")])


def test_a_field_with_no_default_does_not_cost_the_reply():
    class Demanding(BaseModel):
        reply: str
        topics: list[str]
        note: str

    assert read_answer("Hello.", Demanding) == Demanding(reply="Hello.", topics=[], note="")


def test_fields_that_clash_do_not_cost_the_reply():
    class Either(BaseModel):
        reply: str
        left: int = 0
        right: int = 0

        @model_validator(mode="after")
        def only_one(self):
            assert not (self.left and self.right)
            return self

    assert read_answer('{"reply": "Hi.", "left": 1, "right": 1}', Either) == Either(reply="Hi.", left=1)


@pytest.mark.parametrize("written", ["I can't do that.", '{"text": 5}', '{"facts": [{"text": "inner"}, {"te'])
def test_junk_never_becomes_a_summary(written):
    with pytest.raises(Unusable):
        read_answer(written, Summary)


def test_wherever_an_answer_is_cut_only_its_own_words_come_out():
    reply = 'はい。"Yes", I said.\nそうだね😀。'
    whole = json.dumps({"reply": reply, "used": [12, 3], "actions": [{"kind": "remind", "when": "at 9"}]})
    for end in range(whole.index("\\u3002") + 6, len(whole)):
        turn = read_answer(whole[:end], Turn, cut_off=True)
        assert reply.startswith(turn.reply)
        assert turn.used in ((), (12, 3))
        assert turn.actions in ([], [Action(kind="remind", when="at 9")])


PIECES = [
    *'{}[]",:\\\n 1é',
    '"reply"',
    '"reply": "',
    '"used"',
    '"actions"',
    "```",
    "<think>",
    "</think>",
    "\\ud83d",
    "NaN",
]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.booleans())
def test_any_output_gives_a_result_or_is_unusable(written, cut_off):
    try:
        turn = read_answer(written, Turn, cut_off=cut_off)
    except Unusable:
        return
    assert not turn.reply.encode().startswith(b'{"reply"')
