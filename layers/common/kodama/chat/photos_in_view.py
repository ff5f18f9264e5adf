"""Which pictures a character sees: those of the message, and for a short while those of the turns before it.

No picture is stored for this. Each is fetched from the platform again, and only for a turn that the character may see.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from kodama.chat import jpeg
from kodama.chat.attachments import MOST_BYTES, Heard
from kodama.chat.context import ChatContext
from kodama.chat.scene import Picture, Scene
from kodama.conversation.turns import Photo
from kodama.log import log_failure
from kodama.messages.channel import Blocked, ChannelDown
from kodama.messages.incoming import Attachment
from kodama.texts import Problem

MOST_PICTURES = 4
FOR_TURNS = 3
FOR_AT_MOST = timedelta(minutes=15)


def with_pictures(ctx: ChatContext, scenes: Sequence[Scene], heard: Heard) -> list[Scene]:
    wanted = [dict(islice(_latest_first(ctx, scene, heard), MOST_PICTURES)) for scene in scenes]
    missing = list({photo for photos in wanted for photo in photos if photo.memory not in heard.jpegs})
    fetched = ctx.app.each(lambda photo: fetch_again(ctx, photo, jpeg.FOR_A_MODEL), missing)
    jpegs = {**heard.jpegs, **{photo.memory: data for photo, data in zip(missing, fetched, strict=True) if data}}
    is_outside = any(memory.described for memory in heard.memories)
    return [
        replace(
            scene,
            message_is_outside=scene.message_is_outside or is_outside,
            pictures=tuple(
                Picture(jpegs[photo.memory], sent) for photo, sent in photos.items() if photo.memory in jpegs
            ),
        )
        for scene, photos in zip(scenes, wanted, strict=True)
    ]


def fetch_again(ctx: ChatContext, photo: Photo, side: int) -> bytes | None:
    """As a JPEG. None if the platform no longer has it, or can't be reached."""
    try:
        data, _ = ctx.channel.download(Attachment("image", photo.ref), max_bytes=MOST_BYTES)
        return jpeg.as_jpeg(data, side)
    except (Blocked, ChannelDown, Problem) as error:
        log_failure("photo not fetched again", error, event=ctx.request)
        return None


def _latest_first(ctx: ChatContext, scene: Scene, heard: Heard) -> Iterator[tuple[Photo, datetime | None]]:
    """Each with the time of its turn. One that is quoted comes back for as long as its turn is loaded."""
    yield from ((photo, None) for photo in heard.photos)
    quoted = scene.quoted.memories if scene.quoted else ()
    for turn in ctx.turns:
        yield from ((photo, turn.time) for photo in turn.photos if photo.memory in quoted)
    for turn in reversed(scene.turns[-FOR_TURNS:]):
        if ctx.time - turn.time <= FOR_AT_MOST:
            yield from ((it, turn.time) for it in turn.photos if it.memory in turn.memories and it.memory not in quoted)
