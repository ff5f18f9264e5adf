"""Choosing among Bedrock's chat models. Some accounts are refused some of them, so each is tried in turn."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from kodama.llm.config import BEDROCK_MODELS
from kodama_cli.doctor.findings import Finding
from kodama_cli.setup.guide import Guide
from kodama_cli.setup.prices import prices_of

LIMITS = ("doctor.model_quota", "doctor.bedrock_limited")
"""These may pass, though a new account's may not."""
REFUSALS = (*LIMITS, *(f"doctor.model_{reason}" for reason in ("account", "subscription", "model", "request")))
"""The failures that another model may not have."""


@dataclass(frozen=True)
class Choice:
    guide: Guide
    region: str
    check: Callable[[str], Iterable[Finding]]
    models: tuple[str, ...]
    """The best comes first."""
    setting: str
    stored: str
    is_second: bool = False

    def make(self, named: str) -> Generator[Finding, None, str]:
        """The model to store, or nothing after a failure. One that the environment names is the only one tried."""
        if self.guide.interactive and self.stored:
            named = ""  # So that Enter keeps what is stored.
        candidates = [named] if named else self._candidates()
        keeps_stored = False
        for model in candidates:
            findings = list(self.check(model))
            failure = next((finding for finding in findings if finding.status == "fail"), None)
            if failure:
                keeps_stored |= model == self.stored and failure.key in LIMITS
                if named or failure.key not in REFUSALS or (keeps_stored and not self.guide.interactive):
                    yield from findings
                    return ""
                yield as_note(failure)
                continue
            yield from findings
            yield from self._described(model)
            if model == self.stored and not named:
                return (yield from self._better()) or model
            question = "bedrock_use" if model == candidates[-1] else "bedrock_use_or_next"
            if not self.guide.interactive or self.guide.agrees(question, default=not keeps_stored, model=model):
                return model
        if keeps_stored:
            return self.stored
        yield Finding("fail", "setup.bedrock_none", {"step": "second" if self.is_second else "model"})
        return ""

    def _candidates(self) -> list[str]:
        """Text that has stayed in the region leaves it only if somebody agrees."""
        stays = self.stored and not _leaves_region(self.stored) and not self.guide.interactive
        others = [model for model in self.models if not (stays and _leaves_region(model))]
        return list(dict.fromkeys(filter(None, (self.stored, *others))))

    def _better(self) -> Generator[Finding, None, str]:
        """A model that was refused or passed over before, if it answers now and is wanted."""
        order = list(takewhile(lambda model: model != self.stored, BEDROCK_MODELS))
        for model in filter(self.models.__contains__, order):
            outcome = next(iter(self.check(model)))
            if outcome.status != "ok":
                yield as_note(outcome)
                continue
            yield Finding("note", "setup.bedrock_also_answers", {"model": model})
            yield from self._described(model)
            if not self.guide.interactive:
                yield Finding("note", "setup.bedrock_could_switch", {"model": model, "name": self.setting})
            elif self.guide.agrees("bedrock_switch", default=False, model=model, stored=self.stored):
                return model
        return ""

    def _described(self, model: str) -> Iterator[Finding]:
        yield from prices_of([model], self.guide.trying({}).settings)
        yield from consequences(model, self.region)
        if not self.is_second:
            yield Finding("note", "setup.bedrock_no_voice" if BEDROCK_MODELS[model] else "setup.bedrock_text_only")
        elif not BEDROCK_MODELS[model]:
            yield Finding("note", "setup.bedrock_no_photos")


def consequences(model: str, region: str) -> Iterator[Finding]:
    """Where the model processes text, and what may yet go wrong."""
    if _leaves_region(model):
        yield Finding("note", "setup.bedrock_anywhere", {"model": model, "region": region})
        yield Finding("note", "setup.bedrock_subscription")
    else:
        yield Finding("note", "setup.bedrock_in_region", {"model": model, "region": region})


def as_note(failure: Finding) -> Finding:
    """Only a limit keeps its advice. That of the others is to run setup, which is running."""
    if failure.key in LIMITS:
        return replace(failure, status="note")
    return Finding("note", "setup.bedrock_refused", {"reason": failure})


def _leaves_region(model: str) -> bool:
    return model.startswith("global.")
