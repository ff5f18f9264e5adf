"""A line in a character's voice, outside a conversation's turn: to bring a reminder, say."""

from pydantic import BaseModel

from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.chat.polish import polished
from kodama.chat.scene import sees_journal
from kodama.chat.scene_loader import cast_of
from kodama.conversation.talk import PAST_SELF
from kodama.guard.screen import Verdict
from kodama.llm.errors import ModelError
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.messages.outgoing import Bubble
from kodama.personas.library import PersonaLibrary
from kodama.records import Derived

_SECONDS = 10


class Line(BaseModel):
    reply: str


def in_voice(ctx: ChatContext, instruction: str, about: Derived) -> Bubble | None:
    """By the first of the cast, who sees only the instruction, written from `about`. None with no model or budget."""
    library, persona = ctx.app.shared(PersonaLibrary), cast_of(ctx)[0]
    if about.journal and not sees_journal(persona.id, ctx.person):
        persona = library.get(PAST_SELF, ctx.language) or persona
    system = f"{library.template('rules', ctx.language)}\n\n{persona.core}"
    try:
        with Meter(ctx.app, ctx.payer, "voice") as meter:
            timeout = meter.config.timeout if meter.config.timeout_is_set else _SECONDS
            messages = [Message("system", system, cache_to_here=True), Message("user", instruction)]
            line = meter.ask(
                messages, Line, ctx.provenance(about), model=persona.model, timeout=timeout, max_tokens=300
            )
    except ModelError:
        return None
    markdown = ctx.channel.abilities.markdown
    text = polished(line.reply, speaker=persona.name, max_chars=persona.max_chars, markdown=markdown)
    if not text or screening.judge(ctx, text) is Verdict.REFUSE:
        return None
    return Bubble(text=text, speaker=persona.id, name=persona.name, avatar_url=library.avatar_url(persona.id))
