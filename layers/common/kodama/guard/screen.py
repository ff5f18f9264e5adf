"""The verdict on a message or on a character's reply, before or after any model call."""

import re
from collections.abc import Iterable
from enum import StrEnum

from kodama.guard.spelling import normalise
from kodama.guard.wordlist import has_word, lists_for

# A longer text in quotes is a message to someone else, such as one that a character was asked to draft.
_DRAFT = re.compile(r'["“][^"“”]{40,}["”]')


class Verdict(StrEnum):
    OK = "ok"
    REFUSE = "refuse"
    CRISIS = "crisis"


def screen(text: str, *, extra_words: Iterable[str] = ()) -> Verdict:
    normalised = normalise(_DRAFT.sub(lambda draft: draft[0].lower().replace("i love you", "love"), text))
    if any(words.is_in(normalised) for words in lists_for("crisis", normalised)):
        return Verdict.CRISIS
    if any(words.is_in(normalised) for words in lists_for("refuse", normalised)):
        return Verdict.REFUSE
    for word in filter(str.strip, extra_words):
        # An emoji has no letters to spell another way, and normalising would drop it.
        if has_word(normalised, word) if normalise(word).written else word in text:
            return Verdict.REFUSE
    return Verdict.OK


def from_moderation(categories: Iterable[str]) -> Verdict:
    """The verdict for the categories that a provider flagged, such as `self-harm/intent`."""
    families = {category.replace("_", "-").split("/")[0] for category in categories}
    if any(family.startswith("self-harm") for family in families):
        return Verdict.CRISIS
    return Verdict.REFUSE if any(family.startswith("sexual") for family in families) else Verdict.OK
