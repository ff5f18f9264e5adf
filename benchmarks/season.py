"""Three months of follow-ups and joining in on a fake clock, with hostile models and functions that die.

python benchmarks/season.py [--days 90] [--seed 0] [--vice NAME] [--only Aki Family]
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.simulation.season.checking import Check
from tests.simulation.season.models import MIXED, VICES
from tests.simulation.season.script import CHATS
from tests.simulation.season.world import simulate


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--days", type=int, default=90, choices=range(1, 366), metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--vice", choices=("none", *VICES), help="the model's only one; otherwise each call draws one")
    parser.add_argument("--only", nargs="+", default=(), choices=[chat.name for chat in CHATS])
    options = parser.parse_args()
    vices = [options.vice] if options.vice else MIXED
    record = simulate(days=options.days, seed=options.seed, vices=vices, only=options.only)
    verdict = Check(record).run()
    print(f"{len(record.exchanges):,} messages, {len(record.prompts):,} model calls, {len(record.events)} events")
    tables = {"Events": verdict.fates, "Slipped into replies": verdict.slips, "Also": verdict.counts + record.mishaps}
    for title, counts in tables.items():
        print(title, *(f"{number:6} {name}" for name, number in sorted(counts.items())), sep="\n")
    print(*(f"Broken: {promise}: {case}" for promise, case in verdict.broken), sep="\n")
    print(f"{len(verdict.broken)} promises broken")
    return int(bool(verdict.broken))


if __name__ == "__main__":
    sys.exit(main())
