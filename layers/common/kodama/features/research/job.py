"""The research function: errands, and one tick for each character whose person has switched it on."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from kodama.app import App
from kodama.aws.keys import Roster
from kodama.conversation.talk import get_talk
from kodama.features.research.errands.job import run_errand
from kodama.features.research.tick import DAILY_TOKENS, tick
from kodama.life.errands import ERRAND
from kodama.life.store import Researcher
from kodama.llm.config import ModelConfig
from kodama.log import logger
from kodama.manners.gate import quiet_now
from kodama.people.directory import get_person
from kodama.people.model import Privacy, is_member
from kodama.personas.library import PersonaLibrary
from kodama.pieces.store import WAKE, Job
from kodama.pieces.sweeps import Sweep, on_roster
from kodama.pieces.worker import Run, work

_RESEARCH = Job("research", function="research")
_CALLS_A_TICK = 4


def run_research(app: App, event: Mapping[str, Any], context: Any) -> None:
    begins = event.get("detail", event).get("job") != WAKE and ModelConfig.of(app.settings).has_chat
    sweep = Sweep(on_roster(Roster.RESEARCH, Researcher), _tick_each, page=64, shuffled=True)
    work(app, context, _RESEARCH.function, {_RESEARCH: sweep, ERRAND: run_errand}, [_RESEARCH] if begins else [])


def _tick_each(run: Run, listed: list[Researcher]) -> None:
    app, person = run.app, listed[0].person
    # Read again, since a person's characters can lie on both sides of the end of a page.
    cast = app.table.query(Roster.RESEARCH.partition, Researcher, prefix=f"{person}#")
    for researcher in app.host.random.sample(cast, len(cast)):
        try:
            _tick(run, person, researcher.character, len(cast))
        except Exception as error:
            run.note_failure(error, person=person, character=researcher.character)


def _tick(run: Run, person_id: str, character: str, cast_size: int) -> None:
    app, person = run.app, get_person(run.app, person_id)
    if person is None:
        app.table.delete(Roster.RESEARCH.key(person_id, character))
        return
    wanted = is_member(person, app.settings.allowed) and person.privacy is not Privacy.OFF
    if not wanted or app.now() >= run.deadline or quiet_now(app, person) or get_talk(app, person.home).away:
        return
    if persona := app.shared(PersonaLibrary).get(character, person.language):
        patience = timedelta(seconds=_CALLS_A_TICK * ModelConfig.of(app.settings).timeout)
        deadline = min(run.deadline, app.now() + patience)
        if tick(app, person, persona, daily_tokens=DAILY_TOKENS * cast_size, deadline=deadline):
            logger.info("ticked", extra={"person": person_id, "character": character})
