"""Errands, asked for in words."""

import re
from dataclasses import replace

from kodama.actions import Response, invoke
from kodama.actions.undo import keep_undo
from kodama.chat.context import ChatContext
from kodama.features.research.errands import actions, commands
from kodama.life.links.model import addresses_in
from kodama.life.words import content_words
from kodama.requests.table import Asked, NotARequest

_POINTS_ELSEWHERE = re.compile(
    r"\b(?:it|that|this|these|those|them|my|me)\b|^(?:[こそあ][れの]|さっき|[今前]の)|日記|記憶", re.IGNORECASE
)


def start(ctx: ChatContext, asked: Asked) -> Response:
    topic = asked.text or asked.which
    # "Look into that" needs the conversation, and a link needs reading, so both are left to a character.
    if asked.tentative and (_POINTS_ELSEWHERE.search(topic) or addresses_in(topic) or not content_words(topic)):
        raise NotARequest
    started = commands.start(ctx, topic, asked)
    # The undo is its Cancel button.
    return replace(started, buttons=()) + keep_undo(ctx, (actions.cancel, {"ids": [actions.errand_id_of(ctx)]}))


def show(ctx: ChatContext, _: Asked) -> Response:
    return commands.listing(ctx, invoke(actions.under_way, ctx))


def cancel(ctx: ChatContext, asked: Asked) -> Response:
    if asked.tentative and not invoke(actions.under_way, ctx):
        raise NotARequest
    return commands.cancel(ctx, asked.which or asked.text)
