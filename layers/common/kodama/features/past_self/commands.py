"""/past, /share and /ask."""

import re
from collections.abc import Sequence
from datetime import datetime, time

from kodama.actions import Context, Response, expect, invoke, respond
from kodama.chat import screening
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.keywords import first_word, keyword, means
from kodama.chat.speaking import Spoken
from kodama.features.past_self import actions
from kodama.memory.categories import label
from kodama.memory.days import read_day
from kodama.memory.terms import normalise
from kodama.messages.outgoing import Button
from kodama.people.model import Person
from kodama.texts import Problem

_SHORTCUTS = ("month", "half_year", "year", "three_years")


def past(ctx: ChatContext, text: str) -> Response:
    if not text:
        return ctx.tell(
            "past.which_day", *(ctx.button(f"past.{it}", f"/past {ctx.say(f'past.{it}')}") for it in _SHORTCUTS)
        )
    if keyword(text) == "off" or means(text, "back"):
        invoke(actions.come_back, ctx)
        return ctx.tell("past.back")
    today = ctx.app.now().astimezone(ctx.zone).date()
    day, question = read_day(text, today)
    if not question:
        shown = ctx.day(datetime.combine(min(day, today), time(12), ctx.zone))
        return ctx.tell("past.what_question", date=shown) + expect(f"/past {day}")
    way_back = [ctx.button("past.back_button", "/past off")] if ctx.place == ctx.incoming.place else []
    return _answer(ctx, invoke(actions.ask_earlier, ctx, day, question), *way_back)


def ask(ctx: ChatContext, text: str) -> Response:
    hosts = invoke(actions.hosts, ctx)
    if not text or not hosts:
        buttons = (Button(label=host.shown_name, command=f"/ask {host.id}") for host in hosts)
        return ctx.tell("guests.whom_to_ask" if hosts else "guests.no_hosts", *buttons)
    host, question = named(text, hosts)
    if not question:
        name, categories = ctx.say("guests.name", name=host.shown_name), labels(ctx, host.guests[ctx.person.id])
        return ctx.tell("guests.what_question", name=name, categories=categories) + expect(f"/ask {host.id}")
    again = ctx.button("guests.again_button", f"/ask {host.id}")
    return _answer(ctx, invoke(actions.ask_host, ctx, host.id, question), again)


def share(ctx: Context, text: str) -> Response:
    if not text:
        return _overview(ctx)
    if text == "+":
        return ctx.tell("guests.whom_to_share") + expect("/share")
    guest, rest = named(text, invoke(actions.guests, ctx, possible=True))
    words, shared = tuple(word for word in re.split(r"[\s,、]+", rest) if word), ctx.person.guests.get(guest.id, ())
    if [keyword(word) for word in words] == ["off"]:
        shared = invoke(actions.share, ctx, guest.id, ())
    elif words:
        shared = invoke(actions.share, ctx, guest.id, (*shared, *words[1:]) if words[0] == "+" else words)
    buttons = [
        Button(label=f"+ {label(category, ctx.language)}", command=f"/share {guest.id} + {category}")
        for category in ctx.person.categories
        if category not in shared
    ]
    buttons += [ctx.button("guests.stop_button", f"/share {guest.id} off")] if shared else []
    key = "guests.shared" if shared else "guests.not_shared"
    return ctx.tell(key, *buttons, name=guest.shown_name, categories=labels(ctx, shared))


def _answer(ctx: Context, spoken: Spoken, *buttons: Button) -> Response:
    instead = screening.overrule(ctx, spoken.verdict)
    instead = ctx.tell("requests.ask_again") if spoken.requests or spoken.claimed else instead
    return spoken.response + (instead or Response(buttons=buttons))


def _overview(ctx: Context) -> Response:
    guests = invoke(actions.guests, ctx)
    lines = (f"{guest.shown_name}: {labels(ctx, ctx.person.guests[guest.id])}" for guest in guests)
    buttons = [Button(label=guest.shown_name, command=f"/share {guest.id}") for guest in guests]
    now = "\n".join((ctx.say("guests.with_these"), *lines)) if guests else ctx.say("guests.with_nobody")
    text = f"{now}\n\n{ctx.say('guests.how', id=ctx.person.id)}"
    return respond(text, *buttons, ctx.button("guests.add_button", "/share +"))


def named(text: str, people: Sequence[Person]) -> tuple[Person, str]:
    """The person that the text starts with, by id, account or name, and the rest of the text."""
    word, rest = first_word(text)
    if exact := [person for person in people if word in (person.id, person.account)]:
        return exact[0], rest
    words = text.split()
    for count in range(min(len(words), 4), 0, -1):
        matching = [person for person in people if normalise(person.shown_name) == normalise(" ".join(words[:count]))]
        # Anyone can take a display name, so a second person with it must never be picked by chance.
        if len(matching) > 1:
            raise Problem("guests.several")
        if matching:
            return matching[0], "".join(text.split(maxsplit=count)[count:])
    raise Problem("guests.nobody", name=word[:40])


def labels(ctx: Context, categories: Sequence[str]) -> str:
    return ", ".join(label(category, ctx.language) for category in categories)


HANDLERS: Handlers = {"past": past, "ask": ask, "share": share}
