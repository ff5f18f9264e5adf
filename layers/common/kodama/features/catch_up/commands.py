"""/catchup."""

from collections.abc import Iterator

from kodama.actions import Context, Response, invoke, respond
from kodama.chat.context import ChatContext, Handlers
from kodama.clipping import clipped
from kodama.features.catch_up import actions
from kodama.features.catch_up.missed import Missed
from kodama.people.model import Privacy

_QUOTED = 8
_A_QUOTE = 120


def catch_up(ctx: ChatContext, _: str) -> Response:
    found = invoke(actions.catch_up, ctx)
    missed = found.value.missed
    if not (missed.lines or missed.days):
        if ctx.room and ctx.room.privacy is Privacy.OFF:
            return ctx.tell("catch_up.nothing_kept", ctx.button("privacy.button", "/privacy"))
        return ctx.tell("catch_up.nothing_since" if missed.since else "catch_up.nothing")
    heading = ctx.say("catch_up.since", when=ctx.stamp(missed.since)) if missed.since else ctx.say("catch_up.lately")
    body = [found.value.digest] if found.value.digest else _excerpts(ctx, missed)
    return respond("\n".join((heading, *body))) + found.effects


def _excerpts(ctx: Context, missed: Missed) -> Iterator[str]:
    """With no digest: the longest lines, which tend to say the most, in the order in which they were said."""
    yield from (ctx.say("catch_up.day", day=ctx.day(day.time), text=day.text) for day in missed.days)
    longest = sorted(missed.lines, key=lambda line: (min(len(line.text), _A_QUOTE), line.time))[-_QUOTED:]
    for line in sorted(longest, key=lambda line: line.time):
        name, text = clipped(line.name, 40) or ctx.say("catch_up.someone"), " ".join(line.text.split())
        yield ctx.say("catch_up.quote", name=name, text=clipped(text, _A_QUOTE))
    if more := len(missed.lines) - len(longest):
        yield ctx.say("catch_up.more", count=more)


HANDLERS: Handlers = {"catchup": catch_up}
