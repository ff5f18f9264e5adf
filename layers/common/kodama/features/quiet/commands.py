"""/quiet and /mute."""

import re

from kodama.actions import Context, Response, expect, invoke, respond
from kodama.chat.context import ChatContext, Handlers, NotAnAnswer
from kodama.chat.keywords import keyword
from kodama.features.quiet import actions
from kodama.manners.quota import standing
from kodama.manners.rules import HIGHEST_CAP, Manners
from kodama.manners.wording import FOR_GOOD, clock_text, hours_text, muted_line, quiet_line
from kodama.messages.outgoing import Button
from kodama.schedules.ritual_store import rituals_in
from kodama.texts import Problem
from kodama.when.silences import might_be_a_time, plain, read_end, read_hours

_OFF = ("off", "none", "skip", "cancel")
_CAP = re.compile(r"(?:cap|limit|上限) ?(.*?)[回通]?", re.DOTALL)
_USUAL_HOURS = ((21 * 60, 7 * 60), (22 * 60, 8 * 60), (23 * 60, 7 * 60), (0, 9 * 60))
_USUAL_CAPS = (1, 2, 3, 5, HIGHEST_CAP)
_USUAL_SILENCES = {"hours": "3h", "day": "1 day", "week": "1 week", "for_good": "on"}


def quiet(ctx: ChatContext, text: str) -> Response:
    words = plain(text)
    if not words:
        return _overview(ctx, invoke(actions.get, ctx))
    if words == "hours":
        return ctx.tell("manners.ask_hours") + expect("/quiet")
    if cap := _CAP.fullmatch(words):
        return _set_cap(ctx, cap[1])
    if keyword(words) in _OFF:
        return _overview(ctx, invoke(actions.set_hours, ctx, None))
    hours = (Manners().quiet_from, Manners().quiet_until) if keyword(words) == "on" else read_hours(text)
    if hours is None:
        raise _unreadable(ctx, text, Problem("manners.bad_hours", value=text[:60]))
    return _overview(ctx, invoke(actions.set_hours, ctx, hours))


def mute(ctx: ChatContext, text: str) -> Response:
    word = keyword(plain(text))
    if word in _OFF:
        invoke(actions.mute, ctx, None)
        return ctx.tell("manners.unmuted")
    for_good = word in ("forever", "ずっと") or (word == "on" and not ctx.answering)
    if not word:
        manners = invoke(actions.get, ctx)
    elif end := FOR_GOOD if for_good else read_end(text, ctx.time, ctx.zone):
        manners = invoke(actions.mute, ctx, end)
    else:
        raise _unreadable(ctx, text, Problem("manners.bad_mute", value=text[:60]))
    return muted(ctx, manners) if muted_line(ctx, manners) else how_long(ctx, "manners.not_muted")


def muted(ctx: Context, manners: Manners) -> Response:
    unmute = ctx.button("manners.unmute_button", "/mute off")
    return respond(f"{muted_line(ctx, manners)}\n{ctx.say('manners.reminders_still_come')}", unmute, *_lengths(ctx))


def how_long(ctx: Context, question: str = "manners.how_long") -> Response:
    return ctx.tell(question, *_lengths(ctx)) + expect("/mute")


def _lengths(ctx: Context) -> list[Button]:
    return [ctx.button(f"manners.mute_{name}_button", f"/mute {it}") for name, it in _USUAL_SILENCES.items()]


def _set_cap(ctx: ChatContext, number: str) -> Response:
    if not number:
        choices = (ctx.button("manners.cap_choice", f"/quiet cap {cap}", cap=cap) for cap in _USUAL_CAPS)
        return ctx.tell("manners.ask_cap", *choices) + expect("/quiet cap")
    if number not in map(str, range(HIGHEST_CAP + 1)):
        raise _unreadable(ctx, number, Problem("manners.bad_cap", highest=HIGHEST_CAP))
    return _overview(ctx, invoke(actions.set_cap, ctx, int(number)))


def _unreadable(ctx: ChatContext, text: str, problem: Problem) -> Exception:
    return NotAnAnswer() if ctx.answering and not might_be_a_time(text) else problem


def _overview(ctx: Context, manners: Manners) -> Response:
    silenced = [it.kind for it in rituals_in(ctx.app, ctx.scopes) if manners.is_quiet_at(it.rule.minutes[0])]
    names = ctx.say("when.separator").join(ctx.say(f"rituals.{kind}") for kind in silenced)
    lines = (
        quiet_line(ctx, manners),
        ctx.say("manners.cap", cap=manners.daily_cap),
        muted_line(ctx, manners),
        standing(ctx),
        ctx.say("manners.reminders_still_come"),
        names and ctx.say("manners.silenced", rituals=names),
    )
    return respond(
        "\n".join(filter(None, lines)),
        *(ctx.button(f"rituals.{kind}", f"/rituals {kind}") for kind in silenced),
        *(Button(label=hours_text(ctx, *it), command=f"/quiet {'-'.join(map(clock_text, it))}") for it in _USUAL_HOURS),
        ctx.button("manners.other_hours_button", "/quiet hours"),
        ctx.button("manners.no_hours_button", "/quiet off"),
        ctx.button("manners.cap_button", "/quiet cap"),
        ctx.button("manners.mute_button", "/mute"),
    )


HANDLERS: Handlers = {"quiet": quiet, "mute": mute}
