"""Who the stack's owner is, in a chat."""

from kodama.app import App
from kodama.people.directory import get_person
from kodama.people.model import Person


def is_owner(app: App, person: Person) -> bool:
    """Whoever paired with an owner's code, on any of their linked accounts. The terminal needs the stack's own keys."""
    if person.owner or person.account.startswith("local:"):
        return True
    return any((other := get_person(app, it)) and other.owner and not other.blocked for it in person.linked)
