"""A year of reminders and rituals through the real handlers, on a fake clock, with things going wrong.

python benchmarks/reminder_year.py [--days N] [--seed N]
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.simulation.reminder_year import simulate


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--days", type=int, default=366)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    counts, faults = simulate(options.days, options.seed)
    for name, number in sorted(counts.items()):
        print(f"{name:34}{number:6}")
    print(*faults, f"{len(faults)} faults", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
