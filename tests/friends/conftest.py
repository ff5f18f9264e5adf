from dataclasses import dataclass
from datetime import timedelta

import pytest


@dataclass(frozen=True)
class Words:
    language: str
    nimbo: str
    lenora: str
    telling: str
    what: str
    when: str
    hello: str
    outcome: str
    question: str
    plain_question: str


WORDS = (
    Words(
        "en", "Nimbo", "Lenora", "Job interview tomorrow at 10am, so nervous", "Job interview", "tomorrow at 10am",
        "Hello there", "The interview went well", "So, how was the interview?",
        "You mentioned “Job interview”. How did it go?",
    ),
    Words(
        "ja", "ニンボ", "レノーラ", "明日の10時に面接がある。緊張する", "面接", "明日の10時",
        "こんにちは", "面接うまくいったよ", "それで、面接はどうだった？", "「面接」、どうだった？",
    ),
)  # fmt: skip


@pytest.fixture(params=WORDS, ids=lambda words: words.language)
def words(request):
    return request.param


@pytest.fixture
def environ(request):
    """The stack reads this once, so the language must be in it whatever the order of a test's arguments."""
    chosen = getattr(request.node, "callspec", None) and request.node.callspec.params.get("words")
    return {"KODAMA_LANGUAGE": chosen.language if chosen else "en"}


class Group:
    """A room with Nimbo, where ordinary messages are heard: by LINE's webhook, or by polling Discord."""

    def __init__(self, platform):
        self.platform, self.stack = platform, platform.stack
        self.aki, self.ben = platform.person("Aki"), platform.person("Ben", paired=False)
        self.room = platform.room(by=self.aki)
        self.aki.say("/cast nimbo", self.room)
        self.aki.say("/listen on", self.room)

    def write(self, user, text):
        if self.platform.name == "line":
            return user.send(
                self.platform.standin.message(user.id, {"type": "text", "text": text}, self.room.place), self.room
            )
        self.platform.standin.write(user.id, text, self.room.place)
        return self.after(seconds=61)

    def after(self, **span):
        self.stack.advance(timedelta(**span))
        return self.room.heard()


@pytest.fixture
def new_group(model, limits, no_jobs):
    limits.stack_sleep_seconds = 0
    return Group
