import pytest

from tests.simulation.reminder_year import simulate


@pytest.mark.sqlite(reason="a simulation of several days, which makes its own stack")
def test_days_of_mishaps_across_a_clock_change_deliver_every_reminder_once():
    counts, faults = simulate(days=4, seed=1)
    assert faults == []
    assert all(counts[name] for name in ("on time", "firings duplicated", "restarts", "outages", "cancellations"))
