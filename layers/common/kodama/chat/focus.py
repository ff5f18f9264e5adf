"""What "that" and "the second one" point to: whatever the thread last showed, or the message that is quoted."""

import re
from datetime import timedelta

from kodama.chat.context import ChatContext
from kodama.chat.thread import quoted_turn
from kodama.conversation.turns import Subject, Turn
from kodama.memory.terms import normalise

_STILL_FRESH = timedelta(hours=12)
_THAT = re.compile(
    r"(?:(?:the|my) )?(?:it|that|this|last|latest|previous|recent)?(?: ?(?:one|reminder|memory|message))?"
    r"|(?:それ|その|これ|この|あれ|さっき|今|いま|直前|最後)の?(?:やつ|話)?"
)
_ORDINALS = ("first|最初|一", "second|二", "third|三", "fourth|四", "fifth|五")
_POSITION = r"(?:the )?(?:{words}|{n}(?:st|nd|rd|th|(?=番目|つ目|個目)))(?: one|番目|つ目|個目)?(?:の(?:やつ)?)?"
_NUMBER = re.compile(r"(?:number |no\. ?|#)?(\d{1,3})番?")


def means_that(which: str) -> bool:
    return bool(_THAT.fullmatch(normalise(which)))


def position_in(which: str) -> int | None:
    """Counted from 1, for "the second one"."""
    patterns = (_POSITION.format(words=words, n=n) for n, words in enumerate(_ORDINALS, 1))
    return next((n for n, pattern in enumerate(patterns, 1) if re.fullmatch(pattern, normalise(which))), None)


def number_in(which: str) -> int | None:
    return int(number[1]) if (number := _NUMBER.fullmatch(normalise(which))) else None


def own_turns(ctx: ChatContext) -> list[Turn]:
    """The latest first. In a room, what others asked for is never what this person means by "that"."""
    return [turn for turn in reversed(ctx.turns) if ctx.place.private or turn.person == ctx.person.id]


def last_turn(ctx: ChatContext, *, past_unasked: bool = False) -> Turn | None:
    """The turn that this message follows on from. `past_unasked` looks past a ritual that has come since."""
    if ctx.incoming.quoted_id:
        return quoted_turn(ctx)
    turns = [turn for turn in own_turns(ctx) if turn.text or turn.about or turn.done or not past_unasked]
    return next((turn for turn in turns[:1] if ctx.time - turn.time < _STILL_FRESH), None)


def last_about(ctx: ChatContext, subject: Subject) -> Turn | None:
    """The quoted turn if it showed any of these, or else the latest that did."""
    turns = [*filter(None, [quoted_turn(ctx)]), *own_turns(ctx)]
    return next((turn for turn in turns if turn.about.get(subject)), None)
