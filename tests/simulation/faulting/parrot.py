"""The worst model for forgetting: it repeats people's words in every reply, impression, summary, fact and note."""

import re
from base64 import b64decode
from io import BytesIO
from typing import Any

from flask import request
from PIL import Image

from kodama_cli.standins.model import ModelRequest
from kodama_cli.standins.server import StandIn
from tests.standins.scripted import Recorded

_SENTENCE = re.compile(r"(?:I planted tulips in|My recital at) zq\d+z")
_NUMBERED = re.compile(rf"^\[(\d+)\].*?({_SENTENCE.pattern})", re.MULTILINE)


def sentence(word: str) -> str:
    return f"I planted tulips in {word}"


def picture(number: int) -> bytes:
    """Its width tells the model which word it shows."""
    Image.new("RGB", (number + 1, 1)).save(file := BytesIO(), "JPEG")
    return file.getvalue()


def _seen(url: str) -> str:
    return sentence(f"zq0{Image.open(BytesIO(b64decode(url.partition(',')[2]))).width - 1}z")


def coming_up(word: str) -> str:
    return f"My recital at {word} starts in 5 minutes"


def _upcoming(message: str) -> list[dict[str, str]]:
    found = re.search(r"(recital at zq\d+z) starts (in 5 minutes)", message)
    return [{"words": found[1], "when": found[2]}] if found else []


def two_requests(word: str) -> str:
    return f"every day at 17:00 nag me to prune {word}, and push it back 1 hour"


def _requests(message: str) -> list[dict[str, str]]:
    """The second must not be done twice, and nothing in it says so."""
    if not (found := re.search(r"prune zq\d+z", message)):
        return []
    return [
        {"do": "remind", "said": "nag me", "when": "every day at 17:00", "text": found[0]},
        {"do": "move", "said": "push it back", "which": found[0], "when": "1 hour later"},
    ]


def parrot(asked: ModelRequest) -> dict[str, Any]:
    seen = list(map(_seen, asked.images))
    heard = list(dict.fromkeys((*_SENTENCE.findall(asked.text), *seen)))
    words = ". ".join(dict.fromkeys(heard[:2] + heard[-1:]))
    message = asked.text.rpartition("## New message")[2].partition("##")[0]
    fields = {
        "reply": f"I see. {words}",
        "photos": seen,
        "requests": _requests(message),
        "upcoming": _upcoming(message),
        "impression": f"A gardener. {words}",
        "summary": ". ".join(["All about growing tulips", *heard]),
        "facts": [{"line": int(line), "quote": quote, "replaces": []} for line, quote in _NUMBERED.findall(asked.text)],
        "topic": "growing tulips",
        "outcome": f"Find out when tulips are planted in Niigata. {words}",
        "steps": ["When tulips are planted in Niigata"],
        "opinion": f"I would plant them early. {words}",
    }
    return {name: value for name, value in fields.items() if name in asked.schema.get("properties", {})}


class Search(Recorded, StandIn):
    def __init__(self) -> None:
        super().__init__()
        self.flask.post("/search")(self._search)

    def environ(self) -> dict[str, str]:
        return {"TAVILY_API_KEY": "stand-in-search-key", "KODAMA_TAVILY_API_URL": self.url}

    def _search(self) -> dict[str, Any]:
        page = {
            "title": request.json["query"],
            "url": "https://example.org/tulips",
            "content": "Plant tulips in autumn.",
        }
        return {"results": [page]}
