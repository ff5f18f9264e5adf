"""Linking accounts and leaving a room, asked for in words. Each only offers its button."""

from kodama.actions import Response
from kodama.chat.context import ChatContext, Requests
from kodama.chat.keywords import keyword
from kodama.requests.table import Asked
from kodama.texts import Problem


def link(ctx: ChatContext, asked: Asked) -> Response:
    if keyword(asked.text) != "off":
        return ctx.tell("requests.sure_link", ctx.button("requests.link_button", "/link new"))
    if not ctx.person.linked:
        raise Problem("pairing.not_linked")
    return ctx.tell("requests.sure_unlink", ctx.button("pairing.unlink_button", "/link off"))


def leave(ctx: ChatContext, _: Asked) -> Response:
    if ctx.place.private:
        raise Problem("pairing.admit_where")
    return ctx.tell("requests.sure_leave", ctx.button("requests.leave", "/admit off"))


REQUESTS: Requests = {"link": link, "leave": leave}
