"""A receipt that a sweep could not see: it was waiting in S3, or in the hands of a running function."""

from kodama.app import App
from kodama.conversation.receipts import Receipt
from kodama.conversation.turns import Removal
from kodama.forgetting.pruning import Pruning
from kodama.forgetting.unwanted import Unwanted
from kodama.memory.forgettings import forgotten_among
from kodama.memory.shelf import get_many


def caught_up(app: App, scope: str, receipt: Receipt, *, overtaken: bool) -> Receipt:
    """If it was `overtaken` by a sweep, nothing tells what that was after, so the answer goes whatever it came from."""
    own = {*(memory.id for memory in receipt.memories), *(receipt.turn.memories if receipt.turn else ())}
    steps: list[tuple[set[str], Removal]] = [
        (forgotten_among(app, scope, (*own, *receipt.sources)), "forgotten"),
        ({memory.id for memory in get_many(app, scope, own) if memory.edited}, "edited"),
        (set(receipt.sources) - own if overtaken else set(), "forgotten"),
    ]
    for ids, why in steps:
        receipt = Pruning(app, Unwanted(frozenset(ids), why), scope).receipt(receipt)
    return receipt
