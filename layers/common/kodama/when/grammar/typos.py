"""Shortened and misspelt English words of time, put back into the spelling that the grammar reads."""

import re

WORD = re.compile(r"(?<![a-z\d'])(?:2?[a-z]{2,12}|b4)(?![a-z\d])")
UNIT = re.compile(r"(?:(?<=\bin \d )|(?<=\bin \d\d ))[a-z]{3,8}\b")

_SHORT_FORMS = {
    "tomorrow": r"(?:to|2)m+[oa]?r+(?:ow?|w|a)|2mo?rw?|2mw|to?moz+|2moz+|tm+r+w?|tmro|tmw|tomm",
    "today": "tdy|2day",
    "tonight": "(?:to|2)ni(?:te|ght)|2nt|tnite|tonyt",
    "next": "nxt|nex",
    "night": "nite",
    "morning": "morn",
    "afternoon": "arvo",
    "week": "wk",
    "saturday": "satd[ay]y?",
    # These months are so short that one letter changed makes another word, so only swaps and doubles count.
    "march": "mar+c+h+|mrach|macrh|marhc",
    "june": "jun+e+|jnue|juen",
    "july": "jul+y+|jluy|juyl",
    "weekend": "wke?nd",
    "before": "b4",
    "christmas": "xmas",
}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_LONG_WORDS = (
    *_WEEKDAYS,
    *("january", "february", "april", "august", "september", "october", "november", "december"),
    *("today", "tomorrow", "tonight", "morning", "afternoon", "evening", "midnight", "weekend", "weekday", "christmas"),
)
_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
_RUN_TOGETHER = re.compile(f"(next|this|on|every)(week|weekend|month|year|{'|'.join(_WEEKDAYS)})")
# Words and names that are one letter away from a word of time.
_REAL_WORDS = re.compile(
    "sundae|sundry|sunray|frida|toady|toddy|tody|tokay|augusta|auguste|avril|aril|mourning|moaning|mooring|eventing"
)


def corrected(word: str) -> str:
    for full, short in _SHORT_FORMS.items():
        if re.fullmatch(short, word):
            return full
    if joined := _RUN_TOGETHER.fullmatch(word):
        return f"{joined[1]} {joined[2]}"
    if word.removesuffix("s") in _LONG_WORDS or _REAL_WORDS.fullmatch(word.removesuffix("s")):
        return word
    if word.endswith("days"):
        return f"{corrected(word[:-1])}s"
    # "Wensday" is two slips away, but no other long word that ends in "day" comes as close.
    if word.endswith("day") and len(word) > 6:
        return _nearest(word, _WEEKDAYS, 2)
    return _nearest(word, _LONG_WORDS, 1) if len(word) > 3 else word


def corrected_unit(word: str) -> str:
    """The word after "in 5", where little but a unit of time is likely."""
    if word.removesuffix("s") in _UNITS or len(word) < 4:
        return word
    return _nearest(word, tuple(f"{unit}s" for unit in _UNITS), 1)


def _nearest(word: str, known: tuple[str, ...], slips: int) -> str:
    """The word itself if none is near, or if two are equally near."""
    for allowed in range(1, slips + 1):
        if near := [full for full in known if full[0] == word[0] and _is_within(word, full, allowed)]:
            return near[0] if len(near) == 1 else word
    return word


def _is_within(word: str, full: str, slips: int) -> bool:
    """A slip is a letter added, dropped, changed, or swapped with the next."""
    while word and word[:1] == full[:1]:
        word, full = word[1:], full[1:]
    if word == full or not slips:
        return word == full
    rests = [(word[1:], full), (word, full[1:]), (word[1:], full[1:])]
    if word[:2] == full[1::-1]:
        rests.append((word[2:], full[2:]))
    return any(_is_within(*rest, slips - 1) for rest in rests)
