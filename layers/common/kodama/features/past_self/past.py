"""/past DATE QUESTION."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from kodama.chat import screening as guarding
from kodama.chat.context import Visit
from kodama.chat.past_self import consult, overruled, past_self_scene
from kodama.chat.recording import own_memory_id
from kodama.chat.scenes import query_for
from kodama.memory.days import read_day
from kodama.memory.missions import mission_before
from kodama.messages.outgoing import Outgoing
from kodama.when import dates

_SHORTCUTS = ("month", "half_year", "year", "three_years")


def past(visit: Visit, text: str) -> Outgoing:
    zone = visit.person.zone
    if not text:
        shortcuts = (visit.button(f"past.{name}", f"/past {visit.say(f'past.{name}')}") for name in _SHORTCUTS)
        return visit.tell("past.which_day", *shortcuts)
    day, question = read_day(text, visit.app.now().astimezone(zone).date())
    until = datetime.combine(day + timedelta(days=1), time(), zone)
    then = min(until - timedelta(minutes=1), visit.app.now())
    date = dates.day(then, zone, visit.language)
    if not question:
        visit.expect(f"/past {day}")
        return visit.tell("past.what_question", date=date)
    if pause := guarding.pause(visit):
        return pause
    scene = replace(past_self_scene(visit, question), now=then, situation=visit.say("prompt.back_then", date=date))
    query = replace(query_for(visit, question), now=then, until=until)
    spoken = consult(visit, scene, visit.scopes, query, mission_before(visit.app, visit.scopes, until))
    if instead := overruled(visit, spoken):
        return instead
    name = visit.say("past.name", date=date)
    visit.keep_turn(*spoken.replies, text=f"({name}) {question}", memories=(own_memory_id(visit),), journal=True)
    return Outgoing(bubbles=tuple(bubble.but(name=name) if bubble.name else bubble for bubble in spoken.bubbles))
