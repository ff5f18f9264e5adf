"""Cold starts of the built webhook and reply, as ratios to functions written the usual way. Linux only.

The first ratio is like for like: both sides have bytecode. The second is to the baseline as SAM ships it, with none.
It installs and builds what it needs. The SAM CLI is $SAM, `sam` on the path, or one that it installs in .tools.
"""

import argparse
import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TARGETS = {"kodama": 0.15, "first model request": 0.65}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="only the webhook's second ratio, on each channel")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    if sys.platform != "linux":
        parser.exit(message="Skipped: the layer's wheels run only on Linux.\n")
    move_into_the_venv()
    sys.path.insert(0, str(ROOT))
    from built.cold_starts import bench

    with bench() as built:
        webhooks = built.webhooks(arguments.rounds)
        if arguments.json:
            print(json.dumps({name: round(took["kodama"] / took["baseline"], 3) for name, took in webhooks.items()}))
        else:
            show("webhook", webhooks)
            show("reply", built.replies(arguments.rounds))


def move_into_the_venv():
    if not all(map(find_spec, ("kodama_cli", "build_layer", "flask_cors"))) and Path(sys.prefix) != ROOT / ".venv":
        subprocess.run(["make", "-s", "install"], cwd=ROOT, stdout=sys.stderr, check=True)
        python = ROOT / ".venv/bin/python"
        os.execv(python, [python, *sys.argv])


def show(function, medians):
    for channel, took in medians.items():
        print(f"{f'{function} on {channel}':28}{'ms':>8}{'like for like':>16}{'target':>14}{'to no bytecode':>17}")
        for name, seconds in took.items():
            ratio = seconds / took["baseline with bytecode"]
            target = f"{TARGETS[name]} {'met' if ratio <= TARGETS[name] else 'MISSED'}" if name in TARGETS else ""
            print(f"  {name:26}{seconds * 1000:8.0f}{ratio:16.3f}{target:>14}{seconds / took['baseline']:17.3f}")


if __name__ == "__main__":
    main()
