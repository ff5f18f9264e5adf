"""/cast, and the table of this feature's commands."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kodama.actions import Response, invoke, respond
from kodama.chat import screening
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.scene_loader import cast_of
from kodama.chat.speaking import bubble_of
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply
from kodama.features.characters import actions
from kodama.features.characters.profile import profile
from kodama.features.characters.retry import retry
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


HANDLERS: Handlers = {"cast": cast, "profile": profile, "retry": retry}
