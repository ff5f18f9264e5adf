"""Handlers in fresh processes, against a moto server on loopback."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from typing import NamedTuple

import boto3
from moto.server import ThreadedMotoServer

from kodama.clock import SystemClock
from kodama.settings import WEBHOOK_SECRETS
from kodama_cli.local import gateway
from kodama_cli.local.deliveries import to_record
from kodama_cli.local.template import Template

# All that Lambda's runtime client does for one event. Leaving at once keeps the interpreter's clean-up out of it.
_RUNTIME = """
import json, os, sys, types
context = types.SimpleNamespace(get_remaining_time_in_millis=lambda: 90_000)
answer = __import__(sys.argv[1]).handler(json.load(sys.stdin), context)
print(json.dumps(answer), flush=True)
os._exit(0)
"""
_CREDENTIALS = {"aws_access_key_id": "testing", "aws_secret_access_key": "testing", "region_name": "us-east-1"}


class Run(NamedTuple):
    started: float
    seconds: float
    answer: dict


def cold(python, options, folders, module, variables, event):
    """Times are by `time.perf_counter`. No bytecode is written, since Lambda's folders are read-only."""
    environ = {**variables, "PYTHONPATH": ":".join(map(str, folders))}
    command, started = [python, "-B", *options, "-c", _RUNTIME, module], time.perf_counter()
    output = subprocess.check_output(command, input=json.dumps(event), env=environ, cwd=folders[0], text=True)
    seconds = time.perf_counter() - started
    *logs, last = output.splitlines()
    if errors := [line for line in logs if '"level":"ERROR"' in line]:
        sys.exit(errors[0])
    return Run(started, seconds, json.loads(last))


@contextmanager
def moto_account(keys, allow):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        yield Account(f"http://127.0.0.1:{server.get_host_and_port()[1]}", keys, allow)
    finally:
        server.stop()


class Account:
    def __init__(self, url, keys, allow):
        self._template = Template({"Allow": allow})
        self._url = url
        self._sqs = self._client("sqs")
        fifo = {"FifoQueue": "true", "ContentBasedDeduplication": "true"}
        self._queue = self._sqs.create_queue(QueueName="queue.fifo", Attributes=fifo)["QueueUrl"]
        table = self._template.resources("AWS::DynamoDB::Table")["table"]
        shape = {name: table[name] for name in ("BillingMode", "AttributeDefinitions", "KeySchema")}
        self._client("dynamodb").create_table(TableName="table", **shape)
        self._client("s3").create_bucket(Bucket="bucket")
        for function in ("webhook", "reply"):
            values = {name: key for name, key in keys.items() if (name in WEBHOOK_SECRETS) == (function == "webhook")}
            name = self.variables(function)["KODAMA_SECRETS"]
            self._client("ssm").put_parameter(Name=name, Value=json.dumps(values), Type="SecureString")

    def variables(self, function):
        return self._template.functions[function].variables | {
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_CONFIG_FILE": "/dev/null",
            "AWS_SHARED_CREDENTIALS_FILE": "/dev/null",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": self._url,
            "KODAMA_QUEUE_URL": self._queue,
        }

    @contextmanager
    def acknowledge(self, platform, signed, webhook):
        """The webhook's run, and the reply function's event for the one message that it must have queued.

        As on Lambda, the message stays in flight until the block ends, since a reply changes how long it is hidden.
        """
        runs = []

        def to_webhook(method, path, headers, body):
            route = gateway.find_route(self._template, method, path)
            runs.append(webhook(gateway.to_event(route, path, headers, body, SystemClock().now())))
            return gateway.to_response(runs[0].answer)

        if platform.deliver(signed, to_webhook).status != 200:
            sys.exit(f"the webhook answered {runs[0].answer}")
        [message] = self._sqs.receive_message(QueueUrl=self._queue, AttributeNames=["All"])["Messages"]
        yield runs[0], {"Records": [to_record(message, "arn:aws:sqs:us-east-1:123456789012:queue.fifo")]}
        self._sqs.delete_message(QueueUrl=self._queue, ReceiptHandle=message["ReceiptHandle"])

    def _client(self, service):
        return boto3.client(service, endpoint_url=self._url, **_CREDENTIALS)
