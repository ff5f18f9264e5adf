"""Turning a message into memories."""

from kodama.chat.context import Visit
from kodama.conversation.talk import PAST_SELF
from kodama.ids import digest
from kodama.memory.model import Memory
from kodama.messages.incoming import Place
from kodama.people.model import Privacy


def memory_id(place: Place, message_id: str, part: str = "") -> str:
    """Derived from the message, so that an unsend finds it without an index."""
    return digest(place.conversation, message_id, part)


def own_memory_id(visit: Visit, part: str = "") -> str:
    return memory_id(visit.incoming.place, visit.incoming.message_id or visit.incoming.id, part)


def is_journal(visit: Visit) -> bool:
    return visit.place.private and (visit.talk.mode == "journal" or visit.talk.cast == (PAST_SELF,))


def memory_of(visit: Visit, text: str, *, part: str = "") -> Memory:
    return Memory(
        id=own_memory_id(visit, part),
        scope=visit.scope,
        time=visit.incoming.time,
        text=text,
        person=visit.person.id,
        speaker=visit.person.name,
        account=visit.person.account,
        conversation=visit.place.conversation,
        addressed=visit.talk.cast,
        journal=is_journal(visit),
        source_id=visit.incoming.message_id or visit.incoming.id,
        expires=visit.expiry,
    )


def keep(visit: Visit, *memories: Memory) -> None:
    """Store these after the send, as far as the privacy setting allows."""
    if visit.privacy is not Privacy.OFF:
        visit.receipt = visit.receipt.but(memories=memories)
