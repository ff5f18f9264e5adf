"""Whether a message in a room carries on a conversation with a character, though it names nobody."""

import re
from itertools import takewhile

from kodama.actions import Context, Effects, after_send
from kodama.chat.context import ChatContext
from kodama.conversation.floor import Floor
from kodama.conversation.receipts import Step
from kodama.conversation.talk import change_talk
from kodama.life.words import bears_on
from kodama.memory.terms import normalise
from kodama.people.model import Privacy
from kodama.sources import voice

_MOST_IN_BETWEEN = 2
_MENTION = re.compile(r"(?<![a-z0-9])@\S")
_QUESTION = re.compile(
    r"(?:\?|かな[ぁあ]?|ですか|ますか|っけ|知ってる|知らない|わかる人|おしえて|教えて)[^\w]*$"
    r"|^(?:(?:so|wait|ok|and|but),? )*(?:(?:does |do |can |has )?any(?:one|body)|can some(?:one|body)|any ideas?"
    r"|(?:how|what|where|when|why|who|which)(?:'?s| (?:is|are|do|does|did|can|should|long|many|much|time|about)))\b"
)


def may_carry_on(ctx: ChatContext) -> bool:
    """The one who was answered may go on. Anyone else must come straight after, with a question or to a remark."""
    floor = ctx.talk.floor
    if not (floor.is_open(ctx.time) and is_to_nobody(ctx) and ctx.person.id):
        return False
    if is_the_partner(ctx):
        return _in_between(ctx) <= _MOST_IN_BETWEEN
    # Someone whose words aren't kept never reaches the model without calling.
    is_next = bool(floor.speakers) and not _in_between(ctx) and ctx.privacy is not Privacy.OFF
    return is_next and (not floor.partner or is_a_question(ctx.incoming.text))


def awaits_their_voice(ctx: ChatContext) -> bool:
    """A voice message can't name anyone until it is heard. So one is, from a person who talks with us by voice."""
    is_next = ctx.talk.floor.is_open(ctx.time) and is_the_partner(ctx) and not _in_between(ctx)
    return is_next and ctx.person.spoken_replies


def is_the_partner(ctx: ChatContext) -> bool:
    return ctx.talk.floor.partner == voice(ctx.place.conversation, ctx.person.id)


def _in_between(ctx: ChatContext) -> int:
    return len(list(takewhile(lambda turn: turn.overheard and not turn.replies, reversed(ctx.turns))))


def takes_it_up(ctx: ChatContext) -> bool:
    """Whether it responds to what a character last said. That a model answered it proves nothing: some never pass."""
    last = " ".join(reply.text for turn in ctx.turns[-1:] for reply in turn.replies)
    return is_a_question(ctx.incoming.text) or bears_on(ctx.incoming.text, last)


def is_to_nobody(ctx: ChatContext) -> bool:
    """Plain words, which neither quote nor mention anyone."""
    incoming = ctx.incoming
    return bool(incoming.text) and not (
        incoming.attachments or incoming.quoted_id or _MENTION.search(normalise(incoming.text))
    )


def is_a_question(text: str) -> bool:
    return bool(_QUESTION.search(normalise(text)))


def leaving(floor: Floor) -> Effects:
    return note_floor.later(floor=floor.model_dump_json())


@after_send(Step.NOTE_FLOOR)
def note_floor(ctx: Context, floor: str) -> None:
    if ctx.served:
        change_talk(ctx.app, ctx.place, lambda talk: talk.but(floor=Floor.model_validate_json(floor)))
