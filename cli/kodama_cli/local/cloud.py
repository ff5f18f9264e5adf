"""The template's services behind one door, where every call is watched and checked against its caller's role."""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack

from botocore import xform_name
from botocore.exceptions import ClientError

from kodama.clock import Clock
from kodama.settings import SERVICE_SECRETS, WEBHOOK_SECRETS
from kodama_cli.local.clients import PRESIGN, Answer, AwsCall, Refusal
from kodama_cli.local.database import Database
from kodama_cli.local.permissions import Need, needs
from kodama_cli.local.services.dynamodb import DynamoDb
from kodama_cli.local.services.events import Events
from kodama_cli.local.services.s3 import S3
from kodama_cli.local.services.scheduler import Scheduler
from kodama_cli.local.services.sqs import Sqs
from kodama_cli.local.services.ssm import Ssm
from kodama_cli.local.template import ACCOUNT, REGION, Template

Watcher = Callable[[AwsCall], AbstractContextManager[None]]


class Cloud:
    def __init__(
        self, template: Template, database: Database, clock: Clock, environ: Mapping[str, str], process: str
    ) -> None:
        self.watchers: list[Watcher] = []
        self.denials: list[tuple[str, Need]] = []
        self._functions = template.functions
        [(table, table_properties)] = template.resources("AWS::DynamoDB::Table").items()
        [bucket_properties] = template.resources("AWS::S3::Bucket").values()
        self._keys = {
            template.functions[function].variables["KODAMA_SECRETS"]: {n: environ[n] for n in names if environ.get(n)}
            for function, names in (("webhook", WEBHOOK_SECRETS), ("reply", SERVICE_SECRETS))
        }
        self.dynamodb = DynamoDb(database, clock, table, table_properties)
        self.s3 = S3(database, clock, bucket_properties)
        self.sqs = Sqs(database, clock, process, template.resources("AWS::SQS::Queue"))
        self.ssm = Ssm(database, self._keys)
        self.scheduler = Scheduler(database, clock, template, self.sqs)
        self.events = Events(database, clock, template, self.sqs)

    def send(self, call: AwsCall) -> Answer:
        with ExitStack() as watching:
            # Signing a link is no round trip.
            for watcher in tuple(self.watchers) if call.operation != PRESIGN else ():
                watching.enter_context(watcher(call))
            try:
                self._authorize(call)
                return self._carry_out(call)
            except Refusal as refusal:
                raise ClientError(self._as_seen_by(call, refusal).response, call.operation) from None
        raise RuntimeError("a watcher swallowed an error")

    def key_names(self) -> set[str]:
        """The settings that this process has values for, from its environment or from `kodama setup`."""
        return {name for parameter in self._keys for name in self.ssm.values(parameter)}

    def _carry_out(self, call: AwsCall) -> Answer:
        operation = getattr(getattr(self, call.service, None), xform_name(call.operation), None)
        if operation is None:
            raise NotImplementedError(f"the local stack has no {call.service} {call.operation}")
        try:
            answer: Answer = operation(call.params)
        except sqlite3.OperationalError as error:
            # A full or locked disk is this stack's outage.
            raise Refusal(f"InternalError ({error})", status=500) from error
        return answer

    def _authorize(self, call: AwsCall) -> None:
        if not call.function:
            return
        # A link works only if its signer may read the object.
        operation = "GetObject" if call.operation == PRESIGN else call.operation
        for need in needs(call.service, operation, call.params, f"{REGION}:{ACCOUNT}"):
            if not self._functions[call.function].role.allows(need):
                self.denials.append((call.function, need))
                code = "AccessDenied" if call.service in ("s3", "sqs") else "AccessDeniedException"
                raise Refusal(code, f"{call.function} may not {need.action} on {need.resource}", status=403)

    def _as_seen_by(self, call: AwsCall, refusal: Refusal) -> Refusal:
        """S3 admits that an object is missing only to those who may list the bucket."""
        if call.function and call.operation == "GetObject":
            listing = Need("s3:ListBucket", f"arn:aws:s3:::{call.params['Bucket']}")
            if not self._functions[call.function].role.allows(listing):
                return Refusal("AccessDenied", "Access Denied", status=403)
        return refusal
