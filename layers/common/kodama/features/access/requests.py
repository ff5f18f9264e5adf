"""Inviting, linking accounts and joining a server or leaving, asked for in words. Each only offers its button."""

from kodama.actions import Response
from kodama.chat.context import ChatContext, Requests
from kodama.chat.keywords import keyword
from kodama.features.access.inviting import ask_first
from kodama.requests.table import Asked
from kodama.texts import Problem


def link(ctx: ChatContext, asked: Asked) -> Response:
    if keyword(asked.text) != "off":
        return ctx.tell("requests.sure_link", ctx.button("requests.link_button", "/link new"))
    if not ctx.person.linked:
        raise Problem("pairing.not_linked")
    return ctx.tell("requests.sure_unlink", ctx.button("pairing.unlink_button", "/link off"))


def join_server(ctx: ChatContext, _: Asked) -> Response:
    if not ctx.place.server:
        raise Problem("servers.where")
    return ctx.tell("servers.sure_admit", ctx.button("servers.admit_button", "/admit server"))


def leave(ctx: ChatContext, asked: Asked) -> Response:
    if ctx.place.server and "server" in (keyword(asked.which), keyword(asked.text)):
        return ctx.tell("servers.sure_dismiss", ctx.button("servers.dismiss_button", "/admit server off"))
    if ctx.place.private:
        raise Problem("pairing.admit_where")
    return ctx.tell("requests.sure_leave", ctx.button("requests.leave", "/admit off"))


REQUESTS: Requests = {"link": link, "join_server": join_server, "leave": leave, "invite": ask_first}
