"""/research and /notes."""

import re
from collections.abc import Sequence

from kodama.actions import Context, Response, cite, invoke, respond
from kodama.chat import life_lines
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.keywords import keyword, subcommand
from kodama.chat.names import name_of, named_in
from kodama.chat.polish import without_markdown
from kodama.chat.tools.web_search import has_search, obstacle
from kodama.clipping import clipped, shortened
from kodama.conversation.talk import PAST_SELF
from kodama.features.research import actions
from kodama.features.research.errands import actions as errand_actions
from kodama.features.research.errands import commands as errands
from kodama.life.model import Life, Thought
from kodama.life.vault.cards import Card, linked, matching, named
from kodama.life.vault.note import folded
from kodama.llm.config import ModelConfig
from kodama.messages.outgoing import Button
from kodama.personas.library import PersonaLibrary
from kodama.texts import Problem

_LOG_LINES = 3
_A_PAGE = 8
_NOTE_CHARS = 1700
_RELATED = 4
# What a button sends: a page, or a note by its handle, since a title can be too long for one.
_PAGE = re.compile(r"@p(\d{1,6})")
_NOTE = re.compile(r"@([a-z2-7]{10})(!?)")


def research(ctx: ChatContext, text: str) -> Response:
    word, rest = subcommand(text)
    if word == "cancel":
        return errands.cancel(ctx, rest)
    if word in ("list", "一覧") and not rest:
        return errands.listing(ctx, invoke(errand_actions.under_way, ctx))
    if word in ("on", "off") and _says_only_whom(ctx, rest):
        return _switch(ctx, word, rest)
    return errands.start(ctx, text) + errands.as_a_request(ctx, text) if text else _overview(ctx)


def _says_only_whom(ctx: ChatContext, rest: str) -> bool:
    """`/research off all` is the switch, but `/research no knead bread` is a topic."""
    return len(rest.split()) < 2 or bool(named_in(rest, ctx.app.shared(PersonaLibrary), _companions(ctx)))


def _companions(ctx: ChatContext) -> list[str]:
    return [character for character in ctx.talk.cast if character != PAST_SELF]


def _overview(ctx: ChatContext) -> Response:
    cast, under_way = _companions(ctx), invoke(errand_actions.under_way, ctx)
    lives = invoke(actions.lives, ctx, _LOG_LINES)
    running = [character for character, (life, _) in lives.value.items() if life.on]
    if under_way and not cast and not running:
        return errands.listing(ctx, under_way)
    status = _status(ctx, cast, running, lives.value) + lives.effects
    return errands.listing(ctx, under_way) + status if under_way else status


def _switch(ctx: ChatContext, word: str, rest: str) -> Response:
    cast = _companions(ctx)
    if word == "on":
        invoke(actions.start, ctx, cast)
        lines = [ctx.say("life.switched_on", names=_names(ctx, cast)), *_lacks(ctx)]
        return respond("\n\n".join(lines), ctx.button("life.off_button", "/research off"))
    running = [character for character, (life, _) in invoke(actions.lives, ctx, 1).value.items() if life.on]
    stopping = cast if cast and keyword(rest) != "all" else running
    invoke(actions.stop, ctx, stopping)
    lines = [ctx.say("life.switched_off" if stopping else "life.already_off", names=_names(ctx, stopping))]
    if others := [character for character in running if character not in stopping]:
        lines.append(ctx.say("life.still_on", names=_names(ctx, others)))
    return respond("\n".join(lines))


def _status(
    ctx: Context, cast: list[str], running: list[str], lives: dict[str, tuple[Life, list[Thought]]]
) -> Response:
    if not cast and not running:
        raise Problem("life.no_companion")
    parts = []
    for character in dict.fromkeys((*cast, *running)):
        life, log = lives.get(character, (Life(), []))
        lines = [
            ctx.say("life.is_on" if life.on else "life.is_off", name=name_of(ctx, character)),
            *(life_lines.want_lines(life.want, ctx.language) if life.want and life.on else ()),
            *(life_lines.log_line(line, ctx.zone, ctx.language) for line in log),
        ]
        parts.append("\n".join(lines))
    buttons = [ctx.button("life.on_button", "/research on")] * bool(set(cast) - set(running))
    buttons += [ctx.button("life.off_button", "/research off all")] * bool(running)
    return respond("\n\n".join((*parts, *_lacks(ctx))), *buttons, ctx.button("life.notes_button", "/notes"))


