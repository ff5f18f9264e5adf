"""Lambda: warm containers that each run one invocation of a real handler at a time."""

import importlib.util
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import Any, ParamSpec, TypeVar
from uuid import uuid4
from weakref import WeakSet

from kodama.clock import Clock
from kodama.host import Host, running_on
from kodama_cli.local.clients import Answer, AwsCall
from kodama_cli.local.cloud import Cloud
from kodama_cli.local.services import polly
from kodama_cli.local.template import ACCOUNT, REGION, Function

Handler = Callable[[Any, Any], Any]

# The most model calls that one piece of work waits for in a row.
_MODEL_CALLS = 4
P = ParamSpec("P")
T = TypeVar("T")


class Killed(BaseException):
    """Raise this from a watcher or a stand-in to end an invocation as a timeout or a lack of memory would."""


@dataclass(frozen=True)
class Context:
    function_name: str
    memory_limit_in_mb: int
    deadline: datetime
    clock: Clock
    aws_request_id: str
    function_version: str = "$LATEST"

    @property
    def invoked_function_arn(self) -> str:
        return f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:{self.function_name}"

    def get_remaining_time_in_millis(self) -> int:
        return max(0, (self.deadline - self.clock.now()) // timedelta(milliseconds=1))


class Lambdas:
    def __init__(self, cloud: Cloud, clock: Clock, random: Random, executor: Executor) -> None:
        self.handlers: dict[str, Handler] = {}
        self.public_url = ""
        """Replaces the template's address of the API, which leads nowhere locally."""
        self._functions = cloud.backend.template.functions
        self._cloud = cloud
        self._clock = clock
        self._random = random
        self._executor = executor
        self._idle: dict[str, list[Host]] = {}
        self._dead: WeakSet[Host] = WeakSet()

    def invoke(self, name: str, event: Any, request_id: str = "") -> Any:
        function = self._functions[name]
        handler = self.handlers.get(name) or _load(function.source, function.entry)
        idle = self._idle.setdefault(name, [])
        try:
            host = idle.pop()
        except IndexError:
            host = self.new_host(name, function.variables)
        try:
            with running_on(host):
                answer = handler(event, self._context(function, request_id or str(uuid4())))
        except Exception:
            if host not in self._dead:
                idle.append(host)
            raise
        except BaseException:
            self._dead.add(host)
            raise
        if host in self._dead:
            raise Killed
        idle.append(host)
        return answer

    def _context(self, function: Function, request_id: str) -> Context:
        deadline = self._clock.now() + self._time_limit(function)
        return Context(function.name, function.memory, deadline, self._clock, request_id)

    def discard_containers(self) -> None:
        self._idle = {}

    def new_host(self, function: str, variables: Mapping[str, str]) -> Host:
        def send(call: AwsCall) -> Answer:
            # A dead container runs no `finally` block, and its other threads die with it.
            if host in self._dead:
                raise Killed
            try:
                return self._cloud.send(call)
            except Killed:
                if function:
                    self._dead.add(host)
                raise

        client = partial(self._cloud.backend.client, function, send=send)
        variables = {**variables, **polly.VARIABLES}
        if self.public_url and "KODAMA_PUBLIC_URL" in variables:
            variables["KODAMA_PUBLIC_URL"] = self.public_url
        random = Random(self._random.getrandbits(64))
        allows = partial(self._cloud.allows, function)
        host = Host(variables, client, self._clock, random, self._executor, self._cloud.together, allows)
        return host

    def _time_limit(self, function: Function) -> timedelta:
        """A model on this computer can be far slower than Lambda's timeout allows for."""
        timeout = self._cloud.backend.secrets(function.variables["KODAMA_SECRETS"]).get("KODAMA_MODEL_TIMEOUT", "")
        extra = min(int(timeout), 86400) * _MODEL_CALLS if timeout.strip().isdecimal() else 0
        return timedelta(seconds=function.timeout + extra)


@cache
def _load(source: Path, entry: str) -> Handler:
    spec = importlib.util.spec_from_file_location(source.stem, source)
    assert spec
    assert spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    handler: Handler = getattr(module, entry)
    return handler


class DaemonThreads(Executor):
    def submit(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()

        def run() -> None:
            try:
                future.set_result(work(*args, **kwargs))
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return future
