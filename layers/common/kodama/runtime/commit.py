"""Recording what a receipt holds, after the send. Every step is safe to repeat."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from kodama.aws.keys import Shelf
from kodama.aws.transaction import Transaction
from kodama.chat.context import ChatContext
from kodama.conversation import friend_book
from kodama.conversation.receipts import DONE, Receipt, Step, put_receipt
from kodama.conversation.summaries import SummaryDue, make_due, start_summaries
from kodama.conversation.talk import HISTORY_READ, Talk, change_talk
from kodama.conversation.turns import PROGRESS_A_SUMMARY, Sent, Turn, progress_of, turn_key
from kodama.forgetting.expiry import expire_later
from kodama.llm.config import ModelConfig
from kodama.memory import store, weights
from kodama.memory.model import Memory
from kodama.messages.incoming import Kind
from kodama.people.directory import get_person, save_person
from kodama.people.model import Person
from kodama.records import NewerFormat
from kodama.runtime import held_text, registry, transcript
from kodama.sources import joined

_QUOTABLE_FOR = timedelta(days=90)
_REQUEST_KEPT_FOR = timedelta(days=30)


def commit(ctx: ChatContext, receipt: Receipt) -> None:
    """Raises Overtaken if something was forgotten since the context was loaded."""
    for pending in receipt.after_send:
        registry.after_send(Step(pending.step)).run(ctx, **pending.arguments)
    if receipt.traceless or not ctx.served:
        transcript.close(ctx)
        return
    _record(ctx, receipt, _introduce(ctx), partial(store.add, ctx.app))
    transcript.keep(ctx, receipt)
    if _move_the_talk_on(ctx, receipt):
        start_summaries(ctx.app)


def commit_at_once(ctx: ChatContext, receipt: Receipt) -> bool:
    """For plain talk that has just been sent: all that `commit` writes, and the receipt's end, in one transaction.

    It starts from what was read for the answer. If any of that has changed, or there is more to do, nothing is written
    and it returns False.
    """
    transaction = Transaction(ctx.app.table, ctx.snapshot)
    staged = replace(ctx, app=ctx.app.through(transaction))
    try:
        if not _is_plain_talk(staged, receipt):
            return False
        _record(staged, receipt, ctx.person.name, partial(store.add_within, ctx.app, transaction))
        if _move_the_talk_on(staged, receipt):
            transaction.when_written(partial(start_summaries, ctx.app))
    except NewerFormat:
        return False
    put_receipt(staged.app, ctx.incoming, DONE)
    return transaction.commit()


def _is_plain_talk(ctx: ChatContext, receipt: Receipt) -> bool:
    """Whether all that it leaves behind is in the table, and can be written without reading anything more."""
    is_talk = ctx.incoming.kind is Kind.MESSAGE and receipt.turn and receipt.turn.replies and not receipt.turn.request
    has_more = receipt.after_send or receipt.repeated or receipt.traceless or receipt.carried or receipt.undelivered
    in_a_private_chat = ctx.served and ctx.place.private and ctx.place.channel != "terminal"
    if has_more or not (is_talk and in_a_private_chat and ctx.person.name):
        return False
    stored = get_person(ctx.app, ctx.person.id)
    return stored is not None and _met(ctx, ctx.person.name, stored) == stored


def _move_the_talk_on(ctx: ChatContext, receipt: Receipt) -> bool:
    """Returns whether a summary has fallen due."""
    holds_text = ctx.unchanged if receipt.sources and receipt.undelivered else None
    talk = change_talk(ctx.app, ctx.place, lambda talk: _after(talk, ctx, receipt), guard=holds_text)
    return receipt.turn is not None and _ask_for_a_summary(ctx, talk, receipt.turn)


def _ask_for_a_summary(ctx: ChatContext, talk: Talk, turn: Turn) -> bool:
    due = turn.conversation == ctx.place.conversation and talk.progress % PROGRESS_A_SUMMARY < progress_of(turn)
    if due and ModelConfig.of(ctx.app.settings).has_chat:
        make_due(ctx.app, SummaryDue(place=ctx.place, person=ctx.person.id, stamp=turn.stamp))
        return True
    return False


def _introduce(ctx: ChatContext) -> str:
    """Store who this is, and that this room holds something of theirs. Returns their name."""
    if ctx.incoming.kind is Kind.TASK:
        return ctx.person.name
    heard = ctx.person
    if not heard.id:
        return heard.name
    name = heard.name or ctx.channel.name_of(ctx.incoming)
    met, stored = partial(_met, ctx, name), get_person(ctx.app, heard.id)
    if stored is None or met(stored) != stored:
        save_person(ctx.app, heard, met)
    return name


def _met(ctx: ChatContext, name: str, person: Person) -> Person:
    here = () if ctx.place.private else (ctx.scope,)
    language = person.language if person.language_chosen else ctx.person.language
    return person.but(name=name, language=language, rooms=tuple(dict.fromkeys((*person.rooms, *here))))


def _record(ctx: ChatContext, receipt: Receipt, name: str, remember: Callable[[list[Memory]], object]) -> None:
    app = ctx.app
    memories = [memory.but(speaker=memory.speaker or name) for memory in receipt.memories]
    turn = receipt.turn and receipt.turn.but(name=receipt.turn.name or name)
    expire_later(app, ctx.place, ctx.person.id, turn, memories)
    if memories:
        remember(memories)
    if turn:
        # A request has no memory by which it could be found and forgotten later.
        expires = turn.expires or (turn.time + _REQUEST_KEPT_FOR if turn.request else None)
        app.table.put(turn_key(ctx.scope, turn.conversation, turn.stamp), turn, expires=expires, guard=ctx.unchanged)
    for repeated in receipt.repeated:
        weights.note_repeat(app, ctx.scopes, repeated, ctx.request)
    friend_book.record(app, ctx.place, receipt.meetings, ctx.unchanged)
    from kodama.chat.page_writing import catch_facts  # Imported late: no answer should wait for it.

    catch_facts(ctx, memories)
    _note_what_was_sent(ctx, receipt.sent_ids, turn if turn and (turn.replies or turn.about) else None)


def _note_what_was_sent(ctx: ChatContext, ids: Sequence[str], turn: Turn | None) -> None:
    """A quote brings its turn back for as long as that is kept. In a room, quoting any message of ours calls us."""
    if ctx.place.private and not (turn and ctx.channel.abilities.has_private_quotes):
        return
    sent = Sent(conversation=turn.conversation, stamp=turn.stamp) if turn else Sent()
    expires = None if turn and not (turn.expires or turn.request) else ctx.app.now() + _QUOTABLE_FOR
    for message_id in ids:
        ctx.app.table.put(Shelf.SENT.key(ctx.scope, message_id), sent, expires=expires)


def _after(talk: Talk, ctx: ChatContext, receipt: Receipt) -> Talk:
    incoming, turn, talk = ctx.incoming, receipt.turn, held_text.after_sending(talk, ctx, receipt)
    if receipt.sending_since and not ctx.place.private and ctx.channel.abilities.has_history:
        # An answer to a slash command also quotes the message.
        posted = joined((receipt, *([turn.said] if turn else []))).sources
        talk = talk.but(posted=(*talk.posted, posted)[-HISTORY_READ:])
    if turn and turn.stamp > talk.last_stamp:
        talk = talk.but(last_stamp=turn.stamp, progress=talk.progress + progress_of(turn))
    if incoming.kind is not Kind.MESSAGE or (turn and turn.overheard):
        return talk
    expecting = {
        person: asked
        for person, asked in talk.expecting.items()
        if asked.until > ctx.app.now() and (person != ctx.person.id or asked.event == incoming.id)
    }
    away = talk.away and ctx.place != incoming.place
    now = ctx.app.now()
    paused, gentle = ({who: end for who, end in ends.items() if end > now} for ends in (talk.paused, talk.gentle))
    visit = talk.visit if talk.visiting(ctx.time) else None
    return talk.but(
        heard_at=now, heard_event=incoming.id, away=away, visit=visit, expecting=expecting, paused=paused, gentle=gentle
    )
