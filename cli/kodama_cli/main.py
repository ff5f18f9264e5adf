"""The `kodama` command. Each subcommand is imported only when it runs, so `--help` is instant."""

import io
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from kodama.aws.failures import explain
from kodama_cli.options import Invocation

# Each name is a module in kodama_cli.commands with a click command called `command`.
COMMANDS = {
    "chat": ("chat", "Talk in the terminal."),
    "console": ("console", "Open the web console."),
    "serve": ("serve", "Run the local stack, with its webhooks on 127.0.0.1."),
    "demo": ("demo", "Watch signed LINE and Discord requests cross the real handlers."),
    "import": ("imports", "Add a diary or a chat export to someone's memories."),
    "memories": ("memories", "List someone's memories."),
    "recall": ("recall", "Search someone's memories the way a reply does."),
    "mission": ("mission", "Show someone's mission, or set it from a JSON or YAML file."),
    "prompt": ("prompt", "Show the prompt that a message would get."),
    "when": ("when", "Show how a reminder's time is read."),
    "persona": ("persona", "Write, check and import characters."),
    "life": ("life", "See what companions want, plan and spend."),
    "vault": ("vault", "Carry a companion's notes to and from a folder."),
    "wishes": ("wishes", "List the features that characters have asked for."),
    "run": ("run", "Run a background job once."),
    "setup": ("setup", "Connect a stack to a model, LINE and Discord."),
    "doctor": ("doctor", "Check every link, and say how to fix what is wrong."),
    "invite": ("invite", "Make a one-time pairing code."),
    "people": ("people", "List, block or remove people."),
    "usage": ("usage", "Show tokens and cost by day."),
    "dlq": ("dlq", "List or retry messages that failed."),
    "export": ("export", "Write everything to a folder."),
    "restore": ("restore", "Read an export back."),
}


class Kodama(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"kodama_cli.commands.{COMMANDS[cmd_name][0]}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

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
@click.version_option(package_name="kodama")
@click.pass_context
def cli(ctx: click.Context, data: Path | None, stack: str | None) -> None:
    """Characters that remember you, on LINE, Discord and the terminal.

    Start with `kodama chat`. It needs no key and no AWS account.
    """
    if data and stack:
        raise click.UsageError("Give --data or --stack, not both.")
    ctx.obj = Invocation(data, stack)
    ctx.call_on_close(ctx.obj.close)


def main() -> None:
    # Pipes carry UTF-8 whatever the locale says; JSON Lines must, and Japanese needs it.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    cli(prog_name="kodama")
