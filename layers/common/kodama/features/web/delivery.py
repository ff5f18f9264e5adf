"""Giving an answer its link, just before it is sent."""

from kodama.actions import Context
from kodama.messages.outgoing import Link, Outgoing
from kodama.people import sign_ins


def with_link(ctx: Context, outgoing: Outgoing) -> Outgoing:
    """An answer that was held up until its offer ended gets a button that asks again."""
    if not (token := sign_ins.link_token(ctx.app, ctx.person.id, outgoing.sign_in)):
        return outgoing.but(buttons=(ctx.button("web.new_link_button", "/web"), *outgoing.buttons))
    url = sign_ins.address(ctx.app, token)
    return outgoing.but(link=Link(title=ctx.say("web.link_title"), label=ctx.say("web.link_button"), url=url))
