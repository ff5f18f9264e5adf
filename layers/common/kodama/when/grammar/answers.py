"""The answer to a question about a time."""

import re

from kodama.when.grammar.fields import Fields, Unclear
from kodama.when.grammar.spelling import respell
from kodama.when.grammar.when import read_fields

_LEAD = (
    r"(?:(?:じゃあ|じゃ|では|なら|えっと|うーん|やっぱり?|ごめん|いや|あ(?=[、 ])"
    r"|oh|ok|okay|no|um+|sorry|actually|then|make it|i meant?|let'?s say|how about)[、, ]*)*"
)
_TAIL = (
    r"(?:の(?:こと|ほう|方))?(?:にして|で|です|だよ|だ|かな|がいい)?"
    r"(?:お願い(?:します)?|ください|よろしく)?[ねよ]?(?:,? (?:thanks|then|instead))?\W*"
)
_WRAPPED = re.compile(rf"{_LEAD}(.+?){_TAIL}")
_YES = re.compile(
    r"(?:yes|yeah|yep|y|ok|okay|sure|right|correct|そのまま(?:で)?|はい|うん|ええ"
    r"|そう|それで(?:いい|ok)?|いいよ|合って(?:る|ます)|お願い(?:します)?)(?:です|よ|,? please)?\W*"
)
_NEVER_MIND = re.compile(
    r"(?:やっぱり?[、 ]?)?(?:cancel|never ?mind|forget it|stop|no thanks"
    r"|キャンセル|やめ(?:る|て|た|ます|とく)?|いらない|取り消し|なし|(?<=[ぱり])いい)で?\W*"
)
_LONGEST = 100


def is_yes(text: str) -> bool:
    return bool(_YES.fullmatch(respell(text.strip()).text))


def is_never_mind(text: str) -> bool:
    return bool(_NEVER_MIND.fullmatch(respell(text.strip()).text))


def read_answer(text: str, question: str) -> Fields | None:
    """None if the text is about something else. Raises Unclear if it is a time that makes no sense."""
    spelled = respell(text.strip()).text
    if len(spelled) > _LONGEST or not (wrapped := _WRAPPED.fullmatch(spelled)):
        return None
    core = wrapped[1]
    if core.isascii() and core.isdecimal():
        core = (
            f"{core}日" if question in ("which_day", "which_tomorrow", "which_of_two", "no_such_day") else f"{core}時"
        )
    for reading in (core, spelled):
        try:
            fields = read_fields(reading)
        except Unclear as unclear:
            if unclear.name != "unread":
                raise
        else:
            return fields if fields.said else None
    return None
