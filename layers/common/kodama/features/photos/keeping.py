"""Keeping the picture of a photo that has just become part of the journal, or offering once to do so."""

from collections.abc import Iterable, Sequence

from kodama.actions import Context, Effects, Response, after_send
from kodama.aws.errors import BucketDown
from kodama.chat import jpeg, screening
from kodama.chat.context import ChatContext
from kodama.chat.photos_in_view import fetch_again
from kodama.conversation.receipts import Step
from kodama.conversation.turns import Photo
from kodama.log import log_failure
from kodama.memory import photos
from kodama.memory.model import Memory
from kodama.people.directory import prefer


def keep_or_offer(ctx: ChatContext, sent: Sequence[Photo], response: Response) -> Response:
    """What is to be added to the answer to these photos."""
    keeping = keep_later(sent, response.memories)
    if ctx.person.keeps_photos:
        return Response() + keeping
    steps = [step for step, _ in response.after_send]
    is_uneasy = (
        screening.needs_gentleness(ctx) or screening.begin_gentleness in steps or screening.count_refusal in steps
    )
    if ctx.person.knows_of_kept_photos or is_uneasy or ctx.offline or not (keeping.after_send and response.bubbles):
        return Response()
    return ctx.tell("photos.offer", ctx.button("photos.on_button", "/photos on")) + note_offered.later()


def keep_later(sent: Iterable[Photo], memories: Iterable[Memory]) -> Effects:
    """After the send, so that the answer doesn't wait for it."""
    lasting = {memory.id for memory in memories if photos.may_be_kept(memory)}
    return sum((keep_photo.later(memory=it.memory, ref=it.ref) for it in sent if it.memory in lasting), Effects())


@after_send(Step.KEEP_PHOTO)
def keep_photo(ctx: ChatContext, memory: str, ref: str) -> None:
    # An earlier try may have stored it and died, just as it was being forgotten.
    if photos.purge_if_forgotten(ctx.app, ctx.scope, memory):
        return
    if picture := fetch_again(ctx, Photo(memory=memory, ref=ref), jpeg.TO_KEEP):
        try:
            photos.keep(ctx.app, ctx.scope, memory, picture)
        except BucketDown as error:
            if ctx.attempt.tries_left:
                raise
            log_failure("photo not kept", error, event=ctx.request)


@after_send(Step.NOTE_PHOTOS_OFFERED)
def note_offered(ctx: Context) -> None:
    prefer(ctx.app, ctx.person, knows_of_kept_photos=True)
