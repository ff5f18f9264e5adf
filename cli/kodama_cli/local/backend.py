"""Where a stack's AWS services keep their state. The product uses SQLite; the flow tests supply moto."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol

from botocore import xform_name

from kodama.clock import Clock
from kodama_cli.local.clients import Answer, AwsCall, LocalClient, ServiceError
from kodama_cli.local.database import Database
from kodama_cli.local.deliveries import Poller
from kodama_cli.local.poller import SqlitePoller
from kodama_cli.local.processes import Processes
from kodama_cli.local.services import polly
from kodama_cli.local.services.dynamodb import DynamoDb
from kodama_cli.local.services.events import Events
from kodama_cli.local.services.s3 import S3
from kodama_cli.local.services.scheduler import Scheduler
from kodama_cli.local.services.sqs import Sqs
from kodama_cli.local.services.ssm import Ssm
from kodama_cli.local.template import Template, parameters_from


class Backend(Protocol):
    template: Template
    poller: Poller

    def client(self, function: str, service: str, send: Callable[[AwsCall], Answer]) -> Any: ...
    def call(self, call: AwsCall) -> Answer: ...
    def together(self) -> AbstractContextManager[None]: ...
    def secrets(self, parameter: str) -> Mapping[str, str]: ...
    def follow(self, link: str) -> bytes | None: ...
    def next_due(self) -> float: ...
    def fire_due(self) -> None: ...
    def close(self) -> None: ...


class SqliteBackend:
    client = LocalClient

    def __init__(self, folder: Path | None, environ: Mapping[str, str], clock: Clock) -> None:
        self.template = template = Template(parameters_from(environ))
        self._folder = folder
        self._clock = clock
        self._database = database = Database(folder)
        self._processes = Processes(folder)
        self._secrets = template.secrets_from(environ)
        [(table, table_properties)] = template.resources("AWS::DynamoDB::Table").items()
        [bucket_properties] = template.resources("AWS::S3::Bucket").values()
        self.dynamodb = DynamoDb(database, clock, table, table_properties)
        self.s3 = S3(database, clock, bucket_properties)
        self.sqs = Sqs(database, clock, self._processes.id, template.resources("AWS::SQS::Queue"))
        self.polly = polly
        self.ssm = Ssm(database, self._secrets)
        self.scheduler = Scheduler(database, clock, template, self.sqs)
        self.events = Events(database, clock, template, self.sqs)
        self.poller: Poller = SqlitePoller(database, self.sqs, self._processes, clock, self._serves)

    def call(self, call: AwsCall) -> Answer:
        operation = getattr(getattr(self, call.service, None), xform_name(call.operation), None)
        if operation is None:
            raise NotImplementedError(f"the local stack has no {call.service} {call.operation}")
        with _disk_trouble_as_an_outage():
            return dict(operation(call.params))

    @contextmanager
    def together(self) -> Iterator[None]:
        with _disk_trouble_as_an_outage(), self._database.transaction():
            yield

    def secrets(self, parameter: str) -> Mapping[str, str]:
        return self.ssm.values(parameter)

    def follow(self, link: str) -> bytes | None:
        return self.s3.follow(link)

    def next_due(self) -> float:
        return min(self.scheduler.next_due(), self.events.next_due())

    def fire_due(self) -> None:
        now = self._clock.now().timestamp()
        if self.scheduler.next_due() <= now:
            self.scheduler.fire_due()
        if self.events.next_due() <= now:
            self.events.fire_due()
            self.dynamodb.expire()
            self.s3.expire()

    def close(self) -> None:
        self._database.close()
        self._processes.close()

    def _serves(self, channel: str) -> bool:
        """A message for a channel that has no keys here is left for a process that has them."""
        if self._folder is None or channel not in ("line", "discord"):
            return True
        return any(name.startswith(f"{channel.upper()}_") for one in self._secrets for name in self.secrets(one))


@contextmanager
def _disk_trouble_as_an_outage() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:  # The disk is full or locked.
        raise ServiceError(f"InternalError ({error})", status=500) from error
