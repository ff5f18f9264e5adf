"""Talk in a room: a call is answered, a conversation carries on, and the rest is overheard."""

from dataclasses import replace

from kodama.actions import Response
from kodama.chat.attention import leaving, may_carry_on, note_floor, takes_it_up
from kodama.chat.context import ChatContext
from kodama.chat.names import is_for_us, named_in
from kodama.people.model import Privacy
from kodama.personas.library import PersonaLibrary
from kodama.requests.phrases import read_requests
from kodama.runtime.converse import NotForUs, converse, overhear
from kodama.sources import voice


def in_a_room(ctx: ChatContext) -> Response:
    if is_for_us(ctx) or _asks_to_catch_up(ctx):
        return _attending(ctx, converse(ctx))
    if may_carry_on(ctx):
        uncalled = replace(ctx, uncalled=True)
        try:
            return _attending(uncalled, converse(uncalled))
        except NotForUs:
            return overhear(ctx) + leaving(ctx.talk.floor.after_passing())
    overheard = overhear(ctx)
    if ctx.privacy is Privacy.OFF and ctx.talk.floor.is_open(ctx.time):
        return overheard + leaving(ctx.talk.floor.after_passing())  # No turn will show that it came between.
    if ctx.talk.joins_in:
        from kodama.features.joining.tasks import consider

        return consider(ctx, overheard)
    return overheard


def _asks_to_catch_up(ctx: ChatContext) -> bool:
    """Where characters may join in, "what did I miss?" needs no name."""
    return ctx.talk.joins_in and [asked.do for asked in read_requests(ctx.incoming.text)] == ["catch_up"]


def _attending(ctx: ChatContext, response: Response) -> Response:
    was_told_to_stop = any(step is note_floor for step, _ in response.after_send)
    if ctx.offline or ctx.incoming.is_hidden or was_told_to_stop or not response.bubbles:
        return response
    spoke = [bubble.speaker for bubble in response.bubbles if bubble.speaker in ctx.talk.cast]
    # Where only code answered, the talk is still with whoever was named.
    named = named_in(ctx.incoming.text, ctx.app.shared(PersonaLibrary), ctx.talk.cast)
    speakers = tuple(dict.fromkeys(spoke or named or (ctx.talk.floor.speakers if ctx.uncalled else ())))
    partner = voice(ctx.place.conversation, ctx.person.id)
    called = not ctx.uncalled
    floor = ctx.talk.floor.after_answering(
        partner, speakers, ctx.app.now(), called=called, taken_up=called or takes_it_up(ctx)
    )
    return response + leaving(floor)
