"""Many conversations at once through a real `kodama serve` on loopback: none lost, doubled, out of order or crossed.

Each sends its messages as fast as they are acknowledged. Half are on each channel and a fifth are rooms, and two
messages in five are short enough to share an answer. The speed is the local stack's, and says nothing about AWS.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random

import httpx2

from kodama.clock import SystemClock
from kodama.memory import store
from kodama.messages.incoming import Place
from kodama_cli.local.gateway import Response
from kodama_cli.local.stack import LocalStack
from kodama_cli.standins.discord import DiscordStandIn
from kodama_cli.standins.line import LineStandIn
from kodama_cli.standins.model import ModelRequest, ModelStandIn
from kodama_cli.standins.platform import PlatformStandIn

SENDERS = 8
TAG = re.compile(r"zq(\d+)n(\d+)z")
Tag = tuple[int, int]
"""A conversation's number, and a message's number in it."""


@dataclass(frozen=True)
class Conversation:
    number: int
    standin: PlatformStandIn
    user: str
    place: Place

    def is_short(self, message: int) -> bool:
        """Short messages that wait together may share one answer."""
        return Random(f"{self.number} {message}").random() < 0.4

    def text(self, message: int) -> str:
        tag = f"zq{self.number}n{message}z"
        return f"and {tag}" if self.is_short(message) else f"Today I walked along the river as far as {tag}."


def tags_in(text: str) -> list[Tag]:
    return [(int(conversation), int(message)) for conversation, message in TAG.findall(text)]


class Listener:
    """A model that answers with the newest message in its prompt, and notes what else was there."""

    def __init__(self) -> None:
        self.seen_with: dict[Tag, set[Tag]] = {}
        self.crossed = 0

    def __call__(self, asked: ModelRequest) -> dict[str, str]:
        tags = set(tags_in(asked.text))
        self.crossed += len({conversation for conversation, _ in tags}) > 1
        if "reply" not in asked.schema["properties"]:
            return {"summary": "They walk a lot."} if "summary" in asked.schema["properties"] else {}
        self.seen_with[max(tags)] = tags
        return {"reply": "I heard zq{}n{}z.".format(*max(tags))}


def open_conversation(number: int, standin: PlatformStandIn) -> Conversation:
    user, name = standin.add_user(f"Person {number}"), f"Room {number}"
    place = standin.add_room(name) if number % 10 >= 8 else Place(standin.channel, user, private=True)
    return Conversation(number, standin, user, place)


@contextmanager
def serving(folder: Path, settings: Mapping[str, str]) -> Iterator[str]:
    inherited = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    command = [sys.executable, "-m", "kodama_cli", "--data", str(folder), "serve", "--port", "0"]
    with subprocess.Popen(command, env=inherited | settings, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://[\d.:]+", server.stdout.readline())[0]
        finally:
            server.terminate()


def talk(url: str, conversations: list[Conversation], messages: int, deadline: float) -> Counter[str]:
    """Each conversation sends its next message as soon as the last is acknowledged, without waiting for answers."""
    with httpx2.Client(base_url=url, trust_env=False, timeout=60) as client:

        def to_webhook(method: str, path: str, headers: Mapping[str, str], body: bytes) -> Response:
            response = client.request(method, path, headers=headers, content=body)
            return Response(response.status_code, dict(response.headers), response.content)

        def send(share: list[Conversation]) -> int:
            refused = 0
            for message in range(messages):
                for one in share if time.monotonic() < deadline else ():
                    signed = one.standin.say(one.user, one.text(message), None if one.place.private else one.place)
                    refused += one.standin.deliver(signed, to_webhook).status != 200
            return refused

        with ThreadPoolExecutor(SENDERS) as senders:
            refused = sum(senders.map(send, [conversations[start::SENDERS] for start in range(SENDERS)]))
        while (pending := client.get("/health").json()["pending"]) and time.monotonic() < deadline:
            time.sleep(0.5)
    return Counter({"refused": refused, "still pending": pending})


def mistakes_of(one: Conversation, messages: int, shown: list[Tag], stored: list[Tag], model: Listener) -> Counter[str]:
    found: Counter[str] = Counter()
    for tags in (shown, stored):
        found["crossed"] += sum(conversation != one.number for conversation, _ in tags)
        found["doubled"] += len(tags) - len(set(tags))
        found["out of order"] += tags != sorted(tags)
    for tag in ((one.number, message) for message in range(messages)):
        answer = next((later for later in shown if later >= tag), None)
        covered = answer == tag or (one.is_short(tag[1]) and tag in model.seen_with.get(answer, ()))
        found["lost"] += not (covered and tag in stored)
    return found


def measure(count: int, messages: int, seconds: float) -> tuple[Counter[str], int]:
    """The mistakes, and how many answers were shown."""
    clock, listener = SystemClock(), Listener()
    with (
        LineStandIn(clock) as line,
        DiscordStandIn(clock) as discord,
        ModelStandIn() as model,
        tempfile.TemporaryDirectory() as name,
    ):
        folder, line.quota, model.respond = Path(name), None, listener
        conversations = [open_conversation(number, (line, discord)[number % 2]) for number in range(count)]
        secrets = line.environ() | discord.environ() | model.environ()
        settings = {
            "KODAMA_ALLOW": ",".join(one.place.conversation for one in conversations),
            "KODAMA_STACK_DAILY_TOKENS": str(10**9),
            "KODAMA_LANGUAGE": "en",
        }
        with serving(folder, secrets | settings) as url:
            mistakes = talk(url, conversations, messages, time.monotonic() + seconds)
        log = "".join(path.read_text() for path in folder.glob("*.log"))
        private = ["river", "zq0n", "-token-", *(value for value in secrets.values() if not value.startswith("http"))]
        mistakes["private in the log"] = sum(text in log for text in private if len(text) > 4)
        mistakes["errors in the log"] = log.count('"level":"ERROR"')
        mistakes["crossed"], answers = listener.crossed, 0
        chats = [*line.shown, *discord.shown]
        with LocalStack(folder, {}) as stack:
            mistakes["dead letters"] = len(stack.dead_letters())
            for one in conversations:
                shown = tags_in(" ".join(message.text for message in chats if message.chat == one.place.id))
                stored = tags_in(" ".join(memory.text for memory in store.everything(stack.app, one.place.scope)))
                mistakes.update(mistakes_of(one, messages, shown, stored, listener))
                answers += len(shown)
    return mistakes, answers


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=100)
    parser.add_argument("--messages", type=int, default=20, help="in each conversation")
    parser.add_argument("--seconds", type=float, default=900, help="when to stop waiting")
    options = parser.parse_args()
    started = time.monotonic()
    mistakes, answers = measure(options.conversations, options.messages, options.seconds)
    server = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{options.conversations * options.messages:,} messages, {answers:,} answers")
    print(f"{time.monotonic() - started:.0f} s; the server used {server.ru_utime + server.ru_stime:.0f} s of CPU")
    print(*(f"{count:6}  {name}" for name, count in mistakes.items()), sep="\n")
    return any(mistakes.values())


if __name__ == "__main__":
    sys.exit(main())
