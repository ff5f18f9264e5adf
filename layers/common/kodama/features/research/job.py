"""The research function: one tick for each character whose person has switched it on."""

from collections import defaultdict, deque
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from kodama.app import App
from kodama.aws.keys import Roster
from kodama.conversation.talk import get_talk
from kodama.features.research.tick import DAILY_TOKENS, tick
from kodama.life.store import researchers
from kodama.llm.config import ModelConfig
from kodama.log import log_failure, logger
from kodama.manners.gate import quiet_now
from kodama.people.directory import get_person
from kodama.people.model import Privacy, is_member
from kodama.personas.library import PersonaLibrary

_AT_ONCE = 8
_CALLS_A_TICK = 4
_TO_FINISH = timedelta(seconds=30)


class TicksFailed(Exception):
    """Raised once everyone has had their turn, so that Lambda counts an error."""


def run_research(app: App, event: Mapping[str, Any], context: Any) -> None:
    stop = app.now() + timedelta(milliseconds=context.get_remaining_time_in_millis()) - _TO_FINISH
    casts: defaultdict[str, list[str]] = defaultdict(list)
    for researcher in researchers(app):
        casts[researcher.person].append(researcher.character)
    if not casts or not ModelConfig.of(app.settings).has_chat:
        return
    # Drawn afresh each hour, so that the same people aren't always last when time or searches run out.
    waiting = deque(app.host.random.sample(sorted(casts.items()), len(casts)))
    lanes = [app.start(_work_through, app, waiting, stop) for _ in range(min(_AT_ONCE, len(waiting)))]
    if failures := sum(lane.result() for lane in lanes):
        raise TicksFailed(failures)


def _work_through(app: App, waiting: deque[tuple[str, list[str]]], stop: datetime) -> int:
    failures = 0
    while app.now() < stop:
        try:
            person, cast = waiting.popleft()
        except IndexError:
            break
        for character in app.host.random.sample(cast, len(cast)):
            try:
                _tick(app, person, character, len(cast), stop)
            except Exception as error:
                log_failure("tick failed", error, person=person, character=character)
                failures += 1
    return failures


def _tick(app: App, person_id: str, character: str, cast_size: int, stop: datetime) -> None:
    person = get_person(app, person_id)
    if person is None:
        app.table.delete(Roster.RESEARCH.key(person_id, character))
        return
    wanted = is_member(person, app.settings.allowed) and person.privacy is not Privacy.OFF
    if not wanted or app.now() >= stop or quiet_now(app, person) or get_talk(app, person.home).away:
        return
    if persona := app.shared(PersonaLibrary).get(character, person.language):
        patience = timedelta(seconds=_CALLS_A_TICK * ModelConfig.of(app.settings).timeout)
        if tick(app, person, persona, daily_tokens=DAILY_TOKENS * cast_size, deadline=min(stop, app.now() + patience)):
            logger.info("ticked", extra={"person": person_id, "character": character})
