"""Letting people and rooms in, and linking accounts."""

from datetime import timedelta

from kodama.actions import DESTROYS, WRITES, Caller, Context, action
from kodama.chat.context import ChatContext
from kodama.chat.room_setup import choose_for_server, first_cast
from kodama.conversation.talk import choose
from kodama.forgetting.reach import guests_of
from kodama.forgetting.withholding import withhold_all
from kodama.people import codes, sign_ins
from kodama.people.directory import admit_room, change_person, change_room, get_person, save_person
from kodama.people.model import Person, Privacy, Room, Server
from kodama.texts import Problem

LINK_MINUTES = 10
_MOST_LINKED = 3


@action("access.pair", WRITES, Caller.COMMAND, unpaired=True)
def pair(ctx: Context, code: str) -> Person:
    redeemed = codes.redeem(ctx.app, "pair", code, person=ctx.person.id, event=ctx.request)
    return save_person(
        ctx.app, ctx.person, lambda person: person.but(paired=True, owner=person.owner or redeemed.owner)
    )


@action("access.admit", WRITES, Caller.COMMAND, unpaired=True, by_button=True)
def admit(ctx: ChatContext, on: bool) -> Room:
    _prepare(ctx, on)
    room = admit_room(ctx.app, ctx.place, by=ctx.person.id if on else "")
    return _store_names(ctx) if on else room


@action("access.admit_server", WRITES, Caller.COMMAND, unpaired=True, by_button=True)
def admit_server(ctx: ChatContext, on: bool) -> Server:
    """Every channel that all members can read, for as long as they can, unless it has made a choice of its own."""
    if not ctx.place.server:
        raise Problem("servers.where")
    _prepare(ctx, on)
    server = choose_for_server(ctx, "access", admitted_by=ctx.person.id if on else "")
    if on:
        _store_names(ctx)
    return server


def _store_names(ctx: Context) -> Room:
    """For the pages, which then need not ask the platform."""
    names = ctx.channel.room_name(ctx.place), ctx.channel.server_name(ctx.place)
    return change_room(ctx.app, ctx.place, lambda room: room.named(*names))


def _prepare(ctx: ChatContext, on: bool) -> None:
    """The cast is stored before the room is, since a stored room is no longer new."""
    if ctx.place.private:
        raise Problem("pairing.admit_where")
    if not ctx.member:
        raise Problem("pairing.admit_who")
    if on and (cast := first_cast(ctx)) != ctx.talk.cast:
        choose(ctx.app, ctx.place, cast=cast)


@action("access.offer_link", WRITES, Caller.COMMAND, private=True, unpaired=True, by_button=True)
def offer_link(ctx: Context) -> str:
    """Returns the code to send from the other account."""
    ctx.require_their_own_chat()
    if not ctx.member:
        raise Problem("pairing.how")
    save_person(ctx.app, ctx.person, lambda person: person)
    return codes.issue(ctx.app, "link", lifetime=timedelta(minutes=LINK_MINUTES), issuer=ctx.person.id)


@action("access.link", WRITES, Caller.COMMAND, private=True, unpaired=True, by_button=True)
def link(ctx: Context, code: str) -> Person:
    ctx.require_their_own_chat()
    app, me = ctx.app, ctx.person
    first = get_person(app, codes.redeem(app, "link", code, person=me.id, event=ctx.request).issuer)
    if first is None or first.blocked or first.id == me.id:
        raise Problem("pairing.link_elsewhere")
    everyone = tuple(dict.fromkeys((*first.scopes, *me.scopes)))
    if len(everyone) > _MOST_LINKED:
        raise Problem("pairing.too_many_links", most=_MOST_LINKED)
    # Linking must not show companions a journal that either account kept from them.
    shared = first.journal_shared and (me.journal_shared or get_person(app, me.id) is None)
    privacy = max(first.privacy, me.privacy, key=list(Privacy).index)

    def joined(person: Person) -> Person:
        others = tuple(scope for scope in everyone if scope != person.id)
        return person.but(linked=others, journal_shared=shared, privacy=privacy)

    me = save_person(app, me, lambda person: joined(person).but(paired=person.paired or not ctx.member))
    for other in me.linked:
        change_person(app, other, joined)
    return me


@action("access.unlink", DESTROYS, private=True, unpaired=True)
def unlink(ctx: Context) -> Person:
    app, me = ctx.app, ctx.person
    if not me.linked:
        raise Problem("pairing.not_linked")
    sign_ins.end_all(app, me.scopes)
    for other in me.linked:
        change_person(app, other, lambda person: person.but(linked=tuple(s for s in person.linked if s != me.id)))
    # What was written from the other side's words would be out of reach when they are forgotten.
    for theirs, readers in (([me.id], me.linked), (me.linked, [me.id])):
        withhold_all(app, theirs, from_=(*readers, *guests_of(app, readers)))
    return save_person(app, me, lambda person: person.but(linked=()))
