"""Silence and quiet hours, asked for in words."""

import re
from datetime import datetime, time, timedelta

from kodama.actions import Response, invoke
from kodama.actions.undo import keep_undo
from kodama.chat.context import ChatContext, Requests, Undoes
from kodama.chat.keywords import keyword
from kodama.chat.offers import offer
from kodama.features.quiet import actions, commands
from kodama.manners.wording import FOR_GOOD, clock_text
from kodama.requests.table import Asked, NotARequest
from kodama.when.recurrence import DAY_MINUTES
from kodama.when.silences import plain, read_end, read_hours
from kodama.when.spans import read_days
from kodama.when.wording import moment_text

_TODAY = re.compile(r"(?:for )?(?:the rest of )?(?:the day|today)|all day|[1一]日中|今日(?:[1は]|中|いっぱい)*日?中?|")
_TONIGHT = re.compile(r"(?:for )?tonight|今夜|今晩")
_UNTIL = re.compile(r"^(?:'?till?|before|up to) ")
_ROUGHLY = re.compile(r"\bthe (?:next|rest of) |\b(?:about|around) |くらい|ぐらい|ほど|の間|は$")
_BARE_HOUR = re.compile(r"(?:until (\d|1[01])|(\d|1[01])時まで)(?::(\d\d))?(?: o'clock)?")
_PARTS = {
    **dict.fromkeys(("this morning", "until lunch", "until lunchtime", "午前中", "昼まで", "お昼まで"), "until noon"),
    **dict.fromkeys(("this afternoon", "until this evening", "until the evening", "午後", "夕方まで"), "until 6pm"),
}
_LONGEST_NIGHT = 16 * 60
_FOR_A_WHILE = re.compile(r"for (?:a (?:while|bit)|now)|しばらく|ちょっと|少し")


def mute(ctx: ChatContext, asked: Asked) -> Response:
    words = plain(asked.when)
    if (end := _end(ctx, words)) is None:
        if asked.tentative and not _FOR_A_WHILE.fullmatch(words):
            raise NotARequest
        return commands.how_long(ctx)
    days = read_days(words.removeprefix("for "), ctx.time, ctx.zone)
    if ctx.in_words and days and days[0] > ctx.time.astimezone(ctx.zone).date():
        yes = offer(ctx, ctx.say("manners.mute_button"), asked)
        return ctx.tell("manners.only_from_now", yes, time=moment_text(end, ctx.zone, ctx.language))
    undo = keep_undo(ctx, (actions.mute, {"until": invoke(actions.get, ctx).muted_until}))
    return commands.muted(ctx, invoke(actions.mute, ctx, end)) + undo


def _end(ctx: ChatContext, words: str) -> datetime | None:
    if words in ("forever", "ずっと"):
        return FOR_GOOD
    words = "today" if _TODAY.fullmatch(words) else "until 7am" if _TONIGHT.fullmatch(words) else words
    words = _UNTIL.sub("until ", _ROUGHLY.sub("", words))
    if hour := _BARE_HOUR.fullmatch(words):
        # Whichever comes first of the two times that it could be.
        halves = (
            read_end(f"until {hour[1] or hour[2]}:{hour[3] or '00'}{half}", ctx.time, ctx.zone) for half in ("am", "pm")
        )
        return min(filter(None, halves), default=None)
    if end := read_end(_PARTS.get(words, words), ctx.time, ctx.zone):
        return end
    days = read_days(words.removeprefix("for "), ctx.time, ctx.zone)
    end = datetime.combine(days[1] + timedelta(1), time(), ctx.zone) if days else None
    return end if end and end > ctx.time else None


def unmute(ctx: ChatContext, _: Asked) -> Response:
    undo = keep_undo(ctx, (actions.mute, {"until": invoke(actions.get, ctx).muted_until}))
    return commands.mute(ctx, "off") + undo


def quiet_hours(ctx: ChatContext, asked: Asked) -> Response:
    words, now = asked.when or asked.text, invoke(actions.get, ctx)
    if not words:
        return commands.quiet(ctx, "")
    words = re.sub(
        "^毎[晩夜]", "夜", re.sub("^毎日|^every (?:day|night),? | (?:every (?:day|night)|daily)$", "", words)
    )
    words = re.sub("^between (.+) and ", r"\1 to ", words, flags=re.IGNORECASE)
    # Only one end may have been named: "until 9", 23時から.
    if one_end := not read_hours(words) and re.fullmatch(
        r"(?:(?:start|begin)\w* (?:at|from)|from|after) (.+)|([^から]+?)(?:から|以降|に?(?:開始|スタート))"
        r"|(?:(?:end|finish|stop)\w* at|until|till|before) (.+)|([^から]+?)(?:まで|に?(?:終了|終わり))",
        plain(words),
    ):
        start, end = one_end[1] or one_end[2], one_end[3] or one_end[4]
        words = f"{start or clock_text(now.quiet_from)}-{end or clock_text(now.quiet_until)}"
        if (new := read_hours(words)) and (new[1] - new[0]) % DAY_MINUTES > _LONGEST_NIGHT:
            return commands.quiet(ctx, "hours")  # In "stop at 10pm", it is the messages that stop.
    hours = (now.quiet_from, now.quiet_until) if now.has_quiet_hours else None
    undo = keep_undo(ctx, (actions.set_hours, {"hours": hours}))
    return commands.quiet(ctx, "off" if keyword(asked.text) == "off" else words) + undo


def daily_limit(ctx: ChatContext, asked: Asked) -> Response:
    undo = keep_undo(ctx, (actions.set_cap, {"messages_a_day": invoke(actions.get, ctx).daily_cap}))
    return commands.quiet(ctx, f"cap {asked.text}") + undo


REQUESTS: Requests = {"mute": mute, "unmute": unmute, "quiet_hours": quiet_hours, "daily_limit": daily_limit}
UNDOES: Undoes = (actions.mute, actions.set_hours, actions.set_cap)
