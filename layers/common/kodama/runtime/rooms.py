"""Talk in a room: a call is answered, a conversation carries on, and the rest is overheard."""

from dataclasses import replace

from kodama.actions import Response
from kodama.chat.attention import leaving, may_carry_on, takes_it_up
from kodama.chat.context import ChatContext
from kodama.chat.names import is_for_us, named_in
from kodama.personas.library import PersonaLibrary
from kodama.runtime.converse import NotForUs, converse, overhear
from kodama.sources import voice


def in_a_room(ctx: ChatContext) -> Response:
    if is_for_us(ctx):
        return _attending(ctx, converse(ctx))
    if may_carry_on(ctx):
        uncalled = replace(ctx, uncalled=True)
        try:
            return _attending(uncalled, converse(uncalled))
        except NotForUs:
            return overhear(ctx) + leaving(ctx.talk.floor.after_passing())
    if ctx.talk.joins_in:
        from kodama.features.joining.tasks import consider

        return consider(ctx, overhear(ctx))
    return overhear(ctx)


def _attending(ctx: ChatContext, response: Response) -> Response:
    if ctx.offline or ctx.incoming.is_hidden or not response.bubbles:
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
