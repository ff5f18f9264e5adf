"""What a function runs on. Lambda is the default; the local stack supplies its own around each invocation."""

import gc
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import Any

from kodama.collector import loading_for_good
from kodama.container import Container, supplied

_CREATING_A_CLIENT = threading.Lock()


@dataclass(eq=False)
class Host(Container):
    """A container that can also do work side by side."""

    random: Random = field(default_factory=Random)
    executor: Executor = field(default_factory=lambda: ThreadPoolExecutor(max_workers=64))
    together: Callable[[], AbstractContextManager[object]] = nullcontext
    """Entered around a run of batch writes, so that the local stack can wait for its disk once for them all."""
    allows: Callable[[str, str, Mapping[str, Any]], bool] = lambda _service, _operation, _request: True
    """Asked before a call that doesn't go through `client`, so that the local stack can check it against the role."""


def current_host() -> Host:
    return host if isinstance(host := supplied.get(), Host) else _lambda_host()


@contextmanager
def running_on(host: Host) -> Iterator[None]:
    token = supplied.set(host)
    try:
        yield
    finally:
        supplied.reset(token)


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
