"""/retry: the last answer again, in other words or at another length. The new one takes its place in the thread."""

from dataclasses import replace

from kodama.actions import WRITES, Caller, Effects, Response, action, cite, invoke
from kodama.chat import screening
from kodama.chat.attachments import Heard
from kodama.chat.consulting import back_then
from kodama.chat.context import ChatContext
from kodama.chat.focus import own_turns
from kodama.chat.keywords import keyword
from kodama.chat.recording import memory_of
from kodama.chat.scene import Redo, Style
from kodama.chat.speaking import speak
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Turn
from kodama.llm.config import ModelConfig
from kodama.memory import store
from kodama.messages.incoming import Kind
from kodama.texts import Problem

_STYLES: dict[str, Style] = {"shorter": "shorter", "longer": "longer"}


def retry(ctx: ChatContext, text: str) -> Response:
    return invoke(answer_again, ctx, _STYLES.get(keyword(text), "differently"))


def last_answered(ctx: ChatContext) -> Turn | None:
    """This person's last message, if a character answered it and nothing but requests has come since."""
    turn = next((turn for turn in own_turns(ctx) if not (turn.request or turn.overheard)), None)
    # The talk's last turn may have been with someone else's past self, which is kept apart.
    is_last = bool(ctx.turns) and ctx.talk.last_stamp <= ctx.turns[-1].stamp
    return turn if turn and turn.text and turn.replies and is_last else None


@action("characters.retry", WRITES, Caller.COMMAND)
def answer_again(ctx: ChatContext, style: Style) -> Response:
    if (turn := last_answered(ctx)) is None:
        raise Problem("cast.nothing_to_redo")
    if not ModelConfig.of(ctx.app.settings).has_chat:
        raise Problem("cast.redo_needs_a_model")
    screening.check_not_paused(ctx)
    speakers = tuple(dict.fromkeys(reply.speaker for reply in turn.replies))
    said = store.get_many(ctx.app, ctx.scope, turn.memories) or [memory_of(ctx, turn.text).but(id=turn.memories[0])]
    # A companion's tools have acted once already. The past self's only look.
    kind = Kind.MESSAGE if speakers == (PAST_SELF,) else Kind.TASK
    asked = replace(ctx.incoming, kind=kind, text=turn.text, message_id=said[0].source_id, quoted_id="", attachments=())
    then = replace(ctx, incoming=asked, turns=ctx.turns[: ctx.turns.index(turn)], talk=ctx.talk.but(cast=speakers))
    then = back_then(then, turn.as_of) if turn.as_of else then
    heard = Heard(turn.text, tuple(said), photos=turn.photos)
    spoken = speak(then, heard, turn.text, redo=Redo(turn.replies, style))
    if instead := screening.overrule(ctx, spoken.verdict):
        return instead
    if spoken.failed or not spoken.replies:
        trouble = tuple(bubble for bubble in spoken.response.bubbles if not bubble.name)
        return Response(bubbles=trouble) if trouble else ctx.tell("chat.model_busy")
    replies = tuple(it.but(outside=it.outside or turn.has_outside_text) for it in spoken.replies)
    redone = turn.but(replies=replies, removed=None)
    return Response(bubbles=spoken.response.bubbles) + cite(*replies) + Effects(turn=redone)
