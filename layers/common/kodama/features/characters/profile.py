"""/profile: a person's page and portrait, and correcting them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from kodama.actions import Context, Response, expect, invoke, respond
from kodama.chat.context import ChatContext
from kodama.chat.keywords import means, subcommand
from kodama.chat.names import name_of
from kodama.clipping import clipped
from kodama.features.characters import actions
from kodama.memory.facts import Fact
from kodama.messages.outgoing import Button

_LINES_A_PAGE = 10
# What may follow "fix". Anything else is a description that begins with that word.
_FIX = re.compile(r"(?:@(?P<page>[1-9]\d?))?|#(?P<line>\w{8})(?:\s+(?P<text>.+))?", re.DOTALL)


def profile(ctx: ChatContext, text: str) -> Response:
    word, rest = subcommand(text)
    if word == "fix" and (fix := _FIX.fullmatch(rest)):
        if not ctx.place.private:
            return ctx.tell("chat.private_only", command="profile fix")
        return _fix(ctx, fix["line"], fix["text"] or "") if fix["line"] else _which_line(ctx, int(fix["page"] or 1))
    if word in ("name", "about") and not rest:
        return ctx.tell(f"profile.ask_{word}", ctx.button("memories.cancel_button", "/profile")) + expect(
            f"/profile {word}"
        )
    if means(text, "clear"):
        invoke(actions.clear_profile, ctx)
    elif word == "name":
        invoke(actions.set_profile, ctx, name=rest)
    elif text and text != "show":
        invoke(actions.set_profile, ctx, about=rest if word == "about" else text)
    if ctx.place.private or ctx.incoming.is_hidden or text == "show":
        return _page(ctx, cleared=means(text, "clear"))
    show = ctx.button("profile.show_button", "/profile show")
    return ctx.tell("profile.saved_in_public" if text else "profile.in_public", show)


def _page(ctx: Context, *, cleared: bool = False) -> Response:
    found = invoke(actions.get_profile, ctx)
    page, facts = found.value
    blocks = [ctx.say("profile.page", name=page.name or ctx.person.name or "—", about=page.profile or "—")]
    for character, it in page.impressions.items():
        name, liking = name_of(ctx, character), round(page.affinity(character, ctx.app.now()))
        blocks.append(ctx.say("profile.impression", name=name, liking=liking, text=it.text, topic=it.topic or "—"))
    told = invoke(actions.get_facts, ctx)
    if told.value:
        lines = (
            ctx.say("friends.note" if it.noted else "friends.words", text=it.with_its_name, day=ctx.day(it.time))
            for it in told.value
        )
        blocks.append("\n".join((ctx.say("friends.facts"), *lines)))
    if facts:
        blocks.append("\n".join((ctx.say("profile.facts"), *_portrait(ctx, facts))))
    if facts and cleared:
        blocks.append(ctx.say("profile.portrait_stays"))
    offered = ("name", "about", *(["fix"] if facts and ctx.place.private else []), "clear")
    buttons = (ctx.button(f"profile.{name}_button", f"/profile {name}") for name in offered)
    return respond("\n\n".join(blocks), *buttons) + found.effects + told.effects


def _portrait(ctx: Context, facts: Sequence[Fact]) -> Iterator[str]:
    """Each line ends with the id of the memory that it quotes."""
    for topic, its in groupby(facts, key=lambda fact: fact.topic):
        yield f"■ {ctx.say(f'profile.topic_{topic}')}"
        yield from (f"{fact.with_its_name} ({ctx.day(fact.time)} #{fact.sources[0][:6]})" for fact in its)


def _which_line(ctx: Context, page: int) -> Response:
    found = invoke(actions.get_profile, ctx)
    if not (lines := list(enumerate(found.value[1], 1))[(page - 1) * _LINES_A_PAGE :]):
        return ctx.tell("profile.nothing_to_fix")
    shown = lines[:_LINES_A_PAGE]
    buttons = [Button(label=f"{n}. {clipped(it.text, 14)}", command=f"/profile fix #{it.id}") for n, it in shown]
    if lines != shown:
        buttons.append(ctx.button("memories.more_button", f"/profile fix @{page + 1}"))
    text = "\n".join((ctx.say("profile.which_to_fix"), *(f"{number}. {fact.with_its_name}" for number, fact in shown)))
    return respond(text, *buttons) + found.effects


def _fix(ctx: ChatContext, line: str, text: str) -> Response:
    if means(text, "clear"):
        invoke(actions.strike_line, ctx, line)
        return ctx.tell("profile.struck") + _page(ctx)
    if text:
        corrected = invoke(actions.correct_line, ctx, line, text)
        return ctx.tell("profile.corrected") + _page(ctx) + corrected.effects
    found, command = invoke(actions.get_line, ctx, line), f"/profile fix #{line}"
    buttons = ctx.button("profile.strike_button", f"{command} remove"), ctx.button("memories.cancel_button", "/profile")
    return ctx.tell("profile.what_is_true", *buttons, text=found.value.with_its_name) + found.effects + expect(command)
