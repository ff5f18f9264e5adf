from collections.abc import Sequence

import click

from kodama_cli import dialogs
from kodama_cli.options import Invocation, pass_invocation, url_option
from kodama_cli.setup.guide import Guide
from kodama_cli.setup.model import PROVIDERS
from kodama_cli.setup.steps import NAMES, set_up


@click.command("setup")
@click.option("--only", multiple=True, type=click.Choice(NAMES), help="Take only this step. It can be repeated.")
@click.option("--provider", type=click.Choice(PROVIDERS), help="The model's provider.")
@click.option("--no-input", is_flag=True, help="Ask nothing, and take keys from the environment or .env.")
@url_option
@pass_invocation
def command(invocation: Invocation, only: Sequence[str], provider: str | None, no_input: bool, public_url: str) -> None:
    """Connect a stack to a model, LINE and Discord. One channel is enough, and it is safe to run again.

    It ends with a link and a QR code for your first message, and waits for it. Ctrl-C skips the wait.

    Each key is checked against its service before it is kept. Keys are never flags, since those stay in the
    shell's history. Without a terminal it asks nothing, and reads OPENAI_API_KEY, LINE_CHANNEL_SECRET,
    LINE_CHANNEL_ACCESS_TOKEN, DISCORD_BOT_TOKEN and TAVILY_API_KEY.

    \b
    Examples:
      kodama --stack kodama setup
      kodama --stack kodama setup --only model --provider gemini
      kodama --stack kodama setup --no-input
    """
    interactive = not no_input and dialogs.someone_is_there()
    guide = Guide(invocation.target, invocation.environ, invocation.language, invocation.stack, interactive, public_url)
    if not set_up(guide, only, provider or ""):
        raise SystemExit(1)
