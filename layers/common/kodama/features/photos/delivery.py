"""Getting an answer's pictures ready, just before it is sent. Whatever goes wrong here, the text goes out."""

from collections.abc import Sequence
from datetime import timedelta

from kodama.aws import photo_files
from kodama.chat.context import ChatContext
from kodama.log import log_failure
from kodama.memory import photos
from kodama.messages.outgoing import KeptPhoto, Picture

# A phone fetches the picture only when the chat is opened, which for a ritual may be in the evening.
LINK_LIFE = timedelta(hours=22)


def pictures_for(ctx: ChatContext, wanted: Sequence[KeptPhoto]) -> tuple[Picture, ...]:
    app, way = ctx.app, ctx.channel.abilities.pictures_by

    def ready(photo: KeptPhoto) -> Picture | None:
        try:
            if way == "link":
                path = photo_files.new_link(app.bucket, photo.scope, photo.memory, app.now() + LINK_LIFE)
                return Picture(url=f"{app.settings.get('KODAMA_PUBLIC_URL').rstrip('/')}/{path}")
            jpeg = photos.read(app, photo.scope, photo.memory)
        except Exception as error:
            log_failure("no picture", error, event=ctx.request)
            return None
        return Picture(jpeg=jpeg) if jpeg else None

    return tuple(filter(None, app.each(ready, wanted))) if way else ()
