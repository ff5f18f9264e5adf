"""What a model proposes, and what code makes of it. Only the person's own words can ask for anything."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from kodama.memory.intents import only_asks
from kodama.memory.terms import terms
from kodama.requests.phrases import sentences
from kodama.requests.table import REQUESTS, Asked

MOST_REQUESTS = 5
_LONGEST_NAME = 200
# A model that can't leave a list empty takes the first choice, so that one does nothing.
Name: Any = Literal[("none", *REQUESTS)]
_KEPT_AS_THEIR_WORDS = ("remind", "reword", "note", "mission", "profile", "categories", "errand", "character")
_OF_WHICH_ALONE = ("memories", "forget", "pin", "unpin", "cancel", "done", "skip", "notes", "help")
_OF_TEXT_ALONE = ("language", "timezone", "mode", "daily_limit", "privacy", "redo")
_AROUND = " .,!?。、！？\"'“”「」"
# In bytes, which weighs the two languages about alike.
_A_THOUGHT = 60
_COURTESY = re.compile(
    r"\b(?:thanks?|thx|ta|cheers|please|pls|sorry|oops|hey|hi|ok|okay|actually|wait|also|anyway)\b"
    r"|ありがとう?|ごめん|すみません|お願い(?:します)?|よろしく|やっぱり?|あと|それと",
    re.IGNORECASE,
)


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
        it, said = _in_their_places(it), span_in(it.said, message)
        if it.do == "none" or not message or (outside_text and not said):
            continue
        text = next(filter(None, (span_in(it.text, own) for own in (message, *earlier))), "")
        reworded = it.do in _KEPT_AS_THEIR_WORDS and not text and not _is_made_of(it.text, message, *earlier)
        asked = Asked(
            do=it.do,
            which=it.which.strip()[:_LONGEST_NAME],
            when=it.when.strip()[:_LONGEST_NAME],
            text=text if text and it.do in _KEPT_AS_THEIR_WORDS else it.text.strip(),
            said=said or message,
            unproven=outside_text or not said or reworded or not _is_their_time(it.when, message, *earlier),
        )
        if asked not in found:
            found.append(asked)
    return _as_one_note(found)[:MOST_REQUESTS]


def _in_their_places(proposal: Proposal) -> Proposal:
    """A request with one argument may have been given it under the other name."""
    one = proposal.which or proposal.text
    place = "which" if proposal.do in _OF_WHICH_ALONE else "text" if proposal.do in _OF_TEXT_ALONE else ""
    return proposal.model_copy(update={place: one}) if place and not getattr(proposal, place) else proposal


def _as_one_note(requests: list[Asked]) -> list[Asked]:
    """A message makes one memory, so that an unsend finds it."""
    notes = [it for it in requests if it.do == "note"]
    if len(notes) < 2:
        return requests
    whole = notes[0].but(text="\n".join(it.text for it in notes), unproven=any(it.unproven for it in notes))
    return [whole if it is notes[0] else it for it in requests if it is notes[0] or it.do != "note"]


def talk_beside(requests: Sequence[Asked], message: str, *, answered: bool) -> str:
    """What the message tells besides. Part of a sentence counts only if it is long, or a character answered it."""
    rest = message
    for asked in requests:
        for words in filter(None, (asked.said, asked.text if asked.do == "note" else "")):
            rest = rest.replace(words, " ")
    untouched = [it for it in sentences(message) if it in rest and not only_asks(it)]
    is_long = len(re.sub(r"\W", "", rest).encode()) >= _A_THOUGHT
    tells = any(map(_tells_something, [rest] if answered or is_long else untouched))
    return " ".join(rest.split()) if tells else ""


def _tells_something(words: str) -> bool:
    return bool(terms(_COURTESY.sub("", words)))


def span_in(words: str, text: str) -> str:
    """The words as `text` has them, whatever their case and spacing, or nothing."""
    if words.strip() and words.strip() in text:
        return words.strip()
    pattern = r"\s*".join(re.escape(word).replace("'", "['’]") for word in words.strip(_AROUND).split())
    return found[0] if pattern and (found := re.search(pattern, text, re.IGNORECASE)) else ""


def _is_made_of(words: str, *texts: str) -> bool:
    """As “water the plants” is of “my plants keep dying, so tell me to water them”."""
    return set(terms(words)) <= set(terms("\n".join(texts))) and _numbers(words) <= _numbers(*texts)


def _is_their_time(when: str, *texts: str) -> bool:
    """A model may write "11 at night" as 23:00, "an hour" as 1 hour, and "half past" as 30."""
    theirs = _numbers(*texts)
    return _numbers(when) <= {*theirs, *(number + 12 for number in theirs), 1, 15, 30, 45}


def _numbers(*texts: str) -> set[int]:
    from kodama.when.grammar.spelling import respell

    plain = respell(" ".join(texts)).text
    return {int(digits) for digits in re.findall(r"\d{1,6}", plain)} - {0}
