"""What setup says about the price of the models that were chosen."""

from collections.abc import Iterable, Iterator

from kodama.llm.config import CHAT_MODEL
from kodama.llm.prices import PRICES, Tokens, price_of
from kodama.settings import Settings
from kodama_cli.doctor.findings import Finding

# Kodama's calls read far more than they write.
_MIX = Tokens(input=1_000_000, output=100_000)


def prices_of(models: Iterable[str], settings: Settings) -> Iterator[Finding]:
    """The documented bill is the default model's, so one that is much dearer is compared with that."""
    for model in dict.fromkeys(models):
        if price := price_of(model, settings):
            times = round(price.micro_dollars(_MIX) / PRICES[CHAT_MODEL].micro_dollars(_MIX))
            values = {"model": model, "input": price.input, "output": price.output, "times": times, "usual": CHAT_MODEL}
            yield Finding("note", "setup.price_is_higher" if times > 1 else "setup.price", values)
