"""Separates a model's answer from the reasoning that some servers leave in front of it."""

import re

_TAG = r"(?i:(?:\w+:)?(?:think|thinking|thought|reasoning))"
# How each family of models opens and closes its reasoning.
_MARKERS = (
    (rf"<{_TAG}>", rf"</{_TAG}>"),
    (r"\[THINK\]", r"\[/THINK\]"),
    (r"◁think▷", r"◁/think▷"),
    (r"<\|channel>thought", r"<channel\|>"),
    (r"<\|(?:START_THINKING|begin_of_thought)\|>", r"<\|(?:END_THINKING|end_of_thought)\|>"),
    # gpt-oss names a channel for each message, and only the final one is for the reader.
    (
        r"(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)",
        r"<\|channel\|>final\s*(?:<\|constrain\|>\w+)?<\|message\|>",
    ),
)
_OPENS = re.compile("|".join(opens for opens, _ in _MARKERS))
_CLOSES = re.compile("|".join(closes for _, closes in _MARKERS))
_BLOCK = re.compile("|".join(rf"{opens}.*?(?:{closes}|\Z)" for opens, closes in _MARKERS), re.DOTALL)
_CLOSES_A_THOUGHT = re.compile(rf"[.!?。！？…\n] ?(?:{_CLOSES.pattern})|(?:{_CLOSES.pattern})(?:\n|[A-Z])")
_AROUND_THE_ANSWER = re.compile(
    r"\A(?:<answer>|<\|(?:START_RESPONSE|begin_of_solution)\|>)"
    r"|(?:</answer>|<\|(?:return|end|END_RESPONSE|end_of_solution)\|>)\Z"
)


def opens_with_reasoning(text: str) -> bool:
    return bool(_OPENS.match(text.lstrip()))


def has_reasoning(text: str) -> bool:
    """False for a sentence that only mentions a marker, such as "What is </think> for?"."""
    has_a_whole_block = any(_CLOSES.search(block[0]) for block in _BLOCK.finditer(text))
    return opens_with_reasoning(text) or has_a_whole_block or bool(_CLOSES_A_THOUGHT.search(text))


def without_opening_reasoning(text: str) -> str:
    block = _BLOCK.match(text)
    return _unwrapped(text[block.end() :]) if block else text


def without_reasoning(text: str) -> str:
    """A chat template can omit the opening marker, and a token cap the closing one."""
    return _unwrapped(_CLOSES.split(_BLOCK.sub("", text))[-1])


def _unwrapped(answer: str) -> str:
    return _AROUND_THE_ANSWER.sub("", answer.strip()).strip()
