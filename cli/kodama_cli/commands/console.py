"""`kodama console` and `kodama serve`: the two commands that listen on 127.0.0.1."""

import secrets
import signal
import sys
import threading
import webbrowser

import click

from kodama.app import App
from kodama.ids import person_id
from kodama.pages.function import MOUNT
from kodama.people import sign_ins
from kodama.people.directory import get_person, meet, newcomer
from kodama.people.model import is_member
from kodama.texts import Problem
from kodama_cli.console import Launch, make_console
from kodama_cli.local.bucket_server import LARGEST_FORM, offer_bucket
from kodama_cli.local.server import web_app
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
        launch = Launch(
            invocation.app, port, token, account, stack=invocation.stack or "", local=invocation.target.local
        )
        server = server_on(listener, make_console(launch), largest_body=LARGEST_FORM)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        with invocation.target.working():
            invocation.echo("console.serving", url=launch.url)
            if not no_browser:
                # With only a text browser installed, `open` waits until that browser ends.
                threading.Thread(target=webbrowser.open, args=(launch.url,), daemon=True).start()
            server.run()


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 picks a free one.")
@as_option
@pass_invocation
def serve_stack(invocation: Invocation, port: int, account: str) -> None:
    """Run the local stack, with its webhooks and pages on 127.0.0.1.

    It takes POST /line and POST /discord, answers what is queued and fires schedules.
    GET /health gives {"pending": N}, the work that is waiting or under way.
    The pages are under /web. It prints a link to them that works once, for ten minutes.

    \b
    Examples:
      kodama serve --port 8080
      LINE_CHANNEL_SECRET=... LINE_CHANNEL_ACCESS_TOKEN=... kodama serve
    """
    if invocation.stack or not (stack := invocation.target.local):
        raise Problem("local.only_local", command="serve")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with listen(port) as listener:
        site, url = web_app(stack), f"http://127.0.0.1:{listener.getsockname()[1]}"
        offer_bucket(site, stack, stack.serve_at(url))
        server = server_on(listener, site, largest_body=LARGEST_FORM)
        token = _link_token(stack.app, account) if "web" in stack.template.functions else None
        with stack.working():
            invocation.echo("local.serving", url=url, log=stack.log_file)
            if token:
                invocation.echo("local.pages", account=account, url=f"{url}{MOUNT}/enter#{token}")
            elif token is not None:
                invocation.echo("local.no_link", account=account, err=True)
            server.run()


def _link_token(app: App, account: str) -> str:
    """Empty for someone whom the stack doesn't serve."""
    person = get_person(app, person_id(account)) or newcomer(app, account)
    if not is_member(person, app.settings.allowed):
        return ""
    request = secrets.token_hex(8)
    sign_ins.offer(app, meet(app, account).id, request)
    return sign_ins.link_token(app, person.id, request)
