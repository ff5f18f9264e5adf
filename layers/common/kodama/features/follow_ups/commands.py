"""/followups."""

from collections.abc import Sequence

from kodama.actions import Context, Response, cite, invoke, respond
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.keywords import subcommand
from kodama.chat.names import name_of
from kodama.clipping import clipped
from kodama.features.follow_ups import actions
from kodama.manners import quota
from kodama.messages.outgoing import Button
from kodama.people.model import Following, Privacy
from kodama.schedules.follow_ups import FollowUp
from kodama.texts import Problem
from kodama.when.dates import date_text

WAYS: dict[str, Following] = {"first": "first", "on": "first", "talk": "talk", "off": "off"}


def followups(ctx: ChatContext, text: str) -> Response:
    word, rest = subcommand(text)
    if how := WAYS.get(word):
        return choose(ctx, how)
    known = invoke(actions.still_open, ctx)
    if word == "remove":
        return drop(ctx, [it for it in known if it.id == rest])
    if word:
        raise Problem("follow_ups.usage")
    return overview(ctx, known)


def choose(ctx: Context, how: Following) -> Response:
    invoke(actions.choose, ctx, how)
    lines = [ctx.say(f"follow_ups.is_{how}"), _hindrance(ctx) if how != "off" else ""]
    if how == "first":
        is_unreachable = ctx.app.channel(ctx.address).obstacle(ctx.address)
        lines += [ctx.say("rituals.unreachable") if is_unreachable else "", quota.warning(ctx)]
    return respond("\n".join(filter(None, lines)), ctx.button("follow_ups.button", "/followups"))


def drop(ctx: Context, unwanted: Sequence[FollowUp]) -> Response:
    if not unwanted:
        raise Problem("follow_ups.gone")
    invoke(actions.drop, ctx, [it.id for it in unwanted])
    return respond("\n".join(ctx.say("follow_ups.dropped", words=it.words) for it in unwanted)) + cite(*unwanted)


def overview(ctx: Context, known: Sequence[FollowUp]) -> Response:
    how = ctx.person.follow_ups or "talk"
    lines = [ctx.say(f"follow_ups.is_{how}"), _hindrance(ctx), *(_line(ctx, it) for it in known)]
    lines += [] if known or how == "off" else [ctx.say("follow_ups.none")]
    buttons = [
        ctx.button(f"follow_ups.{it}_button", f"/followups {it}") for it in ("first", "talk", "off") if it != how
    ]
    return respond("\n".join(filter(None, lines)), *buttons, *(_drop_button(ctx, it) for it in known)) + cite(*known)


def _line(ctx: Context, it: FollowUp) -> str:
    day = date_text(it.day(ctx.zone), ctx.language)
    return ctx.say("follow_ups.line", words=it.words, day=day, name=name_of(ctx, it.character))


def _drop_button(ctx: Context, it: FollowUp) -> Button:
    return ctx.button("follow_ups.drop_button", f"/followups remove {it.id}", words=clipped(it.words, 12))


def _hindrance(ctx: Context) -> str:
    return "" if ctx.privacy is Privacy.FULL else ctx.say("follow_ups.needs_full_privacy")


HANDLERS: Handlers = {"followups": followups}
