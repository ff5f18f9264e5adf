"""/rituals."""

import re
import unicodedata
from collections.abc import Callable

from kodama.chat.context import Visit
from kodama.chat.keywords import keyword
from kodama.features.rituals import rereading
from kodama.features.rituals.choosing import ask_the_time, choose, offer, state_line
from kodama.features.rituals.message import deliver
from kodama.features.rituals.tasks import compose
from kodama.features.rituals.timing import USUAL
from kodama.manners.store import get_manners
from kodama.manners.wording import muted_line, quiet_line
from kodama.memory.missions import read_mission
from kodama.messages.outgoing import Outgoing, notice
from kodama.schedules.ritual import PERIODS, Kind
from kodama.schedules.ritual_store import change_ritual, get_ritual, rituals_in, turn_off

_NAMES: dict[Kind, tuple[str, ...]] = {
    "question": ("daily question", "question", "daily", "毎日の質問", "質問"),
    "memory": ("on this day", "memory", "あの日の言葉", "あの日", "この日", "思い出"),
    "weekly": ("weekly review", "weekly", "week", "週のふりかえり", "週の振り返り", "週次", "毎週", "週"),
    "monthly": ("mission check", "monthly", "month", "ミッション点検", "点検", "月次", "毎月"),
}
_OFF = ("off", "cancel", "stop", "停止")
_ALL = re.compile("^(?:all|全部|ぜんぶ|すべて|全て) ?| all$")
_NOW = ("now", "今", "いま", "今すぐ")


def rituals(visit: Visit, text: str) -> Outgoing:
    words = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    first, _, rest = words.partition(" ")
    of_all = _ALL.sub("", words)
    if not words or keyword(of_all) == "on":
        return _overview(visit)
    if keyword(of_all) in _OFF:
        turn_off(visit.app, visit.person, PERIODS)
        return _overview(visit)
    if first in _ACTIONS:
        return _ACTIONS[first](visit, rest)
    for kind, names in _NAMES.items():
        if name := next((name for name in names if words.startswith(name)), None):
            return _about(visit, kind, words.removeprefix(name).lstrip(" をは:、"))
    return visit.tell("rituals.unknown", *_overview(visit).buttons, value=text[:60])


def _about(visit: Visit, kind: Kind, words: str) -> Outgoing:
    if not words:
        return offer(visit, kind)
    if words == "time":
        return ask_the_time(visit, kind)
    if keyword(words) in _OFF:
        turn_off(visit.app, visit.person, [kind])
        return notice(state_line(visit, kind, None), visit.button("rituals.all_button", "/rituals"))
    if words in _NOW:
        return _now(visit, kind)
    return choose(visit, kind, USUAL[kind] if keyword(words) == "on" else words)


def _now(visit: Visit, kind: Kind) -> Outgoing:
    """Asked for, so manners don't apply."""
    if kind == "monthly" and not read_mission(visit.app, visit.scopes).says_something:
        return visit.tell("rituals.no_mission", visit.button("rituals.mission_button", "/mission"))
    ritual = get_ritual(visit.app, visit.scope, kind)
    if not (draft := compose(visit, kind, ritual.shown if ritual else ())):
        return visit.tell(f"rituals.nothing_{kind}")
    change_ritual(visit.app, visit.scope, kind, lambda stored: stored.having_shown(draft.subject))
    return deliver(visit, draft)


def _overview(visit: Visit) -> Outgoing:
    running = {ritual.kind: ritual for ritual in rituals_in(visit.app, visit.person.scopes)}
    manners = get_manners(visit.app, visit.person)
    states = (state_line(visit, kind, running.get(kind)) for kind in PERIODS)
    lines = (visit.say("rituals.intro"), *states, quiet_line(visit, manners), muted_line(visit, manners))
    return notice(
        "\n".join(filter(None, lines)),
        *(visit.button(f"rituals.{kind}", f"/rituals {kind}") for kind in PERIODS),
        visit.button("rituals.reviews_button", "/rituals reviews"),
        visit.button("manners.quiet_button", "/quiet"),
        visit.button("manners.mute_button", "/mute"),
    )


def _take_an_answer(visit: Visit, _: str) -> Outgoing:
    visit.expect("/note", minutes=30)
    return visit.tell("rituals.go_ahead")


_ACTIONS: dict[str, Callable[[Visit, str], Outgoing]] = {
    "reviews": rereading.list_reviews,
    "記録": rereading.list_reviews,
    "read": rereading.read_review,
    "accept": rereading.accept,
    "decline": rereading.decline,
    "answer": _take_an_answer,
}
