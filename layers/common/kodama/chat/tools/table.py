"""Every action by name, and the schema that offers some of them to a model."""

from functools import lru_cache
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field, create_model

from kodama.chat.tools import lookups as looking
from kodama.chat.tools import mind as minding
from kodama.chat.tools import notes as noting
from kodama.chat.tools.context import Desk
from kodama.chat.tools.tool import Action
from kodama.texts import Language, say

R = TypeVar("R", bound=BaseModel)

ACTIONS: dict[str, type[Action]] = {
    "search": looking.SearchWeb,
    "recall": looking.SearchMemories,
    "read_channel": looking.ReadChannel,
    "find_notes": noting.SearchNotes,
    "read_note": noting.ReadNote,
    "write_note": noting.WriteNote,
    "edit_note": noting.EditNote,
    "delete_note": noting.DeleteNote,
    "think": minding.Think,
    "wish": minding.AskForFeature,
    "feel": minding.Feel,
    "propose": minding.ProposeMessage,
    "complete": minding.CompleteStep,
    "abandon": minding.AbandonPlan,
    "rest": minding.Rest,
}


def allowed(desk: Desk) -> tuple[str, ...]:
    return tuple(name for name, action in ACTIONS.items() if action.is_allowed(desk))


def offering(result: type[R], names: tuple[str, ...], language: Language) -> type[R]:
    """`result`, with a last field for these actions."""
    offered: type[R] = _offering(result, names, language) if names else result
    return offered


@lru_cache(maxsize=64)
def _offering(result: type[BaseModel], names: tuple[str, ...], language: Language) -> Any:
    # A model that can't leave a list empty takes the first choice, so that one does nothing.
    choices: Any = Literal[("none", *names)]
    act = create_model("Act", do=(choices, ...), what=(str, ""), text=(str, ""))
    lead = "life.actions_in_chat" if "reply" in result.model_fields else "life.actions_in_research"
    guide = " ".join((say(language, lead), *(f"{name}: {say(language, f'life.do_{name}')}" for name in names)))
    acts: Any = list.__class_getitem__(act)
    return create_model(result.__name__, __base__=result, actions=(acts, Field([], description=guide)))
