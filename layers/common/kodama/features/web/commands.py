"""/web."""

from kodama.actions import Response, invoke
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.keywords import keyword
from kodama.features.web import actions


def web(ctx: ChatContext, text: str) -> Response:
    if keyword(text) == "off":
        invoke(actions.sign_out, ctx)
        return ctx.tell("web.signed_out")
    offered = invoke(actions.offer_link, ctx)
    return ctx.tell("web.offer", ctx.button("web.sign_out_button", "/web off")) + Response(sign_in=offered)


HANDLERS: Handlers = {"web": web}
