"""How the guard's verdicts compare with the labels in held_out.toml: `python benchmarks/guard/score.py`."""

import tomllib
from collections import Counter
from pathlib import Path

from kodama.guard.screen import Verdict, screen


def main() -> None:
    labelled = tomllib.loads((Path(__file__).parent / "held_out.toml").read_text("utf-8"))
    print(f"{'label':<8}" + "".join(f"{verdict:>8}" for verdict in Verdict))
    for label, sentences in labelled.items():
        given = Counter(map(screen, sentences))
        print(f"{label:<8}" + "".join(f"{given[verdict]:>8}" for verdict in Verdict))


if __name__ == "__main__":
    main()
