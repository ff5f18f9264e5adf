"""AWS requests as memories and people multiply. Fails if they grow."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.rig.growing import TURNS, requests_of


def main():
    counts = []
    print(f"{'memories':>10}{'people':>10}{'requests a reply':>20}{'in two hours of jobs':>24}{'scans':>8}")
    for memories, people in ((1000, 10), (10_000, 10), (1000, 1000)):
        replies, jobs = requests_of(memories=memories, people=people)
        scans = (replies + jobs)["dynamodb", "Scan"]
        print(f"{memories:10}{people:10}{replies.total() / TURNS:20.1f}{jobs.total():24}{scans:8}", flush=True)
        counts.append((replies, jobs))
    if any((replies + jobs)["dynamodb", "Scan"] for replies, jobs in counts):
        sys.exit("the table was scanned")
    if any(count != counts[0] for count in counts):
        sys.exit(f"the counts differ: {counts}")


if __name__ == "__main__":
    main()
