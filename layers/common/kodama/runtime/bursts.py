"""Messages that come close together share one answer, which the last of them gives."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import takewhile

from kodama.actions import Response
from kodama.app import App
from kodama.aws.errors import TableDown
from kodama.chat import screening
from kodama.chat.attachments import Heard
from kodama.chat.context import ChatContext
from kodama.chat.recording import is_journal, keep_turn, memory_of
from kodama.chat.speaking import Spoken, speak
from kodama.conversation.receipts import get_receipt
from kodama.conversation.turns import Turn
from kodama.guard.screen import Verdict
from kodama.memory.forgettings import forgotten_among
from kodama.messages.incoming import Incoming
from kodama.people.directory import get_person
from kodama.people.model import Privacy
from kodama.records import NewerFormat
from kodama.requests.cues import looks_like_a_request
from kodama.runtime.loading import is_talk

_SHORT = 40
_APART = timedelta(seconds=20)


def is_burst(first: Incoming, second: Incoming) -> bool:
    """In private, a photo may be either: its caption is a message of its own."""
    return (
        all(is_plain(it) or (it.is_a_bare_photo and it.place.private) for it in (first, second))
        and len(first.text) <= _SHORT
        and first.id != second.id
        and first.account == second.account
        and abs(second.time - first.time) <= _APART
        and (second.place.private or second.addressed)
    )


def is_still_to_answer(app: App, last: Incoming) -> bool:
    """A redelivered message has had its answer, and gives no other."""
    try:
        return get_receipt(app, last) is None
    except (TableDown, NewerFormat):
        return False


def speak_to_all(ctx: ChatContext, heard: Heard) -> Spoken:
    """Answer this message together with the rest of its burst."""
    carried = _missing_from_the_turns(ctx)
    memories = [memory_of(replace(ctx, incoming=message), message.text) for message in carried]
    text = "\n".join((*(message.text for message in carried), heard.text))
    whole = replace(heard, text=text, memories=(*memories, *heard.memories))
    return speak(ctx, whole, "\n".join((*(turn.text for turn in _unanswered(ctx)), whole.text)), is_new=True)


def answer_the_rest(ctx: ChatContext) -> Response:
    """For when code answers a burst's last message itself: the characters still owe the others an answer."""
    if not (waiting := _unanswered(ctx)):
        return Response()
    last = waiting[-1]
    asker = ctx.person if last.person == ctx.person.id else get_person(ctx.app, last.person) or ctx.person
    earlier = replace(ctx, person=asker, turns=ctx.turns[: ctx.turns.index(last)])
    # Only cited, so that forgetting the message takes its answer too. The memories are stored already.
    cited = tuple(memory_of(earlier, last.text).but(id=memory, described=last.outside) for memory in last.memories)
    spoken = speak(earlier, Heard(last.text, cited, photos=last.photos), "\n".join(turn.text for turn in waiting))
    if instead := screening.overrule(earlier, spoken.verdict):
        return Response(bubbles=instead.bubbles)  # Its effects would fall on whoever wrote the last message.
    if spoken.requests or spoken.claimed:
        return earlier.tell("requests.ask_again")
    if not spoken.replies:
        return spoken.response
    return spoken.response + keep_turn(earlier, *spoken.replies, journal=last.journal)


def holds_others(ctx: ChatContext) -> bool:
    """Whether someone else is waiting for this message's answer, as after a poll."""
    return any(turn.person != ctx.person.id for turn in _unanswered(ctx))


def is_plain(message: Incoming) -> bool:
    text = message.text
    return bool(text) and not message.attachments and is_talk(message) and not looks_like_a_request(text)


def _unanswered(ctx: ChatContext) -> list[Turn]:
    to_us = (turn for turn in reversed(ctx.turns) if not turn.overheard and turn.person not in ctx.opted_out)
    return list(takewhile(lambda turn: turn.burst and turn.journal == is_journal(ctx), to_us))[::-1]


def _missing_from_the_turns(ctx: ChatContext) -> Sequence[Incoming]:
    """The messages that this one carries, where an outage keeps their turns from view."""
    if ctx.privacy is Privacy.OFF:
        return ()  # Each has had its own answer.
    in_view = {turn.event for turn in ctx.turns}
    texts = (it for it in ctx.incoming.burst if it.text)  # A photo waits in the conversation's state instead.
    missing = [it for it in texts if it.id not in in_view and screening.judge(ctx, it.text) is Verdict.OK]
    if ctx.offline:
        return missing
    ids = [memory_of(replace(ctx, incoming=it), it.text).id for it in missing]
    forgotten = forgotten_among(ctx.app, ctx.scope, ids)
    return [message for message, memory in zip(missing, ids, strict=True) if memory not in forgotten]
