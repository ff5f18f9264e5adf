"""Answering again, when an answer came from something that was forgotten before it could be delivered."""

from contextlib import suppress
from dataclasses import replace

from kodama.actions import Response, cite
from kodama.aws.errors import BucketDown, Overtaken, TableDown
from kodama.chat import screening
from kodama.chat.attachments import Heard
from kodama.chat.consulting import back_then
from kodama.chat.context import ChatContext
from kodama.chat.speaking import speak
from kodama.conversation.receipts import Receipt, furthest
from kodama.conversation.talk import PAST_SELF, Held, Talk, change_talk, copied_talk
from kodama.conversation.turns import Turn, turn_key
from kodama.memory import store
from kodama.memory.forgettings import guard
from kodama.messages.incoming import Incoming, Kind
from kodama.people.directory import get_person
from kodama.records import Derived
from kodama.schedules.reminder_store import kept_in
from kodama.sources import UNTRACED, edges


def standing(ctx: ChatContext, stored: Receipt | None, in_hand: Receipt | None) -> Receipt | None:
    """The receipt to go on from, without what has been forgotten since it was written."""
    receipt = furthest(stored, in_hand)
    if receipt is None or not receipt.has_words:
        return receipt
    # Sweeps see to the table's receipts, unless an older release wrote one, or a private command was typed in a room.
    if not (receipt is stored and ctx.place == ctx.incoming.place and UNTRACED not in edges(receipt.sources)):
        if ctx.scope in receipt.forgettings:
            overtaken = receipt.forgettings[ctx.scope] != counts(ctx)[ctx.scope]
        else:
            overtaken = was_overtaken(ctx, ctx.talk)
        from kodama.forgetting.late import caught_up  # Imported late: a first delivery has no receipt.

        receipt = caught_up(ctx.app, ctx.scope, receipt, overtaken=overtaken)
    return receipt.but(forgettings=counts(ctx))


def counts(ctx: ChatContext) -> dict[str, int]:
    return {ctx.scope: ctx.unchanged[2]} if ctx.unchanged else {}


def confirm_standing(ctx: ChatContext, text: Derived) -> None:
    """The last look before a send. Raises Overtaken, or TableDown."""
    if text.sources and guard(ctx.app, ctx.scope) != ctx.unchanged:
        raise Overtaken


def may_be_sent(ctx: ChatContext, text: Derived) -> bool:
    """The same, but with the table down it asks S3, and says False if the text must wait for the table."""
    if not ctx.offline:
        with suppress(TableDown):
            confirm_standing(ctx, text)
            return True
    with suppress(BucketDown):
        return not (text.sources and was_overtaken(ctx, copied_talk(ctx.app, ctx.place)))
    return True


def was_overtaken(ctx: ChatContext, talk: Talk) -> bool:
    """Whether anything here has been forgotten since the message was sent. The copy of `talk` in S3 tells this too."""
    sent = min(message.time for message in (*ctx.incoming.burst, ctx.incoming))
    return talk.history_after is not None and talk.history_after >= sent


def refill_held(ctx: ChatContext) -> Talk:
    """Write again each held answer that a sweep has emptied."""
    answers = {held.event: answer_again(ctx, held.event) for held in ctx.talk.held if not held.bubbles}

    def refilled(held: Held) -> Held:
        answer = None if held.bubbles else answers.get(held.event)
        return held.but(bubbles=answer.bubbles, sources=answer.sources) if answer else held

    return change_talk(ctx.app, ctx.place, lambda it: it.but(held=tuple(map(refilled, it.held))), guard=ctx.unchanged)


def answer_again(ctx: ChatContext, event: str) -> Response:
    """Talk is answered from its turn. A command isn't run twice, so its asker is told to send it again."""
    # A reminder's event is named after it. It still stands if its message was only corrected.
    if reminder := next((it for it in kept_in(ctx.app, [ctx.scope]) if it.id in event), None):
        return ctx.tell("reminders.due", words=reminder.words) + cite(reminder.cited)
    app, turn = ctx.app, next((turn for turn in ctx.turns if turn.event == event and turn.text), None)
    said = store.get_many(app, ctx.scope, turn.memories) if turn else []
    if not (turn and said and (asker := get_person(app, turn.person))):
        return ctx.tell("delivery.withdrawn")
    # As a task, so that no tool acts a second time.
    asked = Incoming(event, Kind.TASK, ctx.place, turn.time, asker.account, message_id=said[0].source_id)
    then = replace(ctx, person=asker, incoming=asked, request=event, turns=ctx.turns[: ctx.turns.index(turn)])
    if turn.journal:
        then = replace(then, talk=ctx.talk.but(cast=(PAST_SELF,)))  # The cast may have changed since.
    if turn.as_of:
        then = back_then(then, turn.as_of)
    spoken = speak(then, Heard(turn.text, tuple(said), photos=turn.photos), turn.text)
    if screening.overrule(then, spoken.verdict) or not spoken.replies:
        return ctx.tell("delivery.withdrawn")
    key = turn_key(ctx.scope, turn.conversation, turn.stamp)
    app.table.update(key, Turn, lambda it: it and it.but(replies=spoken.replies, removed=None), guard=ctx.unchanged)
    return Response(bubbles=spoken.response.bubbles) + cite(*spoken.replies)
