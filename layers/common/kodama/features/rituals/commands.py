"""/rituals."""

import re
import unicodedata

from kodama.actions import Context, Response, expect, invoke, respond
from kodama.chat import screening
from kodama.chat.context import ChatContext, Handlers
from kodama.chat.keywords import keyword
from kodama.features.rituals import actions
from kodama.features.rituals.setup import USUAL, ask_the_time, choose, offer, state_line
from kodama.features.rituals.writing import draft_of
from kodama.manners.gate import get_manners
from kodama.manners.wording import muted_line, quiet_line
from kodama.schedules.ritual import PERIODS, Kind

_NAMES: dict[Kind, tuple[str, ...]] = {
    "morning": ("morning briefing", "morning", "朝のお知らせ", "朝の知らせ", "朝"),
    "question": ("daily question", "question", "daily", "毎日の質問", "質問"),
    "memory": ("on this day", "memory", "あの日の言葉", "あの日", "この日", "思い出"),
    "weekly": ("weekly review", "weekly", "week", "週のふりかえり", "週の振り返り", "週次", "毎週", "週"),
    "monthly": ("mission check", "monthly", "month", "ミッション点検", "点検", "月次", "毎月"),
}
_OFF = ("off", "cancel", "stop", "停止")
_ALL = re.compile("^(?:all|全部|ぜんぶ|すべて|全て) ?| all$")
_NOW = ("now", "今", "いま", "今すぐ")
_REVIEWS_A_PAGE = 8


def rituals(ctx: ChatContext, text: str) -> Response:
    words = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    first, _, rest = words.partition(" ")
    for_all = keyword(_ALL.sub("", words))
    if for_all in _OFF:
        invoke(actions.turn_off, ctx, list(PERIODS))
    if not words or for_all in ("on", *_OFF):
        return _overview(ctx)
    if first in ("reviews", "記録"):
        return _list_reviews(ctx, max(1, int(rest)) if rest.isdecimal() and len(rest) < 4 else 1)
    if first in ("read", "accept", "decline"):
        return _read_review(ctx, rest) if first == "read" else _decide(ctx, rest, accept=first == "accept")
    if first == "answer":
        return ctx.tell("rituals.go_ahead") + expect("/note", minutes=30)
    kind, rest = kind_named(words)
    return _about(ctx, kind, rest) if kind else ctx.tell("rituals.unknown", *_overview(ctx).buttons, value=text[:60])


def kind_named(words: str) -> tuple[Kind | None, str]:
    """The ritual that the words start with, and the rest of them."""
    for kind, names in _NAMES.items():
        if name := next((name for name in names if words.startswith(name)), None):
            return kind, words.removeprefix(name).lstrip(" をは:、")
    return None, words


def _about(ctx: ChatContext, kind: Kind, words: str) -> Response:
    if not words:
        return offer(ctx, kind)
    if words == "time":
        return ask_the_time(ctx, kind)
    if keyword(words) in _OFF:
        invoke(actions.turn_off, ctx, [kind])
        return respond(state_line(ctx, kind, None), ctx.button("rituals.all_button", "/rituals"))
    if words in _NOW:
        return invoke(actions.run_now, ctx, kind)
    return choose(ctx, kind, USUAL[kind] if keyword(words) == "on" else words)


def _overview(ctx: Context) -> Response:
    running, manners = invoke(actions.running, ctx), get_manners(ctx.app, ctx.person)
    states = (state_line(ctx, kind, running.get(kind)) for kind in PERIODS)
    lines = (ctx.say("rituals.intro"), *states, quiet_line(ctx, manners), muted_line(ctx, manners))
    return respond(
        "\n".join(filter(None, lines)),
        *(ctx.button(f"rituals.{kind}", f"/rituals {kind}") for kind in PERIODS),
        ctx.button("rituals.reviews_button", "/rituals reviews"),
        ctx.button("manners.quiet_button", "/quiet"),
        ctx.button("manners.mute_button", "/mute"),
    )


def _list_reviews(ctx: Context, page: int) -> Response:
    reviews = invoke(actions.reviews, ctx, page * _REVIEWS_A_PAGE + 1)[(page - 1) * _REVIEWS_A_PAGE :]
    if not reviews:
        return ctx.tell("rituals.no_reviews", ctx.button("rituals.all_button", "/rituals"))
    shown, older = reviews[:_REVIEWS_A_PAGE], reviews[_REVIEWS_A_PAGE:]
    buttons = [
        ctx.button(f"rituals.read_{it.kind}_button", f"/rituals read {it.id}", day=ctx.day(it.time)) for it in shown
    ]
    buttons += [ctx.button("rituals.older_button", f"/rituals reviews {page + 1}")] if older else []
    return ctx.tell("rituals.which_review", *buttons)


def _read_review(ctx: Context, review_id: str) -> Response:
    found = invoke(actions.read_review, ctx, review_id)
    review, back = found.value, ctx.button("rituals.reviews_button", "/rituals reviews")
    shown = respond(review.text, *draft_of(ctx, review).buttons, back) + found.effects
    return shown + screening.care(ctx) if review.gentle else shown


def _decide(ctx: Context, review_id: str, *, accept: bool) -> Response:
    decided, mission = invoke(actions.decide, ctx, review_id, accept), ctx.button("rituals.mission_button", "/mission")
    news = ctx.tell("rituals.accepted", mission, new=decided.value.new) if accept else ctx.tell("rituals.declined")
    return news + decided.effects


HANDLERS: Handlers = {"rituals": rituals}
