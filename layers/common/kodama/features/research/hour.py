"""One character's hour: what it knows when it wakes, and how it asks the model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from pydantic import BaseModel

from kodama.chat import life_lines
from kodama.chat.life_lines import section, sections, within
from kodama.chat.tools.context import Report, Seen, ToolContext
from kodama.chat.tools.drafting import log_entry
from kodama.clipping import quoted, shortened
from kodama.life.model import Life, LogKind, Thought
from kodama.life.vault.cards import interests_of
from kodama.llm.errors import OverBudget
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message, estimate_prompt
from kodama.llm.schema import with_shape
from kodama.personas.library import PersonaLibrary
from kodama.personas.model import Persona
from kodama.personas.templates import fill

R = TypeVar("R", bound=BaseModel)

ANSWER_TOKENS = 500
_CORE_CHARS = 1500
_LOG_LINES = 6
_MEMORY_BUDGET = 600
_TITLES = 8


@dataclass
class Hour:
    ctx: ToolContext
    meter: Meter
    persona: Persona
    life: Life
    """As it is to be stored."""
    log: Sequence[Thought]
    mood: float
    tokens_left: int
    finished: str = ""
    """The id of a want that ended with something to tell."""

    def apply(self, report: Report) -> None:
        self.ctx = self.ctx.after(report)

    def see(self, **seen: Iterable[Any]) -> None:
        self.apply(Report(seen=Seen(**{name: tuple(items) for name, items in seen.items()})))

    def add_to_log(self, kind: LogKind, text: str) -> None:
        self.apply(log_entry(self.ctx, kind, text))

    def rest(self, hours: int) -> None:
        # Less a few minutes, since a timer never fires at quite the same second.
        self.life = self.life.but(resting_until=self.ctx.time + timedelta(hours=hours, minutes=-10))

    def prompt(self, template: str, *parts: str, voice: bool = True, **values: object) -> list[Message]:
        """The time, goal, plan, mood and latest log are in every prompt, so no tick starts from nothing."""
        ctx, language = self.ctx, self.ctx.language
        task = ctx.app.shared(PersonaLibrary).template(template, language)
        lately = self.log[-_LOG_LINES:]
        self.see(read=lately, private=(line.text for line in lately if line.sources and line.kind == "thought"))
        state = sections(
            section(language, "now", [ctx.stamp(ctx.time), ctx.say("life.mood", mood=round(self.mood))]),
            section(language, "log", (life_lines.log_line(line, ctx.zone, language) for line in lately)),
            section(language, "goal", life_lines.want_lines(ctx.brief.want, language) if ctx.brief.want else ()),
        )
        system = sections(shortened(self.persona.core, _CORE_CHARS) * voice, fill(task, **values))
        return [Message("system", system, cache_to_here=True), Message("user", sections(state, *parts))]

    def titles(self) -> str:
        cards = [card for card in self.ctx.brief.cards if not card.is_memory][:_TITLES]
        self.see(read=cards, outside=(card.title for card in cards))
        return section(self.ctx.language, "titles", map(life_lines.title_line, cards))

    def interests(self) -> str:
        grown = interests_of(self.ctx.brief.cards)
        self.see(read=grown)
        lines = map(quoted, (*self.persona.interests, *(interest.word for interest in grown)))
        return section(self.ctx.language, "interests", lines)

    def memory(self) -> str:
        cards = within(_MEMORY_BUDGET, (card for card in self.ctx.brief.cards if card.is_memory), life_lines.note_line)
        self.see(read=cards, private=(f"{card.title} {card.gist}" for card in cards))
        return section(self.ctx.language, "memory", map(life_lines.note_line, cards))

    def ask(self, messages: Sequence[Message], result: type[R]) -> R:
        """Raises ModelError."""
        self.tokens_left -= estimate_prompt(with_shape(messages, result)) + ANSWER_TOKENS
        if self.tokens_left < 0:
            raise OverBudget("payer")
        timeout = max(1, min(self.meter.config.timeout, self.ctx.seconds_left))
        model, provenance = self.persona.model, self.ctx.in_view
        answer = self.meter.ask(messages, result, provenance, model=model, timeout=timeout, max_tokens=ANSWER_TOKENS)
        self.ctx = self.ctx.having_asked()
        return answer
