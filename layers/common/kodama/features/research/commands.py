"""/research and /notes."""

from kodama.chat import life_lines as showing
from kodama.chat.context import Visit
from kodama.chat.keywords import keyword, subcommand
from kodama.chat.tools.web_search import has_search, obstacle
from kodama.conversation.talk import PAST_SELF
from kodama.features.research.notes import name_of, notes
from kodama.life import store
from kodama.life.model import Life
from kodama.llm.config import ModelConfig
from kodama.messages.outgoing import Outgoing, notice
from kodama.people.model import Privacy
from kodama.texts import Problem

__all__ = ["notes", "research"]
_LOG_LINES = 3


def research(visit: Visit, text: str) -> Outgoing:
    word, rest = subcommand(text)
    cast = [character for character in visit.talk.cast if character != PAST_SELF]
    if word == "on":
        return _switch_on(visit, cast)
    if word == "off":
        return _switch_off(visit, [] if keyword(rest) == "all" else cast)
    if word:
        raise Problem("life.usage")
    return _status(visit, cast)


def _switch_on(visit: Visit, cast: list[str]) -> Outgoing:
    if not cast:
        return visit.tell("life.no_companion", visit.button("settings.cast_button", "/cast"))
    if visit.privacy is Privacy.OFF:
        raise Problem("life.needs_privacy")
    # Someone served through KODAMA_ALLOW may not be stored yet, and a tick starts from the stored person.
    visit.change_person(lambda person: person)
    for character in cast:
        # Linked accounts are one person, who gets one life with each character, where they last asked for it.
        for scope in visit.scopes:
            store.switch(visit.app, scope, character, on=scope == visit.scope)
    lines = [visit.say("life.switched_on", names=_names(visit, cast)), *_lacks(visit)]
    return notice("\n\n".join(lines), visit.button("life.off_button", "/research off"))


def _switch_off(visit: Visit, only: list[str]) -> Outgoing:
    running = [character for character, (_, life) in _lives(visit).items() if life.on]
    stopping = only or running
    for scope in visit.scopes:
        for character in stopping:
            store.switch(visit.app, scope, character, on=False)
    lines = [visit.say("life.switched_off" if stopping else "life.already_off", names=_names(visit, stopping))]
    if others := [character for character in running if character not in stopping]:
        lines.append(visit.say("life.still_on", names=_names(visit, others)))
    return notice("\n".join(lines))


def _status(visit: Visit, cast: list[str]) -> Outgoing:
    lives = _lives(visit)
    running = [character for character, (_, life) in lives.items() if life.on]
    if not cast and not running:
        return visit.tell("life.no_companion", visit.button("settings.cast_button", "/cast"))
    parts = []
    for character in dict.fromkeys((*cast, *running)):
        scope, life = lives.get(character, (visit.scope, Life()))
        log = store.read_log(visit.app, scope, character, limit=_LOG_LINES)
        visit.cite(source for derived in filter(None, (life.want, *log)) for source in derived.sources)
        lines = [
            visit.say("life.is_on" if life.on else "life.is_off", name=name_of(visit, character)),
            *(showing.want_lines(life.want, visit.language) if life.want and life.on else ()),
            *(showing.log_line(line, visit.person.zone, visit.language) for line in log),
        ]
        parts.append("\n".join(lines))
    buttons = [visit.button("life.on_button", "/research on")] * bool(set(cast) - set(running))
    buttons += [visit.button("life.off_button", "/research off all")] * bool(running)
    return notice("\n\n".join((*parts, *_lacks(visit))), *buttons, visit.button("life.notes_button", "/notes"))


def _lives(visit: Visit) -> dict[str, tuple[str, Life]]:
    """Each character's life and its scope: the one that is on, if one is."""
    found = [
        (character, (scope, life))
        for scope in reversed(visit.scopes)
        for character in store.characters_of(visit.app, scope)
        if (life := store.get_life(visit.app, scope, character))
    ]
    return dict(sorted(found, key=lambda entry: entry[1][1].on))


def _lacks(visit: Visit) -> list[str]:
    has = {"life.no_model": ModelConfig.of(visit.app.settings).has_chat, "life.no_key": has_search(visit.app)}
    lacks = [key for key, present in has.items() if not present]
    if not lacks and (reason := obstacle(visit.app, visit.payer, "research")):
        lacks.append(f"life.waiting_{reason}")
    return [visit.say(key) for key in lacks]


def _names(visit: Visit, characters: list[str]) -> str:
    return ", ".join(name_of(visit, character) for character in characters)
