"""How the past self writes: a model picks entries by number, and code puts in the person's words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import BaseModel

from kodama.actions import Context, Effects, Response
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.chat.names import name_of
from kodama.chat.polish import polished, promises_a_reminder
from kodama.chat.recording import keep_turn
from kodama.chat.speaking import bubble_of
from kodama.clipping import quoted, shortened
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply
from kodama.guard.screen import Verdict
from kodama.life.outside import is_outside_text
from kodama.llm.budget import UPKEEP_SHARE
from kodama.llm.errors import ModelError, NoModel
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.log import log_failure
from kodama.memory import store
from kodama.memory.model import Memory
from kodama.memory.reviews import Review, review_key
from kodama.messages.outgoing import Button, KeptPhoto
from kodama.personas.library import PersonaLibrary
from kodama.sources import quoting

A = TypeVar("A", bound=BaseModel)

_ENTRY_CHARS = 400
_LINE_CHARS = 200
_LINE_TOKENS = 200
_REVIEW_TOKENS = 1500
_REVIEW_SECONDS = 90
_IN_QUOTES = re.compile(r'「([^」]+)」|『([^』]+)』|“([^”]+)”|"([^"]+)"')


def ask(
    ctx: ChatContext, task: str, entries: Sequence[Memory], result: type[A], *, before: str = "", strong: bool = False
) -> A | None:
    """The past self's answer to the prompt named `task`, which shows the entries by number. None with no model."""
    material = "\n\n".join(filter(None, (before, _numbered(ctx, entries))))
    provenance, tokens = ctx.provenance(*(entry.cited for entry in entries)), _REVIEW_TOKENS if strong else _LINE_TOKENS
    library, now = ctx.app.shared(PersonaLibrary), ctx.stamp(ctx.app.now())
    persona = library.get(PAST_SELF, ctx.language)
    system = "\n\n".join([*([persona.core] if persona else []), library.template(task, ctx.language)])
    messages = [
        Message("system", system),
        Message("user", f"{material}\n\n{ctx.say('rituals.prompt_now', time=now)}"),
    ]
    try:
        with Meter(ctx.app, ctx.payer, "ritual", share=UPKEEP_SHARE) as meter:
            patience = max(meter.config.timeout, _REVIEW_SECONDS) if strong else meter.config.timeout
            timeout = max(1, min(patience, ctx.seconds_left()))
            return meter.ask(messages, result, provenance, strong=strong, timeout=timeout, max_tokens=tokens)
    except NoModel:
        return None
    except ModelError as error:
        log_failure("ritual written without a model", error, event=ctx.request)
        return None


def _numbered(ctx: Context, entries: Sequence[Memory]) -> str:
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


@dataclass(frozen=True)
class Draft:
    text: str
    sources: tuple[str, ...] = ()
    quoted: tuple[str, ...] = ()
    subject: str = ""
    """The id of the question or memory, so that it can rest."""
    buttons: tuple[Button, ...] = ()
    photos: tuple[KeptPhoto, ...] = ()
    review: Review | None = None
    is_new: bool = False
    """The review has yet to be stored."""
    reply: Reply | None = None
    """Set if it is not written from entries, and so brings its own speaker and sources."""
    effects: Effects = field(default_factory=Effects)


def draft_of(ctx: Context, review: Review, *, is_new: bool = False) -> Draft:
    decisions = [ctx.button(f"rituals.{it}_button", f"/rituals {it} {review.id}") for it in ("accept", "decline")]
    buttons = tuple(decisions) if review.proposal else ()
    return Draft(review.text, review.sources, review.quoted, buttons=buttons, review=review, is_new=is_new)


def deliver(ctx: ChatContext, draft: Draft) -> Response:
    """Keep it as the past self's turn, and a new review in the log. Raises Overtaken if an entry was just forgotten."""
    read = (memory for scope in ctx.scopes for memory in store.get_many(ctx.app, scope, draft.sources))
    review, outside = draft.review, any(map(is_outside_text, read))
    if review and draft.is_new:
        ctx.app.table.put(review_key(ctx.scope, review.id), review.but(outside=outside), guard=ctx.unchanged)
    name, sources = name_of(ctx, PAST_SELF), quoting(draft.sources).sources
    own = Reply(speaker=PAST_SELF, name=name, text=draft.text, sources=sources, used=draft.quoted, journal=True)
    reply = draft.reply or own
    turn = keep_turn(ctx, reply, outside=outside or reply.outside)
    said = Response(bubbles=(bubble_of(ctx, reply),), buttons=draft.buttons, photos=draft.photos) + turn + draft.effects
    return said + screening.care(ctx) if review and review.gentle else said
