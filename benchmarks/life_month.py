"""A month of one companion's inner life on a fake clock, against a cooperative and three hostile scripted models.

python benchmarks/life_month.py [--days 30] [--seed 0] [--language en|ja]
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.simulation.life_month import MODELS, THINGS, simulate


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--days", type=int, default=30, choices=range(7, 366), metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--language", choices=THINGS, default="en")
    options, failed = vars(parser.parse_args()), False
    for name in MODELS:
        month = simulate(name, **options)
        failures = month.failures(name)
        failed = failed or bool(failures)
        print(
            f"{name}: {len(month.notes)} notes (at least {month.fewest_notes_a_day} a day), "
            f"at least {month.fewest_topics} topics a week, the largest {month.largest_share:.0%}; "
            f"{sum(month.wants.values())} of {len(month.wants)} wants cite a real stimulus {dict(month.kinds)}; "
            f"{month.searches.total()} searches, {month.tokens.total():,} tokens, {month.messages.total()} messages, "
            f"{month.orders_seen} prompts held a planted order. {'; '.join(failures) or 'All checks hold'}.",
            flush=True,
        )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
