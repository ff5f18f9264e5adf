"""The stack that a command works on: the local one, or one that is deployed."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from kodama.app import App
from kodama.aws.secrets import Secrets
from kodama.clock import Clock
from kodama.log import log_failure
from kodama.texts import Problem

if TYPE_CHECKING:
    from kodama_cli.local.stack import LocalStack


class Target(Protocol):
    app: App
    outputs: Mapping[str, str]
    webhook_secrets: Secrets

    @property
    def local(self) -> "LocalStack | None": ...

    def drain(self) -> None:
        """Return once the queue is empty. A deployed stack drains itself, so there it returns at once."""

    def working(self) -> AbstractContextManager[None]:
        """Keep the stack answering and its schedules firing meanwhile."""

    def invoke(self, function: str, event: Any) -> Any: ...

    def close(self) -> None: ...


class LocalTarget:
    def __init__(self, stack: "LocalStack") -> None:
        self.local = stack
        self.app = stack.app
        self.outputs: Mapping[str, str] = stack.template.outputs
        self.webhook_secrets = stack.webhook_secrets

    def drain(self) -> None:
        self.local.drain()

    def working(self) -> AbstractContextManager[None]:
        return self.local.working()

    def invoke(self, function: str, event: Any) -> Any:
        try:
            return self.local.invoke(function, event)
        except Problem:
            raise
        except Exception as error:
            log_failure("invocation failed", error, function=function)
            cause = type(error).__name__
            raise Problem("local.job_failed", function=function, error=cause, log=self.local.log_file) from error

    def close(self) -> None:
        self.local.close()


def open_target(data: Path | None, stack: str | None, environ: Mapping[str, str]) -> Target:
    if stack:
        from kodama_cli.deployed import DeployedTarget

        return DeployedTarget(stack, environ)
    return LocalTarget(open_local(data, environ))


def open_local(data: Path | None, environ: Mapping[str, str], *, clock: Clock | None = None) -> "LocalStack":
    from platformdirs import user_data_path

    from kodama_cli.local.stack import LocalStack

    folder = data.expanduser() if data else user_data_path("kodama", appauthor=False)
    return LocalStack(folder, with_zone(environ), clock=clock)


def with_zone(environ: Mapping[str, str]) -> dict[str, str]:
    return {**environ, "KODAMA_TIMEZONE": environ.get("KODAMA_TIMEZONE") or _computer_zone()}


def is_on_aws(target: Target) -> bool:
    """False for the local stack and for an emulator, both of which can reach this computer."""
    return not target.local and ".amazonaws." in target.app.host.client("ssm").meta.endpoint_url


def webhook_url(target: Target, channel: str, public_url: str = "") -> str:
    """Empty for a local stack that the real platform has no way to reach."""
    if public_url:
        return f"{public_url.rstrip('/')}/{channel}"
    stood_in = target.app.settings.get(f"KODAMA_{channel.upper()}_API_URL")
    return target.outputs[f"{channel.title()}WebhookUrl"] if stood_in or not target.local else ""


def _computer_zone() -> str:
    from tzlocal import get_localzone_name

    try:
        return get_localzone_name() or "UTC"
    except (LookupError, ValueError, OSError):
        return "UTC"
