"""/listen and /banter."""

import re

from kodama.chat.context import Visit
from kodama.chat.keywords import means, subcommand
from kodama.features.listening import banter as bantering
from kodama.features.listening import polling, store
from kodama.features.listening.store import Listening
from kodama.messages.channel import Blocked, Obstacle
from kodama.messages.outgoing import Button, Outgoing, notice

MOST_LISTENING = 20
_ENOUGH = re.compile(r"(?:やめて|[止と]めて|ストップ|停止|終了|[終お]わり|おしまい|end|enough)[。.!！]*", re.IGNORECASE)


def listen(visit: Visit, text: str) -> Outgoing:
    if not visit.channel.abilities.has_history:
        return visit.tell("listening.not_needed")
    choice, listening = subcommand(text)[0], store.get_listening(visit.app, visit.place)
    if choice == "on":
        return _switch_on(visit, listening)
    if choice == "off":
        polling.stop(visit)
    elif choice:
        return visit.tell("listening.on_or_off", _button(visit, "on"), _button(visit, "off"))
    elif listening:
        return _is_on(visit)
    return visit.tell("listening.is_off", _button(visit, "on"))


def banter(visit: Visit, text: str) -> Outgoing:
    if subcommand(text) in (("off", ""), ("cancel", "")) or means(text, "cancel") or _ENOUGH.fullmatch(text):
        return visit.tell("listening.banter_stopped" if bantering.end(visit) else "listening.no_banter")
    return bantering.begin(visit, text)


def _switch_on(visit: Visit, current: Listening | None) -> Outgoing:
    app = visit.app
    # A room that is served through KODAMA_ALLOW may have nobody paired in it, so anyone there can decide.
    if not visit.member and visit.room and visit.room.admitted_by:
        return visit.tell("listening.members_only")
    if current is None and len(store.listed(app)) >= MOST_LISTENING:
        return visit.tell("listening.too_many", most=MOST_LISTENING)
    if obstacle := _obstacle(visit):
        return notice(polling.explanation(visit.language, obstacle), _button(visit, "on"))
    # What was written before this moment was not written to be heard.
    after = current.after if current else visit.incoming.message_id
    due = (app.now() + polling.SOON).replace(microsecond=0)
    store.start(app, Listening(place=visit.place, language=visit.language, after=after, due=due))
    return _is_on(visit)


def _obstacle(visit: Visit) -> Obstacle | None:
    try:
        visit.channel.history(visit.place, limit=1)
    except Blocked as blocked:
        return blocked.obstacle
    return visit.channel.obstacle(visit.place)


def _is_on(visit: Visit) -> Outgoing:
    if visit.place.private:
        return visit.tell("listening.is_on", _button(visit, "off"))
    return visit.tell("listening.is_on_in_a_room", _button(visit, "off"), visit.button("privacy.button", "/privacy"))


def _button(visit: Visit, choice: str) -> Button:
    return visit.button(f"listening.{choice}_button", f"/listen {choice}")
