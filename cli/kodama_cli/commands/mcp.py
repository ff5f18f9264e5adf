"""`kodama mcp` serves one person's actions to another assistant, over standard input and output."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO, cast

import click

from kodama.log import logger
from kodama.texts import Problem
from kodama_cli.options import Invocation, as_option, pass_invocation


@click.command("mcp")
@as_option
@click.option("--allow-writes", is_flag=True, help="Also let it add entries and reminders. It can never delete.")
@pass_invocation
def command(invocation: Invocation, account: str, allow_writes: bool) -> None:
    """Serve someone's journal to another assistant, over MCP on standard input and output.

    The assistant's app starts this command. Whatever starts it can read all of that person's private memories.

    \b
    Examples:
      kodama mcp
      kodama --stack kodama mcp --as line:U4af4980629 --allow-writes
    """
    try:
        from kodama_cli.mcp.server import Server
    except ModuleNotFoundError as error:
        # Version 1 of the SDK has the package, but not the modules in it.
        if (error.name or "").partition(".")[0] not in ("mcp", "anyio"):
            raise
        raise Problem("mcp.not_installed", python=sys.executable) from None
    from kodama_cli.mcp.access import Access

    with _logging_to_stderr():
        Server(Access(invocation.app, account, allow_writes)).run()


@contextmanager
def _logging_to_stderr() -> Iterator[None]:
    """With a deployed stack, our log would go to standard output, which here belongs to the protocol."""
    handler = cast("logging.StreamHandler[TextIO]", logger.registered_handler)
    before = handler.setStream(sys.stderr)
    try:
        yield
    finally:
        handler.setStream(before or sys.stderr)
