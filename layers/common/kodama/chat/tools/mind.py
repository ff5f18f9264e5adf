"""Tools for the character's own state: its thoughts, feelings, wishes and plan."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from kodama.actions import WRITES, Action, Caller, action
from kodama.chat.tools.context import Report, Text, ToolContext
from kodama.chat.tools.drafting import log_entry, own_words
from kodama.conversation.friend_book import Meeting
from kodama.life.model import Wish

_LINE_CHARS = 200


@action("tools.think", WRITES, Caller.MODEL, private=True)
def think(ctx: ToolContext, text: Text) -> Report:
    if any(line.kind == "thought" for line in ctx.work.writes.thoughts):
        return Report()
    return log_entry(ctx, "thought", own_words(ctx, text, _LINE_CHARS))


@action("tools.wish", WRITES, Caller.MODEL, private=True)
def wish_for_feature(ctx: ToolContext, text: Text) -> Report:
    wish = Wish(character=ctx.work.writes.character, time=ctx.time, text=own_words(ctx, text, _LINE_CHARS))
    return ctx.writing(wishes=(wish.but(**dict(ctx.cited)),))


@action("tools.feel", WRITES, Caller.MODEL, private=True)
def feel(
    ctx: ToolContext,
    feeling: Annotated[Literal["mood", "affinity"], Field(alias="what")],
    step: Annotated[int, Field(alias="text", ge=-2, le=2)],
) -> Report:
    """For research. In chat, mood and affinity are fields of every answer."""
    writes = ctx.work.writes
    about = writes.character if feeling == "mood" else ctx.person.id
    meeting = Meeting(realm=ctx.scope, about=about, character=writes.character, event=writes.event, time=ctx.time)
    return ctx.writing(feelings=(*writes.feelings, meeting.but(**{feeling: step})))


@action("tools.propose", WRITES, Caller.MODEL, private=True)
def propose_message(ctx: ToolContext) -> Report:
    """Used before the web is read, so no page can bring a message about. Code and manners decide the rest."""
    return Report(replace(ctx.work, to_tell=True))


def ending(outcome: Literal["complete", "abandon", "rest"]) -> Action[ToolContext, [], Report]:
    """The tool that ends a step of research in this way."""

    @action(f"tools.{outcome}", WRITES, Caller.MODEL, private=True)
    def end(ctx: ToolContext) -> Report:
        return Report(replace(ctx.work, outcome=outcome))

    return end
