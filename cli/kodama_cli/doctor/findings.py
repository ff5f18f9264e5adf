"""What a check has found."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

import click

from kodama.aws.failures import explain
from kodama.messages.channel import Blocked, ChannelDown, Obstacle
from kodama.texts import Language, Problem, catalogue, say
from kodama_cli.options import plain

Status = Literal["ok", "note", "warn", "fail"]
_MARKS: dict[Status, str] = {"ok": "✓", "note": "·", "warn": "!", "fail": "✗"}


@dataclass(frozen=True)
class Finding:
    status: Status
    key: str
    """The key of its message. The key with `_fix` appended, if it exists, says what to do."""
    values: dict[str, object] = field(default_factory=dict)

    def message(self, language: Language) -> str:
        return self._say(language, self.key)

    def fix(self, language: Language) -> str:
        subject, name = self.key.split(".")
        known = f"{name}_fix" in catalogue(language, subject)
        return self._say(language, f"{self.key}_fix") if known else ""

    def show(self, language: Language, stack: str | None) -> None:
        fix = self.fix(language)
        text = f"  {_MARKS[self.status]} {self.message(language)}" + (f"\n    → {fix}" if fix else "")
        click.secho(for_stack(text, stack), fg={"fail": "red", "warn": "yellow"}.get(self.status))

    def _say(self, language: Language, key: str) -> str:
        return plain(say(language, key, **{name: _in_words(one, language) for name, one in self.values.items()}))


def _in_words(value: object, language: Language) -> object:
    if isinstance(value, Finding):
        return value.message(language)
    return value.say(language) if isinstance(value, Problem) else value


def for_stack(text: str, stack: str | None) -> str:
    """Make the commands in a text work on the stack that was asked about, so that they can be pasted."""
    return text.replace("`kodama ", f"`kodama --stack {stack} ") if stack else text


def found(status: Status, name: str, /, **values: object) -> Finding:
    return Finding(status, f"doctor.{name}", values)


@contextmanager
def talking_to(platform: str) -> Iterator[None]:
    """Turn a platform's errors into Problems."""
    try:
        yield
    except Blocked as refusal:
        if refusal.obstacle is Obstacle.NOT_CONFIGURED:
            raise Problem(f"doctor.{platform.lower()}_token_rejected") from None
        reason = getattr(refusal, "reason", "") or refusal.obstacle
        raise Problem("doctor.platform_refused", platform=platform, reason=reason) from None
    except ChannelDown as error:
        raise Problem("doctor.platform_down", platform=platform, cause=error) from None


def check_key(name: str, value: str) -> None:
    """Reject a key that is illegal in an HTTP header, where the library's error would quote it."""
    if not (value.isascii() and value.isprintable()) or " " in value:
        raise Problem("doctor.malformed_key", name=name)


def findings_of(check: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    """A check that cannot be carried out becomes a failed finding, so the other checks still run."""
    try:
        yield from check()
    except Exception as error:
        if not (problem := explain(error)):
            raise
        yield Finding("fail", problem.key, problem.values)
