"""/pair, /admit and /link, and the table of this feature's commands."""

from dataclasses import replace

from kodama.actions import Context, Effects, Response, invoke, respond
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.keywords import keyword, subcommand
from kodama.chat.names import name_of
from kodama.chat.room_setup import under_its_server
from kodama.conversation.talk import get_talk
from kodama.features.access import actions
from kodama.features.access.inviting import invite
from kodama.messages.outgoing import Button
from kodama.people.directory import get_room
from kodama.people.model import Privacy
from kodama.people.servers import get_server
from kodama.texts import LANGUAGES, Problem, say


def pair(ctx: Context, code: str) -> Response:
    if not code:
        return ctx.tell("pairing.already" if ctx.member else "pairing.how")
    ctx = replace(ctx, person=invoke(actions.pair, ctx, code))
    if not ctx.place.private:
        return ctx.tell("pairing.paired_in_room", ctx.button("pairing.admit_button", "/admit"))
    buttons = (Button(label=say(it, "settings.language_name"), command=f"/language {it} start") for it in LANGUAGES)
    return ctx.tell("pairing.paired", *buttons)


def admit(ctx: ChatContext, text: str) -> Response:
    words = set(map(keyword, text.split()))
    if unknown := words - {"on", "off", "server"}:
        raise Problem("pairing.admit_how", word=min(unknown)[:40])
    if "server" in words:
        return _admit_server(ctx, on="off" not in words)
    invoke(actions.admit, ctx, "off" not in words)
    ctx = _as_it_now_stands(ctx)
    if "off" in words:
        server = get_server(ctx.app, ctx.place)
        leave = [ctx.button("servers.dismiss_button", "/admit server off")] if server and server.admitted_by else []
        return ctx.tell("pairing.still_allowed" if ctx.served else "pairing.dismissed", *leave)
    whole = [ctx.button("servers.admit_button", "/admit server")] if ctx.place.server else []
    return _welcome(ctx, ctx.say("pairing.admitted"), "/privacy full", *whole)


def _admit_server(ctx: ChatContext, *, on: bool) -> Response:
    invoke(actions.admit_server, ctx, on)
    ctx = _as_it_now_stands(ctx)
    if not on:
        is_listed = f"{ctx.place.channel}:{ctx.place.server}" in ctx.app.settings.allowed
        return ctx.tell("servers.still_allowed" if is_listed else "servers.dismissed")
    if not ctx.channel.is_open(ctx.place):
        here = [] if ctx.served else [ctx.button("pairing.admit_button", "/admit")]
        return respond(f"{ctx.say('servers.admitted')}\n\n{ctx.say('servers.not_here')}", *here)
    return _welcome(ctx, ctx.say("servers.admitted"), "/privacy server full")


def _as_it_now_stands(ctx: ChatContext) -> ChatContext:
    stored = replace(ctx, room=get_room(ctx.app, ctx.scope), talk=get_talk(ctx.app, ctx.place))
    return under_its_server(stored, get_server(ctx.app, ctx.place))


def _welcome(ctx: ChatContext, news: str, keep_all: str, *more: Button) -> Response:
    """Says who is here and what is kept. `keep_all` is the command that chooses full privacy."""
    level = ctx.room.privacy if ctx.room else Privacy.LIGHT
    names = ", ".join(name_of(ctx, character) for character in ctx.talk.cast)
    lines = (news, ctx.say("cast.now", names=names), ctx.say(f"pairing.keeps_{level}"), ctx.say("pairing.your_say"))
    return respond(
        "\n".join(lines),
        *([] if level is Privacy.FULL else [ctx.button("pairing.keep_all_button", keep_all)]),
        *more,
        ctx.button("settings.cast_button", "/cast"),
        ctx.button("privacy.button", "/privacy"),
        ctx.button("help.button", "/help"),
    )


def link(ctx: Context, text: str) -> Response:
    word, unlink = subcommand(text)[0], ctx.button("pairing.unlink_button", "/link off")
    if word == "off":
        invoke(actions.unlink, ctx)
        return ctx.tell("pairing.unlinked")
    if word not in ("", "new"):
        invoke(actions.link, ctx, text)
        return ctx.tell("pairing.linked", unlink)
    if ctx.member and ctx.person.linked and not word:
        return ctx.tell("pairing.is_linked", unlink, ctx.button("pairing.link_button", "/link new"))
    code = invoke(actions.offer_link, ctx)
    return ctx.tell("pairing.link_code", code=code, minutes=actions.LINK_MINUTES) + Effects(secrets=(code,))


HANDLERS: Handlers = {"pair": pair, "admit": admit, "link": link, "invite": invite}
