"""Whatever one field of a signed body is changed to, the result is a refusal or something the queue can carry."""

import json
from contextlib import suppress

from kodama.messages.incoming import Incoming
from kodama.webhook import discord as discord_webhook
from kodama.webhook import line as line_webhook
from kodama.webhook.http import Malformed, parse_body

JUNK = [None, True, -1, 1.5, float("nan"), 10**400, "", "\ud800", "²", "x" * 300, [], [None], [{}], {}, {"type": []}]


def mutations(value):
    yield from JUNK
    if isinstance(value, dict):
        for name in value:
            yield {other: child for other, child in value.items() if other != name}
            yield from ({**value, name: changed} for changed in mutations(value[name]))
    elif isinstance(value, list):
        for at, child in enumerate(value):
            yield from ([*value[:at], changed, *value[at + 1 :]] for changed in mutations(child))


def test_no_mutation_causes_a_traceback(line, discord, clock):
    seeds = [
        (line_webhook, line.say("U1", "😀 hi", line.add_room("room"))),
        (line_webhook, line.message("U1", {"type": "sticker", "keywords": ["a"]})),
        (discord_webhook, discord.attach("5", b"", "image/png", discord.add_room("room"))),
    ]
    carried = []
    for reader, signed in seeds:
        for body in mutations(json.loads(signed.body)):
            with suppress(Malformed):
                carried += reader.read(parse_body(json.dumps(body).encode()), clock.now()).incoming
    assert len(carried) > 500
    for incoming in carried:
        assert Incoming.from_json(incoming.to_json()) == incoming
        assert "\\ud800" not in incoming.to_json()
