import secrets
import signal
import sys
import threading
import webbrowser

import click

from kodama.pages.site import LARGEST_REQUEST
from kodama_cli.console import Launch, make_console
from kodama_cli.loopback import listen, server_on
from kodama_cli.options import Invocation, as_option, pass_invocation


@click.command("console")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 picks a free one.")
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@as_option
@pass_invocation
def command(invocation: Invocation, port: int, no_browser: bool, account: str) -> None:
    """Open the web console, on 127.0.0.1.

    The address holds a token that is made at each launch. Whoever has it can read all that the stack stores.

    \b
    Examples:
      kodama console
      kodama console --port 9000 --no-browser
      kodama --stack kodama console --as line:U1234
    """
    with listen(port) as listener:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(32)
        launch = Launch(invocation.app, port, token, account, stack=invocation.stack or "")
        server = server_on(listener, make_console(launch), largest_body=2 * LARGEST_REQUEST)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        with invocation.target.working():
            invocation.echo("console.serving", url=launch.url)
            if not no_browser:
                # With only a text browser installed, `open` waits until that browser ends.
                threading.Thread(target=webbrowser.open, args=(launch.url,), daemon=True).start()
            server.run()
