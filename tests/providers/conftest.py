"""`using(StandIn())` starts a provider's stand-in and stores its address as the stack's model."""

from contextlib import ExitStack

import pytest


@pytest.fixture
def started():
    with ExitStack() as running:
        yield running.enter_context


@pytest.fixture
def using(started, app):
    def use(stand_in, **settings):
        app.secrets.write(started(stand_in).environ() | settings)
        return stand_in

    return use


@pytest.fixture
def doctor_finds(owner_runs):
    """The ids of the warnings and failures about models."""

    def examine():
        rows = owner_runs("doctor", "--json").rows
        wrong = [row for row in rows if row["link"] == "model" and row["status"] in ("warn", "fail")]
        assert all(row["fix"] for row in wrong)
        return {row["id"] for row in wrong}

    return examine
