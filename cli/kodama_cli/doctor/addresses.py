"""Where LINE and Discord should send their requests."""

import re

import click

from kodama_cli.target import Target


def _https(_context: click.Context, _parameter: click.Parameter, url: str) -> str:
    if url and not re.fullmatch(r"https://[^\s/?#]+(/[^\s?#]*)?", url):
        raise click.BadParameter("LINE and Discord take only an https:// address")
    return url


url_option = click.option(
    "--url",
    "public_url",
    default="",
    metavar="URL",
    callback=_https,
    help="The webhooks' public address, if it isn't the stack's own: a tunnel to `kodama serve`, or your domain.",
)


def is_on_aws(target: Target) -> bool:
    """A stack that is deployed to an emulator can reach this computer, as the local one can."""
    return not target.local and ".amazonaws." in target.app.host.client("ssm").meta.endpoint_url


def webhook_url(target: Target, channel: str, public_url: str = "") -> str:
    """Empty for a local stack that the real platform has no way to reach."""
    if public_url:
        return f"{public_url.rstrip('/')}/{channel}"
    stood_in = target.app.settings.get(f"KODAMA_{channel.upper()}_API_URL")
    return target.outputs[f"{channel.title()}WebhookUrl"] if stood_in or not target.local else ""