def _lacks(ctx: Context) -> list[str]:
    has = {"life.no_model": ModelConfig.of(ctx.app.settings).has_chat, "life.no_key": has_search(ctx.app)}
    lacks = [key for key, present in has.items() if not present]
    if not lacks and (reason := obstacle(ctx.app, ctx.payer, "research")):
        lacks.append(f"life.waiting_{reason}")
    return [ctx.say(key) for key in lacks]


def _names(ctx: Context, characters: list[str]) -> str:
    return ", ".join(name_of(ctx, character) for character in characters)


def notes(ctx: Context, text: str) -> Response:
    cards, (word, rest) = invoke(actions.list_notes, ctx), subcommand(text)
    deleting = word == "remove" and bool(rest)
    wanted = rest if deleting else text
    pressed = _NOTE.fullmatch(wanted)
    if card := next((card for card in cards if card.handle == pressed[1]), None) if pressed else named(cards, wanted):
        return _delete(ctx, card, confirmed=bool(pressed and pressed[2])) if deleting else _show(ctx, card, cards)
    if pressed or not cards:
        research = ctx.button("settings.research_button", "/research")
        return ctx.tell("vault.gone") if pressed else ctx.tell("vault.empty", research)
    page = _PAGE.fullmatch(text)
    if page or not text:
        return _list(ctx, cards, min(int(page[1]) if page else 0, (len(cards) - 1) // _A_PAGE))
    by_them = [card for card in cards if folded(wanted) in (card.character, folded(name_of(ctx, card.character)))]
    if found := by_them[:_A_PAGE] or matching(cards, wanted, limit=_A_PAGE, loosely=True):
        return _list(ctx, found, 0)
    return ctx.tell("vault.no_match", ctx.button("vault.all_button", "/notes"), text=clipped(wanted, 40))


def _list(ctx: Context, cards: Sequence[Card], page: int) -> Response:
    first = page * _A_PAGE + 1
    shown = dict(enumerate(cards[first - 1 : first - 1 + _A_PAGE], first))
    lines = [ctx.say("vault.listing", first=first, last=max(shown), count=len(cards))]
    lines += [ctx.say("vault.line", number=number, **_about(ctx, card)) for number, card in shown.items()]
    buttons = [_button(f"{number}. {card.title}", card) for number, card in shown.items()]
    buttons += [ctx.button("vault.more_button", f"/notes @p{page + 1}")] * (max(shown) < len(cards))
    return respond("\n".join(lines), *buttons) + cite(*shown.values())


def _show(ctx: Context, card: Card, cards: Sequence[Card]) -> Response:
    read = invoke(actions.read_note, ctx, card)
    body = re.sub(r"\[\[([^\[\]]{1,240})\]\]", r"#\1", read.value[: 4 * _NOTE_CHARS])
    body = body if ctx.channel.abilities.markdown else without_markdown(body)
    related = linked([other for other in cards if other.character == card.character], [card])[:_RELATED]
    buttons = [_button(other.title, other) for other in related]
    buttons += [
        ctx.button("vault.all_button", "/notes"),
        ctx.button("vault.delete_button", f"/notes remove @{card.handle}"),
    ]
    return (
        respond(f"{ctx.say('vault.heading', **_about(ctx, card))}\n\n{shortened(body, _NOTE_CHARS)}", *buttons)
        + read.effects
    )


def _delete(ctx: Context, card: Card, *, confirmed: bool) -> Response:
    if not confirmed:
        yes = ctx.button("vault.confirm_button", f"/notes remove @{card.handle}!")
        return ctx.tell("vault.confirm_delete", yes, ctx.button("vault.all_button", "/notes"), title=card.title)
    invoke(actions.delete_note, ctx, card)
    return ctx.tell("vault.deleted", title=card.title)


def _about(ctx: Context, card: Card) -> dict[str, str]:
    return {"title": card.title, "name": name_of(ctx, card.character), "date": ctx.day(card.updated)}


def _button(label: str, card: Card) -> Button:
    return Button(label=clipped(label, 20), command=f"/notes @{card.handle}")


HANDLERS: Handlers = {"research": research, "notes": notes}
