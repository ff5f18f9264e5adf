"""The dialogue that turns a ritual on, at a time that is picked with buttons or written out."""

from datetime import datetime
from zoneinfo import ZoneInfo

from kodama.actions import Context, Response, expect, invoke, respond
from kodama.chat.context import ChatContext, NotAnAnswer
from kodama.features.rituals import actions
from kodama.manners import quota
from kodama.manners.gate import get_manners
from kodama.manners.wording import clock_text, hours_text, muted_line
from kodama.memory.missions import read_mission
from kodama.messages.outgoing import Button
from kodama.schedules.ritual import PERIODS, Kind, Ritual
from kodama.when.grammar.fields import Fields, Unclear
from kodama.when.grammar.repeats import rule_meant
from kodama.when.grammar.when import read_fields
from kodama.when.recurrence import LAST, Rule, times_a_month
from kodama.when.silences import might_be_a_time
from kodama.when.wording import moment_text, rule_text

_USUAL_HOURS = (8, 12, 18, 20, 21, 22)
USUAL: dict[Kind, str] = {
    "morning": "08:00",
    "question": "21:00",
    "memory": "08:00",
    "weekly": "sun 20:00",
    "monthly": "last day 19:00",
}
DAYS: dict[Kind, tuple[str, ...]] = {
    "weekly": ("mon", "tue", "wed", "thu", "fri", "sat", "sun"),
    "monthly": ("the 1st", "the 15th", "last day"),
}
_ABOUT_DAYS = {
    "day": {"weekdays", "weekend", "skip_holidays"},
    "week": {"weekdays"},
    "month": {"days", "nths", "weekdays"},
}
_SUNDAY = 6


def offer(ctx: Context, kind: Kind) -> Response:
    ritual, command = invoke(actions.running, ctx).get(kind), f"/rituals {kind}"
    if kind in DAYS:
        days = zip(ctx.say(f"rituals.days_{kind}").split("|"), DAYS[kind], strict=True)
        buttons = [Button(label=label, command=f"{command} {day}") for label, day in days]
    else:
        buttons = [*_time_buttons(ctx, command), ctx.button("rituals.other_time_button", f"{command} time")]
    buttons += [
        ctx.button(f"rituals.{it}_button", f"{command} {it}") for it in (("now", "off") if ritual else ("now",))
    ]
    question = ctx.say("rituals.ask_day" if kind in DAYS else "rituals.ask_time")
    return respond(
        f"{state_line(ctx, kind, ritual)}\n{ctx.say(f'rituals.about_{kind}')}\n{question}", *buttons
    ) + expect(command)


def choose(ctx: ChatContext, kind: Kind, text: str) -> Response:
    again = ctx.button("rituals.choose_again_button", f"/rituals {kind}")
    try:
        fields = read_timing(kind, text)
        if not fields.clocks:
            return ask_the_time(ctx, kind, text)
        rule = rule_for(kind, fields, ctx.app.now(), ctx.zone)
    except Unclear:
        if ctx.answering and not might_be_a_time(ctx.incoming.text):
            raise NotAnAnswer from None
        return ctx.tell("rituals.bad_time", again, value=text[:60], example=f"/rituals {kind} {USUAL[kind]}")
    no_mission = kind == "monthly" and not read_mission(ctx.app, ctx.scopes).says_something
    manners = get_manners(ctx.app, ctx.person)
    if not (ritual := invoke(actions.turn_on, ctx, kind, rule)):
        hours, quiet = (
            hours_text(ctx, manners.quiet_from, manners.quiet_until),
            ctx.button("manners.quiet_button", "/quiet"),
        )
        return ctx.tell("rituals.in_quiet_hours", again, quiet, time=clock_text(rule.minutes[0]), hours=hours)
    lines = (
        state_line(ctx, kind, ritual),
        ctx.say("rituals.first", time=moment_text(ritual.due, ctx.zone, ctx.language), zone=ctx.zone.key),
        # The rest is whatever might keep it from arriving.
        ctx.say("rituals.no_mission") if no_mission else "",
        muted_line(ctx, manners),
        "" if manners.daily_cap else ctx.say("manners.cap", cap=0),
        ctx.say("rituals.unreachable") if ctx.app.channel(ctx.address).obstacle(ctx.address) else "",
        quota.forecast(ctx, times_a_month(rule, ctx.zone, ctx.app.now())),
        quota.warning(ctx),
    )
    off = ctx.button("rituals.off_button", f"/rituals {kind} off")
    return respond("\n".join(filter(None, lines)), off, ctx.button("rituals.all_button", "/rituals"))


def ask_the_time(ctx: Context, kind: Kind, days: str = "") -> Response:
    command = f"/rituals {kind} {days}".strip()
    return ctx.tell("rituals.write_time", *_time_buttons(ctx, command)) + expect(command)


def state_line(ctx: Context, kind: Kind, ritual: Ritual | None) -> str:
    state = rule_text(ritual.rule, ctx.language) if ritual else ctx.say("rituals.is_off")
    if ritual and ritual.place != ctx.address:
        state = ctx.say("rituals.elsewhere", state=state)
    return ctx.say("rituals.state", ritual=ctx.say(f"rituals.{kind}"), state=state)


def _time_buttons(ctx: Context, command: str) -> list[Button]:
    manners = get_manners(ctx.app, ctx.person)
    minutes = [hour * 60 for hour in _USUAL_HOURS if not manners.is_quiet_at(hour * 60)] or [manners.quiet_until]
    return [Button(label=clock_text(minute), command=f"{command} {clock_text(minute)}") for minute in minutes]


def read_timing(kind: Kind, text: str) -> Fields:
    """Raises Unclear unless all of the text is a time of day, days that suit this ritual, or both."""
    fields, period = read_fields(text), PERIODS[kind]
    chosen_days = len(fields.weekdays or fields.days) * max(1, len(fields.nths))
    if (
        not fields.said <= {"clocks", "part", "every", "each", *_ABOUT_DAYS[period]}
        or len(fields.clocks) > 1
        or (period != "day" and chosen_days > 1)
        or (period == "month" and bool(fields.weekdays) != bool(fields.nths))
        or (fields.every not in (None, period) and not (period == "day" and fields.weekdays))
    ):
        raise Unclear("unclear")
    return fields


def rule_for(kind: Kind, fields: Fields, now: datetime, zone: ZoneInfo) -> Rule:
    """With no day named, a week ends on Sunday and a month on its last day. Raises Unclear."""
    period = PERIODS[kind]
    if period == "week" and not fields.weekdays:
        fields = fields.but(weekdays=(_SUNDAY,))
    if period == "month" and not (fields.days or fields.nths):
        fields = fields.but(days=(LAST,))
    every = "week" if period == "day" and (fields.weekdays or fields.weekend) else period
    return rule_meant(fields.but(every=every), now.astimezone(zone), zone)
