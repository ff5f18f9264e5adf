"""The `kodama` command. Each subcommand is imported only when it runs, so `--help` is instant."""

import gc
import io
import sys
from pathlib import Path
from typing import Any

import click

from kodama.aws.failures import explain
from kodama_cli.options import Invocation

# The list in `--help`. `get_command` has the import for each name.
COMMANDS = {
    "chat": "Talk in the terminal.",
    "console": "Open the web console.",
    "serve": "Run the local stack, with its webhooks and pages on 127.0.0.1.",
    "mcp": "Serve someone's journal to another assistant, over MCP.",
    "demo": "Watch signed LINE and Discord requests cross the real handlers.",
    "import": "Add a diary or a chat export to someone's memories.",
    "memories": "List someone's memories.",
    "recall": "Search someone's memories the way a reply does.",
    "mission": "Show someone's mission, or set it from a JSON or YAML file.",
    "prompt": "Show the prompt that a message would get.",
    "when": "Show how a reminder's time is read.",
    "persona": "Write, check and import characters.",
    "life": "See what companions want, plan and spend.",
    "vault": "Carry a companion's notes to and from a folder.",
    "wishes": "List the features that characters have asked for.",
    "run": "Run a background job once.",
    "deploy": "Put Kodama on AWS, or upgrade it.",
    "setup": "Connect a stack to a model, LINE and Discord.",
    "doctor": "Check every link, and say how to fix what is wrong.",
    "invite": "Make a one-time pairing code.",
    "people": "List, block or remove people.",
    "usage": "Show tokens and cost by day.",
    "dlq": "List or retry messages that failed.",
    "export": "Write everything to a folder.",
    "restore": "Read an export back.",
    "remove": "Take a deployed stack away.",
}


class Kodama(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:  # noqa: C901
        command: click.Command | None = None
        # fmt: off
        match cmd_name:
            case "chat": from kodama_cli.commands.chat import command
            case "console": from kodama_cli.commands.console import command
            case "serve": from kodama_cli.commands.console import serve_stack as command
            case "mcp": from kodama_cli.commands.mcp import command
            case "demo": from kodama_cli.commands.demo import command
            case "import": from kodama_cli.commands.imports import command
            case "memories": from kodama_cli.commands.memories import command
            case "recall": from kodama_cli.commands.memories import search as command
            case "mission": from kodama_cli.commands.mission import command
            case "prompt": from kodama_cli.commands.prompt import command
            case "when": from kodama_cli.commands.when import command
            case "persona": from kodama_cli.commands.persona import command
            case "life": from kodama_cli.commands.life import command
            case "vault": from kodama_cli.commands.vault import command
            case "wishes": from kodama_cli.commands.life import wishes as command
            case "run": from kodama_cli.commands.run import command
            case "deploy": from kodama_cli.commands.deploy import command
            case "setup": from kodama_cli.commands.setup import command
            case "doctor": from kodama_cli.commands.doctor import command
            case "invite": from kodama_cli.commands.people import invite_person as command
            case "people": from kodama_cli.commands.people import command
            case "usage": from kodama_cli.commands.usage import command
            case "dlq": from kodama_cli.commands.dlq import command
            case "export": from kodama_cli.commands.export import command
            case "restore": from kodama_cli.commands.export import restore_export as command
            case "remove": from kodama_cli.commands.remove import command
        # fmt: on
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise  # Before `explain`, which imports botocore.
        except Exception as error:
            if problem := explain(error):
                raise click.ClickException(problem.say(ctx.obj.language)) from None
            raise


@click.group(cls=Kodama, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The local stack's folder (by default, your data folder).",
)
@click.option("--stack", metavar="NAME", help="Work on this deployed stack instead.")
@click.option("--region", default="", metavar="REGION", help="That stack's region, if not the one that deploy saved.")
@click.version_option(package_name="kodama")
@click.pass_context
def cli(ctx: click.Context, data: Path | None, stack: str | None, region: str) -> None:
    """Characters that remember you, on LINE, Discord and the terminal.

    Start with `kodama chat`. It needs no key and no AWS account.
    """
    if data and stack:
        raise click.UsageError("Give --data or --stack, not both.")
    deploys = ctx.invoked_subcommand == "deploy"
    if region and not (stack or deploys):
        raise click.UsageError("--region goes with --stack.")
    ctx.obj = Invocation(data, stack, region)
    if stack and not deploys:
        from kodama_cli.deploying.samconfig import USUAL_PATH, SamConfig

        ctx.obj.environ |= SamConfig(USUAL_PATH).settings_for(stack, ctx.obj.environ)
        if region:
            ctx.obj.environ["AWS_REGION"] = region
    ctx.call_on_close(ctx.obj.close)


def main() -> None:
    # Pipes carry UTF-8 whatever the locale says; JSON Lines must, and Japanese needs it.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Modules and batches of records are very many objects with no garbage among them, so collecting often is wasted.
    gc.set_threshold(50_000)
    try:
        cli(prog_name="kodama")
    finally:
        gc.freeze()  # Or Python goes through them all again as it exits.
