"""The model call of one character, and the further calls that a companion's actions need."""

from collections.abc import Sequence

from kodama.chat.answers import Answer, CompanionAnswer, PastSelfAnswer, Said
from kodama.chat.context import Visit
from kodama.chat.prompt import messages_of, parts_of
from kodama.chat.scene import Scene
from kodama.chat.tools.in_reply import desk_for, may_act, reply_with_actions
from kodama.chat.tools.table import allowed, offering
from kodama.conversation.talk import PAST_SELF
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message, estimate_prompt
from kodama.personas.library import PersonaLibrary
from kodama.records import Derived

_TOKENS_FOR_EXTRAS = 400
_TOKENS_FOR_ACTIONS = 300


def call(visit: Visit, meter: Meter, scene: Scene, timeout: float) -> Said:
    """Raises ModelError."""
    messages = messages_of(parts_of(scene, visit.app.shared(PersonaLibrary).template))
    tokens = int(1.5 * scene.max_chars) + _TOKENS_FOR_EXTRAS
    if scene.persona.id == PAST_SELF or not may_act(visit):
        plain = answer_type(visit, scene)
        return Said(meter.ask(messages, plain, model=scene.persona.model, timeout=timeout, max_tokens=tokens))
    tokens += _TOKENS_FOR_ACTIONS
    left = visit.seconds_left(for_ticket=not meter.config.timeout_is_set) / (1 + len(scene.company) - len(scene.said))
    desk = desk_for(visit, scene, max(timeout, left))

    def ask(result: type[Answer], findings: Sequence[Message]) -> Answer:
        seconds = min(timeout, desk.seconds_left)
        answer = meter.ask(
            [*messages, *findings], result, model=scene.persona.model, timeout=seconds, max_tokens=tokens
        )
        desk.read.append(Derived(sources=answer.memories(scene)))
        return answer

    return reply_with_actions(visit, desk, CompanionAnswer, ask, call_tokens=estimate_prompt(messages) + tokens)


def answer_type(visit: Visit, scene: Scene) -> type[Answer]:
    """What the first call asks for."""
    if scene.persona.id == PAST_SELF:
        return PastSelfAnswer
    return offering(CompanionAnswer, allowed(desk_for(visit, scene, 0)) if may_act(visit) else (), scene.language)
