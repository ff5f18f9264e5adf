"""What every step of setup works with: the stack's secrets, the environment, and the person at the keyboard."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

import click

from kodama.app import App
from kodama.aws.secrets import Secrets
from kodama.settings import WEBHOOK_SECRETS
from kodama.texts import Language, Problem, say
from kodama_cli import dialogs
from kodama_cli.doctor.findings import Finding, check_key, for_stack
from kodama_cli.options import plain
from kodama_cli.target import Target

# The webhook reads a changed key within ten seconds, and its first start can outlast a platform's patience.
PAUSES = (0, 3, 8)


@dataclass(frozen=True)
class Guide:
    target: Target
    environ: Mapping[str, str]
    language: Language
    stack: str | None
    interactive: bool
    public_url: str = ""

    @property
    def app(self) -> App:
        return self.target.app

    def stored(self) -> dict[str, str]:
        return {**self.target.webhook_secrets.read(), **self.app.secrets.read()}

    def offered(self, names: Iterable[str]) -> dict[str, str]:
        """What the environment says about these settings."""
        return {name: value for name in names if (value := self.environ.get(name, "").strip())}

    def known(self, names: Collection[str]) -> dict[str, str]:
        """Current values. Interactively, stored keys win, so that Enter doesn't swap in a test key from .env."""
        stored = {name: value for name, value in self.stored().items() if name in names}
        offered = self.offered(names)
        return dict.fromkeys(names, "") | (offered | stored if self.interactive else stored | offered)

    def store(self, values: Mapping[str, str]) -> None:
        """An empty value removes a setting, and those that aren't named stay."""
        for secrets, for_webhook in ((self.app.secrets, False), (self.target.webhook_secrets, True)):
            before = secrets.read()
            own = {name: value for name, value in values.items() if (name in WEBHOOK_SECRETS) == for_webhook}
            if (after := {name: value for name, value in (before | own).items() if value}) != before:
                secrets.write(after)

    def trying(self, values: Mapping[str, str]) -> App:
        """The stack as it would be with these settings, none of them stored."""
        return replace(self.app, secrets=_Proposed({**self.app.secrets.read(), **values}))

    def tell(self, name: str, /, **values: object) -> None:
        click.echo(for_stack(plain(self._text(name, **values)), self.stack))

    def show(self, finding: Finding) -> None:
        finding.show(self.language, self.stack)

    def agrees(self, name: str, /, *, default: bool, **values: object) -> bool:
        return dialogs.agrees(self.language, self._text(name, **values), default=default)

    def ask(self, name: str, /, default: str = "") -> str:
        return dialogs.typed(self._text(name), default or None)

    def choose(self, name: str, choices: Collection[str], default: str) -> str:
        listed = ", ".join(choices)
        while (chosen := dialogs.typed(f"{self._text(name)} ({listed})", default).lower()) not in choices:
            self.tell("not_a_choice", choices=listed)
        return chosen

    def ask_key(self, name: str, known: str = "", *, optional: bool = False) -> str:
        """Prompt for a key without echoing it. When not interactive, return `known`."""
        if self.interactive:
            hint = self._text("keep_hint") if known else self._text("none_hint") if optional else ""
            default = "" if known or optional else None
            typed = click.prompt(self._text(f"key_{name}") + hint, default=default, show_default=False, hide_input=True)
            known = typed.strip() or known
        check_key(name, known)
        return known

    def require_key(self, name: str, known: str) -> str:
        if not (key := self.ask_key(name, known)):
            raise Problem("setup.missing", name=name)
        return key

    def _text(self, name: str, /, **values: object) -> str:
        return say(self.language, f"setup.{name}", **values)


class _Proposed(Secrets):
    def __init__(self, values: dict[str, str]) -> None:
        self._proposed = values

    def values(self, *, max_age: timedelta = timedelta()) -> dict[str, str]:
        return self._proposed


def done(name: str, /, **values: object) -> Finding:
    return Finding("ok", f"setup.{name}", values)


def left_to_do(name: str, /, **values: object) -> Finding:
    return Finding("warn", f"setup.{name}", values)
