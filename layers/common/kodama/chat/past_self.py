"""Asking a past self that may see only part of its memories: those before a day, or those shared with a guest."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from kodama.chat import screening as guarding
from kodama.chat.context import Visit
from kodama.chat.scene import Scene
from kodama.chat.scenes import Stage, bare_scene, with_mission
from kodama.chat.speaking import Spoken, perform
from kodama.conversation.talk import PAST_SELF
from kodama.guard.screen import Verdict
from kodama.llm.meter import Allowance, Meter
from kodama.memory import recall
from kodama.memory.forgettings import forgettings
from kodama.memory.mission import Mission
from kodama.memory.model import Memory
from kodama.memory.query import Query
from kodama.messages.outgoing import Outgoing
from kodama.personas.library import PersonaLibrary


def past_self_scene(visit: Visit, question: str) -> Scene:
    persona = visit.app.shared(PersonaLibrary).get(PAST_SELF, visit.language)
    assert persona is not None  # It ships with the code.
    return bare_scene(visit, persona, question)


def consult(visit: Visit, scene: Scene, scopes: Sequence[str], query: Query, mission: Mission) -> Spoken:
    """The scene gains the mission and what the query admits, and nothing else."""
    app = visit.app
    if (verdict := guarding.judge(visit, scene.message)) is not Verdict.OK:
        return Spoken(verdict)
    read, allowance = {scope: forgettings(app, scope) for scope in scopes}, Allowance.load(app, visit.payer)
    with Meter(app, visit.payer, "recall", allowance=allowance) as meter:
        query = replace(query, vector=recall.embed_query(meter, query.text))
    hits = recall.recall_hits(app, recall.catch_up(app, scopes), query)
    scene = with_mission(
        replace(scene, hits=tuple(hit for hit in hits if not _edited_since(hit.memory, query.until))), mission
    )
    return perform(visit, Stage([scene], allowance, forgettings=read))


def _edited_since(memory: Memory, moment: datetime | None) -> bool:
    return bool(moment and memory.edited and memory.edited >= moment)


def overruled(visit: Visit, spoken: Spoken) -> Outgoing | None:
    """What code says instead of the character, if anything."""
    if spoken.verdict is Verdict.CRISIS:
        return guarding.care(visit)
    if spoken.verdict is Verdict.REFUSE:
        return guarding.refuse(visit)
    return visit.tell("chat.no_reminder") if spoken.wants_reminder else None
