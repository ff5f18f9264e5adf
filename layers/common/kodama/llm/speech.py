"""The only way to call Polly: an answer's characters are reserved against the day's limits first, and settled after."""

from collections.abc import Sequence
from concurrent.futures import wait

from kodama.app import App
from kodama.aws import polly
from kodama.llm.budget import Ledger
from kodama.llm.prices import MICRO_DOLLARS_A_CHARACTER
from kodama.llm.usage import SPOKEN_CHARACTERS
from kodama.messages.outgoing import Utterance

_PURPOSE = "speech"


def read_aloud(app: App, payer: str, utterances: Sequence[Utterance]) -> list[bytes]:
    """An MP3 for each. Raises OverBudget unless all of them fit, and whatever Polly's client raises."""
    ledger = app.shared(Ledger)
    try:
        reservation = ledger.reserve(payer, SPOKEN_CHARACTERS, _characters(utterances), share=1, offline=False)
        calls = [app.start(polly.synthesize, app.host, it.text, it.voice) for it in utterances]
        refused = [isinstance(call.exception(), polly.PollyRefused) for call in calls]
        billed = [it for it, is_free in zip(utterances, refused, strict=True) if not is_free]
        reservation.settle(_characters(billed), _usage(billed))
    finally:
        # A write that meets an outage stays in the ledger for the next call.
        wait([app.start(write) for write in ledger.writes()])
    return [call.result() for call in calls]


def _characters(utterances: Sequence[Utterance]) -> int:
    return sum(len(it.text) for it in utterances)


def _usage(billed: Sequence[Utterance]) -> dict[str, int]:
    cost = sum(len(it.text) * MICRO_DOLLARS_A_CHARACTER[polly.engine_of(it.voice)] for it in billed)
    usage = {
        SPOKEN_CHARACTERS: _characters(billed),
        f"{_PURPOSE}.calls": len(billed),
        f"{_PURPOSE}.micro_dollars": cost,
    }
    return usage if billed else {}
