"""Telling the owner what the daily check found."""

import json

from kodama.aws.keys import STACK, Shelf
from kodama.chat.context import Visit
from kodama.features.health.tasks import Noted, call_on, untold
from kodama.manners.gate import quiet_now
from kodama.messages.outgoing import Outgoing, notice


def fire(visit: Visit) -> Outgoing | None:
    if not (visit.person.owner and visit.served) or visit.talk.away:
        return None
    if not (news := untold(visit.app, visit.person)):
        return None
    if quiet_now(visit.app, visit.person):
        call_on(visit.app, visit.person)
        return None
    visit.afterwards(note_told, names=json.dumps([key.name for key in news]))
    lines = [f"- {noted.ailment.say(visit.language)}" for noted in news.values()]
    return notice("\n".join((visit.say("health.heading"), *lines, visit.say("health.footer"))))


def note_told(visit: Visit, names: str) -> None:
    def told(noted: Noted | None) -> Noted | None:
        return noted and noted.but(told=tuple(dict.fromkeys((*noted.told, visit.person.id))))

    for name in json.loads(names):
        visit.app.table.update(Shelf.HEALTH.key(STACK, name), Noted, told)
