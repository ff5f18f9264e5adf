"""The three questions of a first deploy, and the time zone, which is guessed instead of asked."""

from collections.abc import Collection

import click

from kodama.texts import Language, say
from kodama_cli import dialogs

TOKYO = "ap-northeast-1"
_ZONES = {
    "ap-northeast-1": "Asia/Tokyo",
    "ap-northeast-2": "Asia/Seoul",
    "ap-northeast-3": "Asia/Tokyo",
    "ap-south-1": "Asia/Kolkata",
    "ap-southeast-1": "Asia/Singapore",
    "ap-southeast-2": "Australia/Sydney",
    "ca-central-1": "America/Toronto",
    "eu-central-1": "Europe/Berlin",
    "eu-north-1": "Europe/Stockholm",
    "eu-west-1": "Europe/Dublin",
    "eu-west-2": "Europe/London",
    "eu-west-3": "Europe/Paris",
    "sa-east-1": "America/Sao_Paulo",
    "us-east-1": "America/New_York",
    "us-east-2": "America/New_York",
    "us-west-1": "America/Los_Angeles",
    "us-west-2": "America/Los_Angeles",
}


def ask_language(usual: Language) -> Language:
    return "ja" if _first_of_two(usual, "deploy.which_language", usually=usual == "ja") else "en"


def ask_region(language: Language, usual: str, regions: Collection[str]) -> str:
    while (region := dialogs.typed(say(language, "deploy.which_region"), usual or TOKYO).lower()) not in regions:
        click.echo(say(language, "deploy.bad_region", region=region), err=True)
    return region


def wants_bedrock(language: Language) -> bool:
    return _first_of_two(language, "deploy.which_model", usually=True)


def likely_zone(computers: str, language: Language, region: str) -> str:
    """A computer that is on UTC, as CloudShell is, says nothing about where its owner lives."""
    if computers.removeprefix("Etc/") not in ("UTC", "GMT"):
        return computers
    return "Asia/Tokyo" if language == "ja" else _ZONES.get(region, "UTC")


def _first_of_two(language: Language, question: str, *, usually: bool) -> bool:
    while (answer := dialogs.typed(say(language, question), "1" if usually else "2")) not in ("1", "2"):
        click.echo(say(language, "deploy.one_or_two"), err=True)
    return answer == "1"
