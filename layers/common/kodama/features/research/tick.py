"""One tick of one character: decide whether there is work, claim it, do it, and store what came of it."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from kodama.actions import Attempt, Caller
from kodama.app import App
from kodama.aws.errors import Overtaken
from kodama.aws.table import Guard
from kodama.chat.scene import sees_journal
from kodama.chat.tools import web_search
from kodama.chat.tools.context import Brief, Seen, ToolContext, Work
from kodama.chat.tools.web_search import names_in
from kodama.chat.tools.writes import Writes, store_writes
from kodama.conversation.friend_book import read_pages
from kodama.features.research.hour import Hour
from kodama.features.research.step import abandon, is_stalled, take_step
from kodama.features.research.wants import choose_want
from kodama.ids import digest
from kodama.life import store
from kodama.life.model import Day, Life
from kodama.life.vault.cards import newest_first
from kodama.life.vault.store import Vault
from kodama.life.vault.writing import settle
from kodama.llm import usage
from kodama.llm.budget import BACKGROUND_SHARE, Allowance
from kodama.llm.errors import ModelError
from kodama.llm.meter import Meter
from kodama.log import log_failure
from kodama.memory.forgettings import guard
from kodama.messages.incoming import Incoming, Kind
from kodama.people.model import Person
from kodama.personas.model import Persona

PURPOSE = "research"
# For each character, each day.
DAILY_WANTS = 2
DAILY_SEARCHES = 4
DAILY_TOKENS = 50_000

_TOKENS_TO_START = 8_000
_LOG_LINES = 60


def research_tokens_today(app: App, person: str) -> int:
    spent = usage.history(app, person, 1)[-1].purposes.get(PURPOSE, usage.Spent())
    return spent.tokens_in + spent.tokens_out


def tick(app: App, person: Person, persona: Persona, *, daily_tokens: int, deadline: datetime) -> bool:
    """Whether there was work, and this call was the one to do it."""
    now, life = app.now(), store.get_life(app, person.id, persona.id)
    if life and life.writing:
        settle(app, person.id, persona.id, life, [Vault(app, person.id, persona.id)])
    if not life or not _is_due(_on_this_day(life, person, now), now):
        return False
    allowance, tokens = Allowance.load(app, person.id), daily_tokens - research_tokens_today(app, person.id)
    shares = (BACKGROUND_SHARE * allowance.limit, BACKGROUND_SHARE * allowance.stack_limit)
    if min(tokens, shares[0] - allowance.used, shares[1] - allowance.stack_used) < _TOKENS_TO_START:
        return False
    if web_search.has_search(app) and web_search.obstacle(app, person.id, "research"):
        return False
    unchanged = guard(app, person.id)
    if not (life := _claim(app, person, persona.id, now, deadline)):
        return False
    try:
        with Meter(app, person.id, PURPOSE, allowance=allowance, share=BACKGROUND_SHARE) as meter:
            hour = _wake(app, person, persona, life, meter, tokens, deadline, unchanged)
            _work(hour)
        _store(hour, life)
    except (ModelError, Overtaken) as error:
        log_failure("tick put off", error, person=person.id)
    finally:
        store.change_life(app, person.id, persona.id, lambda stored: stored.but(busy_until=None))
    return True


def _on_this_day(life: Life, person: Person, now: datetime) -> Life:
    today = now.astimezone(person.zone).date()
    return life if life.today.day == today else life.but(today=Day(day=today))


def _is_due(life: Life, now: datetime) -> bool:
    taken = (life.ticked and _hour_of(life.ticked) == _hour_of(now)) or _is_ahead(life.busy_until, now)
    has_work = life.today.searches < DAILY_SEARCHES and (life.want or life.today.wants < DAILY_WANTS)
    return bool(life.on and has_work and not taken and not _is_ahead(life.resting_until, now))


def _is_ahead(moment: datetime | None, now: datetime) -> bool:
    # A trial with `run research --now` can leave a time far ahead, which must not stop the real ticks.
    return moment is not None and now < moment < now + timedelta(hours=6)


def _hour_of(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H}"


def _claim(app: App, person: Person, character: str, now: datetime, deadline: datetime) -> Life | None:
    won = False

    def claim(stored: Life) -> Life:
        nonlocal won
        life = _on_this_day(stored, person, now)
        won = _is_due(life, now)
        return life.but(ticked=now, busy_until=deadline + timedelta(minutes=1)) if won else stored

    life = store.change_life(app, person.id, character, claim)
    return life if won else None


def _wake(
    app: App,
    person: Person,
    persona: Persona,
    life: Life,
    meter: Meter,
    tokens: int,
    deadline: datetime,
    unchanged: Guard,
) -> Hour:
    now, journal = life.ticked or app.now(), sees_journal(persona.id, person)
    cards = newest_first(card for card in Vault(app, person.id, persona.id).refresh() if journal or not card.journal)
    cards = [card for card in cards if not life.is_withdrawn(card)]
    log = [line for line in store.read_log(app, person.id, persona.id, limit=_LOG_LINES) if journal or not line.journal]
    pages = read_pages(app, person.scopes, [persona.id, person.id])
    want = life.want if life.want and (journal or not life.want.journal) else None
    event = digest(person.id, persona.id, _hour_of(now), length=10)
    subject = "\n".join((want.topic, want.outcome, *want.steps)) if want else ""
    names = (person.name, pages[person.id].name, *names_in("\n".join(c.gist for c in cards if c.is_memory)))
    ctx = ToolContext(
        app=app,
        person=person,
        place=person.home,
        caller=Caller.MODEL,
        request=event,
        time=now,
        attempt=Attempt(deadline),
        journal=journal,
        unchanged=unchanged,
        brief=Brief(subject, research=True, want=want, cards=cards),
        seen=Seen(names=names, read=(want,) if want else ()),
        work=Work(Writes(scope=person.id, character=persona.id, event=event, time=now)),
    )
    return Hour(ctx, meter, persona, life.but(want=want), log, pages[persona.id].mood_at(now), tokens)


def _work(hour: Hour) -> None:
    if want := hour.life.want:
        (abandon if is_stalled(hour, want) else take_step)(hour, want)
    elif hour.life.today.wants < DAILY_WANTS:
        choose_want(hour)


def _store(hour: Hour, claimed: Life) -> None:
    app, person, writes = hour.ctx.app, hour.ctx.person, hour.ctx.work.writes

    def change(stored: Life) -> Life:
        return hour.life.but(on=stored.on, busy_until=None, writing=stored.writing)

    # What was spent counts even if the work has to be dropped.
    life = store.change_life(app, person.id, writes.character, lambda stored: stored.but(today=hour.life.today))
    if life is None or (life.want, life.leads) != (claimed.want, claimed.leads):
        return
    with suppress(Overtaken):
        store_writes(hour.ctx, writes)
        if store.change_life(app, person.id, writes.character, change, guard=hour.ctx.unchanged) and hour.finished:
            arguments = {"character": writes.character, "note": hour.finished}
            event = f"finding-{hour.finished}"
            app.queue.send(Incoming(event, Kind.TASK, person.home, app.now(), task="finding", arguments=arguments))
