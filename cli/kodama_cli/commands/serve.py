import logging
import signal
import sys

import click

from kodama.texts import Problem, say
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
    from waitress.server import create_server

    from kodama_cli.local.gateway import MAX_BODY_BYTES
    from kodama_cli.local.server import web_app

    if invocation.stack or not (stack := invocation.target.local):
        raise Problem("local.only_local", command="serve")
    # Waitress warns whenever a request has to wait for a thread.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = create_server(
            web_app(stack),
            host="127.0.0.1",
            port=port,
            threads=8,
            connection_limit=500,
            max_request_body_size=MAX_BODY_BYTES,
            # Waitress would spill a long body to a temporary file, where erasing a person doesn't reach.
            inbuf_overflow=MAX_BODY_BYTES,
        )
    except OSError as error:
        raise Problem("local.port_taken", port=port, cause=error.strerror) from None
    url = f"http://127.0.0.1:{server.effective_port}"  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with stack.working():
        click.echo(say(invocation.language, "local.serving", url=url, log=stack.log_file))
        server.run()
