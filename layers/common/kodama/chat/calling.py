"""The model call of one character."""

from collections.abc import Sequence
from typing import TypeVar

from kodama.chat.answers import Answer, CompanionAnswer, PastSelfAnswer, Said
from kodama.chat.prompt import messages_of, parts_of
from kodama.chat.scene import Scene
from kodama.chat.talk import PAST_SELF
from kodama.chat.visit import Visit
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.personas.library import PersonaLibrary

A = TypeVar("A", bound=Answer)
_TOKENS_FOR_EXTRAS = 400


def call(visit: Visit, meter: Meter, scene: Scene, timeout: float) -> Said:
    """Raises ModelError."""
    return Said(ask(visit, meter, scene, answer_type(visit, scene), timeout))


def answer_type(visit: Visit, scene: Scene) -> type[Answer]:
    return PastSelfAnswer if scene.persona.id == PAST_SELF else CompanionAnswer


def ask(visit: Visit, meter: Meter, scene: Scene, result: type[A], timeout: float, more: Sequence[Message] = ()) -> A:
    messages = [*messages_of(parts_of(scene, visit.app.shared(PersonaLibrary).template)), *more]
    tokens = int(1.5 * scene.max_chars) + _TOKENS_FOR_EXTRAS
    return meter.ask(messages, result, model=scene.persona.model, timeout=timeout, max_tokens=tokens)
