"""Telling a person what the background has done with their file. They asked, so it takes none of the day's slots."""

from kodama.actions import Effects, Response
from kodama.chat.context import ChatContext
from kodama.features.imports.uploads.showing import shown, still_waiting
from kodama.features.imports.uploads.upload import Store
from kodama.manners import quota


def fire(ctx: ChatContext) -> Response:
    arguments, waits = ctx.incoming.arguments, Effects(no_push=quota.is_down_to_the_reserve(ctx))
    if "undone" in arguments:
        return ctx.tell("uploads.undone") + waits
    upload = Store(ctx.app, ctx.scope).get(arguments["upload"])
    # It may have moved on, if they asked how it was going and answered that.
    if upload is None or (str(upload.round), upload.stage) != (arguments["round"], arguments["stage"]):
        return Response()
    # Held text goes out with no buttons and awaits no answer, so it says which words to use.
    if waits.no_push and upload.is_waiting:
        return still_waiting(ctx, upload) + waits
    if waits.no_push and upload.stage == "done" and upload.added:
        return shown(ctx, upload) + ctx.tell("uploads.how_to_undo") + waits
    return shown(ctx, upload) + waits
