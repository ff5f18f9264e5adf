"""The history of what was spent: one counter item a day for each payer, and one for the stack.

Its counts are those that budgets limit (`tokens`, `embedding_tokens` and `spoken_characters`), and `purpose.measure`
for each measure of `Spent`. Budgets are enforced by `day_counter`, since an erasure deletes a person's history.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from kodama.app import App
from kodama.aws.items import counts_of, key_of
from kodama.aws.keys import Key, Shelf
from kodama.llm.prices import Price, Tokens, against_the_budget, dollars
from kodama.texts import Language, say

TOKENS, EMBEDDING_TOKENS, SPOKEN_CHARACTERS = "tokens", "embedding_tokens", "spoken_characters"
KEPT_FOR = timedelta(days=400)


@dataclass(frozen=True)
class Spent:
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    tokens_cached: int = 0
    micro_dollars: int = 0
    unpriced_calls: int = 0

    @property
    def cost(self) -> int | None:
        """Micro-dollars, or None if some call's price is unknown."""
        return None if self.unpriced_calls else self.micro_dollars

    def __add__(self, other: "Spent") -> "Spent":
        return Spent(*(getattr(self, field.name) + getattr(other, field.name) for field in fields(self)))


@dataclass(frozen=True)
class DayUsage:
    day: date
    tokens: int
    """Of chat and transcription, which share a budget."""
    embedding_tokens: int
    purposes: Mapping[str, Spent]

    @property
    def total(self) -> Spent:
        return sum(self.purposes.values(), Spent())


def cost_in_words(spent: Spent, language: Language) -> str:
    """What is known of the cost, and how many calls that leaves out."""
    if not spent.unpriced_calls:
        return dollars(spent.micro_dollars)
    text = "settings.price_partly_known" if spent.micro_dollars else "settings.price_unknown"
    return say(language, text, cost=dollars(spent.micro_dollars), count=spent.unpriced_calls)


def today(app: App) -> date:
    return app.now().astimezone(ZoneInfo(app.settings.timezone)).date()


def usage_key(owner: str, day: date) -> Key:
    return Shelf.USAGE.key(owner, day.isoformat())


def amounts_of(purpose: str, budget: str, tokens: Tokens, price: Price | None) -> dict[str, int]:
    cost = price.micro_dollars(tokens) if price else 0
    spent = Spent(1, tokens.input, tokens.output, tokens.cached, cost, int(bool(tokens.total) and not price))
    amounts = {f"{purpose}.{measure}": amount for measure, amount in vars(spent).items()}
    amounts[budget] = against_the_budget(tokens, price)
    return {name: amount for name, amount in amounts.items() if amount}


def history(app: App, payer: str, days: int) -> list[DayUsage]:
    """One row for each of the last `days` days, oldest first and ending today. The payer may be STACK."""
    last = today(app)
    items = app.table.items(Shelf.USAGE.of(payer), after=(last - timedelta(days)).isoformat())
    counts = {key_of(item).name: counts_of(item) for item in items}
    period = (last - timedelta(back) for back in reversed(range(days)))
    return [_day_usage(day, counts.get(day.isoformat(), {})) for day in period]


def _day_usage(day: date, counts: Mapping[str, int]) -> DayUsage:
    purposes = sorted({name.rpartition(".")[0] for name in counts} - {""})
    spent = {p: Spent(*(counts.get(f"{p}.{field.name}", 0) for field in fields(Spent))) for p in purposes}
    return DayUsage(day, counts.get(TOKENS, 0), counts.get(EMBEDDING_TOKENS, 0), spent)
