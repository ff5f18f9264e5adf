"""Running a command, whether it was typed, pressed as a button, or completed by the answer to a question."""

from kodama.actions import Response
from kodama.actions.undo import UNDO_ID
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.chat.offers import OFFER_ID
from kodama.commands import Command
from kodama.guard.screen import Verdict, screen
from kodama.runtime import registry, requests, thread, undoing
from kodama.runtime.refusals import check_allowed, explain
from kodama.texts import Problem


def run(ctx: ChatContext, command: Command, text: str) -> Response:
    try:
        check_allowed(ctx, command)
        response = _dispatch(ctx, command, text)
    except Problem as problem:
        response = explain(ctx, problem)
    if screen(text) is Verdict.CRISIS and (care := screening.care(ctx)).bubbles[0] not in response.bubbles:
        response += care
    return response


def _dispatch(ctx: ChatContext, command: Command, text: str) -> Response:
    if offered := OFFER_ID.fullmatch(text):
        return requests.pressed(ctx, offered[1])
    if command.name == "undo" and UNDO_ID.fullmatch(text):
        response = undoing.undo(ctx, text)
        return response + thread.of_a_request(ctx, [(command, response)], said="")
    response = registry.command(command)(ctx, text)
    return response + thread.of_a_command(ctx, command, response)
