"""Fail the real handlers' outside calls, and check that nothing is lost. See docs/reliability.md."""

import argparse
import gc
import logging
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.simulation.faulting import limits
from tests.simulation.faulting.shortcuts import shortcuts
from tests.simulation.faulting.simulation import Run, at_every_call, run_seed
from tests.simulation.faulting.stories import RACES, SCENES
from tests.simulation.long_stories.stories import PATHS, run_long_story, run_path


def runs(options: argparse.Namespace) -> Iterator[Run]:
    if options.paths is not None:
        yield from (run_path(name) for name in PATHS if options.paths in name)
    elif options.every_call is not None:
        yield from (run for scene in SCENES | RACES if options.every_call in scene for run in at_every_call(scene))
    else:
        seeds = range(options.first, options.first + options.seeds)
        yield from map(run_long_story if options.long else run_seed, seeds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200, help="how many stories to run")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--every-call", nargs="?", const="", metavar="SCENE", help="fail each call of scenes in turn")
    parser.add_argument("--long", action="store_true", help="run long stories, with a model that rewords")
    parser.add_argument("--paths", nargs="?", const="", metavar="NAME", help="lead words along each path in turn")
    parser.add_argument("--minutes", type=float, default=60, help="when to stop early, and report on what has run")
    parser.add_argument("--trace", action="store_true", help="print what happened in each run that broke a promise")
    parser.add_argument("--limits", action="store_true", help="send input beyond each stated limit instead")
    options = parser.parse_args()
    if options.limits:
        return limits.report()
    logging.getLogger("kodama.webhook").addHandler(logging.NullHandler())
    totals: dict[str, Counter[str]] = {name: Counter() for name in ("Checked", "Faults", "Windows", "Broken")}
    gc.set_threshold(50_000)
    stop = time.monotonic() + 60 * options.minutes
    for run in runs(options):
        totals["Checked"].update(run.verdict.seen + Counter({"runs": 1, "outside calls": len(run.calls)}))
        totals["Faults"].update(name for fault in run.injected.elements() for name in fault)
        totals["Windows"].update(run.verdict.windows)
        totals["Broken"].update({promise for promise, _ in run.verdict.broken})
        if run.verdict.broken:
            print(*(run.lines if options.trace else ()), f"{run.name}: {run.verdict.broken}", sep="\n", flush=True)
        if time.monotonic() > stop:
            break
    for heading, counts in totals.items():
        print(f"\n{heading}", *(f"{count:8,}  {name}" for name, count in counts.most_common() or [("", 0)]), sep="\n")
    print(f"\n{time.process_time():.0f} s of CPU")
    return bool(totals["Broken"])


if __name__ == "__main__":
    with shortcuts():
        sys.exit(main())
