"""The built functions beside their baselines. Each round runs every side once, so that load falls on all alike."""

import logging
import statistics
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from functools import partial

from flask import request

from kodama.clock import SystemClock
from kodama_cli.standins.discord import DiscordStandIn
from kodama_cli.standins.line import LineStandIn
from kodama_cli.standins.model import SCRIPTED_REPLY
from tests.standins.model import FullModel

from . import building
from .processes import cold, moto_account

MESSAGE = "今日は川沿いを一時間歩いた"


class Bench:
    def __init__(self, account, users, model):
        self._account, self._users = account, users
        self._python, self._product, self._baseline = building.interpreter(), building.product(), building.baseline()
        self._arrivals = {}
        self._sends = []
        model.flask.before_request(self._note_arrival)
        for platform in users:
            platform.flask.before_request(self._note_send)

    def webhooks(self, rounds):
        """Median seconds from launch to the acknowledgement, by channel and side."""
        return self._medians(rounds, self._webhook_round)

    def replies(self, rounds):
        """Median seconds from launch, by channel and by what had then happened."""
        for platform in self._users:
            self._reply(platform, "/cast gonroku")
        return self._medians(rounds, self._reply_round)

    def _medians(self, rounds, measure):
        taken = defaultdict(lambda: defaultdict(list))
        for _ in range(1 + rounds):
            for platform in self._users:
                for name, seconds in measure(platform).items():
                    taken[platform.channel][name].append(seconds)
        # The first round fills the disk cache, and has moto load its services.
        return {c: {name: statistics.median(all_[1:]) for name, all_ in sides.items()} for c, sides in taken.items()}

    def _webhook_round(self, platform):
        sides = {
            "kodama": self._ours("Webhook"),
            "baseline": [self._baseline / "Textbook"],
            "baseline with bytecode": [self._baseline / "Textbook-bytecode"],
        }
        took = {}
        for side, folders in sides.items():
            with self._webhook(folders, platform, MESSAGE) as (run, _):
                took[side] = run.seconds
        return took

    def _reply_round(self, platform):
        self._arrivals.clear()
        self._sends.clear()
        run = self._reply(platform, MESSAGE)
        if platform.shown[-1].text != SCRIPTED_REPLY:
            sys.exit(f"the model's answer did not reach {platform.channel}")
        return {
            "first model request": min(self._arrivals.values()) - run.started,
            "chat request": self._arrivals["/v1/chat/completions"] - run.started,
            "send": self._sends[0] - run.started,
            "finished": run.seconds,
            "baseline": self._run([self._baseline / "Sdks"], "sdks", "reply", {}).seconds,
            "baseline with bytecode": self._run([self._baseline / "Sdks-bytecode"], "sdks", "reply", {}).seconds,
        }

    def _webhook(self, folders, platform, text):
        signed = platform.say(self._users[platform], text)
        return self._account.acknowledge(platform, signed, partial(self._run, folders, "webhook", "webhook"))

    def _reply(self, platform, text):
        with self._webhook(self._ours("Webhook"), platform, text) as (_, event):
            return self._run(self._ours("Reply"), "reply", "reply", event)

    def _ours(self, function):
        return [self._product / function, self._product / "Common/python"]

    def _run(self, folders, module, function, event):
        # `-S` keeps what is installed beside the interpreter off the path.
        return cold(self._python, ["-S"], folders, module, self._account.variables(function), event)

    def _note_arrival(self):
        self._arrivals.setdefault(request.path, time.perf_counter())

    def _note_send(self):
        if SCRIPTED_REPLY in str(request.get_json(silent=True)):
            self._sends.append(time.perf_counter())


@contextmanager
def bench():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with LineStandIn(SystemClock()) as line, DiscordStandIn(SystemClock()) as discord, FullModel() as model:
        users = {platform: platform.add_user("Aki") for platform in (line, discord)}
        keys = line.environ() | discord.environ() | model.environ(embeddings=True, openai=True)
        with moto_account(keys, ",".join(f"{platform.channel}:{id_}" for platform, id_ in users.items())) as account:
            yield Bench(account, users, model)
