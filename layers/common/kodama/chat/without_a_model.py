"""The past self's answer when there is no model: its own words, quoted, counted or listed by code."""

from collections.abc import Sequence
from datetime import date, timedelta

from kodama.chat.answers import Answer, Said
from kodama.chat.scene import Scene
from kodama.clipping import shortened
from kodama.memory.evidence import is_evidence, is_question
from kodama.memory.happenings import happenings
from kodama.memory.hits import Hit
from kodama.memory.intents import Intent, only_asks
from kodama.memory.survey import Match, Survey, one_a_stretch
from kodama.sources import joined
from kodama.texts import say
from kodama.when import dates

_LISTED = {Intent.LIST: 20, Intent.CHANGE: 8, Intent.REVIEW: 12}
_A_LINE = 120


def quote(scene: Scene, *, kept: bool) -> Said:
    """`kept` is whether the message itself is being recorded."""
    if scene.gentle:
        return _said(say(scene.language, "chat.gentle"))
    found = scene.found
    if found.survey and found.survey.days:
        return _surveyed(scene, found.survey)
    if found.chronicle and found.intent is Intent.REVIEW and not found.subject:
        return _reviewed(scene, found.chronicle[: _LISTED[Intent.REVIEW]])
    if hit := next((hit for hit in scene.hits if hit.direct and _is_own_statement(hit, scene)), None):
        return _said(_quotation(scene, hit), hit)
    if found.survey and found.intent is Intent.COUNT:
        return _said(_counted(scene, found.survey))
    asks = is_question(scene.message) or found.intent is not Intent.TALK
    if not asks and not is_evidence(scene.message):
        return _said(say(scene.language, "chat.greeting"))
    return _said(say(scene.language, "chat.noted_nothing_yet" if kept and not asks else "chat.nothing_yet"))


def _said(text: str, *hits: Hit) -> Said:
    return Said(Answer(reply=text), joined(hit.memory.cited for hit in hits), used=hits, by_code=True)


def _is_own_statement(hit: Hit, scene: Scene) -> bool:
    # In a private scope, the scope's id is its owner's.
    memory = hit.memory
    tells = is_evidence(memory.text) and not only_asks(memory.text)
    return memory.person in (scene.person, memory.scope) and not memory.described and tells


def _quotation(scene: Scene, hit: Hit) -> str:
    language, written = scene.language, _written(scene, hit)
    told = (it for it in happenings(hit.best, written) if not it.is_a_date)
    asides = (say(language, "survey.that_was", words=it.words, date=_day(scene, it.day)) for it in told if it.day)
    return "\n".join((say(language, "chat.quote", date=_day(scene, written), text=hit.best), *asides))


def _surveyed(scene: Scene, survey: Survey) -> Said:
    language, intent = scene.language, survey.wanted.intent
    lines = [_counted(scene, survey)]
    exact = [match for match in survey.shown if match.exact]
    sure = [match for match in exact if not match.doubtful] or exact
    if intent in (Intent.FIRST, Intent.LAST) and sure:
        match = sure[0 if intent is Intent.FIRST else -1]
        answer = say(language, f"survey.{intent.name.lower()}", date=_day(scene, match.day), text=_short(match.hit))
        answer = answer if _is_own_statement(match.hit, scene) else _line(scene, match.day, match.hit)
        return _said("\n".join((answer, *lines)), match.hit)
    if intent not in _LISTED:
        lines += [say(language, "survey.doubtful", count=survey.doubtful)] if survey.doubtful else []
        lines += [" / ".join(f"{stretch}: {count}" for stretch, count in survey.by_stretch.items())]
        return _said("\n".join(lines), *(match.hit for match in exact))
    every: Sequence[Match] = survey.shown if intent is Intent.CHANGE else exact
    listed = one_a_stretch(every, _LISTED[intent])
    lines += [_line(scene, match.day, match.hit) for match in listed]
    if (more := len(survey.days) - sum(match.exact for match in listed)) > 0:
        lines.append(say(language, "survey.more", count=more))
    return _said("\n".join(lines), *(match.hit for match in listed))


def _counted(scene: Scene, survey: Survey) -> str:
    language, period = scene.language, survey.wanted.period
    choices = (
        say(language, "survey.and").join(say(language, "survey.word", word=word) for word in choice)
        for choice in survey.wanted.choices
    )
    last = period and min(period.end - timedelta(1), scene.now.astimezone(scene.zone).date())
    return say(
        language,
        "survey.counted",
        period=say(language, "survey.period", first=_day(scene, period.start), last=_day(scene, last))
        if period and last
        else say(language, "survey.all_time"),
        words=say(language, "survey.or").join(choices),
        count=say(language, "survey.about", count=len(survey.days)) if survey.approximate else len(survey.days),
        days=len(set(survey.days)),
    )


def _reviewed(scene: Scene, hits: Sequence[Hit]) -> Said:
    lines = (_line(scene, _written(scene, hit), hit) for hit in sorted(hits, key=lambda hit: hit.memory.time))
    return _said("\n".join((say(scene.language, "survey.stands_out"), *lines)), *hits)


def _line(scene: Scene, day: date, hit: Hit) -> str:
    who = "" if _is_own_statement(hit, scene) else f"{scene.name(hit.memory.speaker)}: "
    return f"{_day(scene, day)}  {who}{_short(hit)}"


def _short(hit: Hit) -> str:
    return shortened(" ".join(hit.best.split()), _A_LINE * (1 + hit.best.isascii()))


def _written(scene: Scene, hit: Hit) -> date:
    return hit.memory.time.astimezone(scene.zone).date()


def _day(scene: Scene, day: date) -> str:
    return dates.date_text(day, scene.language)
