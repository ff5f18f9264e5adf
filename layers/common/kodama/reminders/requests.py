"""The three ways in which a reminder is asked for: by command, in plain words, and in words that only a model knows."""

import re

from kodama.channels.outgoing import Outgoing
from kodama.chat.visit import Visit
from kodama.llm.errors import ModelError
from kodama.reminders.filling import filled_by_model, with_the_models_help
from kodama.reminders.reading.request import commanded_request, overheard_request
from kodama.reminders.setting import answer, begin

_ANSWER = re.compile(r"answer (r[a-z2-7]{10})\s+(.+)", re.DOTALL)


def by_command(visit: Visit, text: str) -> Outgoing:
    if answered := _ANSWER.fullmatch(text):
        return answer(visit, answered[1], answered[2])
    return begin(visit, with_the_models_help(visit, commanded_request(text), text), text)


def in_plain_words(visit: Visit) -> Outgoing | None:
    text = visit.incoming.text
    if (request := overheard_request(text)) is None:
        return None
    return begin(visit, with_the_models_help(visit, request, text), text)


def as_the_model_hears_it(visit: Visit) -> Outgoing | None:
    text = visit.incoming.text
    try:
        request = filled_by_model(visit, text)
    except ModelError:
        return visit.tell("reminders.not_understood")
    return request and begin(visit, request, text)
