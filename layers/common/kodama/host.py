"""What a function runs on. Lambda is the default; the local stack supplies its own around each invocation."""

import gc
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import Any, TypeVar

from kodama.clock import Clock, SystemClock
from kodama.collector import loading_for_good

T = TypeVar("T")
_CREATING_A_CLIENT = threading.Lock()


@dataclass(eq=False)
class Host:
    """One warm container: its variables, its AWS clients and whatever it has cached."""

    environ: Mapping[str, str]
    client: Callable[[str], Any]
    clock: Clock = field(default_factory=SystemClock)
    random: Random = field(default_factory=Random)
    executor: Executor = field(default_factory=lambda: ThreadPoolExecutor(max_workers=64))
    together: Callable[[], AbstractContextManager[object]] = nullcontext
    """Entered around a run of batch writes, so that the local stack can wait for its disk once for them all."""
    allows: Callable[[str, str, Mapping[str, Any]], bool] = lambda _service, _operation, _request: True
    """Asked before a call that doesn't go through `client`, so that the local stack can check it against the role."""
    _kept: dict[object, Any] = field(default_factory=dict, init=False)
    _keeping: threading.RLock = field(default_factory=threading.RLock, init=False)

    def keep(self, name: object, make: Callable[[], T]) -> T:
        """Make something once and keep it for as long as this container is warm."""
        with self._keeping:
            if name not in self._kept:
                self._kept[name] = make()
            kept: T = self._kept[name]
            return kept


_current: ContextVar[Host | None] = ContextVar("host", default=None)


def current_host() -> Host:
    return supplied_host() or _lambda_host()


def supplied_host() -> Host | None:
    """The local stack's host, or None on Lambda."""
    return _current.get()


@contextmanager
def running_on(host: Host) -> Iterator[None]:
    token = _current.set(host)
    try:
        yield
    finally:
        _current.reset(token)


@cache
def _lambda_host() -> Host:
    # Most of what a function makes stays, such as a feature's modules or an index. Collecting often is wasted time.
    gc.set_threshold(50_000)
    return Host(os.environ, _lambda_client)


@cache
def _lambda_client(service: str) -> Any:
    # Imported late: the webhook must acknowledge within two seconds of a cold start.
    with loading_for_good():
        import boto3
        from botocore.config import Config

    # botocore's defaults would spend a LINE reply token's whole minute on one unreachable service.
    config = Config(
        connect_timeout=2,
        read_timeout=8,
        # Polly may have billed a request that timed out, and would bill its repeat too.
        retries={"mode": "standard", "total_max_attempts": 1 if service == "polly" else 3},
        max_pool_connections=32,
        signature_version="s3v4" if service == "s3" else None,
        # A presigned link to the global endpoint is redirected for a new bucket, which breaks its signature.
        s3=None if os.environ.get("AWS_ENDPOINT_URL") else {"addressing_style": "virtual"},
    )
    with _CREATING_A_CLIENT:
        client = boto3.client(service, config=config)
    gc.freeze()  # Its description of the service is large, and stays.
    return client
