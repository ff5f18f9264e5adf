"""What every subcommand shares: the stack that it works on, `--as` and `--json`."""

import json
import os
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kodama.ids import person_id
from kodama.texts import LANGUAGES, Language, say

if TYPE_CHECKING:
    from kodama.actions import Context
    from kodama.app import App
    from kodama_cli.target import Target


class Invocation:
    def __init__(self, data: Path | None, stack: str | None, region: str = "") -> None:
        self.data = data
        self.stack = stack
        self.region = region

    @cached_property
    def environ(self) -> dict[str, str]:
        """The environment, laid over the `.env` file in the current folder."""
        from dotenv import dotenv_values

        written = dotenv_values(".env", encoding="utf-8-sig", interpolate=False)
        return {**{name: value for name, value in written.items() if value}, **os.environ}

    @cached_property
    def language(self) -> Language:
        chosen = self.environ.get("KODAMA_LANGUAGE", "").lower()
        locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
        return next((known for code in (chosen, locale[:2]) for known in LANGUAGES if code == known), "en")

    @cached_property
    def target(self) -> "Target":
        from kodama_cli.target import open_target

        return open_target(self.data, self.stack, self.environ)

    @property
    def app(self) -> "App":
        return self.target.app

    def echo(self, key: str, /, *, err: bool = False, **values: object) -> None:
        click.echo(say(self.language, key, **values), err=err)

    def report(self, as_json: bool, key: str, row: Mapping[str, object], /, **values: object) -> None:
        """Print a result as JSON, or as the text `key` with the row and `values` filled in."""
        if as_json:
            emit(row)
        else:
            click.echo(plain(say(self.language, key, **row, **values)))

    def context(self, account: str) -> "Context":
        """For an action on this person's behalf. Someone who is new is not stored."""
        from kodama.actions import Caller, context_for
        from kodama.people.directory import get_person, newcomer

        person = get_person(self.app, person_id(account)) or newcomer(self.app, account, self.language)
        return context_for(self.app, person, Caller.CLI)

    def close(self) -> None:
        if "target" in self.__dict__:
            self.target.close()


def account_of(who: str) -> str:
    from kodama.people.model import parse_account

    if account := parse_account(who):
        return account
    raise click.BadParameter("give a name of up to 64 characters without : or #, line:USERID or discord:USERID")


def emit(row: Mapping[str, object]) -> None:
    line = json.dumps(row, ensure_ascii=False, default=str)
    # JSON allows these three raw, but many readers of JSON Lines break lines at them.
    click.echo(re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line))


def plain(text: str) -> str:
    """Text that is safe to print: no escape sequence in it can act on the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def _https(_context: click.Context, _parameter: click.Parameter, url: str) -> str:
    if url and not re.fullmatch(r"https://[^\s/?#]+(/[^\s?#]*)?", url):
        raise click.BadParameter("LINE and Discord take only an https:// address")
    return url


pass_invocation = click.make_pass_decorator(Invocation)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines and nothing else.")
as_option = click.option(
    "--as",
    "account",
    default="me",
    show_default=True,
    metavar="WHO",
    callback=lambda _context, _parameter, who: account_of(who),
    help="A local name, line:USERID or discord:USERID.",
)


url_option = click.option(
    "--url",
    "public_url",
    default="",
    metavar="URL",
    callback=_https,
    help="The webhooks' public address, if it isn't the stack's own: a tunnel to `kodama serve`, or your domain.",
)
