import json

import pytest

from kodama.channels.fields import Fields
from kodama.messages.incoming import Incoming, Kind
from kodama.webhook import discord, line


@pytest.fixture
def arrive(stack, clock):
    """Delivers a stand-in's request, and returns it as the reply function would get it."""

    def deliver(standin, signed):
        assert standin.deliver(signed, stack.request).status == 200
        reader = {"line": line, "discord": discord}[standin.channel]
        return reader.read(Fields(json.loads(signed.body)), clock.now()).incoming[0]

    return deliver


@pytest.fixture
def task(clock):
    """Work of our own, which has no ticket."""
    return lambda place, id="task": Incoming(id, Kind.TASK, place, clock.now())
