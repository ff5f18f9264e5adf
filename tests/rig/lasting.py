"""One conversation that goes on and on, between a person and a model who both write too much."""

from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from unittest.mock import patch

from kodama.chat.prompt import BUDGETS
from kodama.llm.budget import Ledger
from kodama.pages.preview import preview

from .world import UNLIMITED, World

SETTINGS = {**UNLIMITED, "KODAMA_EMBEDDING_MODEL": "none", "KODAMA_MODEL_PROVIDER": ""}
ITEM_BYTES = 400 * 1024
LIMITS = {**BUDGETS, "whole prompt": sum(BUDGETS.values()), "largest item, bytes": ITEM_BYTES}


def largest_sizes(turns, *, every, preview_every):
    """After each stretch of `every` turns, the largest that each thing was in it."""
    sizes = Counter()

    @contextmanager
    def weigh(call):
        steps = [step for entry in call.params.get("TransactItems", ()) for step in entry.values()]
        for item in filter(None, (step.get("Item") for step in (call.params, *steps))):
            note("largest item, bytes", sum(len(name) + len(str(*v.values()).encode()) for name, v in item.items()))
        yield

    def note(name, size):
        sizes[name] = max(sizes[name], size)

    # moto spends half of a turn on the usage counters, which hold only numbers.
    with World(greedy=True, **SETTINGS) as world, patch.object(Ledger, "reserve"):
        user = world.person("/cast gonroku", "/research on")
        world.stack.watchers.append(weigh)
        for turn in range(1, turns + 1):
            world.stack.advance(timedelta(minutes=2))
            reply = world.say(user, world.writer.text(300 if turn % 20 == 1 else 2))
            note("whole prompt", len(reply.prompts[0].text))
            note("requests", reply.requests.total())
            if turn % preview_every == 0:
                parts = Counter()
                for part in preview(world.stack.app, user.account, world.writer.text(300))[0].parts:
                    parts[part.name] += len(part.text)
                sizes |= parts
            if turn % every == 0 or turn == turns:
                yield turn, Counter(sizes)
                sizes.clear()


def over_budget(sizes):
    return {name: size for name, size in sizes.items() if size > LIMITS.get(name, size)}
