"""Polled messages become ordinary events, so every rule of access and privacy holds for them too."""

from collections.abc import Sequence
from dataclasses import replace

from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.chat.names import is_for_us, without_call
from kodama.commands import split_command
from kodama.guard.screen import Verdict
from kodama.ids import person_id
from kodama.messages.channel import Posted
from kodama.messages.incoming import ANSWER_LATER, Incoming, Kind, Place
from kodama.people.directory import get_person
from kodama.requests.cues import looks_like_an_order
from kodama.requests.phrases import read_requests
from kodama.when.cues import might_be_a_request


def from_people(posted: Sequence[Posted]) -> list[Posted]:
    """No bot is ever heard, ourselves included, so no exchange with one can loop."""
    return [
        message
        for message in posted
        if not (message.ours or message.from_bot) and (message.text or message.attachments or message.addressed)
    ]


def forward(ctx: ChatContext, posted: Sequence[Posted]) -> None:
    """An event has its message's id, so one that is read twice is answered once."""
    events = [_event_of(message, ctx.place) for message in posted]
    calls = [event for event in events if _is_a_call(ctx, event)]
    waiting = {event.id for event in _covered_by_a_later_answer(ctx, calls)}
    for event in events:
        if event in calls or split_command(event.text) or person_id(event.account) not in ctx.opted_out:
            ctx.app.queue.send(replace(event, arguments=ANSWER_LATER) if event.id in waiting else event)


def _event_of(message: Posted, place: Place) -> Incoming:
    return Incoming(
        id=message.id,
        kind=Kind.MESSAGE,
        place=place,
        time=message.time,
        account=message.account,
        text=message.text,
        name=message.name,
        message_id=message.id,
        quoted_id=message.quoted_id,
        addressed=message.addressed,
        attachments=message.attachments,
    )


def _is_a_call(ctx: ChatContext, event: Incoming) -> bool:
    return split_command(event.text) is None and is_for_us(replace(ctx, incoming=event))


def _covered_by_a_later_answer(ctx: ChatContext, calls: list[Incoming]) -> list[Incoming]:
    last = next((at for at in reversed(range(1, len(calls))) if _will_be_answered(ctx, calls[at])), 0)
    return calls[:last]


def _will_be_answered(ctx: ChatContext, event: Incoming) -> bool:
    """By a character. The others must not wait for a message that gets only a notice, or nothing."""
    who, now = person_id(event.account), ctx.app.now()
    if not event.text or screening.judge(ctx, event.text) is not Verdict.OK or ctx.talk.paused.get(who, now) > now:
        return False
    if _may_be_for_code(without_call(ctx, event.text)) or who in ctx.talk.expecting:
        return False
    person = get_person(ctx.app, who)
    return not (person and person.blocked)


def _may_be_for_code(text: str) -> bool:
    return might_be_a_request(text) or bool(read_requests(text)) or looks_like_an_order(text)
