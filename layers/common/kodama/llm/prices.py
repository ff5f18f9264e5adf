"""What calls cost. Dollars a million tokens are also micro-dollars a token."""

import re
from dataclasses import dataclass
from math import ceil

from kodama.settings import Settings
from kodama.texts import Problem


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    """Includes the tokens that were read from the cache or written to it."""
    output: int = 0
    cached: int = 0
    cache_written: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output


@dataclass(frozen=True)
class Price:
    input: float
    output: float
    cached: float
    cache_write: float

    def micro_dollars(self, tokens: Tokens) -> int:
        fresh = max(0, tokens.input - tokens.cached - tokens.cache_written)
        reading = fresh * self.input + tokens.cached * self.cached + tokens.cache_written * self.cache_write
        return ceil(round(reading + tokens.output * self.output, 6))


def against_the_budget(tokens: Tokens, price: Price | None) -> int:
    """A token that was read from the provider's cache counts for the share of the price that it costs."""
    saving = max(0, 1 - price.cached / price.input) if price and price.input else 0
    return tokens.total - int(min(tokens.cached, tokens.input) * saving)


# Transcription is billed by the minute, and counts against a budget at this rate.
TOKENS_A_SECOND = 50

PRICES = {
    "gpt-6-luna": Price(0.10, 0.50, 0.01, 0.125),
    "gpt-6.1-terra": Price(1, 5, 0.05, 1.25),
    "gpt-6.1-sol": Price(2, 10, 0.10, 2.50),
    "gpt-6-astra": Price(10, 50, 1, 12.50),
    "gemini-3.5-flash-lite": Price(0.30, 2.50, 0.03, 0.30),
    "gemini-3.8-flash": Price(1.50, 7.50, 0.15, 1.50),  # From 2027-01-01, when it doubled.
    "claude-haiku-5-5": Price(0.10, 0.50, 0.10, 0.10),
    "claude-haiku-4-5": Price(1, 5, 1, 1),
    "claude-sonnet-4-6": Price(3, 15, 3, 3),
    # On Bedrock. These are the prices in the US, and a region's can be a little higher.
    "global.openai.gpt-6-luna": Price(0.11, 0.55, 0.11, 0.11),
    "openai.gpt-oss-120b-1:0": Price(0.15, 0.60, 0.15, 0.15),
    "qwen.qwen3-235b-a22b-2507-v1:0": Price(0.22, 0.88, 0.22, 0.22),
    "amazon.titan-embed-text-v2:0": Price(0.02, 0, 0, 0),
    "text-embedding-3-small": Price(0.02, 0, 0, 0),
    "text-embedding-3-large": Price(0.13, 0, 0, 0),
    "gpt-transcribe": Price(0.0045 / (60 * TOKENS_A_SECOND) * 1e6, 0, 0, 0),
}
# Amazon Polly's, by engine.
MICRO_DOLLARS_A_CHARACTER = {"neural": 16, "standard": 4}


def price_of(model: str, settings: Settings) -> Price | None:
    prices = PRICES | dict(map(_own_price, settings.items("KODAMA_MODEL_PRICES")))
    return prices.get(model) or prices.get(re.sub(r"-\d{4}-\d\d-\d\d$", "", model))


def dollars(micro_dollars: int) -> str:
    """With enough places for a day of chat, which costs less than a cent."""
    return f"${micro_dollars / 1e6:,.{4 if 0 < micro_dollars < 100_000 else 2}f}"


def _own_price(entry: str) -> tuple[str, Price]:
    model, _, rates = entry.replace(" ", "").rpartition("=")
    if not model or not re.fullmatch(r"\d{1,6}(\.\d+)?(/\d{1,6}(\.\d+)?){0,3}", rates):
        raise Problem("llm.bad_price", value=entry)
    given = [float(rate) for rate in rates.split("/")]
    return model, Price(*given, *(given[0], 0, given[0], given[0])[len(given) :])
