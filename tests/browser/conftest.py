import os
import shutil
import threading
from contextlib import contextmanager

import pytest
from waitress import wasyncore

from kodama.pages.site import LARGEST_REQUEST
from kodama_cli.console import Launch, make_console
from kodama_cli.local.bucket_server import LARGEST_FORM, offer_bucket
from kodama_cli.local.server import web_app
from kodama_cli.local.stack import LocalStack
from kodama_cli.loopback import listen, server_on

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "install Chromium, or set CHROMIUM to a Chrome or Chromium program"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def stack(environ):
    """On the real clock, since the page and the stack's threads run by it."""
    with LocalStack(None, environ) as stack:
        yield stack


@contextmanager
def running(server):
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: wasyncore.close_all(server._map))
        thread.join(5)


@pytest.fixture
def launch(stack):
    with listen(0) as listener, stack.working():
        launch = Launch(stack.app, listener.getsockname()[1], "the-token", local=stack)
        with running(server_on(listener, make_console(launch), largest_body=2 * LARGEST_REQUEST)):
            yield launch


@pytest.fixture
def served(stack):
    """The origin of what `kodama serve` runs. The pages are the real function's, under /web, and links lead there."""
    with listen(0) as listener:
        origin = stack.serve_at(f"http://127.0.0.1:{listener.getsockname()[1]}")
        offer_bucket(site := web_app(stack), stack, origin)
        with stack.working(), running(server_on(listener, site, largest_body=LARGEST_FORM)):
            yield origin
    assert not stack.denials, "template.yaml doesn't allow a call that a function made"
    assert not stack.crashes


@pytest.fixture
def page(browser, launch):
    """The chat, opened by its printed address. A script's error or a breach of the page's policy fails the test."""
    origin, faults = f"http://127.0.0.1:{launch.port}", []
    with browser.new_context(base_url=origin, locale="en-GB", viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        page.goto(launch.url)
        yield page
    assert not faults
