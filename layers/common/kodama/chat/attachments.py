"""More than text: photos are described, voices transcribed, stickers and places put into words."""

from dataclasses import dataclass

from pydantic import BaseModel

from kodama.chat.context import Visit
from kodama.chat.recording import memory_of
from kodama.llm.errors import ModelError, NoModel, OverBudget
from kodama.llm.meter import Meter
from kodama.llm.prompt import Image, Message
from kodama.memory.model import Memory
from kodama.messages.channel import Blocked, Obstacle
from kodama.messages.incoming import Attachment
from kodama.personas.library import PersonaLibrary
from kodama.texts import Problem

PHOTO = "photo"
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


def perceive(visit: Visit, *, attentive: bool = True) -> Heard:
    """What is only overheard costs no download and no model call."""
    own, seen, gestures, trouble = [visit.incoming.text], [], [], ""
    for attachment in visit.incoming.attachments:
        try:
            if attachment.kind == "sticker":
                gestures.append(visit.say("senses.sticker", label=attachment.label or "…"))
            elif attachment.kind == "location":
                own.append(visit.say("senses.location", label=attachment.label))
            elif attentive and attachment.kind == "image":
                seen.append(visit.say("senses.photo", description=_in_words(visit, attachment)))
            elif attentive:
                own.append(_in_words(visit, attachment))
        except Problem as problem:
            trouble = problem.say(visit.language)
    said, photos = "\n".join(filter(None, own)).strip(), "\n".join(seen)
    memories = [memory_of(visit, said)] if said else []
    memories += [memory_of(visit, photos, part=PHOTO).but(described=True)] if photos else []
    return Heard("\n".join(filter(None, (said, photos, *gestures))), tuple(memories), trouble)


def _in_words(visit: Visit, attachment: Attachment) -> str:
    if attachment.kind not in ("image", "audio"):
        raise Problem("senses.unsupported")
    try:
        with Meter(visit.app, visit.payer, attachment.kind) as meter:
            if not meter.config.has_chat:
                raise NoModel
            data, media_type = visit.channel.download(attachment, max_bytes=_MEGABYTES * 2**20)
            timeout = min(meter.config.timeout, visit.seconds_left(for_ticket=not meter.config.timeout_is_set) / 2)
            if attachment.kind == "audio":
                words = meter.transcribe(data, media_type, timeout=timeout)
            else:
                words = _describe(visit, meter, Image(data, media_type), timeout)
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


def _describe(visit: Visit, meter: Meter, image: Image, timeout: float) -> str:
    if image.media_type not in _IMAGES:
        raise Problem("senses.unsupported")
    instruction = visit.app.shared(PersonaLibrary).template("photo", visit.language)
    messages = [Message("system", instruction), Message("user", visit.say("senses.look"), images=(image,))]
    return " ".join(meter.ask(messages, Description, timeout=timeout, max_tokens=300).reply.split())[:500]
