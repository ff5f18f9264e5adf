"""Memories, asked for in words. Forgetting and correcting show what would change, and wait for a button."""

import re
from datetime import datetime, time, timedelta

from kodama.actions import Response, cite, invoke, respond
from kodama.actions.memories import look_up
from kodama.actions.undo import keep_undo
from kodama.chat import focus
from kodama.chat.context import ChatContext, Requests, Undoes
from kodama.chat.offers import offer
from kodama.chat.which_memory import Meant, memories_meant
from kodama.clipping import clipped
from kodama.features.memories import actions, commands
from kodama.memory.hits import Hit
from kodama.memory.periods import read_dates
from kodama.memory.terms import normalise
from kodama.requests.table import Asked
from kodama.sources import quoting
from kodama.texts import Problem

_SHOWN = 600
_OF_A_PERIOD = 10
_OLD_TO_NEW = re.compile(r"(.+?) *(?:→|->) *(.+)", re.DOTALL)


def show(ctx: ChatContext, asked: Asked) -> Response:
    words = "" if focus.means_that(asked.which) or asked.which == "all" else asked.which
    today = ctx.time.astimezone(ctx.zone).date()
    periods = [it for it in read_dates(normalise(asked.when), today).periods if it.start <= today]
    if words or not periods:
        return commands.memories(ctx, words)
    since, until = (datetime.combine(day, time(), ctx.zone) for day in max(periods))
    if not (hits := invoke(actions.between, ctx, since, until, _OF_A_PERIOD + 1).value):
        raise Problem("memories.none")
    key = "memories.of_a_period" if len(hits) <= _OF_A_PERIOD else "memories.latest_of_a_period"
    title = ctx.say(key, first=ctx.day(since), last=ctx.day(until - timedelta(seconds=1)))
    return commands.listing(ctx, title, hits[:_OF_A_PERIOD], "/memories")


def forget(ctx: ChatContext, asked: Asked) -> Response:
    found, other = memories_meant(ctx, asked), ctx.button("requests.another_button", "/forget")
    if found.is_sure or (len(found.hits) == 1 and not _request_meant(ctx, asked)):
        memory = found.hits[0].memory
        reminds = ctx.say("memories.cancels_reminder") if memory.id in invoke(actions.behind_reminders, ctx) else ""
        lines = (ctx.say("requests.sure_forget"), f"{ctx.day(memory.time)}\n{clipped(memory.text, _SHOWN)}", reminds)
        text = "\n\n".join(filter(None, (*lines, ctx.say("memories.what_goes"))))
        return respond(text, ctx.button("memories.forget_button", f"/forget {memory.id}"), other) + found.effects
    if request := _request_meant(ctx, asked):
        message, words = request
        yes = ctx.button("memories.forget_button", f"/forget {message}")
        return ctx.tell("requests.sure_forget_request", yes, other, text=clipped(words, _SHOWN)) + cite(
            quoting([message])
        )
    if found.hits:
        return found.choices(ctx, "memories.which_to_forget", lambda memory: f"/forget {memory.id}")
    return commands.forget(ctx, "") if focus.means_that(asked.which) else ctx.tell("memories.none", other)


def _request_meant(ctx: ChatContext, asked: Asked) -> tuple[str, str] | None:
    """A request has left no memory, but it can be forgotten too. Returns its id and its words."""
    known = invoke(actions.requests, ctx)
    if focus.means_that(asked.which):
        turn = focus.last_turn(ctx)
        messages = turn.memories if turn and not turn.about.get("memories") else ()
        return next(((it, known[it]) for it in messages if it in known), None)
    if invoke(look_up, ctx, asked.which).exact:
        return None
    return next((it for it in known.items() if normalise(asked.which) in normalise(it[1])), None)


def correct(ctx: ChatContext, asked: Asked) -> Response:
    if not ctx.in_words:  # The button under the new text.
        return commands.edit(ctx, f"{asked.which} {asked.text}")
    change = _OLD_TO_NEW.fullmatch(asked.text)
    found = memories_meant(ctx, asked)
    if change and not (holding := [hit for hit in found.hits if _holds(hit, change[1])]):
        holding = [hit for hit in memories_meant(ctx, asked.but(which=change[1])).hits if _holds(hit, change[1])]
    if change and holding:
        found = Meant(holding, is_sure=len(holding) == 1)
    if not found.hits:
        raise Problem("memories.none")
    if len(found.hits) > 1:
        return found.choices(ctx, "memories.which_to_edit", lambda memory: f"/edit {memory.id}")
    memory = found.hits[0].memory
    new = _as_words(change[1]).sub(lambda _: change[2], memory.text) if change else asked.text
    # A few words with no arrow are the right ones, but don't say which they replace.
    if not new or new == memory.text or (not change and 2 * len(new) < len(memory.text)):
        return commands.edit(ctx, memory.id)
    yes = offer(ctx, ctx.say("requests.correct_button"), asked.but(which=memory.id, text=new), memory.cited)
    question = ctx.say("requests.sure_correct", old=clipped(memory.text, _SHOWN), new=clipped(new, _SHOWN))
    own_way = ctx.button("requests.write_button", f"/edit {memory.id}")
    return respond(f"{question}\n\n{ctx.say('memories.what_goes')}", yes, own_way) + found.effects + cite(asked)


def _holds(hit: Hit, words: str) -> bool:
    return bool(_as_words(words).search(hit.memory.text))


def _as_words(words: str) -> re.Pattern[str]:
    """Not inside a longer word or number."""
    before, after = (
        "[0-9]" if end.isdecimal() else "[a-z]" if end.isascii() else "(?!)" for end in (words[0], words[-1])
    )
    return re.compile(f"(?<!{before}){re.escape(words)}(?!{after})", re.IGNORECASE)


def pin(ctx: ChatContext, asked: Asked) -> Response:
    found, off = memories_meant(ctx, asked), " off" * (asked.do == "unpin")
    if len(changing := [hit for hit in found.hits if hit.memory.pinned == bool(off)]) == 1 and off:
        found = Meant(changing, is_sure=found.is_sure or len(found.hits) > 1)
    if not found.hits:
        return commands.pin(ctx, "") if focus.means_that(asked.which) and not off else ctx.tell("memories.none")
    if not found.is_sure:
        return found.choices(ctx, "requests.which_memory", lambda memory: f"/pin {memory.id}{off}")
    memory = found.hits[0].memory
    undo = keep_undo(ctx, (actions.pin, {"memory_id": memory.id, "on": memory.pinned}))
    return commands.pin(ctx, f"{memory.id}{off}") + undo


REQUESTS: Requests = {
    "memories": show,
    "why": lambda ctx, _: commands.why(ctx, ""),
    "forget": forget,
    "correct": correct,
    "pin": pin,
    "unpin": pin,
}
UNDOES: Undoes = (actions.pin,)
