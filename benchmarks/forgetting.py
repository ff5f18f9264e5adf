"""The work of forgetting a recent message, as the history grows. Fails if it grows too.

It unsends a message to a companion, and counts what the reply function asks of AWS. The last ten turns are real, and
the earlier ones are copies, each with its memory, origin and receipt. Only the index, which is one file, may grow.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.rig.forgetting import cost_of_an_unsend


def main():
    print(f"{'message':>12}{'turns':>8}{'AWS calls':>12}{'read units':>12}{'write units':>13}{'index, KB':>12}")
    for kind in ("just sent", "summarised"):
        costs = []
        for turns in (1000, 10_000):
            cost, index = cost_of_an_unsend(turns, just_sent=kind == "just sent")
            counts = f"{cost['AWS calls']:12}{cost['read units']:12}{cost['write units']:13}"
            print(f"{kind:>12}{turns:8}{counts}{index / 1000:12.0f}")
            costs.append(cost)
        if costs[0] != costs[1]:
            sys.exit("the work differs")


if __name__ == "__main__":
    main()
