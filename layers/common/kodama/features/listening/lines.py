"""One character's line in a banter, written from the same scene as any other reply of theirs."""

from collections.abc import Sequence
from dataclasses import replace

from kodama.chat.context import ChatContext
from kodama.chat.lines import say_a_line
from kodama.chat.scene import Scene, sees_journal
from kodama.chat.scene_loader import Stage, cast_of, gather
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply
from kodama.features.listening.beats import Beat
from kodama.llm.budget import BACKGROUND_SHARE
from kodama.llm.errors import Unusable
from kodama.llm.meter import Meter
from kodama.personas.library import PersonaLibrary
from kodama.personas.model import Persona

_LINES_IN_VIEW = 8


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
    with Meter(ctx.app, ctx.payer, "banter", allowance=stage.allowance, share=BACKGROUND_SHARE) as meter:
        cue = ctx.app.shared(PersonaLibrary).template(f"banter_{beat.cue}", scene.language)
        return say_a_line(ctx, meter, scene, "banter", cue, lines_left=lines_left)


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
