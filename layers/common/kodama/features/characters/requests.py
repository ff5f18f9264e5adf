"""The cast, the profile and a second try at an answer, asked for in words."""

import re

from kodama.actions import Response, invoke
from kodama.actions.undo import keep_undo
from kodama.chat.context import ChatContext, Requests, Undoes
from kodama.chat.focus import last_turn
from kodama.chat.keywords import keyword
from kodama.chat.names import name_of
from kodama.chat.offers import offer
from kodama.clipping import clipped
from kodama.conversation.talk import PAST_SELF
from kodama.features.characters import actions, commands, retry
from kodama.features.characters.making.actions import take_back
from kodama.features.characters.making.requests import character, character_remove
from kodama.features.characters.profile import profile as profile_command
from kodama.personas.library import PersonaLibrary
from kodama.requests.table import Asked, NotARequest
from kodama.texts import Problem

_BETWEEN_NAMES = re.compile(r"\s*(?:,|、|&|\band\b|(?<=[^ぁ-ん])と|・)\s*")
_AROUND_A_NAME = re.compile(r"^(?:my|the|just|only) |(?:さん|ちゃん|くん|だけ)$| (?:again|instead|now)$", re.IGNORECASE)


def cast(ctx: ChatContext, asked: Asked) -> Response:
    if not asked.which and keyword(asked.text) == "remove" and len(ctx.talk.cast) > 1:
        return ctx.tell("cast.who_leaves", *(offer(ctx, name_of(ctx, it), asked.but(which=it)) for it in ctx.talk.cast))
    if not asked.which:
        return commands.cast(ctx, "")
    if keyword(asked.which) == "all":
        companions = [it.id for it in ctx.app.shared(PersonaLibrary).all(ctx.language) if it.id != PAST_SELF]
        asked = asked.but(which=",".join(companions), text="remove" if keyword(asked.text) == "remove" else "")
    try:
        named, present = _named(ctx, asked), ctx.talk.cast
    except Problem:
        return ctx.tell("cast.which_is_that", name=clipped(asked.which, 40)) + commands.cast(ctx, "")
    match keyword(asked.text):
        case "add":
            named = (*present, *named)
        case "remove":
            named = tuple(it for it in present if it not in named) or (PAST_SELF,)
    undo = keep_undo(ctx, (actions.restore, {"cast": present, "mode": ctx.talk.mode}))
    return commands.cast(ctx, " ".join(named)) + undo


def cast_server(ctx: ChatContext, asked: Asked) -> Response:
    return commands.cast(ctx, " ".join(("server", *_named(ctx, asked))))


def _named(ctx: ChatContext, asked: Asked) -> tuple[str, ...]:
    names = [_AROUND_A_NAME.sub("", name) for name in _BETWEEN_NAMES.split(asked.which) if name]
    try:
        return actions.ids_of(ctx, names)
    except Problem:
        if asked.tentative:
            raise NotARequest from None
        return _described(ctx, asked.which) or actions.ids_of(ctx, asked.which.split())


def _described(ctx: ChatContext, words: str) -> tuple[str, ...]:
    """“The crow” is whoever alone has those very words in their tagline."""
    described = re.compile(rf"(?<![a-z]){re.escape(_AROUND_A_NAME.sub('', words))}(?![a-z])", re.IGNORECASE)
    fitting = tuple(it.id for it in ctx.app.shared(PersonaLibrary).all(ctx.language) if described.search(it.tagline))
    return fitting if len(fitting) == 1 else ()


def profile(ctx: ChatContext, asked: Asked) -> Response:
    part = keyword(asked.which)
    if part == "clear":
        return ctx.tell("requests.sure_clear", ctx.button("profile.clear_button", "/profile clear"))
    if part not in ("name", "about", "more"):
        return profile_command(ctx, "fix" if part == "fix" else "")
    page, _ = invoke(actions.get_profile, ctx).value
    undo = keep_undo(ctx, (actions.set_profile, {"name": page.name} if part == "name" else {"about": page.profile}))
    text = asked.text
    if part == "more":
        part, text = "about", page.profile if text in page.profile else f"{page.profile}\n{text}"
    return profile_command(ctx, f"{part} {text.strip()}".strip()) + undo


def redo(ctx: ChatContext, asked: Asked) -> Response:
    if asked.tentative and not ((turn := retry.last_answered(ctx)) and turn == last_turn(ctx)):
        raise NotARequest
    return retry.retry(ctx, asked.text)


REQUESTS: Requests = {
    "cast": cast,
    "cast_server": cast_server,
    "profile": profile,
    "redo": redo,
    "character": character,
    "character_remove": character_remove,
}
UNDOES: Undoes = (actions.restore, actions.set_profile, take_back)
