"""Which memory a request means: "that", the one that is quoted, "the second one", "the one about Kyoto"."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from kodama.actions import Effects, Response, invoke, respond
from kodama.actions.memories import citing, is_own, look_up, showing
from kodama.chat import focus
from kodama.chat.context import ChatContext
from kodama.clipping import clipped
from kodama.life.words import content_words
from kodama.memory import store
from kodama.memory.hits import Hit
from kodama.memory.intents import only_asks
from kodama.memory.model import Memory
from kodama.messages.outgoing import Button
from kodama.requests.table import Asked

_CHOICES = 5
_A_LINE = 200


@dataclass(frozen=True)
class Meant:
    hits: list[Hit]
    is_sure: bool = False
    """There is one, and it is what was named rather than something like it."""

    def choices(self, ctx: ChatContext, question: str, command: Callable[[Memory], str]) -> Response:
        numbered = list(enumerate(self.hits, 1))
        lines = (f"{n}. {ctx.day(hit.memory.time)}\n{clipped(hit.best, _A_LINE)}" for n, hit in numbered)
        buttons = (
            Button(label=f"{n}. {clipped(' '.join(hit.best.split()), 14)}", command=command(hit.memory))
            for n, hit in numbered
        )
        return respond("\n\n".join((ctx.say(question), *lines)), *buttons) + self.effects

    @property
    def effects(self) -> Effects:
        return citing(self.hits).effects + showing(self.hits)


def memories_meant(ctx: ChatContext, asked: Asked) -> Meant:
    """Only those that this person may handle here."""
    if focus.means_that(asked.which):
        return _stored(ctx, _in_focus(ctx, or_the_question=asked.do == "forget"))
    listed = turn.about["memories"] if (turn := focus.last_about(ctx, "memories")) else ()
    if listed and (position := focus.position_in(asked.which) or _number(asked.which, len(listed))):
        return _stored(ctx, listed[position - 1 : position])
    found = invoke(look_up, ctx, asked.which)
    if not found.exact and (plain := re.sub(r"(?<=\d)[a-z]+", "", asked.which)) != asked.which:
        found = invoke(look_up, ctx, plain)  # "5k" for "5 km"
    # Of several with the words, the one that was just shown is meant.
    fitting = found.exact or [hit for hit in found.related if _has_most_of(asked.which, hit)]
    exact = [hit for hit in fitting if hit.memory.id in listed and turn == focus.last_turn(ctx)] or fitting
    # The rest of the message may have a word that the memory has.
    near = exact or found.related or invoke(look_up, ctx, ctx.incoming.text).related
    return Meant(near[:_CHOICES], is_sure=len(exact) == 1)


def _has_most_of(words: str, hit: Hit) -> bool:
    wanted = content_words(words)
    return 2 * len(wanted & content_words(hit.memory.text)) > len(wanted)


def _number(which: str, most: int) -> int | None:
    return number if (number := focus.number_in(which)) and number <= most else None


def _in_focus(ctx: ChatContext, *, or_the_question: bool) -> tuple[str, ...]:
    """What the last turn showed, or else its message. After a question, what the answer drew on."""
    turn = focus.last_turn(ctx) if ctx.incoming.quoted_id else next(iter(focus.own_turns(ctx)), None)
    if turn is None:
        return ()
    used = tuple(dict.fromkeys(memory for reply in turn.replies for memory in reply.used))
    if not turn.about.get("memories") and only_asks(turn.text):
        return (*turn.memories, *used) if or_the_question else used
    return turn.about.get("memories") or turn.memories


def _stored(ctx: ChatContext, ids: tuple[str, ...]) -> Meant:
    found = {it.id: it for scope in ctx.scopes for it in store.get_many(ctx.app, scope, ids) if is_own(ctx, it)}
    hits = [Hit(found[id_]) for id_ in ids if id_ in found][:_CHOICES]
    return Meant(hits, is_sure=len(hits) == 1)
