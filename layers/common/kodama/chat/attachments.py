"""More than text: photos are described, voices transcribed, stickers and places put into words."""

from dataclasses import dataclass, replace

from pydantic import BaseModel

from kodama.chat.context import ChatContext
from kodama.chat.recording import PHOTO, memory_of, own_words
from kodama.llm.errors import ModelError, NoModel, OverBudget
from kodama.llm.meter import Meter
from kodama.llm.prompt import Image, Message
from kodama.memory.model import Memory
from kodama.messages.channel import Blocked, Obstacle
from kodama.messages.incoming import Attachment
from kodama.personas.library import PersonaLibrary
from kodama.texts import Problem

_MEGABYTES = 10
_IMAGES = ("image/jpeg", "image/png", "image/webp", "image/gif")


class Description(BaseModel):
    reply: str


@dataclass(frozen=True)
class Heard:
    text: str
    """The message, as characters read it."""
    memories: tuple[Memory, ...] = ()
    trouble: str = ""
    """A line about an attachment that couldn't be taken in."""


def transcribed(ctx: ChatContext) -> tuple[ChatContext, str]:
    """The same event as if its voice message had been typed, and a line about one that couldn't be heard."""
    incoming, words, trouble = ctx.incoming, [ctx.incoming.text], ""
    for voice in (it for it in incoming.attachments if it.kind == "audio"):
        try:
            words.append(_in_words(ctx, voice))
        except Problem as problem:
            trouble = problem.say(ctx.language)
    others = tuple(it for it in incoming.attachments if it.kind != "audio")
    return replace(ctx, incoming=replace(incoming, text="\n".join(filter(None, words)), attachments=others)), trouble


def perceive(ctx: ChatContext, *, attentive: bool = True) -> Heard:
    """What is only overheard costs no download and no model call."""
    own, seen, gestures, trouble = [ctx.incoming.text], [], [], ""
    for attachment in ctx.incoming.attachments:
        try:
            if attachment.kind == "sticker":
                gestures.append(ctx.say("senses.sticker", label=attachment.label or "…"))
            elif attachment.kind == "location":
                own.append(ctx.say("senses.location", label=attachment.label))
            elif attentive and attachment.kind == "image":
                seen.append(ctx.say("senses.photo", description=_in_words(ctx, attachment)))
            elif attentive:
                own.append(_in_words(ctx, attachment))
        except Problem as problem:
            trouble = problem.say(ctx.language)
    said, photos = "\n".join(filter(None, own)).strip(), "\n".join(seen)
    memories = [memory_of(ctx, said)] if said else []
    memories += [memory_of(ctx, photos, part=PHOTO).but(described=True)] if photos else []
    return Heard("\n".join(filter(None, (said, photos, *gestures))), tuple(memories), trouble)


def _in_words(ctx: ChatContext, attachment: Attachment) -> str:
    if attachment.kind not in ("image", "audio"):
        raise Problem("senses.unsupported")
    try:
        with Meter(ctx.app, ctx.payer, attachment.kind) as meter:
            if not meter.config.has_chat:
                raise NoModel
            data, media_type = ctx.download(attachment, max_bytes=_MEGABYTES * 2**20)
            timeout = min(meter.config.timeout, ctx.seconds_left(for_ticket=not meter.config.timeout_is_set) / 2)
            if attachment.kind == "audio":
                words = meter.transcribe(data, media_type, timeout=timeout)
            else:
                words = _describe(ctx, meter, Image(data, media_type), timeout)
    except Blocked as blocked:
        too_large = blocked.obstacle is Obstacle.TOO_LARGE
        raise Problem("senses.too_large" if too_large else "senses.unavailable", megabytes=_MEGABYTES) from None
    except NoModel:
        raise Problem("senses.no_model") from None
    except OverBudget:
        raise Problem("chat.over_budget") from None
    except ModelError:
        raise Problem("senses.failed") from None
    if not words:
        raise Problem("senses.failed")
    return words


def _describe(ctx: ChatContext, meter: Meter, image: Image, timeout: float) -> str:
    if image.media_type not in _IMAGES:
        raise Problem("senses.unsupported")
    instruction = ctx.app.shared(PersonaLibrary).template("photo", ctx.language)
    messages = [Message("system", instruction), Message("user", ctx.say("senses.look"), images=(image,))]
    seen = meter.ask(messages, Description, ctx.provenance(own_words(ctx)), timeout=timeout, max_tokens=300)
    return " ".join(seen.reply.split())[:500]
