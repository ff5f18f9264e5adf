"""/photos."""

import re
from contextlib import suppress

from kodama.actions import Context, Response, cite, invoke, respond
from kodama.actions.memories import showing
from kodama.aws.errors import BucketDown
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.keywords import keyword, subcommand
from kodama.chat.photos_in_view import FOR_AT_MOST, FOR_TURNS
from kodama.clipping import clipped
from kodama.features.photos import actions
from kodama.features.photos.keeping import keep_later
from kodama.memory import store
from kodama.memory.hits import Hit
from kodama.memory.periods import read_dates
from kodama.memory.terms import normalise
from kodama.messages.outgoing import MOST_PICTURES, Button, KeptPhoto
from kodama.people.model import Person, Privacy
from kodama.texts import Problem

_A_LINE = 160
# Every description says that it is of a photo, and these only join the words that matter.
_FILLER = re.compile(
    r"\b(?:photos?|pictures?|pics?|the|my|an?|of|from|in|on|at|with|i took|i sent|latest|recent|all)\b|'s\b"
    r"|の?(?:写真|画像)|[にで]?(?:撮った|送った)|最近|全部|(?:^|(?<= ))[のにで]|の(?= |$)"
)


def photos(ctx: ChatContext, text: str) -> Response:
    match subcommand(text):
        case "", _:
            return _status(ctx, ctx.person)
        case "on" | "off" as choice, "":
            return switch(ctx, on=choice == "on")
        case "remove" | "erase", "" | "all" | "全部":
            return _confirm_deleting(ctx)
        case "remove", answer if keyword(answer) == "on":
            invoke(actions.delete_all, ctx)
            return ctx.tell("photos.deleted")
    return show(ctx, text)


def switch(ctx: ChatContext, *, on: bool) -> Response:
    """The offer comes just after a photo, so accepting it keeps that one too."""
    is_new, person = on and not ctx.person.keeps_photos, invoke(actions.switch, ctx, on)
    if not (is_new or (on and ctx.attempt.repeated)) or ctx.privacy is Privacy.OFF:
        return _status(ctx, person)
    sent = [photo for turn in ctx.turns[-FOR_TURNS:] if ctx.time - turn.time <= FOR_AT_MOST for photo in turn.photos]
    keeping = keep_later(sent, store.get_many(ctx.app, ctx.scope, [photo.memory for photo in sent]))
    return _status(ctx, person, ctx.say("photos.also_the_last") if keeping.after_send else "") + keeping


def show(ctx: ChatContext, text: str) -> Response:
    """`text` may name what is in them, when they were sent, both or neither."""
    dates = read_dates(normalise(text), ctx.time.astimezone(ctx.zone).date())
    words = " ".join(_FILLER.sub(" ", dates.rest).split())
    try:
        found, total = invoke(actions.find, ctx, words, dates.periods, MOST_PICTURES)
    except BucketDown:
        raise Problem("photos.unavailable") from None
    if not found:
        if ctx.person.keeps_photos or invoke(actions.count, ctx):
            return ctx.tell("photos.none_found", ctx.button("photos.show_button", "/photos recent"))
        return ctx.tell("photos.none_kept", ctx.button("photos.on_button", "/photos on"))
    lines = [f"{n}. {ctx.day(it.time)} {clipped(it.text, _A_LINE)}" for n, it in enumerate(found, 1)]
    lines += [ctx.say("photos.more", shown=len(found), total=total)] if total > len(found) else []
    lines += [] if ctx.channel.abilities.pictures_by else [ctx.say("photos.no_pictures_here")]
    buttons = (ctx.button("photos.one_button", f"/memories {it.id}", number=n) for n, it in enumerate(found, 1))
    pictures = Response(photos=tuple(KeptPhoto(scope=it.scope, memory=it.id) for it in found))
    cited = cite(*(it.cited for it in found)) + showing([Hit(it) for it in found])
    return respond("\n".join(lines), *buttons) + pictures + cited


def _status(ctx: Context, person: Person, news: str = "") -> Response:
    kept, on = 0, person.keeps_photos
    with suppress(BucketDown):  # The switch works without the bucket.
        kept = invoke(actions.count, ctx)
    lines = [ctx.say("photos.is_on" if on else "photos.is_off"), news]
    lines += [ctx.say(f"photos.privacy_{ctx.privacy}")] if on and ctx.privacy is not Privacy.FULL else []
    lines += [ctx.say("photos.kept" if on else "photos.still_kept", count=kept)] if kept else []
    buttons = [ctx.button("photos.off_button", "/photos off") if on else ctx.button("photos.on_button", "/photos on")]
    return respond("\n".join(filter(None, lines)), *buttons, *(_buttons_for_the_kept(ctx) if kept else ()))


def _buttons_for_the_kept(ctx: Context) -> tuple[Button, ...]:
    return ctx.button("photos.show_button", "/photos recent"), ctx.button("photos.delete_button", "/photos remove")


def _confirm_deleting(ctx: Context) -> Response:
    try:
        kept = invoke(actions.count, ctx)
    except BucketDown:
        raise Problem("photos.unavailable") from None
    if not kept:
        return ctx.tell("photos.nothing_to_delete")
    yes, no = ctx.button("photos.really_button", "/photos remove yes"), ctx.button("photos.leave_button", "/photos")
    return ctx.tell("photos.sure", yes, no, count=kept)


HANDLERS: Handlers = {"photos": photos}
