"""Offering a link to the pages, and ending every sign-in."""

from kodama.actions import WRITES, Caller, Context, action
from kodama.chat.context import ChatContext
from kodama.people import sign_ins
from kodama.people.directory import get_person, save_person
from kodama.texts import Problem


@action("web.offer_link", WRITES, Caller.COMMAND, private=True)
def offer_link(ctx: ChatContext) -> str:
    """Returns what the link's token is made for when the answer is sent."""
    # Even an answer that only the asker sees is refused in a room, where a screen is often shared.
    if not ctx.incoming.place.private:
        raise Problem("web.only_in_private")
    # Otherwise a sign-in could renew itself for ever, from the pages' own chat.
    if ctx.place.channel == "terminal":
        raise Problem("web.at_the_terminal" if ctx.person.account.startswith("local:") else "web.already_here")
    if ctx.app.settings.get("KODAMA_PAGES") == "off":
        raise Problem("web.turned_off")
    if not get_person(ctx.app, ctx.person.id):
        save_person(ctx.app, ctx.person, lambda person: person)
    sign_ins.offer(ctx.app, ctx.person.id, ctx.request)
    return ctx.request


@action("web.sign_out", WRITES, private=True)
def sign_out(ctx: Context) -> None:
    """Every browser, on every linked account."""
    sign_ins.end_all(ctx.app, ctx.person.scopes)
