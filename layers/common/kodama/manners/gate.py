"""The one gate that every unasked message passes."""

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.chat.context import Visit
from kodama.manners.quota import is_down_to_the_reserve
from kodama.manners.rules import SLOTS_KEPT, Manners, Slot, is_backing_off, is_capped
from kodama.manners.store import get_manners
from kodama.people.model import Person
from kodama.records import Record


class _Unasked(Record):
    slots: tuple[Slot, ...] = ()


def quiet_now(app: App, person: Person) -> bool:
    """Whether it is their quiet hours, or they have muted us."""
    return get_manners(app, person).asks_for_silence(app.now(), person.zone)


def is_welcome(visit: Visit) -> bool:
    """What `may_speak` would say, with nothing claimed. Ask this before paying for a model call."""
    manners = get_manners(visit.app, visit.person)
    return _is_listening(visit, manners) and _has_room(visit, manners, visit.app.table.get(_key(visit), _Unasked))


def may_speak(visit: Visit) -> bool:
    """Ask last, with the message ready. A yes takes one of the day's slots, the same one if the event comes again."""
    manners, event = get_manners(visit.app, visit.person), visit.incoming.id
    if not _is_listening(visit, manners):
        return False
    slot = Slot(event=event, time=visit.app.now(), conversation=visit.place.conversation)

    def claim(stored: _Unasked | None) -> _Unasked | None:
        others = [other for other in (stored.slots if stored else ()) if other.event != event]
        return _Unasked(slots=(*others, slot)[-SLOTS_KEPT:]) if _has_room(visit, manners, stored) else None

    unasked = visit.app.table.update(_key(visit), _Unasked, claim)
    if unasked is None or slot not in unasked.slots:
        return False
    if is_down_to_the_reserve(visit):
        visit.hold_back()
    visit.receipt = visit.receipt.but(unasked=True)
    return True


def _is_listening(visit: Visit, manners: Manners) -> bool:
    return visit.served and not visit.talk.away and not manners.asks_for_silence(visit.app.now(), visit.person.zone)


def _has_room(visit: Visit, manners: Manners, unasked: _Unasked | None) -> bool:
    now, zone = visit.app.now(), visit.person.zone
    others = [slot for slot in (unasked.slots if unasked else ()) if slot.event != visit.incoming.id]
    here = [slot for slot in others if slot.conversation == visit.place.conversation]
    return not (is_capped(others, manners.daily_cap, now, zone) or is_backing_off(here, visit.talk.heard_at, now, zone))


def _key(visit: Visit) -> Key:
    # Linked accounts agree on one owner, so that they share one cap.
    return Shelf.LIMIT.key(min(visit.scopes), "unasked")
