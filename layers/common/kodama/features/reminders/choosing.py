"""/reminders: which reminder is meant, what is to be done with it, and whether the asker may."""

import re
import unicodedata
from functools import reduce

from kodama.chat.context import Visit
from kodama.features.reminders.actions import ACTIONS, Action, cancel, done, show, skip, snooze
from kodama.features.reminders.wording import listing
from kodama.messages.outgoing import Outgoing, notice
from kodama.schedules import reminder_store as store
from kodama.schedules.reminder import Reminder
from kodama.texts import Problem

_ID = re.compile("r[a-z2-7]{10}")
_NUMBERS = re.compile(r"\d+(?:番?(?:[ ,、と・]|and)+\d+)*番?")


def act(visit: Visit, text: str) -> Outgoing:
    first, second, rest = (*text.split(maxsplit=2), "", "", "")[:3]
    verb, name = (unicodedata.normalize("NFKC", word).lower().strip("#.番") for word in (first, second))
    if verb in ("", "list", "一覧"):
        return listing(visit, store.coming_in(visit.app, visit.scopes))
    if verb.isdecimal():
        verb, name = name or "show", verb
    if verb not in ACTIONS:
        raise Problem("reminders.how")
    action = ACTIONS[verb]
    names = [name]
    if action in (cancel, skip, done) and _NUMBERS.fullmatch(
        listed := unicodedata.normalize("NFKC", f"{name} {rest}").strip()
    ):
        names, rest = list(dict.fromkeys(re.findall(r"\d+", listed))), ""
    unnamed = name and not (names[0].isdecimal() or _ID.fullmatch(name))
    if unnamed or (rest and action in (cancel, skip, done)):
        return to_pick_from(visit)
    chosen = [_chosen(visit, name, action) for name in names]
    if not all(_may(visit, reminder, action) for reminder in chosen):
        raise Problem("reminders.not_yours")
    if action is skip and (once := next((it for it in chosen if it.rule is None), None)):
        raise Problem("reminders.not_repeating", number=once.number)
    return reduce(Outgoing.followed_by, (action(visit, reminder, rest) for reminder in chosen))


def to_pick_from(visit: Visit) -> Outgoing:
    coming = store.coming_in(visit.app, visit.scopes)
    shown = listing(visit, coming)
    return (
        notice(f"{visit.say('reminders.as_they_stand')}\n\n{shown.bubbles[0].text}", *shown.buttons)
        if coming
        else shown
    )


def _chosen(visit: Visit, name: str, action: Action) -> Reminder:
    kept = store.kept_in(visit.app, visit.scopes)
    if not name and action in (done, snooze):
        own = [reminder for reminder in kept if reminder.delivered and reminder.person in visit.person.scopes]
        found = sorted(own, key=lambda reminder: reminder.delivered or reminder.written)[-1:]
    elif not name:
        raise Problem("reminders.how")
    else:
        found = [it for it in kept if it.id == name or (it.next and str(it.number) == name)]
    if len(found) > 1:
        # Accounts that were linked later can each have a number 1.
        raise Problem("reminders.two_of_a_number", number=name)
    if not found:
        raise Problem("reminders.no_such_number", number=name[:10]) if name.isdecimal() else Problem("reminders.gone")
    return found[0]


def _may(visit: Visit, reminder: Reminder, action: Action) -> bool:
    if action is show or reminder.person in visit.person.scopes:
        return True
    # Someone must be able to stop the reminders of a member who has left.
    return action is cancel and (visit.person.owner or bool(visit.room and visit.room.admitted_by == visit.person.id))
