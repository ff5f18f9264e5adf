"""A month's bill, from the requests, bytes and tokens that the real handlers use on the local stack."""

import argparse
import json
import sys
from collections import Counter
from datetime import timedelta
from functools import lru_cache, partial
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from kodama.aws.keys import STACK
from kodama.llm import usage
from kodama.llm.prompt import estimate_tokens
from tests.rig import prices
from tests.rig.counting import COLD_AFTER, Tally
from tests.rig.world import MIDNIGHT_IN_TOKYO, World

MONTH = 30
DAY, HOUR, MINUTE = timedelta(days=1), timedelta(hours=1), timedelta(minutes=1)
SITTINGS = (7.2, 9.7, 12.2, 15.2, 18.7, 21.7)
TRIO = "gonroku nimbo lenora"
REMINDERS = {
    "ja": ("毎日8時に薬を飲む", "毎日20時にストレッチ"),
    "en": ("every day at 8am to take my pills", "every day at 8pm to stretch"),
}


def idle(world):
    return list


def one_person(world, cast="gonroku"):
    """Six sittings of five messages, two reminders, a daily question and a weekly review, with research on."""
    commands = [f"/cast {cast}", "/research on", "/rituals question on", "/rituals weekly on"]
    user = world.person(*commands, *(f"/remind {text}" for text in REMINDERS[world.language]), memories=1000)
    return lambda: [(h * HOUR + 2 * n * MINUTE, partial(world.say, user)) for h in SITTINGS for n in range(5)]


def server(world):
    """Each day, each of 200 people says five things to the companion of one of ten channels."""
    people, random = [world.platform.person(f"Member {n}") for n in range(200)], Random(0)
    rooms = [world.platform.room(by=people[0]) for _ in range(10)]
    for room in rooms:
        world.say(people[0], "/cast gonroku", room)

    def day():
        visits = [(user, random.choice(rooms), random.uniform(7, 23.5) * HOUR) for user in people]
        return [(at + 2 * n * MINUTE, partial(world.say, u, "", room)) for u, room, at in visits for n in range(5)]

    return day


def listening(world, *, lively):
    """One channel. When lively, someone writes every two minutes for four hours, and never to a character."""
    user = world.platform.person()
    room = world.platform.room(by=user)
    world.say(user, "/listen on", room)

    def write():
        world.standin.write(user.id, world.writer.message(), room.place)

    return lambda: [(18 * HOUR + 2 * n * MINUTE, write) for n in range(120 * lively)]


UNCAPPED = {"KODAMA_STACK_DAILY_TOKENS": "20000000", "KODAMA_PERSON_DAILY_TOKENS": "2000000"}
# For each: the world, who is in it, the days left uncounted while it fills, and the days counted.
SCENARIOS = {
    "idle": (World, idle, 0, MONTH),
    "person-ja": (World, one_person, 0, MONTH),
    "person-en": (partial(World, "discord", "en"), one_person, 1, 7),
    "trio-ja": (partial(World, **UNCAPPED), partial(one_person, cast=TRIO), 1, 5),
    "server-ja": (partial(World, "discord", **UNCAPPED), server, 1, 1),
    "listen-quiet": (partial(World, "discord"), partial(listening, lively=False), 0, 1),
    "listen-lively": (partial(World, "discord"), partial(listening, lively=True), 0, 1),
}


def month_of(name, most_days, count):
    make, populate, filling, days = SCENARIOS[name]
    days = min(days, most_days)
    with make(count=count) as world:
        plan, tally = populate(world), Tally(world)
        for day in range(filling + days):
            if day == filling:
                tally.used.clear()
                stored = tally.stored()
            live(world, MIDNIGHT_IN_TOKYO + day * DAY, plan(), warm=name.startswith("listen"))
        counted = tally.used + (tally.stored() - stored) + spent(world, days)
        scaled = Counter({unit: amount * MONTH / days for unit, amount in counted.items()})
        return scaled + stored + prices.standing(world.stack.template)


def trio_on_the_default_budget(days):
    """Each day's tokens, and what the budget refused. On the first day the 1,000 memories are read too."""
    with World(may_run_out=True) as world:
        plan = one_person(world, TRIO)
        for day in range(days):
            live(world, MIDNIGHT_IN_TOKYO + day * DAY, plan(), warm=False)
        history = usage.history(world.stack.app, STACK, days)
        refused = days * len(plan()) * len(TRIO.split()) - sum(day.purposes["chat"].calls for day in history)
        return {"tokens a day": [day.tokens for day in history], "answers refused": refused, "jobs": world.put_off}


def live(world, midnight, plan, *, warm):
    for offset, act in [*sorted(plan, key=lambda step: step[0]), (DAY - MINUTE, world.check)]:
        while (wait := midnight + offset - world.clock.now()) > timedelta():
            if wait > COLD_AFTER and not warm:
                world.stack.restart()
            world.stack.advance(min(wait, HOUR))
            world.check()
        act()


def spent(world, days):
    """By the product's own meter, which is what `/usage` shows."""
    counts = Counter()
    for day in usage.history(world.stack.app, STACK, days):
        counts["budget tokens"] += day.tokens
        for purpose, part in day.purposes.items():
            counts.update({f"{purpose} calls": part.calls, f"{purpose} $": part.cost / 1e6})
            counts.update({"tokens in": part.tokens_in, "cached": part.tokens_cached, "tokens out": part.tokens_out})
    return counts


def bill_of(used):
    aws = prices.aws_bill(used, allowances=False)
    models = {name[:-2]: amount for name, amount in used.items() if name.endswith(" $")}
    return {
        "AWS": aws.total(),
        "AWS with allowances": prices.aws_bill(used, allowances=True).total(),
        "models": sum(models.values()),
        "search": prices.dollars(prices.SEARCH, used["searches"], allowances=False),
        "search with allowances": prices.dollars(prices.SEARCH, used["searches"], allowances=True),
        **{f"AWS: {service}": amount for service, amount in aws.items()},
        **{f"models: {purpose}": amount for purpose, amount in models.items()},
    }


def counter_of(encoding):
    """tiktoken downloads its vocabulary, which is why the estimate is the default."""
    if not encoding:
        return estimate_tokens
    import tiktoken

    return lru_cache(maxsize=256)(lambda text: len(tiktoken.get_encoding(encoding).encode_ordinary(text)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS), help=", ".join(SCENARIOS))
    parser.add_argument("--days", type=int, default=MONTH, help="count at most this many, and scale them to a month")
    parser.add_argument("--tokeniser", help="count chat tokens with this encoding of tiktoken, such as o200k_base")
    arguments = parser.parse_args()
    if arguments.days < 1 or not SCENARIOS.keys() >= set(arguments.scenarios):
        parser.error(f"give at least one day, and scenarios among {', '.join(SCENARIOS)}")
    for name in arguments.scenarios:
        used = month_of(name, arguments.days, counter_of(arguments.tokeniser))
        dollars = {item: round(amount, 3) for item, amount in bill_of(used).items()}
        units = {unit: float(f"{amount:.4g}") for unit, amount in sorted(used.items()) if not unit.endswith(" $")}
        print(json.dumps({"scenario": name, "dollars": dollars, "used": units}), flush=True)
    if "trio-ja" in arguments.scenarios:
        fit = trio_on_the_default_budget(min(arguments.days, 14))
        print(json.dumps({"scenario": "trio-ja on the default budget", **fit}))
        if fit["answers refused"]:
            sys.exit("The trio doesn't fit the default budget.")


if __name__ == "__main__":
    main()
