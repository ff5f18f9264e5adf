"""Reading an answer about an upload that was typed instead of pressed. The whole message must be the answer."""

import re
from datetime import date

from kodama.features.imports.uploads.upload import Upload
from kodama.memory.terms import normalise
from kodama.texts import LANGUAGES, say

_YES = ("yes", "ok", "okay", "yes please", "import it", "はい", "うん", "お願い", "お願いします", "取り込んで")
_AROUND_A_NAME = re.compile(r"(?:i'?m |i am |it'?s |(?:私|わたし|僕|ぼく|俺|自分)は)?(.+?)(?: is me|です|だよ)?")


def is_a_yes(text: str) -> bool:
    return _plain(text) in map(_plain, _YES)


def is_the_label(text: str, button: str) -> bool:
    return any(_plain(text) == _plain(say(language, f"uploads.{button}_button")) for language in LANGUAGES)


def answer_in(text: str, upload: Upload) -> tuple[str, str] | None:
    """The option that it settles, and its value."""
    said, question = _plain(text), upload.question if upload.stage == "asking" else ""
    names = {_plain(name): name for name in reversed(upload.speakers)}
    sentence = _AROUND_A_NAME.fullmatch(said)
    if said and (name := names.get(said) or (sentence and names.get(sentence[1]))):
        return "me", name
    if question == "skip_undated" and is_the_label(text, "skip"):
        return question, ""
    if question == "date_order":
        orders = [order for order, day in upload.choices.items() if _names_the_day(said, date.fromisoformat(day))]
        return (question, orders[0]) if len(orders) == 1 else None
    return None


def _names_the_day(said: str, day: date) -> bool:
    """Only with the month's name or 月: `3/4` is the very thing in doubt."""
    month, number = f"(?:{day:%B}|{day:%b})".lower(), f"0?{day.day}(?:st|nd|rd|th)?"
    english = f"(?:(?:the )?{number} (?:of )?{month}|{month} {number})(?:,? {day.year})?"
    return bool(re.fullmatch(f"{english}|(?:{day.year}年)?0?{day.month}月0?{day.day}日(?:です)?", said))


def _plain(text: str) -> str:
    return normalise(text).replace("’", "'").strip(" 。.!")
