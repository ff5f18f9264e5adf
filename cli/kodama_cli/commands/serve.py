import signal
import sys

import click

from kodama.texts import Problem
from kodama_cli.local.gateway import MAX_BODY_BYTES
from kodama_cli.local.server import web_app
from kodama_cli.loopback import listen, server_on
from kodama_cli.options import Invocation, pass_invocation


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 picks a free one.")
@pass_invocation
def command(invocation: Invocation, port: int) -> None:
    """Run the local stack, with its webhooks on 127.0.0.1.

    It takes POST /line and POST /discord, answers what is queued and fires schedules.
    GET /health gives {"pending": N}, the work that is waiting or under way.

    \b
    Examples:
      kodama serve --port 8080
      LINE_CHANNEL_SECRET=... LINE_CHANNEL_ACCESS_TOKEN=... kodama serve
    """
    if invocation.stack or not (stack := invocation.target.local):
        raise Problem("local.only_local", command="serve")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with listen(port) as listener, stack.working():
        server = server_on(listener, web_app(stack), largest_body=MAX_BODY_BYTES)
        url = f"http://127.0.0.1:{server.effective_port}"
        invocation.echo("local.serving", url=url, log=stack.log_file)
        server.run()
