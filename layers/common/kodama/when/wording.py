"""Times, rules and questions, in a person's language."""

from collections.abc import Iterable
from datetime import date, datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

from kodama.texts import Language, Problem, say
from kodama.when.recurrence import DAY_MINUTES, LAST, WORKWEEK, Rule


def day_text(day: date, language: Language) -> str:
    month, weekday = _nth_word(language, "months", day.month - 1), _nth_word(language, "weekdays", day.weekday())
    return say(language, "when.day", year=day.year, month=month, day=day.day, weekday=weekday)


def moment_text(moment: datetime, zone: ZoneInfo, language: Language) -> str:
    local = moment.astimezone(zone)
    return say(language, "when.moment", day=day_text(local.date(), language), time=f"{local:%H:%M}")


def problem_text(problem: Problem, language: Language) -> str:
    """A question or a choice, with its dates written out."""
    values = {name: day_text(it, language) if isinstance(it, date) else it for name, it in problem.values.items()}
    return say(language, problem.key, **values)


def rule_text(rule: Rule, language: Language) -> str:
    if rule.every == "minute":
        hours, minutes = divmod(rule.interval, 60)
        key = "when.minutes" if minutes else "when.hour" if hours == 1 else "when.hours"
        text = say(language, key, n=rule.interval if minutes else hours)
    else:
        text = say(language, "when.rule", days=_days(rule, language), times=_times(rule.minutes, language))
    if rule.skip_holidays:
        text = say(language, "when.without_holidays", rule=text)
    return say(language, "when.until", rule=text, day=day_text(rule.until, language)) if rule.until else text


def _days(rule: Rule, language: Language) -> str:
    pace = "" if rule.interval == 1 else "other_" if rule.interval == 2 else "n_"
    is_weekly = rule.every == "day" and not pace and rule.weekdays not in ((), WORKWEEK)
    period = say(language, f"when.every_{pace}{'week' if is_weekly else rule.every}", n=rule.interval)
    which = _list(language, (_nth_word(language, "weekday_names", weekday) for weekday in rule.weekdays))
    if rule.nths:
        nths = (
            say(language, "when.last") if nth == LAST else _nth_word(language, "nths", nth - 1) for nth in rule.nths
        )
        which = say(language, "when.nth_weekday", nths=_list(language, nths), weekdays=which)
    elif rule.weekdays == WORKWEEK:
        which = say(language, "when.workweek")
    elif rule.workday:
        which = say(language, "when.last_workday" if rule.workday == LAST else "when.first_workday")
    elif rule.days:
        days = (say(language, "when.last_day" if day == LAST else "when.day_n", n=day) for day in rule.days)
        which = _list(language, days)
    if rule.or_holidays:
        which = say(language, "when.and_holidays", days=which)
    if rule.months:
        months = _list(language, (_nth_word(language, "months", month - 1) for month in rule.months))
        which = say(language, "when.in_months", days=which, months=months)
    return say(language, "when.period_on", period=period, days=which) if which else period


def _times(minutes: tuple[int, ...], language: Language) -> str:
    steps = {later - earlier for earlier, later in pairwise(minutes)}
    if len(minutes) > 4 and len(steps) == 1:
        first, last = _time(minutes[0], language), _time(minutes[-1], language)
        return say(language, "when.spread", first=first, last=last, n=steps.pop())
    return _list(language, (_time(minute, language) for minute in minutes))


def _time(minute: int, language: Language) -> str:
    days, rest = divmod(minute, DAY_MINUTES)
    time = f"{rest // 60:02}:{rest % 60:02}"
    key = "when.next_day" if days > 0 else "when.day_before" if days == -1 else "when.days_before"
    return say(language, key, time=time, n=-days) if days else time


def _nth_word(language: Language, key: str, index: int) -> str:
    return say(language, f"when.{key}").split()[index]


def _list(language: Language, items: Iterable[str]) -> str:
    return say(language, "when.separator").join(items)
