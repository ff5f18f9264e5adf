"""One character's hour: what it knows when it wakes, and how it asks the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

from pydantic import BaseModel

from kodama.chat import life_lines as showing
from kodama.chat.life_lines import section, sections, within
from kodama.chat.tools.context import Desk
from kodama.clipping import quoted, shortened
from kodama.life.model import Life, Thought
from kodama.life.vault.interests import interests_of
from kodama.llm.errors import OverBudget
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message, estimate_prompt
from kodama.llm.schema import with_shape
from kodama.personas.library import PersonaLibrary
from kodama.personas.model import Persona
from kodama.personas.templates import fill
from kodama.when import dates

R = TypeVar("R", bound=BaseModel)

ANSWER_TOKENS = 500
_CORE_CHARS = 1500
_LOG_LINES = 6
_MEMORY_BUDGET = 600
_TITLES = 8


@dataclass
class Hour:
    desk: Desk
    meter: Meter
    persona: Persona
    life: Life
    """As it is to be stored."""
    log: Sequence[Thought]
    mood: float
    tokens_left: int
    finished: str = ""
    """The id of a want that ended with something to tell."""

    def rest(self, hours: int) -> None:
        # Less a few minutes, since a timer never fires at quite the same second.
        self.life = self.life.but(resting_until=self.desk.effects.time + timedelta(hours=hours, minutes=-10))

    def prompt(self, template: str, *parts: str, voice: bool = True, **values: object) -> list[Message]:
        """The time, goal, plan, mood and latest log are in every prompt, so no tick starts from nothing."""
        desk, language = self.desk, self.desk.person.language
        task = desk.app.shared(PersonaLibrary).template(template, language)
        now = dates.stamp(desk.effects.time, desk.person.zone, language)
        lately = self.log[-_LOG_LINES:]
        desk.shown += [(showing.log_text(line), line) for line in lately]
        desk.private += [line.text for line in lately if line.sources and line.kind == "thought"]
        state = sections(
            section(language, "now", [now, desk.say("life.mood", mood=round(self.mood))]),
            section(language, "log", (showing.log_line(line, desk.person.zone, language) for line in lately)),
            section(language, "goal", showing.want_lines(desk.want, language) if desk.want else ()),
        )
        system = sections(shortened(self.persona.core, _CORE_CHARS) * voice, fill(task, **values))
        return [Message("system", system, cache_to_here=True), Message("user", sections(state, *parts))]

    def titles(self) -> str:
        cards = [card for card in self.desk.cards if not card.is_memory][:_TITLES]
        self.desk.shown += [(card.title, card) for card in cards]
        self.desk.outside += "".join(f"\n{card.title}" for card in cards)
        return section(self.desk.person.language, "titles", map(showing.title_line, cards))

    def interests(self) -> str:
        grown = interests_of(self.desk.cards)
        self.desk.shown += [(interest.word, interest) for interest in grown]
        lines = map(quoted, (*self.persona.interests, *(interest.word for interest in grown)))
        return section(self.desk.person.language, "interests", lines)

    def memory(self) -> str:
        cards = within(_MEMORY_BUDGET, (card for card in self.desk.cards if card.is_memory), showing.note_line)
        self.desk.shown += [(f"{card.title} {card.gist}", card) for card in cards]
        self.desk.private += [f"{card.title} {card.gist}" for card in cards]
        return section(self.desk.person.language, "memory", map(showing.note_line, cards))

    def ask(self, messages: Sequence[Message], result: type[R]) -> R:
        """Raises ModelError."""
        self.tokens_left -= estimate_prompt(with_shape(messages, result)) + ANSWER_TOKENS
        if self.tokens_left < 0:
            raise OverBudget("payer")
        timeout = max(1, min(self.meter.config.timeout, self.desk.seconds_left))
        return self.meter.ask(messages, result, model=self.persona.model, timeout=timeout, max_tokens=ANSWER_TOKENS)
