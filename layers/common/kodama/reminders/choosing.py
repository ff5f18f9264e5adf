"""/reminders: which reminder is meant, what is to be done with it, and whether the asker may."""

import unicodedata

from kodama.channels.outgoing import Outgoing
from kodama.chat.visit import Visit
from kodama.reminders import store
from kodama.reminders.changing import ACTIONS, Action, cancel, done, show, snooze
from kodama.reminders.model import Reminder
from kodama.reminders.showing import listing
from kodama.texts import Problem


def act(visit: Visit, text: str) -> Outgoing:
    first, second, rest = (*text.split(maxsplit=2), "", "", "")[:3]
    verb, name = (unicodedata.normalize("NFKC", word).lower().strip("#.") for word in (first, second))
    if verb in ("", "list", "一覧"):
        return listing(visit, store.coming_in(visit.app, visit.scopes))
    if verb.isdecimal():
        verb, name = name or "show", verb
    if verb not in ACTIONS:
        raise Problem("reminders.how")
    action = ACTIONS[verb]
    reminder = _chosen(visit, name, action)
    if not _may(visit, reminder, action):
        raise Problem("reminders.not_yours")
    return action(visit, reminder, rest)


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
