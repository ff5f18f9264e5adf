"""Signed requests over HTTP, through a real `kodama serve`, to the stand-ins."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.request import urlopen

import pytest

from kodama.clock import SystemClock
from kodama_cli.standins.discord import DiscordStandIn
from kodama_cli.standins.line import LineStandIn
from tests.standins.http import over_http


def kodama(folder, *arguments):
    return [sys.executable, "-m", "kodama_cli", "--data", folder, *arguments]


@contextmanager
def serving(folder, environ):
    with subprocess.Popen(
        kodama(folder, "serve", "--port", "0"), env=environ, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server, re.search(r"http://[\d.:]+", server.stdout.readline())[0]
        finally:
            server.kill()


def until_idle(url):
    for _ in range(1200):
        with urlopen(f"{url}/health") as health:
            if not json.load(health)["pending"]:
                return
        time.sleep(0.05)
    raise AssertionError("the queue never drained")


@pytest.mark.sqlite(reason="it kills `kodama serve` and needs the data folder to survive")
def test_both_channels_are_served_with_duplicates_strangers_forgeries_and_a_kill(tmp_path, model):
    with LineStandIn(SystemClock()) as line, DiscordStandIn(SystemClock()) as discord:
        people = {platform: platform.add_user("Aki") for platform in (line, discord)}
        environ = {**os.environ, **line.environ(), **discord.environ(), **model.environ(), "KODAMA_LANGUAGE": "en"}
        environ["KODAMA_ALLOW"] = ",".join(f"{platform.channel}:{user}" for platform, user in people.items())

        with serving(tmp_path, environ) as (server, url):
            for platform, user in people.items():
                stranger, to_webhook = platform.add_user("Stranger"), over_http(url)
                message = platform.say(user, f"My {platform.channel} umbrella is green.")
                assert [platform.deliver(message, to_webhook).status for _ in range(2)] == [200, 200]
                assert platform.deliver(platform.say(stranger, "Let me in"), to_webhook).status == 200
                assert to_webhook("POST", message.path, message.headers, message.body + b" ").status == 401
                assert platform.deliver(platform.sign(b"{not json"), to_webhook).status == 400
                until_idle(url)
                assert platform.texts(user) == ["(scripted reply)"]
                assert ["private Kodama" in text for text in platform.texts(stranger)] == [True]
            assert len(model.requests) == 2

            # Acknowledged, and then killed before the model can answer.
            model.respond = lambda _: server.kill()
            assert line.deliver(line.say(people[line], "What colour is my umbrella?"), over_http(url)).status == 200
            server.wait()

        model.respond = lambda request: {"reply": "Green." if "line umbrella is green" in request.text else "No idea."}
        with serving(tmp_path, environ) as (_, url):
            until_idle(url)
            assert line.texts(people[line]) == ["(scripted reply)", "Green."]
            listing = kodama(tmp_path, "memories", "--json", "--as", f"line:{people[line]}")
            rows = subprocess.run(listing, env=environ, capture_output=True, check=True, text=True).stdout.splitlines()
            assert [json.loads(row)["text"][:8] for row in rows] == ["My line ", "What col"]
