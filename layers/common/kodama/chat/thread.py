"""What a message owes to the talk before it: its subject, its evidence, and whatever it quotes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from kodama.chat.context import ChatContext
from kodama.chat.recording import PHOTO, memory_id
from kodama.conversation.turns import Turn, turn_sent_as
from kodama.memory import intents, store
from kodama.memory.query import Query
from kodama.memory.question import is_follow_up
from kodama.memory.terms import normalise

_GOES_COLD_AFTER = timedelta(hours=3)
_TURNS_CARRIED = 2
_FOLLOW_UPS_IN_A_ROW = 5
_RESTS_FOR_TURNS = 3
_OF_AN_ANSWER = 200


def in_thread(query: Query, turns: Sequence[Turn], quoted: Turn | None, *, ctx: ChatContext) -> Query:
    """`turns` and `quoted` are what the character may see."""
    text = normalise(query.text)
    turns = [turn for turn in turns if not turn.request]
    warm = [quoted] if quoted else [turn for turn in turns if ctx.time - turn.time < _GOES_COLD_AFTER]
    used = _used(turns[-_RESTS_FOR_TURNS:])
    if not warm or (intents.intent_of(text) is intents.Intent.TALK and not quoted):
        return replace(query, resting=used)  # Or the same memory would come up in every reply.
    earlier = _subject(warm, query) if quoted or is_follow_up(text, query.today) else ""
    if intents.wants_another(text):
        return replace(query, earlier=earlier, resting=used)
    carried = _used(warm[-1 if earlier else -_TURNS_CARRIED :]) | frozenset(quoted.memories if quoted else ())
    return replace(query, earlier=earlier, carried=carried)


def quoted_turn(ctx: ChatContext) -> Turn | None:
    """The message that this one quotes, however old: one of ours with what it answered, or a person's alone."""
    app, message = ctx.app, ctx.incoming.quoted_id
    if not message:
        return None
    ours = app.start(turn_sent_as, app, ctx.scope, message)
    try:
        said = store.get_many(app, ctx.scope, [memory_id(ctx.place, message, part) for part in ("", PHOTO)])
    finally:
        turn = ours.result()
    if not said:
        # A request leaves no memory, only its turn.
        return turn or next((it for it in ctx.turns if memory_id(ctx.place, message) in it.memories), None)
    return Turn(
        conversation=said[0].conversation,
        stamp=0,
        event="",
        time=said[0].time,
        person=said[0].person,
        name=said[0].speaker,
        text="\n".join(memory.text for memory in said),
        memories=tuple(memory.id for memory in said),
        journal=said[0].journal,
        outside=any(memory.described for memory in said),
    )


def _subject(turns: Sequence[Turn], query: Query) -> str:
    """The last message that stood on its own, with the follow-ups since. A character may have begun it."""
    texts: list[str] = []
    for turn in reversed(turns[-_FOLLOW_UPS_IN_A_ROW:]):
        texts.insert(0, turn.text or " ".join(reply.text for reply in turn.replies)[:_OF_AN_ANSWER])
        if not is_follow_up(texts[0], query.today) and not intents.is_a_nod(texts[0]):
            break
    return "\n".join(texts)


def _used(turns: Sequence[Turn]) -> frozenset[str]:
    return frozenset(memory for turn in turns for reply in turn.replies for memory in reply.used)
