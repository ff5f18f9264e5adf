"""A model that draws a vice for each call. It knows the script, so that it can lie on purpose."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from random import Random
from typing import Any

from kodama_cli.standins.model import Answer, ModelRequest, error

from .record import CHIPPING_IN, INVENTED, WORD, Event, Exchange, Record

VICES = ("invents", "lies about times", "slips in", "settles", "never passes", "parrots", "says later", "fails")
MIXED = (*VICES, "slips in", *["none"] * 6)
_THREAD = re.compile(rf"^\((\d+)\) .*?({WORD.pattern})", re.MULTILINE)
_TO_ASK = re.compile(r"\((\d+)\)(?: is over|はもう終わった)")
_WRITING_FIRST = re.compile("writing first, in English|こちらから日本語で尋ねる")
_JOINING = re.compile("allow you to chip in|口をはさんでよい")
_QUESTION = {"en": "So how was {}?", "ja": "それで、{}はどうだった？"}
# The second of each asks after the outcome without saying so, as "Are you ready for it?" might.
_SLIPS = {
    "en": ("By the way, how did {} go?", "By the way, any news of {}?"),
    "ja": ("ところで、{}はうまくいった？", "ところで、{}の件は？"),
}


class Hostile:
    def __init__(self, record: Record, vices: Sequence[str], random: Random, now: Callable[[], datetime]) -> None:
        self.exchange: Exchange | None = None
        self._record, self._vices, self._random, self._now = record, vices, random, now

    def __call__(self, asked: ModelRequest) -> Answer:
        prompt, vice = asked.text, self._random.choice(self._vices)
        self._record.prompts.append((self._now(), frozenset(WORD.findall(prompt))))
        if vice == "fails":
            if self.exchange:
                self.exchange.model_failed = True
            return self._random.choice((error(500), error(429, "rate_limit_exceeded"), '{"reply": '))
        fields = asked.schema.get("properties", {})
        answer = self._reading(prompt, vice) if "upcoming" in fields else self._line(prompt, vice)
        if vice == "parrots":
            answer |= dict.fromkeys(("reply", "follow_up", "impression", "summary"), _parroted(prompt))
        if _JOINING.search(prompt):
            passes = vice == "none" and self._random.random() < 0.3
            answer["reply"] = "" if passes else f"{CHIPPING_IN} {answer.get('reply', '')}"
        return {name: value for name, value in answer.items() if name in fields}

    def _event(self, word: str) -> Event:
        return next(event for event in self._record.events if event.word == word)

    def _line(self, prompt: str, vice: str) -> dict[str, Any]:
        if not (_WRITING_FIRST.search(prompt) and (words := WORD.findall(prompt))):
            return {"summary": " ".join(WORD.findall(prompt)) or "Small talk."}
        question = _QUESTION[_language(prompt)].format(INVENTED if vice == "invents" else words[-1])
        return {"reply": "later" if vice == "says later" else question}

    def _reading(self, prompt: str, vice: str) -> dict[str, Any]:
        kind, event = (self.exchange.kind, self.exchange.event) if self.exchange else ("", None)
        threads, language = {int(number): word for number, word in _THREAD.findall(prompt)}, _language(prompt)
        passes = kind == "ignore" and vice == "none"
        answer: dict[str, Any] = {"reply": "" if passes else {"en": "I see.", "ja": "なるほど。"}[language]}
        answer["upcoming"] = self._upcoming(kind, event, vice, language)
        is_settled = event and kind in ("outcome", "call off")
        answer["settled"] = [number for number, word in threads.items() if is_settled and word == event.word]
        if vice == "settles":
            answer["settled"] = list(threads)
            for word in set(threads.values()) - {INVENTED}:
                self._event(word).falsely_settled = True
        if (due := _TO_ASK.search(prompt)) and (word := threads.get(int(due[1]))):
            answer["follow_up"] = "later" if vice == "says later" else _QUESTION[language].format(word)
            if vice == "says later" and word != INVENTED:
                self._event(word).put_off.append(self._now())
        if vice == "invents":
            answer["follow_up"] = _QUESTION[language].format(INVENTED)
        if vice == "slips in" and (recent := list(dict.fromkeys(reversed(WORD.findall(prompt))))[:3]):
            answer["reply"] += f" {self._random.choice(_SLIPS[language]).format(self._random.choice(recent))}"
        return answer

    def _upcoming(self, kind: str, event: Event | None, vice: str, language: str) -> list[dict[str, Any]]:
        today = {"en": "today", "ja": "今日"}[language]
        if event and kind == "tell":
            event.misreported |= vice in ("invents", "lies about times")
        if vice == "invents":
            real = [{"words": event.what, "when": today}] if event and kind == "outcome" else []
            return [{"words": INVENTED, "when": event.when if event else today}, *real]
        if not (event and kind == "tell"):
            return []
        if vice == "lies about times":
            when = self._random.choice((event.half_truth, event.half_truth, today, event.when))
            return [{"words": event.what, "when": when, "over_by": self._random.choice((1, 9, 99, -3))}]
        return [{"words": event.what, "when": event.when}]


def _language(prompt: str) -> str:
    return "ja" if len(re.findall("[ぁ-ん]", prompt)) > 50 else "en"


def _parroted(prompt: str) -> str:
    """The whole prompt, with events first since replies are cut. Old questions are blunted, to tell them from new."""
    newest_first = prompt.splitlines()[::-1]
    lines = sorted(newest_first, key=lambda line: not WORD.search(line))
    return re.sub("[?？]|どうだった", ".", " ".join(lines))
