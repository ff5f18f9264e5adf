"""/quiet and /mute."""

import re

from kodama.chat.context import NotForMe, Visit
from kodama.chat.keywords import keyword
from kodama.manners.quota import standing
from kodama.manners.rules import HIGHEST_CAP, Manners
from kodama.manners.store import choose_manners, get_manners
from kodama.manners.wording import FOR_GOOD, clock_text, hours_text, muted_line, quiet_line
from kodama.messages.outgoing import Button, Outgoing, notice
from kodama.schedules.ritual_store import rituals_in
from kodama.texts import Problem
from kodama.when.silences import might_be_a_time, plain, read_end, read_hours

_OFF = ("off", "none", "skip", "cancel")
_CAP = re.compile(r"(?:cap|limit|上限) ?(.*?)[回通]?", re.DOTALL)
_USUAL_HOURS = ((21 * 60, 7 * 60), (22 * 60, 8 * 60), (23 * 60, 7 * 60), (0, 9 * 60))
_USUAL_CAPS = (1, 2, 3, 5, HIGHEST_CAP)
_USUAL_SILENCES = {"hours": "3h", "day": "1 day", "week": "1 week", "for_good": "on"}


def quiet(visit: Visit, text: str) -> Outgoing:
    words = plain(text)
    if not words:
        return _overview(visit, get_manners(visit.app, visit.person))
    if words == "hours":
        visit.expect("/quiet")
        return visit.tell("manners.ask_hours")
    if cap := _CAP.fullmatch(words):
        return _set_cap(visit, cap[1])
    if keyword(words) in _OFF:
        return _overview(visit, choose_manners(visit.app, visit.person, quiet_from=0, quiet_until=0))
    usual = Manners()
    hours = (usual.quiet_from, usual.quiet_until) if keyword(words) == "on" else read_hours(text)
    if hours is None:
        if visit.answering and not might_be_a_time(text):
            raise NotForMe
        raise Problem("manners.bad_hours", value=text[:60])
    if hours[0] == hours[1]:
        raise Problem("manners.same_hours")
    return _overview(visit, choose_manners(visit.app, visit.person, quiet_from=hours[0], quiet_until=hours[1]))


def mute(visit: Visit, text: str) -> Outgoing:
    words, app, person = plain(text), visit.app, visit.person
    if keyword(words) in _OFF:
        choose_manners(app, person, muted_until=None)
        return visit.tell("manners.unmuted")
    manners = get_manners(app, person)
    if words:
        for_good = keyword(words) in ("forever", "ずっと") or (keyword(words) == "on" and not visit.answering)
        if not (end := FOR_GOOD if for_good else read_end(text, visit.incoming.time, person.zone)):
            if visit.answering and not might_be_a_time(text):
                raise NotForMe
            raise Problem("manners.bad_mute", value=text[:60])
        manners = choose_manners(app, person, muted_until=end)
    lengths = [visit.button(f"manners.mute_{name}_button", f"/mute {it}") for name, it in _USUAL_SILENCES.items()]
    if not (muted := muted_line(visit, manners)):
        visit.expect("/mute")
        return visit.tell("manners.not_muted", *lengths)
    unmute = visit.button("manners.unmute_button", "/mute off")
    return notice(f"{muted}\n{visit.say('manners.reminders_still_come')}", unmute, *lengths)


def _set_cap(visit: Visit, number: str) -> Outgoing:
    if not number:
        choices = (visit.button("manners.cap_choice", f"/quiet cap {cap}", cap=cap) for cap in _USUAL_CAPS)
        visit.expect("/quiet cap")
        return visit.tell("manners.ask_cap", *choices)
    if number not in map(str, range(HIGHEST_CAP + 1)):
        if visit.answering and not might_be_a_time(number):
            raise NotForMe
        raise Problem("manners.bad_cap", highest=HIGHEST_CAP)
    return _overview(visit, choose_manners(visit.app, visit.person, daily_cap=int(number)))


def _overview(visit: Visit, manners: Manners) -> Outgoing:
    rituals = rituals_in(visit.app, visit.person.scopes)
    silenced = [ritual.kind for ritual in rituals if manners.is_quiet_at(ritual.rule.minutes[0])]
    names = visit.say("when.separator").join(visit.say(f"rituals.{kind}") for kind in silenced)
    lines = (
        quiet_line(visit, manners),
        visit.say("manners.cap", cap=manners.daily_cap),
        muted_line(visit, manners),
        standing(visit),
        visit.say("manners.reminders_still_come"),
        names and visit.say("manners.silenced", rituals=names),
    )
    return notice(
        "\n".join(filter(None, lines)),
        *(visit.button(f"rituals.{kind}", f"/rituals {kind}") for kind in silenced),
        *(
            Button(label=hours_text(visit, start, end), command=f"/quiet {clock_text(start)}-{clock_text(end)}")
            for start, end in _USUAL_HOURS
        ),
        visit.button("manners.other_hours_button", "/quiet hours"),
        visit.button("manners.no_hours_button", "/quiet off"),
        visit.button("manners.cap_button", "/quiet cap"),
        visit.button("manners.mute_button", "/mute"),
    )
