"""Recording what a receipt holds, after the send. Every step is safe to repeat."""

from contextlib import suppress
from datetime import timedelta

from kodama.aws.errors import ServiceDown
from kodama.aws.events import request_job
from kodama.aws.keys import Roster, Shelf
from kodama.chat.context import Visit
from kodama.conversation import friend_book
from kodama.conversation.receipts import Receipt
from kodama.conversation.summaries import SummaryDue
from kodama.conversation.talk import Held, Talk, change_talk
from kodama.conversation.turns import PROGRESS_A_SUMMARY, Turn, progress_of, turn_key
from kodama.forgetting.expiry import expire_later
from kodama.forgetting.sweep import sweep_again
from kodama.llm.config import ModelConfig
from kodama.memory import store, weights
from kodama.messages.incoming import Kind
from kodama.messages.outgoing import Bubble
from kodama.people.directory import change_room, get_person
from kodama.people.model import Person
from kodama.records import Record
from kodama.runtime.events import is_hidden
from kodama.runtime.routes import load

_MOST_HELD = 20
_QUOTABLE_FOR = timedelta(days=90)


def settle(visit: Visit, receipt: Receipt) -> None:
    for deed in receipt.deeds:
        load(deed.function)(visit, **deed.arguments)
    if receipt.traceless or not visit.served:
        return
    _introduce(visit)
    _record(visit, receipt)
    talk = change_talk(visit.app, visit.place, lambda talk: _after(talk, visit, receipt))
    sweep_again(visit.app, visit.scopes, receipt, visit.incoming.id)
    if receipt.turn:
        _ask_for_a_summary(visit, talk, receipt.turn)


def hold(visit: Visit, bubbles: tuple[Bubble, ...]) -> None:
    """Have these go out with the next reply."""
    change_talk(visit.app, visit.place, lambda talk: _holding(talk, visit, Receipt(undelivered=bubbles)))


def _ask_for_a_summary(visit: Visit, talk: Talk, turn: Turn) -> None:
    due = turn.conversation == visit.place.conversation and talk.progress % PROGRESS_A_SUMMARY < progress_of(turn)
    if due and ModelConfig.of(visit.app.settings).has_chat:
        entry = SummaryDue(place=visit.place, person=visit.person.id, stamp=turn.stamp)
        visit.app.table.put(Roster.SUMMARIES_DUE.key(visit.scope, turn.conversation), entry)
        with suppress(ServiceDown):  # The hourly job reads the roster too.
            request_job(visit.app.host, "summaries")


def _introduce(visit: Visit) -> None:
    """Store who this is, and that this room holds something of theirs."""
    if visit.incoming.kind is Kind.TASK:
        return
    if visit.room is None and not visit.place.private:
        visit.room = change_room(visit.app, visit.place, lambda room: room)
    heard = visit.person
    if not heard.id:
        return
    name = heard.name or visit.channel.name_of(visit.incoming)
    here = () if visit.place.private else (visit.scope,)

    def met(person: Person) -> Person:
        language = person.language if person.language_chosen else heard.language
        return person.but(name=name, language=language, rooms=tuple(dict.fromkeys((*person.rooms, *here))))

    stored = get_person(visit.app, heard.id)
    if stored is None or met(stored) != stored:
        visit.change_person(met)


def _record(visit: Visit, receipt: Receipt) -> None:
    app, name = visit.app, visit.person.name
    memories = [memory.but(speaker=memory.speaker or name) for memory in receipt.memories]
    turn = receipt.turn and receipt.turn.but(name=receipt.turn.name or name)
    expire_later(app, visit.place, visit.person.id, turn, memories)
    if memories:
        store.add(app, memories)
    if turn:
        app.table.put(turn_key(visit.scope, turn.conversation, turn.stamp), turn, expires=turn.expires)
    for repeated in receipt.repeated:
        weights.note_repeat(app, visit.scopes, repeated, visit.incoming.id)
    friend_book.record(app, receipt.meetings)
    if not visit.place.private:
        for sent in receipt.sent_ids:
            app.table.put(Shelf.SENT.key(visit.scope, sent), Record(), expires=app.now() + _QUOTABLE_FOR)


def _holding(talk: Talk, visit: Visit, receipt: Receipt) -> Talk:
    event, rest = visit.incoming.id, receipt.undelivered
    held = []
    for text in talk.held:
        # Text that failed again keeps its own sources, so that forgetting a later message doesn't take it too.
        if text.event in receipt.carried and rest[: len(text.bubbles)] == text.bubbles:
            held.append(text)
            rest = rest[len(text.bubbles) :]
        elif text.event not in (*receipt.carried, event):
            held.append(text)
    # What only the asker was to see must not ride on a reply to the whole room.
    if rest and (visit.place.private or not is_hidden(visit.incoming)):
        held.append(Held(event=event, bubbles=rest, sources=receipt.sources))
    return talk.but(held=tuple(held[-_MOST_HELD:]))


def _after(talk: Talk, visit: Visit, receipt: Receipt) -> Talk:
    incoming, turn, talk = visit.incoming, receipt.turn, _holding(talk, visit, receipt)
    if turn and turn.stamp > talk.last_stamp:
        talk = talk.but(last_stamp=turn.stamp, progress=talk.progress + progress_of(turn))
    if incoming.kind is not Kind.MESSAGE or (turn and turn.overheard):
        return talk
    expecting = {
        person: asked
        for person, asked in talk.expecting.items()
        if asked.until > visit.app.now() and (person != visit.person.id or asked.event == incoming.id)
    }
    away = talk.away and visit.place != incoming.place
    now = visit.app.now()
    paused, gentle = ({who: end for who, end in ends.items() if end > now} for ends in (talk.paused, talk.gentle))
    return talk.but(heard_at=now, away=away, expecting=expecting, paused=paused, gentle=gentle)
