"""Asking a past self that may see only part of its memories: those before a day, or those shared with a guest."""

from dataclasses import replace
from datetime import date
from typing import Any

from kodama.actions import READS, WRITES, Caller, Context, action, invoke
from kodama.aws.keys import Shelf
from kodama.chat import screening
from kodama.chat.consulting import back_then, consult, earlier_stage, past_selfs_scene
from kodama.chat.context import ChatContext, NotAnAnswer
from kodama.chat.recording import keep_turn, own_memory_id
from kodama.chat.scene import RECENT
from kodama.chat.scene_loader import query_for
from kodama.chat.speaking import Spoken, perform
from kodama.conversation.talk import Visit, change_talk
from kodama.conversation.turns import Turn, recent_turns
from kodama.forgetting.withholding import withhold_all
from kodama.guard.screen import Verdict
from kodama.memory.categories import category_of
from kodama.memory.mission import Mission
from kodama.memory.missions import read_mission
from kodama.people.directory import all_people, change_person, get_person, save_person
from kodama.people.model import Person, is_member
from kodama.texts import Problem


@action("past_self.ask_earlier", WRITES, Caller.COMMAND, private=True)
def ask_earlier(ctx: ChatContext, day: date, question: str) -> Spoken:
    """Ask the self that stood at the end of that day. It goes on answering here, until `come_back` or a silence."""
    screening.check_not_paused(ctx)
    if (verdict := screening.judge(ctx, question)) is not Verdict.OK:
        return Spoken(verdict)
    ctx = back_then(ctx, day)
    spoken = perform(ctx, earlier_stage(ctx, day, question, question))
    if spoken.requests and ctx.answering:
        raise NotAnAnswer
    # After a hidden question in a room, their next message there is public, and no part of it.
    if ctx.place == ctx.incoming.place and not spoken.requests:
        change_talk(ctx.app, ctx.place, lambda talk: talk.but(visit=Visit(day=day, since=ctx.time)))
    return _kept(ctx, spoken, text=question, journal=True)


@action("past_self.come_back", WRITES, private=True)
def come_back(ctx: Context) -> None:
    change_talk(ctx.app, ctx.place, lambda talk: talk.but(visit=None))


@action("past_self.ask_host", WRITES, Caller.COMMAND, private=True)
def ask_host(ctx: ChatContext, host_id: str, question: str) -> Spoken:
    """Ask someone else's past self, about the categories that they share with the asker."""
    if (host := next((host for host in invoke(hosts, ctx) if host.id == host_id), None)) is None:
        raise Problem("guests.no_hosts")
    categories, conversation = host.guests[ctx.person.id], _guest_conversation(host)
    turns = recent_turns(ctx.app, ctx.person.id, conversation, limit=RECENT)
    screening.check_not_paused(ctx)
    if (verdict := screening.judge(ctx, question)) is not Verdict.OK:
        return Spoken(verdict)
    scene = replace(
        past_selfs_scene(ctx, question),
        situation=ctx.say("prompt.guest", host=host.shown_name),
        shown_as=ctx.say("guests.name", name=host.shown_name),
        turns=turns,
    )
    query = replace(query_for(ctx, question), person=host.id, strengths={}, confirmed_categories=categories)
    try:
        mission = read_mission(ctx.app, host.scopes)
    except Problem:
        mission = Mission()  # The problem's message would quote the host's file.
    spoken = perform(ctx, consult(ctx, scene, host.scopes, query, mission.for_guest(categories)))
    if spoken.requests and ctx.answering:
        raise NotAnAnswer
    # Kept apart from both people's own talk: the guest's words are nobody's memories.
    return _kept(ctx, spoken, conversation=conversation, text=question)


@action("past_self.hosts", READS, private=True)
def hosts(ctx: Context) -> list[Person]:
    known = filter(None, (get_person(ctx.app, host) for host in ctx.person.hosts))
    return [host for host in known if ctx.person.id in host.guests and not host.blocked]


@action("past_self.guests", READS, private=True)
def guests(ctx: Context, *, possible: bool = False) -> list[Person]:
    """Those who may ask this person's past self. With `possible`, also those who could be let in."""
    me, allowed = ctx.person, ctx.app.settings.allowed
    if not possible:
        return list(filter(None, (get_person(ctx.app, guest) for guest in me.guests)))
    return [
        it for it in all_people(ctx.app) if it.id not in me.scopes and (is_member(it, allowed) or it.id in me.guests)
    ]


@action("past_self.share", WRITES, private=True, by_button=True)
def share(ctx: Context, guest_id: str, categories: tuple[str, ...]) -> tuple[str, ...]:
    """Share exactly these categories with a guest; none ends the sharing."""
    app, me, before = ctx.app, ctx.person, ctx.person.guests.get(guest_id, ())
    if all(guest.id != guest_id for guest in invoke(guests, ctx, possible=True)):
        raise Problem("guests.nobody", name=guest_id[:40])
    categories = tuple(dict.fromkeys(name if name in before else category_of(me, name) for name in categories))
    kept = {other: shared for other, shared in me.guests.items() if other != guest_id}
    if not set(before) <= set(categories):
        withhold_all(app, me.scopes, from_=[guest_id])
        # Their own questions may repeat what is no longer shared, and would carry it into the next prompt.
        turns = app.table.entries(Shelf.TURN.of(guest_id), Turn, prefix=f"{_guest_conversation(me)}#")
        app.table.delete_many([key for key, _ in turns])
    save_person(app, me, lambda person: person.but(guests=kept | ({guest_id: categories} if categories else {})))
    mine = (me.id,) if categories else ()
    change_person(app, guest_id, lambda person: person.but(hosts=(*(h for h in person.hosts if h != me.id), *mine)))
    return categories


def _kept(ctx: ChatContext, spoken: Spoken, **message: Any) -> Spoken:
    """With the exchange kept as a turn."""
    if not spoken.response.bubbles:
        return spoken
    turn = keep_turn(ctx, *spoken.replies, memories=(own_memory_id(ctx),), **message)
    return replace(spoken, response=spoken.response + turn)


def _guest_conversation(host: Person) -> str:
    return f"guest:{host.id}"
