"""The actions that a model may be offered, by the name that it uses, and the schema that offers them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field, create_model

from kodama.actions import READS, Action
from kodama.chat.tools import looking, lookups, mind, notes
from kodama.chat.tools.context import Report, ToolContext
from kodama.chat.tools.web_search import has_search
from kodama.people.model import Privacy
from kodama.texts import Language, say

R = TypeVar("R", bound=BaseModel)


@dataclass(frozen=True)
class Tool:
    action: Action[ToolContext, ..., Report]
    when: Callable[[ToolContext], object] = lambda _: True
    """Whether there is any use for it here."""
    output_chars: int = 0
    of_the_past_self: bool = False
    """The past self has these and no others: it knows only the record."""

    def is_offered(self, ctx: ToolContext) -> bool:
        may_store = self.action.risk is READS or ctx.privacy is not Privacy.OFF
        is_theirs = self.of_the_past_self == ctx.is_past_self
        return is_theirs and may_store and self.action.permits(ctx) and bool(self.when(ctx))


def _looking(action: Action[ToolContext, ..., Report]) -> Tool:
    return Tool(action, lambda ctx: ctx.scene and ctx.scene.sight, 2 * looking.ROOM, of_the_past_self=True)


TOOLS = {
    "look_for": _looking(looking.search),
    "survey": _looking(looking.count),
    "read_period": _looking(looking.read_period),
    "read_entry": _looking(looking.read_entry),
    "search": Tool(lookups.search_web, lambda ctx: has_search(ctx.app), 2400),
    "recall": Tool(lookups.recall, output_chars=1800),
    "read_channel": Tool(lookups.read_channel, lookups.can_read_channel, 4000),
    "find_notes": Tool(notes.find_notes, lambda ctx: ctx.brief.cards, 1500),
    "read_note": Tool(notes.read_note, lambda ctx: ctx.brief.cards, 2400),
    # Research writes its note when the step is over.
    "write_note": Tool(
        notes.write_note, lambda ctx: not ctx.brief.research and (ctx.work.results or not ctx.outside_text)
    ),
    "edit_note": Tool(notes.edit_note, lambda ctx: not ctx.brief.research and ctx.brief.cards),
    "delete_note": Tool(notes.delete_note, lambda ctx: not ctx.brief.research and ctx.brief.cards),
    "think": Tool(mind.think),
    "wish": Tool(mind.wish_for_feature),
    "feel": Tool(mind.feel, lambda ctx: ctx.brief.research),
    "propose": Tool(mind.propose_message, lambda ctx: ctx.brief.research),
    "complete": Tool(mind.ending("complete"), lambda ctx: ctx.brief.research),
    "abandon": Tool(mind.ending("abandon"), lambda ctx: ctx.brief.research),
    "rest": Tool(mind.ending("rest"), lambda ctx: ctx.brief.research),
}


def offering(result: type[R], ctx: ToolContext) -> type[R]:
    """`result`, with a last field for the tools that are offered here."""
    names = tuple(name for name, tool in TOOLS.items() if tool.is_offered(ctx))
    offered: type[R] = _offering(result, names, ctx.language) if names else result
    return offered


@lru_cache(maxsize=64)
def _offering(result: type[BaseModel], names: tuple[str, ...], language: Language) -> Any:
    # A model that can't leave a list empty takes the first choice, so that one does nothing.
    choices: Any = Literal[("none", *names)]
    act = create_model("Act", do=(choices, ...), what=(str, ""), text=(str, ""))
    lead = "life.actions_in_chat" if "reply" in result.model_fields else "life.actions_in_research"
    lead = "life.actions_in_looking" if TOOLS[names[0]].of_the_past_self else lead
    guide = " ".join((say(language, lead), *(f"{name}: {say(language, f'life.do_{name}')}" for name in names)))
    acts: Any = list.__class_getitem__(act)
    return create_model(result.__name__, __base__=result, actions=(acts, Field([], description=guide)))
