"""The guard, in a conversation. It limits what characters say, never what is recorded."""

from datetime import timedelta
from math import ceil

from kodama.aws.keys import Shelf
from kodama.chat.context import Visit
from kodama.conversation.talk import change_talk
from kodama.guard.care import care_message
from kodama.guard.screen import Verdict, screen
from kodama.messages.outgoing import Outgoing, notice
from kodama.records import Record

_REFUSALS = 3
_WITHIN = timedelta(hours=1)
_PAUSE = timedelta(minutes=30)
_GENTLE_FOR = timedelta(hours=12)


class _Refusal(Record):
    pass


def judge(visit: Visit, text: str) -> Verdict:
    return screen(text, extra_words=visit.app.settings.items("KODAMA_BLOCKED_WORDS"))


def needs_gentleness(visit: Visit) -> bool:
    return visit.talk.gentle.get(visit.person.id, visit.app.now()) > visit.app.now()


def begin_gentleness(visit: Visit) -> None:
    mark = {visit.person.id: visit.app.now() + _GENTLE_FOR}
    change_talk(visit.app, visit.place, lambda talk: talk.but(gentle=talk.gentle | mark))


def care(visit: Visit) -> Outgoing:
    if visit.served:
        visit.afterwards(begin_gentleness)
    return notice(care_message(visit.language, visit.person.timezone))


def refuse(visit: Visit) -> Outgoing:
    visit.afterwards(count_refusal)
    return visit.tell("guard.refusal")


def pause(visit: Visit) -> Outgoing | None:
    left = visit.talk.paused.get(visit.person.id, visit.app.now()) - visit.app.now()
    return visit.tell("chat.paused", minutes=ceil(left.total_seconds() / 60)) if left > timedelta() else None


def count_refusal(visit: Visit) -> None:
    table, now, prefix = visit.app.table, visit.app.now(), f"refused#{visit.place.conversation}#"
    table.put(Shelf.LIMIT.key(visit.payer, prefix + visit.incoming.id), _Refusal(), expires=now + _WITHIN)
    if len(table.query(Shelf.LIMIT.of(visit.payer), _Refusal, prefix=prefix)) >= _REFUSALS:
        change_talk(visit.app, visit.place, lambda talk: talk.but(paused=talk.paused | {visit.person.id: now + _PAUSE}))
