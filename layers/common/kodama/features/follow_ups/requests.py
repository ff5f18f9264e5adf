"""Follow-ups, asked about in words."""

from kodama.actions import Response, invoke
from kodama.actions.undo import Reversal, keep_undo
from kodama.chat.context import ChatContext, Requests, Undoes
from kodama.chat.event_words import is_about
from kodama.chat.focus import means_that
from kodama.chat.keywords import keyword
from kodama.features.follow_ups import actions, commands
from kodama.requests.table import Asked


def follow_ups(ctx: ChatContext, asked: Asked) -> Response:
    known, word = invoke(actions.still_open, ctx), keyword(asked.text)
    as_it_is: Reversal = (actions.choose, {"how": ctx.person.follow_ups or "talk"})
    if word == "remove" or (word == "off" and asked.which and keyword(asked.which) != "all"):
        latest = sorted(known, key=lambda it: it.time)[-1:]
        meant = latest if means_that(asked.which) else [it for it in known if is_about(asked.which, it)]
        if len(meant) != 1:
            return commands.overview(ctx, known)
        undo = keep_undo(ctx, (actions.restore, {"dropped": meant}), as_it_is, holding=tuple(meant))
        return commands.drop(ctx, meant) + undo
    if how := commands.WAYS.get(word):
        dropped = known if how == "off" else []
        undo = keep_undo(ctx, (actions.restore, {"dropped": dropped}), as_it_is, holding=tuple(dropped))
        return commands.choose(ctx, how) + undo
    return commands.overview(ctx, known)


REQUESTS: Requests = {"follow_ups": follow_ups}
UNDOES: Undoes = (actions.choose, actions.restore)
