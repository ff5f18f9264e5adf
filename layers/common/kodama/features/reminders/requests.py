"""The three ways in which a reminder is asked for: by command, in plain words, and in words that only a model knows."""

import re

from kodama.chat.context import Visit
from kodama.chat.names import named_in
from kodama.features.reminders.choosing import to_pick_from
from kodama.features.reminders.model_form import filled_by_model, with_the_models_help
from kodama.features.reminders.setting import answer, begin
from kodama.llm.errors import ModelError
from kodama.messages.outgoing import Outgoing
from kodama.personas.library import PersonaLibrary
from kodama.when.cues import is_about_reminders
from kodama.when.grammar.request import commanded_request, overheard_request

_ANSWER = re.compile(r"answer (r[a-z2-7]{10})\s+(.+)", re.DOTALL)
_CALL = re.compile(r"\s*(@?[^\W\d]{1,12})[、,!！:\s]+(.+)", re.DOTALL)


def by_command(visit: Visit, text: str) -> Outgoing:
    if answered := _ANSWER.fullmatch(text):
        return answer(visit, answered[1], answered[2])
    return begin(visit, with_the_models_help(visit, commanded_request(text), text), text)


def in_plain_words(visit: Visit) -> Outgoing | None:
    text = _without_the_call(visit)
    if (request := overheard_request(text)) is None:
        # Left to a character, "cancel that reminder" would be agreed to and not done.
        return to_pick_from(visit) if is_about_reminders(text) else None
    return begin(visit, with_the_models_help(visit, request, text), text)


def as_the_model_hears_it(visit: Visit) -> Outgoing | None:
    text = visit.incoming.text
    try:
        request = filled_by_model(visit, text)
    except ModelError:
        return visit.tell("reminders.not_understood")
    return begin(visit, request, text) if request else None


def _without_the_call(visit: Visit) -> str:
    """In a group a request starts with a character's name, which is no part of it."""
    text = visit.incoming.text
    call = _CALL.fullmatch(text)
    library = visit.app.shared(PersonaLibrary)
    return call[2] if call and named_in(call[1], library, visit.talk.cast, or_kodama=True) else text
