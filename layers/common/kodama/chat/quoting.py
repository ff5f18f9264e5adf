"""The past self with no model: the person's closest earlier words, with their date."""

from kodama.chat.answers import Answer, Said
from kodama.chat.scene import Scene
from kodama.clipping import shortened
from kodama.memory.evidence import is_evidence, is_question
from kodama.memory.model import Memory
from kodama.texts import say
from kodama.when import dates

_LONGEST = 300


def quote(scene: Scene, *, kept: bool) -> Said:
    """`kept` is whether the message itself is being recorded."""
    if scene.gentle:
        return Said(Answer(reply=say(scene.language, "chat.gentle")))
    for number, hit in enumerate(scene.hits, 1):
        if hit.direct and _is_own_statement(hit.memory, scene):
            date, text = dates.day(hit.memory.time, scene.zone, scene.language), shortened(hit.memory.text, _LONGEST)
            return Said(Answer(reply=say(scene.language, "chat.quote", date=date, text=text), used=[number]))
    if not is_question(scene.message) and not is_evidence(scene.message):
        return Said(Answer(reply=say(scene.language, "chat.greeting")))
    noted = kept and not is_question(scene.message)
    return Said(Answer(reply=say(scene.language, "chat.noted_nothing_yet" if noted else "chat.nothing_yet")))


def _is_own_statement(memory: Memory, scene: Scene) -> bool:
    # In a private scope, the scope's id is its owner's.
    return memory.person in (scene.person, memory.scope) and not memory.described and is_evidence(memory.text)
