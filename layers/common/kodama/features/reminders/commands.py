"""/remind, /reminders and /timezone. Every message passes `overhear`, so the rest is imported only when needed."""

from kodama.chat.context import Visit
from kodama.messages.outgoing import Outgoing
from kodama.texts import Problem
from kodama.when.cues import might_be_a_request


def overhear(visit: Visit) -> Outgoing | None:
    """None unless the message asks for a reminder."""
    if not might_be_a_request(visit.incoming.text):
        return None
    from kodama.features.reminders.requests import in_plain_words

    return in_plain_words(visit)


def from_model(visit: Visit) -> Outgoing | None:
    """For a message that the chat model took for a request. None if a second look says that it isn't one."""
    from kodama.features.reminders.requests import as_the_model_hears_it

    return as_the_model_hears_it(visit)


def remind(visit: Visit, text: str) -> Outgoing:
    from kodama.features.reminders.requests import by_command

    return by_command(visit, text) if text else visit.tell("reminders.usage")


def reminders(visit: Visit, text: str) -> Outgoing:
    from kodama.features.reminders.choosing import act

    return act(visit, text)


def timezone(visit: Visit, text: str) -> Outgoing:
    from kodama.schedules.reminder_store import move_to_zone
    from kodama.schedules.ritual_store import reschedule
    from kodama.when.wording import moment_text
    from kodama.when.zones import find_zone

    moved = 0
    if text:
        if not (zone := find_zone(text)):
            raise Problem("when.bad_zone", value=text[:60])
        person = visit.prefer(timezone=zone)
        moved = len(move_to_zone(visit.app, person))
        reschedule(visit.app, person)
    key = "reminders.zone_moved" if moved else "reminders.zone_set" if text else "reminders.zone"
    now = moment_text(visit.app.now(), visit.person.zone, visit.language)
    return visit.tell(key, zone=visit.person.timezone, time=now, count=moved)
