"""What a model proposes, and what code makes of it. Only the person's own words can ask for anything."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from kodama.memory.terms import terms
from kodama.requests.table import REQUESTS, Asked

MOST_REQUESTS = 5
_LONGEST_NAME = 200
# A model that can't leave a list empty takes the first choice, so that one does nothing.
Name: Any = Literal[("none", *REQUESTS)]
_KEPT_AS_THEIR_WORDS = ("remind", "reword", "note", "mission", "profile", "categories")
_AROUND = " .,!?。、！？\"'“”「」"
# In bytes, which weighs the two languages about alike.
_A_REMARK, _A_THOUGHT = 15, 60


class Proposal(BaseModel):
    do: Name
    said: Annotated[str, Field(description="the words of the new message that ask for it, copied exactly")] = ""
    which: str = ""
    when: str = ""
    text: str = ""


def checked(proposals: Sequence[Proposal], message: str, earlier: Sequence[str], *, outside_text: bool) -> list[Asked]:
    """`message` is what the person has just said, and `earlier` what they said before it.

    With `outside_text`, someone else's words were in view, and may have been written to instruct the model.
    """
    found: list[Asked] = []
    for it in proposals:
        said = _span(it.said, message)
        if it.do == "none" or not message or (outside_text and not said):
            continue
        text = next(filter(None, (_span(it.text, own) for own in (message, *earlier))), "")
        reworded = it.do in _KEPT_AS_THEIR_WORDS and not text and not _is_made_of(it.text, message, *earlier)
        asked = Asked(
            do=it.do,
            which=it.which.strip()[:_LONGEST_NAME],
            when=it.when.strip()[:_LONGEST_NAME],
            text=text if text and it.do in _KEPT_AS_THEIR_WORDS else it.text.strip(),
            said=said or message,
            unproven=outside_text or not said or reworded or not _numbers(it.when) <= _numbers(message, *earlier),
        )
        if asked not in found:
            found.append(asked)
    return found[:MOST_REQUESTS]


def has_talk_beside(requests: Sequence[Asked], message: str, *, answered: bool) -> bool:
    """Whether the message also tells something. A short remark counts only if a character found it worth an answer."""
    for asked in requests:
        message = message.replace(asked.said, "") if asked.said else message
    return len(re.sub(r"\W", "", message).encode()) >= (_A_REMARK if answered else _A_THOUGHT)


def _span(words: str, text: str) -> str:
    """The words as `text` has them, whatever their case and spacing, or nothing."""
    if words.strip() and words.strip() in text:
        return words.strip()
    pattern = r"\s*".join(re.escape(word).replace("'", "['’]") for word in words.strip(_AROUND).split())
    return found[0] if pattern and (found := re.search(pattern, text, re.IGNORECASE)) else ""


def _is_made_of(words: str, *texts: str) -> bool:
    """As “water the plants” is of “my plants keep dying, so tell me to water them”."""
    return set(terms(words)) <= set(terms("\n".join(texts))) and _numbers(words) <= _numbers(*texts)


def _numbers(*texts: str) -> set[int]:
    from kodama.when.grammar.spelling import respell

    plain = respell(" ".join(texts)).text
    return {int(digits) for digits in re.findall(r"\d{1,6}", plain)} - {0}
