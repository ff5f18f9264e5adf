"""/export, /erase and /privacy."""

import unicodedata
from datetime import timedelta

from kodama.actions import Context, Response, expect, invoke, respond
from kodama.aws.keys import Shelf
from kodama.chat.context import ChatContext, Handlers, NotAnAnswer
from kodama.chat.keywords import subcommand
from kodama.features.archive import actions
from kodama.features.archive.tasks import offer
from kodama.forgetting.tombstones import tombstone_of
from kodama.people.model import Person, Privacy, Room
from kodama.records import Record

_CONFIRM_MINUTES = 10
_YES = {"confirm", "yes", "erase", "はい", "確定", "消去"}
_NO = {"cancel", "no", "いいえ", "やめる", "キャンセル"}


def export(ctx: ChatContext, text: str) -> Response:
    wants_link = subcommand(text)[0] == "link"
    if wants_link and (link := invoke(actions.latest_link, ctx)):
        return offer(ctx, link)
    if not (wants_link and invoke(actions.is_exporting, ctx)):
        invoke(actions.export, ctx)
    return ctx.tell("archive.export_begun")


def erase(ctx: ChatContext, text: str) -> Response:
    app, word = ctx.app, unicodedata.normalize("NFKC", text).lower().strip(" .!。")
    if ctx.answering and word not in _YES | _NO:
        raise NotAnAnswer
    ctx.require_their_own_chat()
    asked = Shelf.LIMIT.key(ctx.person.id, "erase asked")
    if word in _NO:
        app.table.delete(asked)
        return ctx.tell("archive.kept")
    # Discord keeps old buttons, so one pressed by mistake next week only asks again.
    if word in _YES and (app.table.get(asked, Record) or _is_under_way(ctx)):
        if not _is_under_way(ctx) and invoke(actions.is_exporting, ctx):
            return ctx.tell("archive.export_first", ctx.button("archive.erase_button", "/erase confirm"))
        return ctx.tell("archive.erased") + invoke(actions.erase, ctx).effects
    app.table.put(asked, Record(), expires=app.now() + timedelta(minutes=_CONFIRM_MINUTES))
    question = ctx.tell(
        "archive.sure_linked" if ctx.person.linked else "archive.sure",
        ctx.button("archive.erase_button", "/erase confirm"),
        ctx.button("archive.export_button", "/export"),
        ctx.button("archive.cancel_button", "/erase cancel"),
        minutes=_CONFIRM_MINUTES,
    )
    return question + expect("/erase", minutes=_CONFIRM_MINUTES) if ctx.served else question


def _is_under_way(ctx: Context) -> bool:
    tombstone = tombstone_of(ctx.app, ctx.person.id)
    return tombstone is not None and tombstone.stage == "begun"


def privacy(ctx: Context, text: str) -> Response:
    word, rest = subcommand(text)
    if word in list(Privacy):
        return _explained(ctx, invoke(actions.set_privacy, ctx, Privacy(word)))
    if word == "server":
        return _for_the_server(ctx, subcommand(rest)[0])
    if ctx.place.private:
        return _explained(ctx, ctx.person)
    if word in ("out", "in"):
        return _explained(ctx, invoke(actions.opt_out, ctx, word == "out"))
    if word == "erase" and subcommand(rest)[0] == "on":
        invoke(actions.erase_here, ctx)
        return ctx.tell("privacy.erased", ctx.button("privacy.out_button", "/privacy out"))
    if word == "erase":
        sure = ctx.button("privacy.erase_yes_button", "/privacy erase yes")
        return ctx.tell("privacy.erase_sure", sure, ctx.button("memories.cancel_button", "/privacy"))
    if word == "summaries":
        summaries = "\n\n".join(
            f"{it.character or ctx.day(it.time)}: {it.text}" for it in invoke(actions.summaries, ctx)
        )
        return respond(summaries or ctx.say("privacy.no_summaries"))
    return _explained(ctx, ctx.room or Room(id=ctx.scope, place=ctx.place))


def _for_the_server(ctx: Context, level: str) -> Response:
    if level not in list(Privacy):
        choices = (ctx.button(f"privacy.name_{it}", f"/privacy server {it}") for it in Privacy)
        return ctx.tell("servers.which_privacy", *choices) if ctx.place.server else ctx.tell("servers.where")
    invoke(actions.set_server_privacy, ctx, Privacy(level))
    lines = [ctx.say("servers.privacy", level=ctx.say(f"privacy.name_{level}")), ctx.say(f"privacy.about_{level}")]
    lines += [] if ctx.channel.is_open(ctx.place) else [ctx.say("servers.not_here")]
    return respond("\n\n".join(lines), ctx.button("privacy.button", "/privacy"))


def _explained(ctx: Context, owner: Person | Room) -> Response:
    level = owner.privacy
    lines = [
        ctx.say("privacy.level", level=ctx.say(f"privacy.name_{level}")),
        ctx.say(f"privacy.about_{level}"),
        ctx.say("privacy.about_private" if ctx.place.private else "privacy.about_room"),
        ctx.say("privacy.about_owner"),
    ]
    buttons = [ctx.button(f"privacy.name_{other}", f"/privacy {other}") for other in Privacy if other is not level]
    if isinstance(owner, Room):
        out = ctx.person.id in owner.opted_out
        lines += [ctx.say("privacy.you_are_out")] if out else []
        more = {"in" if out else "out": "", "mine": "/memories", "page": "/profile", "summaries": "", "erase": ""}
        buttons += [
            ctx.button(f"privacy.{name}_button", command or f"/privacy {name}") for name, command in more.items()
        ]
    if ctx.place.server and ctx.member:
        buttons.append(ctx.button("servers.privacy_button", f"/privacy server {level}"))
    return respond("\n\n".join(lines), *buttons)


HANDLERS: Handlers = {"export": export, "erase": erase, "privacy": privacy}
