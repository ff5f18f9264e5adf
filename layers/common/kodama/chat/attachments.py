"""More than text: photos are described, voices transcribed, stickers and places put into words."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import wait
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta

from kodama.aws.table import batches
from kodama.chat import jpeg
from kodama.chat.context import ChatContext
from kodama.chat.describing import MOST_IN_A_CALL, describe, patience
from kodama.chat.recording import memory_of, own_words, photo_part
from kodama.conversation.turns import Photo
from kodama.llm.config import ModelConfig
from kodama.llm.errors import ModelError, NoModel, OverBudget
from kodama.llm.meter import Meter
from kodama.llm.prompt import Image
from kodama.memory.model import Memory
from kodama.messages.channel import Blocked, ChannelDown, Obstacle
from kodama.messages.incoming import Attachment, Incoming, PhotoSet
from kodama.texts import Problem

_MEGABYTES = 10
MOST_BYTES = _MEGABYTES * 2**20
_IMAGES = ("image/jpeg", "image/png", "image/webp", "image/gif")


@dataclass(frozen=True)
class Heard:
    text: str
    """The message, as characters read it."""
    memories: tuple[Memory, ...] = ()
    trouble: str = ""
    """A line about an attachment that couldn't be taken in."""
    photos: tuple[Photo, ...] = ()
    jpegs: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """Those of the photos that are in hand, by their memory's id."""


@dataclass(frozen=True)
class _Fetched:
    memory: Memory
    """Its text is still to be written."""
    attachment: Attachment
    image: Image
    is_decoded: bool


def transcribed(ctx: ChatContext) -> tuple[ChatContext, str]:
    """The same event as if its voice message had been typed, and a line about one that couldn't be heard."""
    incoming, words, trouble = ctx.incoming, [ctx.incoming.text], ""
    for voice in (it for it in incoming.attachments if it.kind == "audio"):
        try:
            words.append(_transcript(ctx, voice))
        except Problem as problem:
            trouble = problem.say(ctx.language)
    others = tuple(it for it in incoming.attachments if it.kind != "audio")
    return replace(ctx, incoming=replace(incoming, text="\n".join(filter(None, words)), attachments=others)), trouble


def perceive(ctx: ChatContext, *, attentive: bool = True, waiting: Sequence[Incoming] = ()) -> Heard:
    """What is only overheard costs no download and no model call. `waiting` are photos that this answer covers too."""
    own, gestures, trouble = [ctx.incoming.text], [], ""
    for attachment in ctx.incoming.attachments:
        try:
            if attachment.kind == "sticker":
                gestures.append(ctx.say("senses.sticker", label=attachment.label or "…"))
            elif attachment.kind == "location":
                own.append(ctx.say("senses.location", label=attachment.label))
            elif attentive and attachment.kind != "image":
                own.append(_transcript(ctx, attachment))
        except Problem as problem:
            trouble = problem.say(ctx.language)
    seen = _look_at(ctx, _as_sent((*waiting, ctx.incoming))) if attentive else Heard("")
    said = "\n".join(filter(None, own)).strip()
    memories = (memory_of(ctx, said), *seen.memories) if said else seen.memories
    text = "\n".join(filter(None, (said, seen.text, *gestures)))
    return replace(seen, text=text, memories=memories, trouble=seen.trouble or trouble)


def _as_sent(messages: Sequence[Incoming]) -> list[Incoming]:
    """A set arrives in any order. Each photo is timed from the first, so that their memories sort by index."""
    sets = [(message, PhotoSet.of(message)) for message in messages]

    def in_place(message: Incoming, own: PhotoSet | None) -> Incoming:
        if own is None:
            return message
        first = min(other.time for other, its in sets if its and its.id == own.id)
        return replace(message, time=first + timedelta(milliseconds=min(own.index, 999)))

    return sorted((in_place(*one) for one in sets), key=lambda message: message.time)


def _look_at(ctx: ChatContext, messages: Sequence[Incoming]) -> Heard:
    """Each photo becomes a memory of its own. One that fails doesn't cost the others."""
    fetching = [
        ctx.app.start(_fetch, replace(ctx, incoming=message, time=message.time), attachment, position)
        for message in messages
        for position, attachment in enumerate(message.photos)
    ]
    wait(fetching)
    troubles: list[Problem] = []
    fetched: list[_Fetched] = []
    for one in fetching:
        with _noting(troubles):
            fetched.append(one.result())
    seen: list[tuple[_Fetched, str]] = []
    for batch in batches(fetched, MOST_IN_A_CALL):
        provenance = ctx.provenance(own_words(ctx), *(it.memory.cited for it in batch))
        with _noting(troubles), _as_a_problem(), Meter(ctx.app, ctx.payer, "image") as meter:
            descriptions = describe(ctx, meter, [it.image for it in batch], provenance)
            seen += [(it, words) for it, words in zip(batch, descriptions, strict=True) if words]
    memories = tuple(it.memory.but(text=ctx.say("senses.photo", description=words)) for it, words in seen)
    trouble = (troubles[0] if troubles else Problem("senses.failed")).say(ctx.language)
    if seen:
        trouble = ctx.say("senses.some_missed", count=len(fetching) - len(seen), sent=len(fetching), why=trouble)
    decoded = [it for it, _ in seen if it.is_decoded]
    return Heard(
        "\n".join(memory.text for memory in memories),
        memories,
        trouble if len(seen) < len(fetching) else "",
        tuple(Photo(memory=it.memory.id, ref=it.attachment.ref) for it in decoded),
        {it.memory.id: it.image.data for it in decoded},
    )


def _fetch(ctx: ChatContext, attachment: Attachment, position: int) -> _Fetched:
    data, media_type = _download(ctx, attachment)
    if media_type not in _IMAGES:
        raise Problem("senses.unsupported")
    # The provider may make out a damaged file that Pillow can't. Such a one is described, and goes no further.
    small = jpeg.as_jpeg(data, jpeg.FOR_A_MODEL)
    image = Image(small, "image/jpeg") if small else Image(data, media_type)
    memory = memory_of(ctx, "", part=photo_part(position)).but(described=True)
    return _Fetched(memory, attachment, image, is_decoded=small is not None)


def _transcript(ctx: ChatContext, attachment: Attachment) -> str:
    if attachment.kind != "audio":
        raise Problem("senses.unsupported")
    data, media_type = _download(ctx, attachment)
    with _as_a_problem(), Meter(ctx.app, ctx.payer, "audio") as meter:
        words = meter.transcribe(data, media_type, timeout=patience(ctx, meter))
    if not words:
        raise Problem("senses.failed")
    return words


def _download(ctx: ChatContext, attachment: Attachment) -> tuple[bytes, str]:
    if not ModelConfig.of(ctx.app.settings).has_chat:
        raise Problem("senses.no_model")
    try:
        return ctx.download(attachment, max_bytes=MOST_BYTES)
    except Blocked as blocked:
        too_large = blocked.obstacle is Obstacle.TOO_LARGE
        raise Problem("senses.too_large" if too_large else "senses.unavailable", megabytes=_MEGABYTES) from None
    except ChannelDown:
        if ctx.attempt.tries_left or attachment.kind != "image":
            raise
        raise Problem("senses.unavailable") from None  # The other photos, and the caption, still get their answer.


@contextmanager
def _as_a_problem() -> Iterator[None]:
    try:
        yield
    except NoModel:
        raise Problem("senses.no_model") from None
    except OverBudget:
        raise Problem("chat.over_budget") from None
    except ModelError:
        raise Problem("senses.failed") from None


@contextmanager
def _noting(troubles: list[Problem]) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        troubles.append(problem)
