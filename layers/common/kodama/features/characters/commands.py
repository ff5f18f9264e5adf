"""/cast, and the table of this feature's commands."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kodama.actions import Response, invoke, respond
from kodama.chat import screening
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.keywords import subcommand
from kodama.chat.names import name_of
from kodama.chat.scene_loader import cast_of
from kodama.chat.speaking import bubble_of
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply
from kodama.features.characters import actions
from kodama.features.characters.making.commands import character
from kodama.features.characters.profile import profile
from kodama.features.characters.retry import retry
from kodama.guard.screen import Verdict
from kodama.llm.config import ModelConfig
from kodama.messages.outgoing import Button
from kodama.people.owner import is_owner
from kodama.personas.library import PersonaLibrary
from kodama.personas.model import Persona
from kodama.texts import Problem

_BUTTONS = 6


def cast(ctx: ChatContext, text: str) -> Response:
    library = ctx.app.shared(PersonaLibrary)
    if not text:
        library.expire()  # Another function may have just added one.
        return _choices(ctx, library.all(ctx.language))
    if subcommand(text)[0] == "server":
        return _cast_server(ctx, subcommand(text)[1])
    chosen = invoke(actions.cast, ctx, _names_in(ctx, text))
    personas = cast_of(replace(ctx, talk=ctx.talk.but(cast=chosen)))
    lines, buttons = [ctx.say("cast.now", names=", ".join(persona.name for persona in personas))], []
    if chosen != (PAST_SELF,) and not ModelConfig.of(ctx.app.settings).has_chat:
        lines.append(ctx.say("chat.no_model"))
    elif chosen != (PAST_SELF,) and ctx.place.private and not ctx.person.journal_shared:
        lines.append(ctx.say("cast.journal_is_private"))
        buttons.append(ctx.button("settings.journal_on_button", "/settings journal on"))
    if ctx.place.server and ctx.member:
        buttons.append(ctx.button("servers.cast_button", " ".join(("/cast server", *chosen))))
    news = respond("\n".join(lines), *buttons, ctx.button("settings.cast_button", "/cast"))
    arrivals = (p for p in personas if p.id not in ctx.talk.cast and p.greeting)
    greetings = (Reply(speaker=p.id, name=p.name, text=p.greeting, markdown=True) for p in arrivals)
    return news + Response(
        bubbles=tuple(bubble_of(ctx, it) for it in greetings if screening.judge(ctx, it.text) is Verdict.OK)
    )


def _cast_server(ctx: ChatContext, text: str) -> Response:
    """With no names, this channel's cast becomes the server's."""
    chosen = invoke(actions.cast_server, ctx, _names_in(ctx, text) if text else list(ctx.talk.cast))
    lines = [ctx.say("servers.cast", names=", ".join(name_of(ctx, character) for character in chosen))]
    if not ctx.channel.is_open(ctx.place):
        lines.append(ctx.say("servers.not_here"))
    if chosen != (PAST_SELF,) and not ModelConfig.of(ctx.app.settings).has_chat:
        lines.append(ctx.say("chat.no_model"))
    return respond("\n".join(lines), ctx.button("settings.cast_button", "/cast"))


def _names_in(ctx: ChatContext, text: str) -> list[str]:
    try:
        return list(actions.ids_of(ctx, [text]))  # One character's name may have spaces in it.
    except Problem:
        return [name for name in re.split(r"[\s,、]+", text) if name]


def _choices(ctx: ChatContext, personas: Sequence[Persona]) -> Response:
    present = ctx.talk.cast
    lines = (f"{'●' if p.id in present else '○'} {p.name} ({p.id})\n{p.tagline}".strip() for p in personas)
    buttons = [Button(label=persona.name, command=f"/cast {persona.id}") for persona in personas[:_BUTTONS]]
    if len(present) < actions.MOST_IN_A_CAST:
        absent = [persona for persona in personas if persona.id not in present][:_BUTTONS]
        buttons += [Button(label=f"+ {p.name}", command=" ".join(("/cast", *present, p.id))) for p in absent]
    if ctx.place.private and is_owner(ctx.app, ctx.person):
        buttons.append(ctx.button("making.new_button", "/character"))
    return respond("\n\n".join((ctx.say("cast.choose", most=actions.MOST_IN_A_CAST), *lines)), *buttons)


HANDLERS: Handlers = {"cast": cast, "character": character, "profile": profile, "retry": retry}
