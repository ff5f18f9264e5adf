"""One character's line in a banter, written from the same scene as any other reply of theirs."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from kodama.chat import screening
from kodama.chat.answers import Concern, Used
from kodama.chat.context import ChatContext
from kodama.chat.polish import polished, promises_a_reminder
from kodama.chat.prompt import messages_of, parts_of
from kodama.chat.scene import Scene, sees_journal
from kodama.chat.scene_loader import Stage, cast_of, gather
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply
from kodama.features.listening.beats import Beat
from kodama.guard.screen import Verdict, from_moderation
from kodama.llm.errors import Refused, Unusable
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.personas.library import PersonaLibrary
from kodama.personas.model import Persona
from kodama.personas.templates import fill
from kodama.texts import Language

_MAX_CHARS = 200
_MAX_TOKENS = 450
_LINES_IN_VIEW = 8
_SECONDS_TO_MODERATE = 3


class Line(BaseModel):
    reply: str
    used: Used = []
    concern: Concern = "none"


class Alarming(Exception):
    """The topic shows that the person may be in danger."""


def players_of(ctx: ChatContext) -> list[Persona]:
    """The past self speaks from the journal, so it sits out while the others may not hear that."""
    cast = cast_of(ctx)
    if ctx.place.private and not all(sees_journal(persona.id, ctx.person) for persona in cast):
        return [persona for persona in cast if persona.id != PAST_SELF]
    return cast


def set_the_stage(ctx: ChatContext, topic: str, players: Sequence[str]) -> Stage:
    request = ctx.say("listening.banter_request", topic=topic) if topic else ctx.say("listening.banter_any_topic")
    return gather(replace(ctx, talk=ctx.talk.but(cast=tuple(players))), request, topic)


def write_line(ctx: ChatContext, stage: Stage, beat: Beat, said: Sequence[Reply], *, lines_left: int = 1) -> Reply:
    """Raises Alarming or ModelError, which is Refused for what the guard stops."""
    scene = _scene_for(ctx, stage, beat.speaker, said)
    prompt, provenance = _prompt(ctx, scene, beat), ctx.provenance(scene.read)
    with Meter(ctx.app, ctx.payer, "banter", allowance=stage.allowance, background=True) as meter:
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
    return Reply(speaker=beat.speaker, name=scene.persona.name, text=text, used=used, **dict(provenance.cited))


def _scene_for(ctx: ChatContext, stage: Stage, speaker: str, said: Sequence[Reply]) -> Scene:
    """The lines so far move out of the turns and the channel, to stand once, after the request."""
    scene = next((scene for scene in stage.scenes if scene.persona.id == speaker), None)
    if scene is None:
        raise Unusable("the character has been removed")
    heard = [reply for reply in said if sees_journal(speaker, ctx.person) or not reply.journal]
    texts = {reply.text for reply in said}
    return replace(
        scene,
        said=tuple(heard[-_LINES_IN_VIEW:]),
        turns=tuple(turn for turn in scene.turns if not any(reply in said for reply in turn.replies)),
        channel=tuple(posted for posted in scene.channel if not (posted.ours and posted.text in texts)),
        voice=scene.voice.but(template=""),
    )


def _prompt(ctx: ChatContext, scene: Scene, beat: Beat) -> list[Message]:
    library = ctx.app.shared(PersonaLibrary)

    def template(name: str, language: Language) -> str:
        if name not in ("companion", "past_self"):
            return library.template(name, language)
        return fill(library.template("banter", language), name=scene.persona.name, max_chars=_length(scene))

    *earlier, last = messages_of(parts_of(scene, template, takes_requests=False))
    return [*earlier, replace(last, text=f"{last.text}\n\n{library.template(f'banter_{beat.cue}', scene.language)}")]


def _length(scene: Scene) -> int:
    return min(scene.max_chars, _MAX_CHARS)
