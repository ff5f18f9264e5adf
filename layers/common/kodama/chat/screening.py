"""The guard, in a conversation. It limits what characters say, never what is recorded."""

from datetime import timedelta
from math import ceil

from kodama.actions import Context, Response, after_send, respond
from kodama.aws.keys import Shelf
from kodama.chat.context import ChatContext
from kodama.conversation.receipts import Step
from kodama.conversation.talk import change_talk
from kodama.guard.care import care_message
from kodama.guard.screen import Verdict, screen
from kodama.records import Record
from kodama.texts import Problem

_REFUSALS = 3
_WITHIN = timedelta(hours=1)
_PAUSE = timedelta(minutes=30)
_GENTLE_FOR = timedelta(hours=12)


def judge(ctx: Context, text: str) -> Verdict:
    return screen(text, extra_words=ctx.app.settings.items("KODAMA_BLOCKED_WORDS"))


def needs_gentleness(ctx: ChatContext) -> bool:
    return ctx.talk.gentle.get(ctx.person.id, ctx.app.now()) > ctx.app.now()


def is_paused(ctx: ChatContext) -> bool:
    return ctx.talk.paused.get(ctx.person.id, ctx.app.now()) > ctx.app.now()


def check_not_paused(ctx: ChatContext) -> None:
    left = ctx.talk.paused.get(ctx.person.id, ctx.app.now()) - ctx.app.now()
    if left > timedelta():
        raise Problem("chat.paused", minutes=ceil(left.total_seconds() / 60))


def overrule(ctx: Context, verdict: Verdict) -> Response | None:
    """What code says instead of a character, if anything."""
    if verdict is Verdict.CRISIS:
        return care(ctx)
    return refuse(ctx) if verdict is Verdict.REFUSE else None


def refuse(ctx: Context) -> Response:
    return ctx.tell("guard.refusal") + count_refusal.later()


def care(ctx: Context) -> Response:
    message = respond(care_message(ctx.language, ctx.person.timezone))
    return message + begin_gentleness.later() if ctx.served else message


@after_send(Step.BEGIN_GENTLENESS)
def begin_gentleness(ctx: Context) -> None:
    mark = {ctx.person.id: ctx.app.now() + _GENTLE_FOR}
    change_talk(ctx.app, ctx.address, lambda talk: talk.but(gentle=talk.gentle | mark))


@after_send(Step.COUNT_REFUSAL)
def count_refusal(ctx: Context) -> None:
    table, now, prefix = ctx.app.table, ctx.app.now(), f"refused#{ctx.address.conversation}#"
    table.put(Shelf.LIMIT.key(ctx.payer, prefix + ctx.request), Record(), expires=now + _WITHIN)
    if len(table.query(Shelf.LIMIT.of(ctx.payer), Record, prefix=prefix)) >= _REFUSALS:
        change_talk(ctx.app, ctx.address, lambda talk: talk.but(paused=talk.paused | {ctx.person.id: now + _PAUSE}))
