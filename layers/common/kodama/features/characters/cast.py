"""/cast: who is in the conversation."""

import re

from kodama.chat import screening as guarding
from kodama.chat.context import Visit
from kodama.chat.scenes import cast_of
from kodama.chat.speaking import bubble_of
from kodama.conversation.talk import PAST_SELF, choose
from kodama.conversation.turns import Reply
from kodama.guard.screen import Verdict
from kodama.llm.config import ModelConfig
from kodama.memory.terms import normalise
from kodama.messages.outgoing import Button, Outgoing, notice
from kodama.personas.library import PersonaLibrary
from kodama.texts import LANGUAGES, Problem

_MOST = 3
_BUTTONS = 6


def cast(visit: Visit, text: str) -> Outgoing:
    library, before = visit.app.shared(PersonaLibrary), visit.talk.cast
    if not text:
        return _choices(visit, library)
    whole = _find(library, text)
    chosen = (whole,) if whole else tuple(dict.fromkeys(_known(library, n) for n in re.split(r"[\s,、]+", text) if n))
    if not 0 < len(chosen) <= _MOST:
        raise Problem("cast.too_many", most=_MOST)
    visit.talk = choose(visit.app, visit.place, cast=chosen, mode="reply")
    personas = cast_of(visit)
    lines, buttons = [visit.say("cast.now", names=", ".join(persona.name for persona in personas))], []
    if chosen != (PAST_SELF,) and not ModelConfig.of(visit.app.settings).has_chat:
        lines.append(visit.say("chat.no_model"))
    elif chosen != (PAST_SELF,) and visit.place.private and not visit.person.journal_shared:
        lines.append(visit.say("cast.journal_is_private"))
        buttons.append(visit.button("settings.journal_on_button", "/settings journal on"))
    news = notice("\n".join(lines), *buttons, visit.button("settings.cast_button", "/cast"))
    arrivals = (
        Reply(speaker=p.id, name=p.name, text=p.greeting) for p in personas if p.id not in before and p.greeting
    )
    greetings = (bubble_of(visit, reply) for reply in arrivals if guarding.judge(visit, reply.text) is Verdict.OK)
    return news.but(bubbles=(*news.bubbles, *greetings))


def _choices(visit: Visit, library: PersonaLibrary) -> Outgoing:
    personas, present = library.all(visit.language), visit.talk.cast
    lines = (f"{'●' if p.id in present else '○'} {p.name} ({p.id})\n{p.tagline}".strip() for p in personas)
    buttons = [Button(label=persona.name, command=f"/cast {persona.id}") for persona in personas[:_BUTTONS]]
    if len(present) < _MOST:
        absent = [persona for persona in personas if persona.id not in present][:_BUTTONS]
        buttons += [Button(label=f"+ {p.name}", command=" ".join(("/cast", *present, p.id))) for p in absent]
    return notice("\n\n".join((visit.say("cast.choose", most=_MOST), *lines)), *buttons)


def _known(library: PersonaLibrary, name: str) -> str:
    if character := _find(library, name):
        return character
    raise Problem("cast.unknown", name=name[:40], known=", ".join(persona.id for persona in library.all("en")))


def _find(library: PersonaLibrary, name: str) -> str | None:
    personas = [persona for language in LANGUAGES for persona in library.all(language)]
    by_name = {normalise(known): persona.id for persona in personas for known in (*persona.aliases, persona.name)}
    return (by_name | {persona.id: persona.id for persona in personas}).get(normalise(name))
