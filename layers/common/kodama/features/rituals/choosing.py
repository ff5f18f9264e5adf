"""Turning a ritual on, at a time that is picked with buttons or written out."""

from kodama.chat.context import NotForMe, Visit
from kodama.features.rituals.timing import DAYS, USUAL, read_timing, rule_for
from kodama.manners import quota
from kodama.manners.rules import Manners
from kodama.manners.store import get_manners
from kodama.manners.wording import clock_text, hours_text, muted_line
from kodama.memory.missions import read_mission
from kodama.messages.outgoing import Button, Outgoing, notice
from kodama.schedules.ritual import Kind, Ritual, first_after
from kodama.schedules.ritual_store import rituals_in, turn_on
from kodama.when.grammar.fields import Unclear
from kodama.when.recurrence import times_a_month
from kodama.when.silences import might_be_a_time
from kodama.when.wording import moment_text, rule_text

_USUAL_HOURS = (8, 12, 18, 20, 21, 22)


def offer(visit: Visit, kind: Kind) -> Outgoing:
    ritual = next((it for it in rituals_in(visit.app, visit.person.scopes) if it.kind == kind), None)
    lines = (state_line(visit, kind, ritual), visit.say(f"rituals.about_{kind}"))
    buttons = [visit.button("rituals.now_button", f"/rituals {kind} now")]
    buttons += [visit.button("rituals.off_button", f"/rituals {kind} off")] if ritual else []
    visit.expect(f"/rituals {kind}")
    if kind not in DAYS:
        other = visit.button("rituals.other_time_button", f"/rituals {kind} time")
        times = _time_buttons(visit, f"/rituals {kind}")
        return notice("\n".join((*lines, visit.say("rituals.ask_time"))), *times, other, *buttons)
    labels = visit.say(f"rituals.days_{kind}").split("|")
    days = (Button(label=it, command=f"/rituals {kind} {day}") for it, day in zip(labels, DAYS[kind], strict=True))
    return notice("\n".join((*lines, visit.say("rituals.ask_day"))), *days, *buttons)


def choose(visit: Visit, kind: Kind, text: str) -> Outgoing:
    app, zone = visit.app, visit.person.zone
    try:
        fields = read_timing(kind, text)
        if not fields.clocks:
            return ask_the_time(visit, kind, text)
        rule = rule_for(kind, fields, app.now(), zone)
    except Unclear:
        if visit.answering and not might_be_a_time(visit.incoming.text):
            raise NotForMe from None
        example = f"/rituals {kind} {USUAL[kind]}"
        return visit.tell("rituals.bad_time", _again(visit, kind), value=text[:60], example=example)
    manners = get_manners(app, visit.person)
    if manners.is_quiet_at(rule.minutes[0]):
        return _explain_quiet_hours(visit, kind, manners, rule.minutes[0])
    due = first_after(rule, zone, app.now())
    ritual = Ritual(kind=kind, place=visit.place, rule=rule, timezone=zone.key, due=due)
    notes = _notes(visit, ritual, manners)
    turn_on(app, visit.person, ritual)
    first = visit.say("rituals.first", time=moment_text(due, zone, visit.language), zone=zone.key)
    return notice(
        "\n".join(filter(None, (state_line(visit, kind, ritual), first, *notes))),
        visit.button("rituals.off_button", f"/rituals {kind} off"),
        visit.button("rituals.all_button", "/rituals"),
    )


def ask_the_time(visit: Visit, kind: Kind, days: str = "") -> Outgoing:
    command = f"/rituals {kind} {days}".strip()
    visit.expect(command)
    return visit.tell("rituals.write_time", *_time_buttons(visit, command))


def state_line(visit: Visit, kind: Kind, ritual: Ritual | None) -> str:
    state = rule_text(ritual.rule, visit.language) if ritual else visit.say("rituals.is_off")
    if ritual and ritual.place != visit.place:
        state = visit.say("rituals.elsewhere", state=state)
    return visit.say("rituals.state", ritual=visit.say(f"rituals.{kind}"), state=state)


def _notes(visit: Visit, ritual: Ritual, manners: Manners) -> list[str]:
    """Whatever might keep it from arriving."""
    no_mission = ritual.kind == "monthly" and not read_mission(visit.app, visit.scopes).says_something
    return [
        visit.say("rituals.no_mission") if no_mission else "",
        muted_line(visit, manners),
        "" if manners.daily_cap else visit.say("manners.cap", cap=0),
        visit.say("rituals.unreachable") if visit.channel.obstacle(visit.place) else "",
        quota.forecast(visit, times_a_month(ritual.rule, ritual.zone, visit.app.now())),
        quota.warning(visit),
    ]


def _time_buttons(visit: Visit, command: str) -> list[Button]:
    manners = get_manners(visit.app, visit.person)
    minutes = [hour * 60 for hour in _USUAL_HOURS if not manners.is_quiet_at(hour * 60)] or [manners.quiet_until]
    return [Button(label=clock_text(minute), command=f"{command} {clock_text(minute)}") for minute in minutes]


def _explain_quiet_hours(visit: Visit, kind: Kind, manners: Manners, minute: int) -> Outgoing:
    hours = hours_text(visit, manners.quiet_from, manners.quiet_until)
    buttons = _again(visit, kind), visit.button("manners.quiet_button", "/quiet")
    return visit.tell("rituals.in_quiet_hours", *buttons, time=clock_text(minute), hours=hours)


def _again(visit: Visit, kind: Kind) -> Button:
    return visit.button("rituals.choose_again_button", f"/rituals {kind}")
