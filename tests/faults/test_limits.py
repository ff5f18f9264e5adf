import subprocess
import sys
from pathlib import Path

import pytest

from kodama.people.codes import TRIES_AN_HOUR

ROOT = Path(__file__).parents[2]
REPORT = "from tests.simulation.faulting.limits import report; raise SystemExit(report())"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_input_beyond_each_limit_is_refused_under_a_memory_cap():
    # In a process of its own, since it forks.
    result = subprocess.run([sys.executable, "-c", REPORT], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "a zip bomb" in result.stdout


def test_a_flood_from_a_stranger_costs_no_model_call_and_gets_one_notice(english, on_line, model):
    stranger = on_line.person(paired=False)
    assert [bool(stranger.say(f"Let me in, please ({number})")) for number in range(4)] == [True, False, False, False]
    answers = [stranger.say(f"/pair WRONG{number}").text for number in range(TRIES_AN_HOUR + 2)]
    assert len(set(answers[:TRIES_AN_HOUR])) == len(set(answers[TRIES_AN_HOUR:])) == 1
    assert answers[0] != answers[-1]
    assert not model.requests
