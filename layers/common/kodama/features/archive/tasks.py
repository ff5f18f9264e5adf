"""Telling a person that their export is ready."""

import shlex
from dataclasses import replace
from urllib.parse import urlsplit

from kodama.actions import Context, Effects, Response, respond
from kodama.chat.context import ChatContext
from kodama.features.archive.actions import LINK_MINUTES, link_to, order_export
from kodama.features.archive.draft import Workspace


def fire(ctx: ChatContext) -> Response:
    """Every attempt at one export sends this under the same id, so its receipt lets only one link out."""
    task, workspace = ctx.incoming, Workspace(ctx.app.bucket, ctx.person.id, ctx.incoming.id)
    if not ctx.known or ctx.person.blocked:
        return Response()
    if workspace.has_zip():
        return offer(ctx, link_to(ctx.app, workspace.zip_path), int(task.arguments.get("unreadable", 0)))
    if "failed" in task.arguments:
        return ctx.tell("archive.export_failed", ctx.button("archive.retry_button", "/export"))
    # A forgetting has purged it since it was finished.
    order_export(ctx, replace(task, arguments={}))
    return Response()


def offer(ctx: Context, link: str, unreadable: int = 0) -> Response:
    lines = [ctx.say("archive.exported", minutes=LINK_MINUTES)]
    lines += [ctx.say("archive.unreadable", count=unreadable)] if unreadable else []
    if urlsplit(link).netloc.endswith(".invalid"):
        lines.append(ctx.say("archive.local_link", who=shlex.quote(ctx.person.account.removeprefix("local:"))))
    # On its own, since a signed link nearly fills a message on Discord.
    return respond("\n".join(lines)) + respond(link) + Effects(secrets=(link,))
