"""Telling a Character Card from a diary or a photo, which takes its bytes. Whoever handles it next reuses them."""

from kodama.chat.context import ChatContext
from kodama.messages.channel import Blocked
from kodama.messages.incoming import Attachment
from kodama.people.owner import is_owner


def cards_in(ctx: ChatContext) -> tuple[Attachment, ...]:
    """Call it only for someone who is served. Nothing that is sent in a room is downloaded."""
    return tuple(it for it in ctx.incoming.attachments if ctx.incoming.place.private and _is_a_card(ctx, it))


def _is_a_card(ctx: ChatContext, attachment: Attachment) -> bool:
    # Discord hands over a PNG untouched, as an image. LINE's photos have no type, and have lost any card.
    if attachment.kind != "file" and attachment.media_type not in ("image/png", "image/apng"):
        return False
    from kodama.personas.avatars import PNG_SIGNATURE
    from kodama.personas.cards.containers import FILE_BYTES
    from kodama.personas.cards.recognising import is_a_card

    try:
        data, _ = ctx.download(attachment, max_bytes=FILE_BYTES)
    except Blocked:
        return attachment.label.lower().endswith(".charx")  # Whoever handles it says what went wrong.
    # The how-to says to send a card as a file. If it has been stripped on its way, the card's reader says so.
    was_meant_as_one = attachment.kind == "file" and data.startswith(PNG_SIGNATURE) and is_owner(ctx.app, ctx.person)
    return was_meant_as_one or is_a_card(data, attachment.label)
