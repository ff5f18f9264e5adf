"""/cast and /profile."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kodama.actions import Context, Response, expect, invoke, respond
from kodama.chat import screening
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.keywords import means, subcommand
from kodama.chat.names import name_of
from kodama.chat.scene_loader import cast_of
from kodama.chat.speaking import bubble_of
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply
from kodama.features.characters import actions
from kodama.guard.screen import Verdict
from kodama.llm.config import ModelConfig
from kodama.messages.outgoing import Button
from kodama.personas.library import PersonaLibrary
from kodama.personas.model import Persona
from kodama.texts import Problem

_BUTTONS = 6


def cast(ctx: ChatContext, text: str) -> Response:
    library = ctx.app.shared(PersonaLibrary)
    if not text:
        return _choices(ctx, library.all(ctx.language))
    try:
        chosen = invoke(actions.cast, ctx, [text])  # One character's name may have spaces in it.
    except Problem:
        chosen = invoke(actions.cast, ctx, [name for name in re.split(r"[\s,、]+", text) if name])
    personas = cast_of(replace(ctx, talk=ctx.talk.but(cast=chosen)))
    lines, buttons = [ctx.say("cast.now", names=", ".join(persona.name for persona in personas))], []
    if chosen != (PAST_SELF,) and not ModelConfig.of(ctx.app.settings).has_chat:
        lines.append(ctx.say("chat.no_model"))
    elif chosen != (PAST_SELF,) and ctx.place.private and not ctx.person.journal_shared:
        lines.append(ctx.say("cast.journal_is_private"))
        buttons.append(ctx.button("settings.journal_on_button", "/settings journal on"))
    news = respond("\n".join(lines), *buttons, ctx.button("settings.cast_button", "/cast"))
    arrivals = (p for p in personas if p.id not in ctx.talk.cast and p.greeting)
    greetings = (Reply(speaker=p.id, name=p.name, text=p.greeting) for p in arrivals)
    return news + Response(
        bubbles=tuple(bubble_of(ctx, it) for it in greetings if screening.judge(ctx, it.text) is Verdict.OK)
    )


def _choices(ctx: ChatContext, personas: Sequence[Persona]) -> Response:
    present = ctx.talk.cast
    lines = (f"{'●' if p.id in present else '○'} {p.name} ({p.id})\n{p.tagline}".strip() for p in personas)
    buttons = [Button(label=persona.name, command=f"/cast {persona.id}") for persona in personas[:_BUTTONS]]
    if len(present) < actions.MOST_IN_A_CAST:
        absent = [persona for persona in personas if persona.id not in present][:_BUTTONS]
        buttons += [Button(label=f"+ {p.name}", command=" ".join(("/cast", *present, p.id))) for p in absent]
    return respond("\n\n".join((ctx.say("cast.choose", most=actions.MOST_IN_A_CAST), *lines)), *buttons)


def profile(ctx: ChatContext, text: str) -> Response:
    word, rest = subcommand(text)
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
        return _page(ctx)
    show = ctx.button("profile.show_button", "/profile show")
    return ctx.tell("profile.saved_in_public" if text else "profile.in_public", show)


def _page(ctx: Context) -> Response:
    found = invoke(actions.get_profile, ctx)
    page, facts = found.value
    blocks = [ctx.say("profile.page", name=page.name or ctx.person.name or "—", about=page.profile or "—")]
    for character, it in page.impressions.items():
        name, liking = name_of(ctx, character), round(page.affinity(character, ctx.app.now()))
        blocks.append(ctx.say("profile.impression", name=name, liking=liking, text=it.text, topic=it.topic or "—"))
    if lines := [f"{ctx.day(fact.time)}  {fact.text}  #{fact.sources[0][:6]}" for fact in facts]:
        blocks.append("\n".join((ctx.say("profile.facts"), *lines)))
    buttons = (ctx.button(f"profile.{name}_button", f"/profile {name}") for name in ("name", "about", "clear"))
    return respond("\n\n".join(blocks), *buttons) + found.effects


HANDLERS: Handlers = {"cast": cast, "profile": profile}
