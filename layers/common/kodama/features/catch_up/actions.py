"""Writing the digest. All of it is other people's words, so the model gets no tools and can propose nothing."""

from dataclasses import dataclass

from pydantic import BaseModel

from kodama.actions import READS, Caller, Result, action, cite
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.chat.polish import polished
from kodama.clipping import quoted
from kodama.features.catch_up.missed import Missed, missed_by
from kodama.guard.screen import Verdict
from kodama.llm.errors import ModelError, NoModel
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.log import log_failure
from kodama.personas.library import PersonaLibrary
from kodama.personas.templates import fill
from kodama.provenance import Provenance
from kodama.texts import Problem

_MAX_CHARS = 600
_A_LINE = 200
_FEWEST_LINES = 4
"""Fewer are quicker to read than a digest of them."""
_LEAST_SECONDS = 3


class Digest(BaseModel):
    digest: str


@dataclass(frozen=True)
class CatchUp:
    missed: Missed
    digest: str
    """Empty if no model wrote one."""


@action("catch_up.digest", READS, Caller.COMMAND)
def catch_up(ctx: ChatContext) -> Result[CatchUp]:
    if ctx.place.private:
        raise Problem("catch_up.where")
    missed = missed_by(ctx)
    provenance = ctx.provenance(*(day.cited for day in missed.days), *(line.cited for line in missed.lines))
    is_worth_it = (missed.days or len(missed.lines) >= _FEWEST_LINES) and not screening.is_paused(ctx)
    digest = _write(ctx, missed, provenance) if is_worth_it else ""
    return Result(CatchUp(missed, digest), cite(provenance.cited if digest else provenance.read))


def _write(ctx: ChatContext, missed: Missed, provenance: Provenance) -> str:
    task = fill(ctx.app.shared(PersonaLibrary).template("catch_up", ctx.language), max_chars=_MAX_CHARS)
    lines = [ctx.say("catch_up.day", day=ctx.day(day.time), text=quoted(day.text)) for day in missed.days]
    for line in missed.lines:
        name = quoted(line.name or ctx.say("catch_up.someone"), 40)
        lines.append(f"[{ctx.stamp(line.time)}] {name}: {quoted(line.text, _A_LINE)}")
    prompt = [Message("system", task), Message("user", "\n".join(lines))]
    try:
        with Meter(ctx.app, ctx.payer, "chat") as meter, ctx.typing():
            left = ctx.seconds_left(for_ticket=not meter.config.timeout_is_set)
            timeout = min(meter.config.timeout, max(_LEAST_SECONDS, left))
            written = meter.ask(prompt, Digest, provenance, timeout=timeout, max_tokens=2 * _MAX_CHARS).digest
    except ModelError as error:
        if not isinstance(error, NoModel):
            log_failure("no digest", error, event=ctx.request)
        return ""
    digest = polished(written, speaker="Kodama", max_chars=_MAX_CHARS, markdown=ctx.channel.abilities.markdown)
    return "" if screening.judge(ctx, digest) is Verdict.REFUSE else digest
