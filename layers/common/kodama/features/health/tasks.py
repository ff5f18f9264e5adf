"""The daily check. A problem is noted until it goes away, so the owner hears of it once."""

import json
from collections.abc import Iterable
from datetime import timedelta

from kodama.actions import Context, Response, after_send, respond
from kodama.app import App
from kodama.aws.errors import ServiceDown
from kodama.aws.keys import STACK, Key, Roster, Shelf
from kodama.aws.scheduler import schedule_name
from kodama.chat.context import ChatContext
from kodama.conversation.receipts import Step
from kodama.features.health.ailments import EXAMINATIONS, Ailment
from kodama.llm.errors import ModelError
from kodama.log import log_failure
from kodama.manners.gate import get_manners, quiet_now
from kodama.messages.channel import ChannelDown
from kodama.messages.incoming import Incoming, Kind
from kodama.people.directory import Listing, all_people
from kodama.people.model import Person
from kodama.pieces.worker import Run
from kodama.records import Record

_KIND = "h"
_PREFIX = "ailment#"
_STEP = timedelta(minutes=15)
_STEPS_A_DAY = 96
PEOPLE_A_PIECE = 1000


class Noted(Record):
    ailment: Ailment
    told: tuple[str, ...] = ()


class _Search(Record):
    """How far the search for the stack's owners has come."""

    after: str = ""
    owners: tuple[str, ...] = ()


def check_daily(run: Run) -> _Search | None:
    app, search = run.app, run.place(_Search)
    listed = dict(app.table.entries(Roster.PEOPLE.partition, Listing, after=search.after, limit=PEOPLE_A_PIECE))
    ids = (*search.owners, *(entry.id for entry in listed.values()))
    people = app.table.get_many(map(Shelf.PERSON.key, ids), Person).values()
    if len(listed) == PEOPLE_A_PIECE:
        return _Search(after=max(listed).name, owners=tuple(person.id for person in people if person.owner))
    if found := _owners_among(people):
        _check(app, found)
    return None


def _check(app: App, people: list[Person]) -> None:
    for subject, examine in EXAMINATIONS.items():
        try:
            _note(app, subject, examine(app))
        except (ModelError, ChannelDown, ServiceDown) as error:
            # What is noted stays, or a passing outage would have the owner told again.
            log_failure("not examined", error, subject=subject)
    for owner in people:
        if untold(app, owner):
            call_on(app, owner)


def owners(app: App) -> list[Person]:
    return _owners_among(all_people(app))


def _owners_among(people: Iterable[Person]) -> list[Person]:
    """The oldest account of each."""
    found: list[Person] = []
    for person in sorted(people, key=lambda person: (person.since, person.id)):
        if person.owner and not person.blocked and not any(person.id in other.linked for other in found):
            found.append(person)
    return found


def untold(app: App, owner: Person) -> dict[Key, Noted]:
    noted = app.table.entries(Shelf.HEALTH.of(STACK), Noted, prefix=_PREFIX)
    return {key: entry for key, entry in noted if set(entry.told).isdisjoint(owner.scopes)}


def call_on(app: App, owner: Person) -> None:
    """As soon as their quiet hours allow. If they have muted us for the whole day, tomorrow's check tries again."""
    manners, now = get_manners(app, owner), app.now()
    moments = (now + step * _STEP for step in range(_STEPS_A_DAY))
    at = next((moment for moment in moments if not manners.asks_for_silence(moment, owner.zone)), None)
    if at is None:
        return
    name = schedule_name(owner.id, _KIND, "health", at)
    task = Incoming(name, Kind.TASK, owner.home, at, owner.account, task="health")
    if at == now:
        app.queue.send(task)
    else:
        app.scheduler.put(name, at, task)


def fire(ctx: ChatContext) -> Response:
    """Tell the owner what the check found."""
    if not (ctx.person.owner and ctx.served) or ctx.talk.away or not (news := untold(ctx.app, ctx.person)):
        return Response()
    if quiet_now(ctx.app, ctx.person):
        call_on(ctx.app, ctx.person)
        return Response()
    lines = [f"- {noted.ailment.say(ctx.language)}" for noted in news.values()]
    text = "\n".join((ctx.say("health.heading"), *lines, ctx.say("health.footer")))
    return respond(text) + note_owner_told.later(names=json.dumps([key.name for key in news]))


@after_send(Step.NOTE_OWNER_TOLD)
def note_owner_told(ctx: Context, names: str) -> None:
    def told(noted: Noted | None) -> Noted | None:
        return noted and noted.but(told=tuple(dict.fromkeys((*noted.told, ctx.person.id))))

    for name in json.loads(names):
        ctx.app.table.update(Shelf.HEALTH.key(STACK, name), Noted, told)


def _note(app: App, subject: str, ailments: list[Ailment]) -> None:
    prefix = f"{_PREFIX}{subject}#"
    standing = {Shelf.HEALTH.key(STACK, prefix + ailment.id): ailment for ailment in reversed(ailments)}
    noted = dict(app.table.entries(Shelf.HEALTH.of(STACK), Noted, prefix=prefix))
    app.table.delete_many(noted.keys() - standing.keys())
    for key in standing.keys() - noted.keys():
        app.table.create(key, Noted(ailment=standing[key]))
