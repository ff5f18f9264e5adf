"""Switching spoken replies on and off."""

from kodama.actions import READS, WRITES, Context, action, after_send
from kodama.conversation.receipts import Step
from kodama.llm.budget import Allowance
from kodama.llm.usage import SPOKEN_CHARACTERS
from kodama.messages.channel import AudioBy
from kodama.people.directory import prefer
from kodama.people.model import Person, Privacy
from kodama.texts import Problem


@action("voice.switch", WRITES)
def switch(ctx: Context, on: bool) -> Person:
    """It is the person's own choice, and holds in every chat."""
    if on and not is_allowed(ctx):
        raise Problem("voice.not_allowed")
    return prefer(ctx.app, ctx.person, spoken_replies=on, knows_of_spoken_replies=True)


@action("voice.allowance", READS)
def get_allowance(ctx: Context) -> Allowance:
    return Allowance.load(ctx.app, ctx.payer, SPOKEN_CHARACTERS)


@after_send(Step.NOTE_VOICE_OFFERED)
def note_voice_offered(ctx: Context) -> None:
    prefer(ctx.app, ctx.person, knows_of_spoken_replies=True)


def is_allowed(ctx: Context) -> bool:
    """The owner turns spoken replies off with a daily limit of 0."""
    allowance = Allowance.load(ctx.app, ctx.payer, SPOKEN_CHARACTERS)
    return min(allowance.limit, allowance.stack_limit) > 0


def obstacle(ctx: Context) -> str:
    """The key of the text that says why this chat gets no audio, or an empty string if it can."""
    audio_by = ctx.channel.abilities.audio_by
    if not is_allowed(ctx):
        return "voice.not_allowed"
    if audio_by is None:
        return "voice.no_audio_here"
    return "voice.must_be_kept" if audio_by is AudioBy.LINK and ctx.privacy is Privacy.OFF else ""
