"""From a model's words to a line of its log or a change to a note, with the checks that keep planted text out."""

import re
from typing import Literal

from kodama.chat import screening
from kodama.chat.tools.context import Declined, Report, ToolContext
from kodama.clipping import clipped
from kodama.guard.screen import Verdict
from kodama.life import words
from kodama.life.model import LogKind, Thought
from kodama.life.outside import cleaned
from kodama.life.vault.cards import Card
from kodama.life.vault.changes import Change

_FOREIGN_SHARE = 0.25
_REPEATED_SHARE = 0.5


def fit_to_keep(ctx: ToolContext, text: str, limit: int) -> str:
    text = unquoted(ctx, clipped(cleaned(text[: 2 * limit]), limit))
    if ctx.outside_text or ctx.brief.want:
        text = re.sub(r"[\[\]]", "", text)  # An open link can start a want, so no page may add one.
    # A date, a size or a score has no content word, and is kept if the person has just given it.
    says_something = words.content_words(text) or words.has_only_numbers_from(text, ctx.brief.subject)
    if not says_something or screening.judge(ctx, text) is not Verdict.OK:
        raise Declined("unfit")
    return text


def unquoted(ctx: ToolContext, text: str) -> str:
    return words.without_quotes(text, "\n".join(ctx.seen.unquotable))


def own_words(ctx: ToolContext, text: str, limit: int, *, title: str = "") -> str:
    """Text for something lasting: about the matter in hand, and not dictated by a stranger."""
    text = fit_to_keep(ctx, text, limit)
    used, subject = words.content_words(text), words.content_words(ctx.brief.subject)
    if not used:
        return text
    if subject.isdisjoint(used | words.content_words(title)):
        raise Declined("beside_the_point")
    foreign, repeated = (
        (used - subject) & words.content_words(*other) for other in (ctx.seen.outside, ctx.seen.replies)
    )
    if len(foreign) >= _FOREIGN_SHARE * len(used) or len(repeated) > _REPEATED_SHARE * len(used):
        raise Declined("dictated")
    return text


def log_entry(ctx: ToolContext, kind: LogKind, text: str) -> Report:
    origin, want = ctx.cited, ctx.brief.want
    line = Thought(
        time=ctx.time,
        kind=kind,
        text=text,
        topic=want.topic if want else "",
        outside=bool(want and want.stimulus.is_outside),
        sources=origin.sources,
        journal=origin.journal,
    )
    return ctx.writing(thoughts=(*ctx.work.writes.thoughts, line))


def note_change(
    ctx: ToolContext, kind: Literal["add", "replace", "delete"], title: str, text: str = "", card: Card | None = None
) -> Report:
    """Change the note on this card. With none, add to this work's own note."""
    writes, want, origin = ctx.work.writes, ctx.brief.want, ctx.cited
    event = f"{writes.event}-{len(writes.changes)}"
    change = Change(
        kind=kind,
        scope=card.scope if card else ctx.scope,
        event=event,
        time=ctx.time.astimezone(ctx.zone),
        title=title,
        path=card.path if card else "",
        id=want.id if want else event,
        section="research" if want or ctx.outside_text else "memory",
        text=text,
        urls=() if card else tuple(result.url for result in ctx.work.results),
        stimulus=f"{want.stimulus.kind} {want.stimulus.ref}" if want else "",
        sources=origin.sources,
        journal=origin.journal,
    )
    return ctx.writing(changes=(*writes.changes, change))
