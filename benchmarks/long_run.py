"""Whether any part of the prompt, or any stored item, outgrows its budget in a very long conversation."""

import argparse
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.rig.lasting import LIMITS, largest_sizes, over_budget


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=10_000)
    print(json.dumps({"limits": LIMITS}))
    over = {}
    for turn, sizes in largest_sizes(parser.parse_args().turns, every=1000, preview_every=49):
        print(json.dumps({"turn": turn, "largest": sizes}), flush=True)
        over |= over_budget(sizes)
    if over:
        sys.exit(f"over budget: {over}")


if __name__ == "__main__":
    main()
