"""The local stack, as commands and tests see it."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from math import inf
from pathlib import Path
from random import Random
from typing import Any, Self

from kodama.app import App
from kodama.aws.secrets import Secrets
from kodama.clock import Clock, SystemClock
from kodama.log import log_failure
from kodama.messages.incoming import Incoming
from kodama.runtime.wiring import app_on
from kodama_cli.local import gateway
from kodama_cli.local.backend import Backend, SqliteBackend
from kodama_cli.local.clients import AwsCall
from kodama_cli.local.clock import FakeClock
from kodama_cli.local.cloud import Cloud
from kodama_cli.local.database import Closed
from kodama_cli.local.deliveries import Source, out_of_retries, run_batch, sources_of
from kodama_cli.local.gateway import Response
from kodama_cli.local.lambdas import DaemonThreads, Killed, Lambdas
from kodama_cli.local.logs import Logs
from kodama_cli.local.services.sqs import name_in

__all__ = ["AwsCall", "Killed", "LocalStack", "Response"]

_POLL_SECONDS = 0.03
_GRACE_SECONDS = 5


class LocalStack:
    def __init__(
        self,
        folder: Path | None,
        environ: Mapping[str, str],
        *,
        clock: Clock | None = None,
        executor: Executor | None = None,
        seed: int | None = None,
        backend: Callable[[Path | None, Mapping[str, str], Clock], Backend] = SqliteBackend,
    ) -> None:
        """With no folder, everything is kept in memory."""
        self.folder = folder
        self.clock = clock or SystemClock()
        self.backend = backend(folder, environ, self.clock)
        self.template = self.backend.template
        self.crashes: deque[BaseException] = deque(maxlen=100)
        self._logs = logs = Logs(folder)
        self._cloud = Cloud(self.backend)
        self._lambdas = Lambdas(self._cloud, self.clock, Random(seed), executor or DaemonThreads())
        self._lambdas.public_url = environ.get("KODAMA_PUBLIC_URL", "").strip().rstrip("/")
        self._poller = self.backend.poller
        self._sources = sources_of(self.template)
        self.watchers = self._cloud.watchers
        self.denials = self._cloud.denials
        self.handlers = self._lambdas.handlers
        self.log = logs.lines
        self.log_file = logs.path
        self.app = app_on(self._lambdas.new_host("", self.template.functions["reply"].variables))
        webhook_parameter = self.template.functions["webhook"].variables["KODAMA_SECRETS"]
        self.webhook_secrets = Secrets(self.app.host.client("ssm"), webhook_parameter, self.clock)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.backend.close()
        self._logs.detach()

    def restart(self) -> None:
        """Discard the warm containers. The data stays."""
        self._lambdas.discard_containers()

    def serve_at(self, url: str) -> str:
        """Make links lead to `url`, unless KODAMA_PUBLIC_URL names another address. Returns the one in use."""
        self._lambdas.public_url = self._lambdas.public_url or url
        self.restart()
        return self._lambdas.public_url

    def app_of(self, function: str) -> App:
        """A cold container's view, with only that function's variables and permissions."""
        return app_on(self._lambdas.new_host(function, self.template.functions[function].variables))

    def invoke(self, function: str, event: Any, request_id: str = "") -> Any:
        """Run a handler now. What it raises is raised here."""
        return self._lambdas.invoke(function, event, request_id)

    def request(
        self, method: str, path: str, headers: Mapping[str, str], body: bytes, source: str = "127.0.0.1"
    ) -> Response:
        route = gateway.find_route(self.template, method, path)
        if not route:
            return gateway.error_response(404, "Not Found")
        if len(body) > gateway.MAX_BODY_BYTES:
            return gateway.error_response(413, "Request Entity Too Large")
        try:
            event = gateway.to_event(route, path, headers, body, self.clock.now(), source)
            return gateway.to_response(self.invoke(route.function, event))
        except (Exception, Killed) as error:
            self._record_crash(route.function, error)
            return gateway.error_response(500, "Internal Server Error")

    def follow(self, link: str) -> bytes | None:
        """What a presigned link of the local bucket leads to, or None once it has expired."""
        return self.backend.follow(link)

    def pending(self) -> int:
        """Messages and events, waiting or being handled, of the kinds that this process can handle."""
        return self._poller.pending(self._sources)

    def dead_letters(self) -> list[Incoming]:
        queue = name_in(self.app.host.environ["KODAMA_DEAD_LETTER_URL"])
        return [Incoming.from_json(body) for body in self._poller.bodies(queue)]

    def step(self) -> bool:
        """Run one batch or event that is ready, without moving the clock, and say whether there was one."""
        return any(self._deliver(source) for source in self._sources)

    def drain(self, *, jobs: bool = True) -> None:
        """Work until nothing is left, retries included. Without `jobs`, only the reply queue counts."""
        sources = [source for source in self._sources if jobs or source.arn]
        while True:
            if any(self._deliver(source) for source in sources):
                continue
            if not self._poller.pending(sources, own=True):
                return
            if isinstance(self.clock, FakeClock) and (retry := self._poller.next_retry(sources)):
                self._move_to(retry)
            else:
                time.sleep(_POLL_SECONDS)

    def fire_due(self) -> None:
        self.backend.fire_due()

    def advance(self, by: timedelta) -> None:
        """Let time pass on a FakeClock, stopping at each moment when something is due."""
        end = (self.clock.now() + by).timestamp()
        while True:
            self.fire_due()
            while self.step():
                pass
            due = min(self.backend.next_due(), self._poller.next_retry(self._sources) or inf)
            self._move_to(min(due, end))
            if due > end:
                return

    @contextmanager
    def working(self) -> Iterator[None]:
        """Deliver and fire in the background. Work still running a few seconds after the end is left for next time."""
        stop = threading.Event()
        tasks: list[Callable[[], bool | None]] = [self.fire_due]
        tasks += [partial(self._deliver, one) for one in self._sources for _ in range(one.concurrency)]
        threads = [threading.Thread(target=_repeat, args=(task, stop), daemon=True) for task in tasks]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
            deadline = time.monotonic() + _GRACE_SECONDS
            for thread in threads:
                thread.join(max(0, deadline - time.monotonic()))

    def _move_to(self, moment: float) -> None:
        if not isinstance(self.clock, FakeClock):
            raise TypeError("only a FakeClock can be advanced")
        self.clock.set(max(self.clock.now(), datetime.fromtimestamp(moment, UTC)))

    def _deliver(self, source: Source) -> bool:
        """Run one batch, and say whether there was one."""
        if (batch := self._poller.receive(source)) is None:
            return False
        done = []
        try:
            done = run_batch(self.invoke, source, batch) if batch else []
        except (Exception, Killed) as error:
            self._record_crash(source.function, error)
            done = out_of_retries(source, batch)
        finally:
            with suppress(Closed):
                self._poller.finish(source, batch, done)
        return True

    def _record_crash(self, function: str, error: BaseException) -> None:
        self.crashes.append(error)
        log_failure("invocation failed", error, function=function)


def _repeat(task: Callable[[], bool | None], stop: threading.Event) -> None:
    with suppress(Closed):
        while not stop.is_set():
            try:
                if not task():
                    stop.wait(_POLL_SECONDS)
            except Exception as error:
                log_failure("the local stack failed", error)
                stop.wait(1)
