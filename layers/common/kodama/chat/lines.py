"""A line that a character says without being asked: in a banter, or joining in. It has no tools and no requests."""

from dataclasses import replace

from pydantic import BaseModel

from kodama.chat import screening
from kodama.chat.answers import Concern, Used
from kodama.chat.context import ChatContext
from kodama.chat.outside_text import has_outside_text
from kodama.chat.polish import polished, promises_a_reminder
from kodama.chat.prompt import messages_of, parts_of
from kodama.chat.scene import Scene
from kodama.conversation.turns import Reply
from kodama.guard.screen import Verdict, from_moderation
from kodama.llm.errors import Refused, Unusable
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.personas.library import PersonaLibrary
from kodama.personas.templates import fill
from kodama.texts import Language

_MAX_CHARS = 200
_MAX_TOKENS = 450
_SECONDS_TO_MODERATE = 3


class Line(BaseModel):
    reply: str
    used: Used = []
    concern: Concern = "none"


class Alarming(Exception):
    """What it answers shows that the person may be in danger."""


def say_a_line(ctx: ChatContext, meter: Meter, scene: Scene, task: str, cue: str, *, lines_left: int = 1) -> Reply:
    """`task` names a prompt, and `cue` ends it. Raises Alarming, or ModelError if nothing can be said."""
    prompt, provenance = _prompt(ctx, scene, task, cue), ctx.provenance(scene.read)
    left = ctx.seconds_left(for_ticket=not meter.config.timeout_is_set)
    timeout = min(meter.config.timeout, max(1, left / lines_left - _SECONDS_TO_MODERATE))
    line = meter.ask(prompt, Line, provenance, model=scene.persona.model, timeout=timeout, max_tokens=_MAX_TOKENS)
    markdown = ctx.channel.abilities.markdown
    text = polished(line.reply, speaker=scene.persona.name, max_chars=_length(scene), markdown=markdown)
    flagged = from_moderation(meter.moderate(f"{scene.message}\n{text}", timeout=_SECONDS_TO_MODERATE))
    if line.concern == "self_harm" or flagged is Verdict.CRISIS:
        raise Alarming
    if line.concern != "none" or flagged is not Verdict.OK or screening.judge(ctx, text) is Verdict.REFUSE:
        raise Refused
    if not text or promises_a_reminder(text):
        raise Unusable("nothing that can be said")
    used = tuple(hit.memory.id for number, hit in enumerate(scene.hits, 1) if number in line.used)
    cited = provenance.cited.but(outside=has_outside_text(scene))
    return Reply(speaker=scene.persona.id, name=scene.persona.name, text=text, markdown=True, used=used, **dict(cited))


def _prompt(ctx: ChatContext, scene: Scene, task: str, cue: str) -> list[Message]:
    library = ctx.app.shared(PersonaLibrary)

    def template(name: str, language: Language) -> str:
        if name not in ("companion", "past_self"):
            return library.template(name, language)
        return fill(library.template(task, language), name=scene.persona.name, max_chars=_length(scene))

    *earlier, last = messages_of(parts_of(scene, template, takes_requests=False))
    return [*earlier, replace(last, text=f"{last.text}\n\n{cue}")]


def _length(scene: Scene) -> int:
    return min(scene.max_chars, _MAX_CHARS)
