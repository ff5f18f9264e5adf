"""The loop that chat and research share: ask, run the tools, show what they found, and ask again."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from pydantic import BaseModel

from kodama.actions import Context, invoke
from kodama.aws.errors import ServiceDown
from kodama.chat.life_lines import section, within
from kodama.chat.tools.context import Declined, Report, ToolContext
from kodama.chat.tools.table import TOOLS, offering
from kodama.llm.prompt import Message, estimate_prompt
from kodama.log import log_failure, logger
from kodama.texts import Problem

R = TypeVar("R", bound=BaseModel)
MAX_ITERATIONS = 20
_USES_AN_ANSWER = 3
_FRUITLESS_ROUNDS = 2
_LEAST_SECONDS = 3


def answers(
    ctx: ToolContext,
    result: type[R],
    ask: Callable[[ToolContext, type[R], Sequence[Message]], R],
    *,
    call_tokens: int,
    budget: int,
    most_calls: int = MAX_ITERATIONS,
) -> Iterator[tuple[R, ToolContext]]:
    """Each answer, with the context after its tools have run. It asks again only while there is news and room.

    `call_tokens` is the most that a call can cost before any findings are added to it. Raises ModelError.
    """
    findings: list[Message] = []
    done: set[tuple[str, str, str]] = set()
    fruitless = 0
    for calls_left in reversed(range(most_calls)):
        budget -= call_tokens + estimate_prompt(findings)
        answer, ctx = ask(ctx, offering(result, ctx), findings), ctx.having_asked()
        uses = [(use.do, use.what, use.text) for use in getattr(answer, "actions", ()) if use.do != "none"]
        # Nobody would read what the last answer looks up.
        uses = [use for use in uses if calls_left or not TOOLS[use[0]].output_chars]
        fresh = [use for use in dict.fromkeys(uses) if use not in done][:_USES_AN_ANSWER]
        done.update(fresh)
        found = {}
        # What only writes goes first: it was decided before any of these reads, and they may rule it out.
        for name, what, text in sorted(fresh, key=lambda use: (bool(TOOLS[use[0]].output_chars), use[0] != "search")):
            report = use_tool(ctx, name, what=what, text=text)
            ctx = ctx.after(report)
            if report.lines is not None:
                found[name, what, text] = within(TOOLS[name].output_chars, report.lines, str)
        yield answer, ctx
        if not found or ctx.work.outcome or fruitless == _FRUITLESS_ROUNDS or ctx.seconds_left < _LEAST_SECONDS:
            return
        fruitless += not any(found.values())
        then = "go_on" if not ctx.is_past_self else "look_on" if calls_left > 1 else "look_no_more"
        findings += _as_data(ctx, found, ctx.say(f"life.{then}"))
        if call_tokens + estimate_prompt(findings) > budget:
            return


def use_tool(ctx: ToolContext, name: str, **arguments: str) -> Report:
    """A tool that is not offered here, or whose arguments make no sense, does nothing."""
    if not TOOLS[name].is_offered(ctx):
        return Report()
    try:
        return invoke(TOOLS[name].action, ctx, **{key: it.strip() for key, it in arguments.items() if it.strip()})
    except (Declined, Problem) as error:
        cause = error.args[0]
        logger.info("action declined", extra={"action": name, "cause": cause})
        return Report(replace(ctx.work, declined=ctx.work.declined | {(name, cause)}))
    except ServiceDown as error:
        log_failure("action failed", error, action=name)
        return Report()


def _as_data(ctx: Context, found: dict[tuple[str, str, str], list[str]], then: str) -> list[Message]:
    uses = ({"do": name, "what": what[:120], "text": text[:120]} for name, what, text in found)
    asked = {"actions": [{field: value for field, value in use.items() if value} for use in uses]}
    lines = [line for (name, *_), lines in found.items() for line in (f"{name}:", *(lines or ["-"]))]
    text = f"{section(ctx.language, 'found', lines)}\n\n{then}"
    return [Message("assistant", json.dumps(asked, ensure_ascii=False)), Message("user", text)]
