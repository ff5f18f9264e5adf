"""How the past self writes: a model picks entries by number, and code puts in the person's words."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from pydantic import BaseModel

from kodama.actions.context import Context
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.chat.names import name_of
from kodama.chat.polish import polished, promises_a_reminder
from kodama.clipping import quoted, shortened
from kodama.conversation.talk import PAST_SELF
from kodama.guard.screen import Verdict
from kodama.llm.errors import ModelError, NoModel
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.log import log_failure
from kodama.memory.model import Memory
from kodama.personas.library import PersonaLibrary

A = TypeVar("A", bound=BaseModel)

_ENTRY_CHARS = 400
_LINE_CHARS = 200
_REVIEW_SECONDS = 90
_IN_QUOTES = re.compile(r'「([^」]+)」|『([^』]+)』|“([^”]+)”|"([^"]+)"')


def ask(ctx: ChatContext, task: str, material: str, result: type[A], *, strong: bool, max_tokens: int) -> A | None:
    """The past self's answer to the prompt named `task`, or None when no model gives one."""
    library, now = ctx.app.shared(PersonaLibrary), ctx.stamp(ctx.app.now())
    persona = library.get(PAST_SELF, ctx.language)
    system = "\n\n".join([*([persona.core] if persona else []), library.template(task, ctx.language)])
    messages = [
        Message("system", system),
        Message("user", f"{material}\n\n{ctx.say('rituals.prompt_now', time=now)}"),
    ]
    try:
        with Meter(ctx.app, ctx.payer, "ritual", background=True) as meter:
            patience = max(meter.config.timeout, _REVIEW_SECONDS) if strong else meter.config.timeout
            timeout = max(1, min(patience, ctx.seconds_left()))
            return meter.ask(messages, result, strong=strong, timeout=timeout, max_tokens=max_tokens)
    except NoModel:
        return None
    except ModelError as error:
        log_failure("ritual written without a model", error, event=ctx.request)
        return None


def numbered(ctx: Context, entries: Sequence[Memory]) -> str:
    lines = (
        f"[{number}] {ctx.stamp(entry.time)} {quoted(entry.text, _ENTRY_CHARS)}"
        for number, entry in enumerate(entries, 1)
    )
    return "\n".join((f"## {ctx.say('rituals.prompt_entries')}", *lines))


def fit_to_send(ctx: Context, text: str, originals: Iterable[str]) -> str:
    """A model's line, polished. Empty if the guard stops it, or it puts in quotes what the person never wrote."""
    line = " ".join(polished(text, speaker=name_of(ctx, PAST_SELF), max_chars=_LINE_CHARS, markdown=False).split())
    written = " ".join(" ".join(originals).split()).casefold()
    invented = any("".join(spans).strip(" .,。").casefold() not in written for spans in _IN_QUOTES.findall(line))
    return "" if invented or promises_a_reminder(line) or screening.judge(ctx, line) is not Verdict.OK else line


def dated_quote(ctx: Context, memory: Memory, limit: int = 140) -> str:
    words = " ".join(memory.text.split())
    excerpt = shortened(words, limit)
    excerpt += "…" if excerpt != words and not excerpt.endswith("…") else ""
    return ctx.say("rituals.quote", day=ctx.day(memory.time), words=excerpt)
