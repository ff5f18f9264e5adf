"""“What did I miss?” in words."""

from kodama.actions import Response
from kodama.chat.context import ChatContext, Requests
from kodama.features.catch_up import commands
from kodama.requests.table import Asked, NotARequest


def catch_up(ctx: ChatContext, asked: Asked) -> Response:
    if asked.tentative and ctx.place.private:
        raise NotARequest  # In private it asks what the two of them were talking about.
    return commands.catch_up(ctx, "")


REQUESTS: Requests = {"catch_up": catch_up}
