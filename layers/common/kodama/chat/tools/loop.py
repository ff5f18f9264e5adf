"""The loop that chat and research share: ask, run the actions, show what they found, and ask again."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from kodama.aws.errors import ServiceDown
from kodama.chat.life_lines import section, within
from kodama.chat.tools.context import Declined, Desk
from kodama.chat.tools.table import ACTIONS, allowed, offering
from kodama.llm.prompt import Message, estimate_prompt
from kodama.log import log_failure, logger

R = TypeVar("R", bound=BaseModel)

MAX_ITERATIONS = 20
_ACTIONS_AN_ANSWER = 3
_FRUITLESS_ROUNDS = 2
_LEAST_SECONDS = 3


def answers(
    desk: Desk, result: type[R], ask: Callable[[type[R], Sequence[Message]], R], *, call_tokens: int, budget: int
) -> Iterator[R]:
    """Each answer, once its actions have run. The first is always asked for; more only while there is news and room.

    `call_tokens` is the most that a call can cost before any findings are added to it. Raises ModelError.
    """
    findings: list[Message] = []
    done: set[tuple[str, str, str]] = set()
    fruitless = 0
    for _ in range(MAX_ITERATIONS):
        budget -= call_tokens + estimate_prompt(findings)
        answer = ask(offering(result, allowed(desk), desk.person.language), findings)
        acts = [(act.do, act.what, act.text) for act in getattr(answer, "actions", ()) if act.do != "none"]
        fresh = [act for act in dict.fromkeys(acts) if act not in done][:_ACTIONS_AN_ANSWER]
        done.update(fresh)
        reports = _run_all(desk, fresh)
        yield answer
        if not reports or desk.outcome or fruitless == _FRUITLESS_ROUNDS or desk.seconds_left < _LEAST_SECONDS:
            return
        fruitless += not any(reports.values())
        findings += _as_data(desk, reports)
        if call_tokens + estimate_prompt(findings) > budget:
            return


def _run_all(desk: Desk, acts: Sequence[tuple[str, str, str]]) -> dict[tuple[str, str], list[str]]:
    """What only writes goes first: it was decided before any of these reads, and they may rule it out."""
    reports = {}
    for name, what, text in sorted(acts, key=lambda act: (bool(ACTIONS[act[0]].output_chars), act[0] != "search")):
        if (lines := run_action(desk, name, what=what, text=text)) is not None:
            reports[name, what or text] = lines
    return reports


def run_action(desk: Desk, name: str, **arguments: Any) -> list[str] | None:
    """None if there is nothing for the model to read, as when the action is not allowed or makes no sense."""
    action = ACTIONS[name]
    if not action.is_allowed(desk):
        return None
    try:
        given = {field: value.strip() for field, value in arguments.items() if value.strip()}
        lines = action.model_validate(given).run(desk)
    except (Declined, ValidationError) as error:
        cause = str(error) if isinstance(error, Declined) else "arguments"
        desk.declined.add(name)
        logger.info("action declined", extra={"action": name, "cause": cause})
        return None
    except ServiceDown as error:
        log_failure("action failed", error, action=name)
        return None
    return None if lines is None else within(action.output_chars, lines, str)


def _as_data(desk: Desk, reports: dict[tuple[str, str], list[str]]) -> list[Message]:
    asked = {"actions": [{"do": name, "what": what[:120]} for name, what in reports]}
    found = [line for (name, _), lines in reports.items() for line in (f"{name}:", *(lines or ["-"]))]
    text = f"{section(desk.person.language, 'found', found)}\n\n{desk.say('life.go_on')}"
    return [Message("assistant", json.dumps(asked, ensure_ascii=False)), Message("user", text)]
