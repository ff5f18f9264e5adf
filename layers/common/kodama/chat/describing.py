"""Putting photos into words. Those that were sent together share one model call."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel, Field

from kodama.chat.context import ChatContext
from kodama.llm.errors import ModelRejected, Unusable
from kodama.llm.meter import Meter
from kodama.llm.prompt import Image, Message
from kodama.personas.library import PersonaLibrary
from kodama.provenance import Provenance

MOST_IN_A_CALL = 10
_TOKENS_A_PHOTO = 300
_LONGEST = 500


class Description(BaseModel):
    reply: str


class Descriptions(BaseModel):
    photos: list[str] = Field(description="one description for each photo, in order")


def describe(ctx: ChatContext, meter: Meter, images: Sequence[Image], provenance: Provenance) -> list[str]:
    """One description for each, which is empty if nothing could be made of it. Raises ModelError."""
    instruction = Message("system", ctx.app.shared(PersonaLibrary).template("photo", ctx.language))

    def alone(image: Image) -> str:
        messages = [instruction, Message("user", ctx.say("senses.look"), images=(image,))]
        with suppress(Unusable):
            seconds = patience(ctx, meter)
            return meter.ask(messages, Description, provenance, timeout=seconds, max_tokens=_TOKENS_A_PHOTO).reply
        return ""

    seen: list[str] = []
    if len(images) > 1:
        messages = [instruction, Message("user", ctx.say("senses.look_at_each", count=len(images)), tuple(images))]
        tokens = _TOKENS_A_PHOTO * len(images)
        with suppress(Unusable, ModelRejected):  # Some models take only one picture at a time.
            seen = meter.ask(messages, Descriptions, provenance, timeout=patience(ctx, meter), max_tokens=tokens).photos
    # With one too few or too many, a description could be filed under the wrong photo, and be forgotten with that.
    if len(seen) != len(images):
        seen = ctx.app.each(alone, images)
    return [" ".join(words.split())[:_LONGEST] for words in seen]


def patience(ctx: ChatContext, meter: Meter) -> float:
    """Seconds for taking an attachment in, which leave as many for the answer."""
    return min(meter.config.timeout, ctx.seconds_left(for_ticket=not meter.config.timeout_is_set) / 2)
