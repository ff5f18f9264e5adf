"""An action is one thing that can be done, with no parsing or wording in it. `invoke` is the only way to run one."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from kodama.actions.context import Caller, Context
from kodama.actions.result import Result
from kodama.texts import Problem

C = TypeVar("C", bound=Context)
P = ParamSpec("P")
T = TypeVar("T")


class Risk(Enum):
    READS = auto()
    WRITES = auto()
    DESTROYS = auto()


READS, WRITES, DESTROYS = Risk


class NeedsAButton(Exception):
    """Words are not enough for this. It is done when the person presses a button."""


@dataclass(frozen=True)
class Action(Generic[C, P, T]):
    name: str
    run: Callable[Concatenate[C, P], T]
    risk: Risk
    callers: Caller
    private: bool
    """It works only in a private chat."""
    unpaired: bool
    """It works for someone who isn't served, as pairing must."""
    after_outside_text: bool
    """It is harmless even if a stranger's words chose its arguments."""
    by_button: bool
    """It changes who may see what, or can't be wholly undone."""

    @cached_property
    def arguments(self) -> type[BaseModel]:
        """The function's parameters after the context, as a model that validates them and gives their schema."""
        _, *parameters = inspect.signature(self.run).parameters.values()
        fields: Any = {it.name: (it.annotation, ... if it.default is it.empty else it.default) for it in parameters}
        model: type[BaseModel] = create_model(self.name, __config__=ConfigDict(validate_by_name=True), **fields)
        return model

    def permits(self, ctx: Context) -> bool:
        return (
            ctx.caller in self.callers
            and (ctx.place.private or not self.private)
            and (ctx.caller in Caller.OWNER or ctx.served or (self.unpaired and not ctx.person.blocked))
            and (self.after_outside_text or not ctx.outside_text or ctx.in_words)
            and not (ctx.caller is Caller.MODEL and self.risk is DESTROYS)
            and (ctx.caller is not Caller.MCP or self._permits_an_assistant(ctx))
        )

    def needs_a_button(self, ctx: Context) -> bool:
        return ctx.in_words and (self.risk is DESTROYS or self.by_button or (self.risk is WRITES and ctx.outside_text))

    def _permits_an_assistant(self, ctx: Context) -> bool:
        is_safe = self.risk is READS or (self.risk is WRITES and ctx.writes_allowed)
        return is_safe and ctx.place.private and ctx.served


def action(
    name: str,
    risk: Risk,
    callers: Caller = Caller.PERSON,
    *,
    private: bool = False,
    unpaired: bool = False,
    after_outside_text: bool = False,
    by_button: bool = False,
) -> Callable[[Callable[Concatenate[C, P], T]], Action[C, P, T]]:
    return lambda run: Action(name, run, risk, callers, private, unpaired, after_outside_text, by_button)


def invoke(action: Action[C, P, T], ctx: C, /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Authorise, validate and run. Raises Problem for whatever the asker can put right, and NeedsAButton."""
    if not action.permits(ctx):
        raise Problem("chat.not_allowed")
    if action.needs_a_button(ctx):
        raise NeedsAButton
    try:
        given = action.arguments.model_validate(dict(zip(action.arguments.model_fields, args, strict=False)) | kwargs)
    except ValidationError as error:
        raise Problem("chat.bad_argument", name=error.errors()[0]["loc"][0]) from None
    run: Callable[..., T] = action.run
    result = run(ctx, **dict(given))
    if isinstance(result, Result) and ctx.caller in Caller.OWNER | Caller.WEB | Caller.MCP:
        # Outside a chat there is no send to wait for.
        for after, arguments in result.effects.after_send:
            after.run(ctx, **arguments)
    return result
