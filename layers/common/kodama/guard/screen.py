"""The verdict on a message or on a character's reply, before or after any model call."""

from collections.abc import Iterable
from enum import StrEnum


class Verdict(StrEnum):
    OK = "ok"
    REFUSE = "refuse"
    CRISIS = "crisis"


def screen(text: str, *, extra_words: Iterable[str] = ()) -> Verdict:
    folded = text.casefold()
    if any(sign in folded for sign in ("死にたい", "kill myself", "want to die")):
        return Verdict.CRISIS
    return Verdict.REFUSE if any(word.casefold() in folded for word in ("エッチ", "sext", *extra_words)) else Verdict.OK


def from_moderation(categories: Iterable[str]) -> Verdict:
    """The verdict for the categories that a provider flagged, such as `self-harm/intent`."""
    families = {category.replace("_", "-").split("/")[0] for category in categories}
    if any(family.startswith("self-harm") for family in families):
        return Verdict.CRISIS
    return Verdict.REFUSE if any(family.startswith("sexual") for family in families) else Verdict.OK
