import gc
import os
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import pytest

from kodama_cli.local.backend import SqliteBackend
from kodama_cli.local.clock import FakeClock
from kodama_cli.local.stack import LocalStack
from tests.on_moto.backend import moto_account

pytest_plugins = [f"tests.fixtures.{path.stem}" for path in sorted(Path(__file__).parent.glob("fixtures/[!_]*.py"))]

DEVELOPER_SETTINGS = ("AWS_", "DISCORD_", "KODAMA_", "LINE_", "MOTO_", "OPENAI_", "POWERTOOLS_", "TAVILY_")


def pytest_addoption(parser):
    parser.addoption("--flows-on", choices=["moto", "sqlite"], default="moto", help="the backend of tests/flows")


def pytest_configure():
    """No test, or process that one starts, sees the developer's keys, settings or AWS account."""
    for name in [name for name in os.environ if name.startswith(DEVELOPER_SETTINGS)]:
        del os.environ[name]
    os.environ.update(
        AWS_ACCESS_KEY_ID="testing",
        AWS_SECRET_ACCESS_KEY="testing",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        AWS_EC2_METADATA_DISABLED="true",
        LC_ALL="C.UTF-8",
    )


def pytest_collection_finish():
    """The SDKs and the collected tests are millions of objects that all stay. Spare the collector from walking them."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def _away_from_the_developers_files(tmp_path_factory, monkeypatch):
    """Commands read `.env` in the current folder and the clone's samconfig.toml, and keep their data in the user's."""
    folder = tmp_path_factory.mktemp("cwd")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    monkeypatch.setattr("kodama_cli.deploying.samconfig.USUAL_PATH", folder / "samconfig.toml")
    monkeypatch.delenv("AWS_EXECUTION_ENV", raising=False)


@pytest.fixture
def clock():
    """Wednesday 10 June 2026, 12:05 in Tokyo."""
    return FakeClock(datetime(2026, 6, 10, 3, 5, tzinfo=UTC))


@pytest.fixture
def environ():
    return {}


@pytest.fixture
def backend():
    """Where the AWS services keep their state: "sqlite" or "moto". tests/flows overrides this."""
    return "sqlite"


@pytest.fixture
def new_stack(backend, clock):
    """Makes an empty stack from an environment. It is closed when the test ends."""
    stacks = []
    with ExitStack() as opened:
        services = opened.enter_context(moto_account(clock)) if backend == "moto" else SqliteBackend

        def make(environ):
            stacks.append(opened.enter_context(LocalStack(None, environ, clock=clock, seed=0, backend=services)))
            return stacks[-1]

        yield make
    for stack in stacks:
        print(*stack.log, sep="\n")
        assert not stack.denials, "template.yaml doesn't allow a call that a function made"


@pytest.fixture
def stack(new_stack, environ):
    return new_stack(environ)


@pytest.fixture
def app(stack):
    return stack.app
