"""Recording what a receipt holds, after the send. Every step is safe to repeat."""

from collections.abc import Sequence
from datetime import timedelta

from kodama.aws.keys import Shelf
from kodama.chat.context import ChatContext
from kodama.chat.page_writing import catch_facts
from kodama.conversation import friend_book
from kodama.conversation.receipts import Receipt, Step
from kodama.conversation.summaries import SummaryDue, make_due, start_summaries
from kodama.conversation.talk import HISTORY_READ, Talk, change_talk
from kodama.conversation.turns import PROGRESS_A_SUMMARY, Sent, Turn, progress_of, turn_key
from kodama.forgetting.expiry import expire_later
from kodama.llm.config import ModelConfig
from kodama.memory import store, weights
from kodama.messages.incoming import Kind
from kodama.people.directory import get_person, save_person
from kodama.people.model import Person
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
    _record(ctx, receipt, _introduce(ctx))
    transcript.keep(ctx, receipt)
    holds_text = ctx.unchanged if receipt.sources and receipt.undelivered else None
    talk = change_talk(ctx.app, ctx.place, lambda talk: _after(talk, ctx, receipt), guard=holds_text)
    if receipt.turn:
        _ask_for_a_summary(ctx, talk, receipt.turn)


def _ask_for_a_summary(ctx: ChatContext, talk: Talk, turn: Turn) -> None:
    due = turn.conversation == ctx.place.conversation and talk.progress % PROGRESS_A_SUMMARY < progress_of(turn)
    if due and ModelConfig.of(ctx.app.settings).has_chat:
        make_due(ctx.app, SummaryDue(place=ctx.place, person=ctx.person.id, stamp=turn.stamp))
        start_summaries(ctx.app)


def _introduce(ctx: ChatContext) -> str:
    """Store who this is, and that this room holds something of theirs. Returns their name."""
    if ctx.incoming.kind is Kind.TASK:
        return ctx.person.name
    heard = ctx.person
    if not heard.id:
        return heard.name
    name = heard.name or ctx.channel.name_of(ctx.incoming)
    here = () if ctx.place.private else (ctx.scope,)

    def met(person: Person) -> Person:
        language = person.language if person.language_chosen else heard.language
        return person.but(name=name, language=language, rooms=tuple(dict.fromkeys((*person.rooms, *here))))

    stored = get_person(ctx.app, heard.id)
    if stored is None or met(stored) != stored:
        save_person(ctx.app, heard, met)
    return name


def _record(ctx: ChatContext, receipt: Receipt, name: str) -> None:
    app = ctx.app
    memories = [memory.but(speaker=memory.speaker or name) for memory in receipt.memories]
    turn = receipt.turn and receipt.turn.but(name=receipt.turn.name or name)
    expire_later(app, ctx.place, ctx.person.id, turn, memories)
    if memories:
        store.add(app, memories)
    if turn:
        # A request has no memory by which it could be found and forgotten later.
        expires = turn.expires or (turn.time + _REQUEST_KEPT_FOR if turn.request else None)
        app.table.put(turn_key(ctx.scope, turn.conversation, turn.stamp), turn, expires=expires, guard=ctx.unchanged)
    for repeated in receipt.repeated:
        weights.note_repeat(app, ctx.scopes, repeated, ctx.request)
    friend_book.record(app, ctx.place, receipt.meetings, ctx.unchanged)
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
