"""Events that aren't messages: arriving, leaving, and messages that were edited or taken back."""

from collections.abc import Callable

from kodama.chat.attachments import PHOTO
from kodama.chat.context import Visit
from kodama.chat.recording import memory_id
from kodama.conversation.talk import change_talk
from kodama.forgetting.sweep import forget, rewrite
from kodama.memory import store
from kodama.messages.incoming import Kind
from kodama.messages.outgoing import Outgoing


def arrive(visit: Visit) -> Outgoing | None:
    if visit.person.blocked:
        return None
    if not visit.served:
        visit.hold_back()
        return visit.tell("pairing.hello_stranger" if visit.place.private else "pairing.hello_new_room")
    visit.talk = change_talk(visit.app, visit.place, lambda talk: talk.but(away=False))
    greeting = "pairing.hello" if visit.place.private else "pairing.hello_room"
    return visit.tell(greeting, visit.button("help.button", "/help"))


def depart(visit: Visit) -> None:
    if visit.served:
        change_talk(visit.app, visit.place, lambda talk: talk.but(away=True))


def unsend(visit: Visit) -> None:
    # This can arrive before the message does; the id is remembered as forgotten either way.
    if visit.served or visit.room or visit.known:
        parts = [memory_id(visit.place, visit.incoming.message_id, part) for part in ("", PHOTO)]
        forget(visit.app, visit.scope, parts)


def edit(visit: Visit) -> None:
    edited = memory_id(visit.place, visit.incoming.message_id)
    if visit.served and visit.incoming.text and store.get(visit.app, visit.scope, edited) is not None:
        rewrite(visit.app, visit.scope, edited, visit.incoming.text)


EVENTS: dict[Kind, Callable[[Visit], Outgoing | None]] = {
    Kind.ARRIVE: arrive,
    Kind.DEPART: depart,
    Kind.UNSEND: unsend,
    Kind.EDIT: edit,
}
