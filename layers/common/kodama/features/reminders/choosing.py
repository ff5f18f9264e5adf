"""Which reminder a request means: "that", "the dentist one", "the second one", "tomorrow's"."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from kodama.actions import Response, respond
from kodama.actions.undo import kept_arguments
from kodama.chat import focus
from kodama.chat.context import ChatContext
from kodama.chat.offers import offer
from kodama.chat.recording import memory_id
from kodama.features.reminders import actions
from kodama.features.reminders.extent import day_in
from kodama.features.reminders.moving import days_text
from kodama.features.reminders.wording import described, excerpt
from kodama.life.words import content_words
from kodama.memory.terms import normalise
from kodama.requests.table import Asked, NotARequest
from kodama.schedules import reminder_store as store
from kodama.schedules.reminder import Reminder
from kodama.schedules.ritual_store import rituals_in
from kodama.texts import Problem
from kodama.when.grammar.fields import Part, Unclear
from kodama.when.grammar.hours import is_either_half, minute_of
from kodama.when.grammar.when import read_fields
from kodama.when.spans import read_days

_CHOICES = 10
_HALVES: tuple[Part, ...] = ("am", "pm")
_JUST_NOW = timedelta(minutes=30)
_AROUND_A_NAME = re.compile(r"^(?:the|my) |(?:'s)? (?:one|reminder)s?$|の?(?:やつ|リマインダー?|件|分)$|'s$")
_ALL = re.compile(r"all(?: of them)?|every(?:thing)?|全部|ぜんぶ|すべて|全て")
_NEXT = re.compile("next|次の?")


class Unsure(Exception):
    """More than one fits, or none does and these are all there are."""

    def __init__(self, candidates: Sequence[Reminder], *, fitting: bool = True, rituals: Sequence[str] = ()) -> None:
        self.candidates, self.fitting, self.rituals = candidates, fitting, rituals


def chosen(ctx: ChatContext, asked: Asked) -> list[Reminder]:
    """Several only for "all". Raises Unsure, Problem, and NotARequest."""
    if before := kept_arguments(ctx, actions.restore):
        return [Reminder.model_validate(arguments["reminder"]) for arguments in before]
    kept = store.kept_in(ctx.app, ctx.scopes)
    own = [it for it in kept if it.person in ctx.person.scopes]
    name = _AROUND_A_NAME.sub("", normalise(asked.which or (asked.when if asked.do == "cancel" else ""))).strip()
    if exact := [it for it in kept if it.id == asked.which]:
        return exact
    if focus.means_that(name) or (asked.which and focus.means_that(asked.which)):
        surely = asked.tentative and not re.search("remind|リマイン", normalise(asked.said))
        return [_the_one(_in_focus(ctx, own, surely=surely))]
    coming = _coming(own)
    if _ALL.fullmatch(name) and coming:
        return _all_on(ctx, coming, asked.when or day_in(asked.said))
    # Someone else's is found only by its own words, and then the action says who may change it.
    for among in (_coming(own), own, _coming(kept)):
        if found := _named(ctx, name, among):
            return [_the_one(found)]
    if asked.tentative:
        raise NotARequest
    if not coming:
        raise Problem("reminders.none")
    raise Unsure([it for it in coming if content_words(name) & content_words(it.words)] or coming, fitting=False)


def which_one(ctx: ChatContext, asked: Asked, unsure: Unsure) -> Response:
    if not (shown := unsure.candidates[:_CHOICES]):
        return ctx.tell("reminders.none")
    question = ctx.say("reminders.which" if unsure.fitting else "reminders.which_of_these")
    lines = (f"{it.number}. {described(ctx, it, longest=60)}" for it in shown)
    buttons = (offer(ctx, f"{it.number}. {excerpt(it.words, 14)}", asked.but(which=it.id)) for it in shown)
    rituals = [ctx.button(f"rituals.{kind}", f"/rituals {kind}") for kind in unsure.rituals]
    text = "\n\n".join((question, *lines, *(it.label for it in rituals)))
    return respond(text, *buttons, *rituals) + actions.showing(ctx, *shown)


def _in_focus(ctx: ChatContext, own: Sequence[Reminder], *, surely: bool) -> list[Reminder]:
    """With `surely`, a reminder must be the very last thing that was spoken of."""
    turn, last = focus.last_about(ctx, "reminders"), focus.last_turn(ctx, past_unasked=True)
    if ctx.incoming.quoted_id and (last is None or turn != last):
        quoted = memory_id(ctx.place, ctx.incoming.quoted_id)
        if asked_there := [it for it in own if quoted in it.sources]:
            return asked_there
        raise NotARequest if surely else Unsure(_coming(own), fitting=False)
    if ctx.talk.expecting.get(ctx.person.id) and last and last.done and not last.about and not surely:
        raise Unsure(_coming(own), fitting=False)  # They may mean the one that is still being asked about.
    # A frequent repeat leaves no turn, and nothing does with privacy off.
    latest = max(own, key=lambda it: max(it.written, it.delivered or it.written), default=None)
    touched = latest and max(latest.written, latest.delivered or latest.written)
    is_later = touched and (turn is None or touched > turn.time + timedelta(seconds=1))
    if latest and touched and is_later and not ctx.incoming.quoted_id:
        if ctx.time - touched < _JUST_NOW and (last is None or last.time <= touched):
            return [latest]
        turn = None
    if surely and (turn is None or turn != last):
        raise NotARequest
    if turn and (turn == last or ctx.time - turn.time < _JUST_NOW):
        if not (shown := [it for id_ in turn.about["reminders"] for it in own if it.id == id_]):
            raise Problem("reminders.gone")
        return shown
    if not _coming(own):
        raise Problem("reminders.none")
    return _coming(own)


def _all_on(ctx: ChatContext, coming: list[Reminder], when: str) -> list[Reminder]:
    if not when:
        return coming
    if (days := read_days(when, ctx.time, ctx.zone)) is None:
        raise Unsure(coming)
    if not (found := [it for it in coming if it.first_between(*days)]):
        raise Problem("reminders.none_then", days=days_text(ctx, *days))
    return found


def _named(ctx: ChatContext, name: str, among: Sequence[Reminder]) -> list[Reminder]:
    if number := focus.number_in(name):
        return [it for it in among if it.number == number and it.next]
    if position := focus.position_in(name):
        listed = turn.about["reminders"] if (turn := focus.last_about(ctx, "reminders")) else ()
        return [it for it in among if len(listed) > 1 and listed[position - 1 : position] == (it.id,)]
    if _NEXT.fullmatch(name):
        return _coming(among)[:1]
    wanted = content_words(name)
    same = [it for it in among if normalise(it.words) == name]
    # All of one's words must be in the other: "call the plumber" is not "call Mum".
    holding = [it for it in among if wanted and wanted <= content_words(it.words)]
    held = [it for it in among if (words := content_words(it.words)) and words <= wanted]
    if held and not (same or holding) and (days := read_days(day_in(name), ctx.time, ctx.zone)):
        if not (on_that_day := [it for it in held if it.first_between(*days)]):
            raise Unsure(held, fitting=False)
        held = on_that_day
    if found := same or holding or held:
        return found
    if (found := _at(ctx, name, among)) and not day_in(name) and (rituals := _rituals_with(ctx, found[0])):
        raise Unsure(found, rituals=rituals)
    return found


def _rituals_with(ctx: ChatContext, reminder: Reminder) -> list[str]:
    """“The one at 9” may be the daily question."""
    rituals = rituals_in(ctx.app, ctx.scopes) if ctx.place.private and reminder.rule else []
    return [it.kind for it in rituals if reminder.rule and it.rule.minutes[0] in reminder.rule.minutes]


def _at(ctx: ChatContext, time: str, among: Sequence[Reminder]) -> list[Reminder]:
    """By its day, its hour, or both."""
    with suppress(Unclear):
        fields, days = read_fields(time), read_days(time, ctx.time, ctx.zone)
        halves = ((clock, half) for clock in fields.clocks for half in _HALVES)
        minutes = {minute_of(it, half if is_either_half(it, fields) else fields.part) for it, half in halves}
        comes = ((it, it.first_between(*days) if days else it.next) for it in among if days or minutes)
        local = ((it, at.astimezone(ctx.zone)) for it, at in comes if at)
        return [it for it, at in local if not minutes or at.hour * 60 + at.minute in minutes]
    return []


def _the_one(found: Sequence[Reminder]) -> Reminder:
    if len(found) > 1:
        raise Unsure(found)
    return found[0]


def _coming(reminders: Sequence[Reminder]) -> list[Reminder]:
    return sorted((it for it in reminders if it.next), key=lambda it: (it.next, it.number))
