"""Who is served. Closed by default."""

from kodama.messages.incoming import Place
from kodama.people.model import Person, Room


def is_member(person: Person, allowed: frozenset[str]) -> bool:
    """Whether they have a private chat with us, and may admit rooms."""
    return not person.blocked and (person.paired or person.account in allowed or person.account.startswith("local:"))


def is_served(place: Place, person: Person, room: Room | None, allowed: frozenset[str]) -> bool:
    if person.blocked:
        return False
    if place.private:
        # Only the stack's owner can put a terminal message on the queue.
        return place.channel == "terminal" or is_member(person, allowed)
    listed = place.conversation in allowed or f"{place.channel}:{place.server}" in allowed
    return listed or bool(room and room.admitted_by)
