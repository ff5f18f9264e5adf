"""How the past self writes: a model picks entries by number, and code puts in the person's words."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from pydantic import BaseModel

from kodama.chat import screening as guarding
from kodama.chat.context import Visit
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
from kodama.when import dates

A = TypeVar("A", bound=BaseModel)

_ENTRY_CHARS = 400
_LINE_CHARS = 200
_REVIEW_SECONDS = 90
_IN_QUOTES = re.compile(r'「([^」]+)」|『([^』]+)』|“([^”]+)”|"([^"]+)"')


def name_of_past_self(visit: Visit) -> str:
    persona = visit.app.shared(PersonaLibrary).get(PAST_SELF, visit.language)
    return persona.name if persona else ""


def ask(visit: Visit, task: str, material: str, result: type[A], *, strong: bool, max_tokens: int) -> A | None:
    """The past self's answer to the prompt named `task`, or None when no model gives one."""
    library, now = visit.app.shared(PersonaLibrary), dates.stamp(visit.app.now(), visit.person.zone, visit.language)
    persona = library.get(PAST_SELF, visit.language)
    system = "\n\n".join([*([persona.core] if persona else []), library.template(task, visit.language)])
    messages = [
        Message("system", system),
        Message("user", f"{material}\n\n{visit.say('rituals.prompt_now', time=now)}"),
    ]
    try:
        with Meter(visit.app, visit.payer, "ritual", background=True) as meter:
            patience = max(meter.config.timeout, _REVIEW_SECONDS) if strong else meter.config.timeout
            timeout = max(1, min(patience, visit.seconds_left()))
            return meter.ask(messages, result, strong=strong, timeout=timeout, max_tokens=max_tokens)
    except NoModel:
        return None
    except ModelError as error:
        log_failure("ritual written without a model", error, event=visit.incoming.id)
        return None


def numbered(visit: Visit, entries: Sequence[Memory]) -> str:
    lines = (
        f"[{number}] {dates.stamp(entry.time, visit.person.zone, visit.language)} {quoted(entry.text, _ENTRY_CHARS)}"
        for number, entry in enumerate(entries, 1)
    )
    return "\n".join((f"## {visit.say('rituals.prompt_entries')}", *lines))


def fit_to_send(visit: Visit, text: str, originals: Iterable[str]) -> str:
    """A model's line, polished. Empty if the guard stops it, or it puts in quotes what the person never wrote."""
    line = " ".join(polished(text, speaker=name_of_past_self(visit), max_chars=_LINE_CHARS, markdown=False).split())
    written = " ".join(" ".join(originals).split()).casefold()
    invented = any("".join(spans).strip(" .,。").casefold() not in written for spans in _IN_QUOTES.findall(line))
    return "" if invented or promises_a_reminder(line) or guarding.judge(visit, line) is not Verdict.OK else line


def dated_quote(visit: Visit, memory: Memory, limit: int = 140) -> str:
    words = " ".join(memory.text.split())
    excerpt = shortened(words, limit)
    excerpt += "…" if excerpt != words and not excerpt.endswith("…") else ""
    return visit.say("rituals.quote", day=dates.day(memory.time, visit.person.zone, visit.language), words=excerpt)
