"""Photos that are sent together share one answer.

LINE sends each as an event of its own, in any order, and one may never come. So a photo waits in the conversation's
state, as its id alone, for the message that completes its set or asks about it. A task answers it if none does.
"""

from dataclasses import replace
from datetime import timedelta

from kodama.actions import Effects, Response, after_send
from kodama.chat.context import ChatContext
from kodama.chat.recording import PHOTO, memory_id
from kodama.conversation.receipts import Step
from kodama.conversation.talk import Setting, WaitingPhoto, change_talk
from kodama.memory.forgettings import forgotten_among
from kodama.messages.incoming import Attachment, Incoming, Kind, PhotoSet

TASK = "photos"
PATIENCE = timedelta(seconds=14)
"""Since the latest photo. The rest of its reply token's minute is for the answer."""
# A FIFO queue can't delay one message, and whatever comes meanwhile waits behind the task, so it naps briefly and
# queues itself again. Lambda would cut that chain at 16.
_NAP_SECONDS = 2
# By then its task has gone to the dead letters, and whatever failed that must not fail every later message.
_GIVEN_UP_AFTER = timedelta(minutes=5)


def must_wait(ctx: ChatContext) -> bool:
    """Whether this is a photo that another message's answer will cover."""
    incoming = ctx.incoming
    if ctx.offline or not incoming.is_a_bare_photo or not ctx.place.private:
        return False
    return incoming.is_answered_later or _lacks_a_photo([*_waiting(ctx), _as_waiting(ctx)])


def more_are_coming(ctx: ChatContext) -> bool:
    waiting = _waiting(ctx)
    return bool(waiting) and _lacks_a_photo(waiting) and ctx.app.now() - waiting[-1].since < PATIENCE


def hold(ctx: ChatContext) -> Response:
    photo, incoming = _as_waiting(ctx), ctx.incoming

    def with_it(photos: tuple[WaitingPhoto, ...]) -> tuple[WaitingPhoto, ...]:
        return (*(other for other in photos if other.message != photo.message), photo)

    with ctx.typing():
        # The task first, so that no photo is ever waiting without one. It runs only after this event.
        _look_again(ctx, replace(incoming, kind=Kind.TASK, task=TASK, attachments=()), incoming.id, 0)
        change_talk(ctx.app, ctx.place, lambda talk: talk.but(photos=with_it(talk.photos)))
    return Response(no_push=True)  # This leaves a receipt, so that a redelivery doesn't wait a second time.


def take(ctx: ChatContext, *, however_old: bool = False) -> tuple[list[Incoming], Effects]:
    """The waiting photos that have not been unsent or answered, and the step that ends their wait."""
    if not (waiting := {memory_id(ctx.place, it.message, PHOTO): it for it in _waiting(ctx, however_old=however_old)}):
        return [], Effects()
    gone = forgotten_among(ctx.app, ctx.scope, waiting) | {memory for turn in ctx.turns for memory in turn.memories}
    messages = [_as_a_message(ctx, photo) for memory, photo in waiting.items() if memory not in gone]
    return messages, end_wait.later(messages=" ".join(photo.message for photo in waiting.values()))


def when_overdue(ctx: ChatContext) -> ChatContext | None:
    """For the task: the context to answer in, once it is time. Each photo has a task, and the latest one's counts."""
    task = ctx.incoming
    if not (photo := next((it for it in ctx.talk.photos if it.message == task.message_id), None)):
        return None
    was = photo.setting
    then = replace(ctx, talk=ctx.talk.but(cast=was.cast, mode=was.mode), person=ctx.person.but(privacy=was.privacy))
    if photo != _waiting(then, however_old=True)[-1]:
        return None
    if ctx.app.now() - photo.since < PATIENCE:
        ctx.app.host.clock.sleep(_NAP_SECONDS)
        _look_again(ctx, task, task.arguments["event"], int(task.arguments["naps"]) + 1)
        return None
    return replace(then, incoming=replace(task, kind=Kind.MESSAGE, task="", arguments={}))


@after_send(Step.END_PHOTOS_WAIT)
def end_wait(ctx: ChatContext, messages: str) -> None:
    over = messages.split()
    change_talk(ctx.app, ctx.place, lambda it: it.but(photos=tuple(p for p in it.photos if p.message not in over)))


def _look_again(ctx: ChatContext, task: Incoming, event: str, naps: int) -> None:
    ctx.app.queue.send(replace(task, id=f"{event}-{TASK}{naps}", arguments={"event": event, "naps": str(naps)}))


def _waiting(ctx: ChatContext, *, however_old: bool = False) -> list[WaitingPhoto]:
    """A photo for the journal must not be answered by a companion who was called in just after it."""
    here = (photo for photo in ctx.talk.photos if photo.setting == _setting(ctx))
    return [photo for photo in here if however_old or ctx.app.now() - photo.since < _GIVEN_UP_AFTER]


def _setting(ctx: ChatContext) -> Setting:
    return Setting(cast=ctx.talk.cast, mode=ctx.talk.mode, privacy=ctx.privacy)


def _lacks_a_photo(photos: list[WaitingPhoto]) -> bool:
    sets = [it.set for it in photos if it.set]
    return any(len({other.index for other in sets if other.id == one.id}) < one.total for one in sets)


def _as_waiting(ctx: ChatContext) -> WaitingPhoto:
    incoming = ctx.incoming
    return WaitingPhoto(
        message=incoming.message_id,
        ref=incoming.attachments[0].ref,
        time=incoming.time,
        since=ctx.app.now(),
        set=PhotoSet.of(incoming),
        setting=_setting(ctx),
    )


def _as_a_message(ctx: ChatContext, photo: WaitingPhoto) -> Incoming:
    return Incoming(
        photo.message,
        Kind.MESSAGE,
        ctx.place,
        photo.time,
        message_id=photo.message,
        attachments=(Attachment("image", photo.ref),),
        arguments=photo.set.as_arguments() if photo.set else {},
    )
