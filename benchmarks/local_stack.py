"""What a call costs on the local stack, beside plain moto behind boto3, with 20,000 items in the table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import boto3
from moto import mock_aws

from kodama.aws.bucket import Bucket
from kodama.aws.keys import Key
from kodama.aws.table import Table
from kodama.clock import SystemClock
from kodama.records import Record
from kodama_cli.local.stack import LocalStack

ITEMS = 20_000
KEY = Key("small", "one")
GUARD = (Key("counter", "-"), "n", 0)
OPEN = "import sys, pathlib, kodama_cli.local.stack as s; s.LocalStack(pathlib.Path(sys.argv[1]), {}).pending()"


class Note(Record):
    text: str


def milliseconds(work, times):
    taken = []
    for _ in range(times):
        started = time.perf_counter()
        work()
        taken.append((time.perf_counter() - started) * 1000)
    return statistics.median(taken)


def measure(table, bucket, times):
    note = Note(text="川沿いを歩いた。" * 12)
    work = {
        "get an item": lambda: table.get(KEY, Note),
        "put an item": lambda: table.put(KEY, note),
        "query another partition": lambda: table.query(KEY.partition, Note),
        "guarded update": lambda: table.update(KEY, Note, lambda old: Note(text=old.text + "."), guard=GUARD),
        "put an object": lambda: bucket.put("indexes/p/a", b"x" * 10_000),
        "get an object": lambda: bucket.get("indexes/p/a"),
    }
    table.put(KEY, note)
    writing = milliseconds(lambda: table.put_many((Key("large", str(n)), note) for n in range(ITEMS)), 1)
    return {f"write {ITEMS:,} items": writing} | {name: milliseconds(one, times) for name, one in work.items()}


def measure_moto(properties):
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    with mock_aws():
        dynamodb, s3 = (boto3.client(service, "us-east-1") for service in ("dynamodb", "s3"))
        shape = {name: properties[name] for name in ("BillingMode", "AttributeDefinitions", "KeySchema")}
        dynamodb.create_table(TableName="table", **shape)
        s3.create_bucket(Bucket="bucket")
        return measure(Table(dynamodb, "table", SystemClock()), Bucket(s3, "bucket"), 5)


def main():
    columns = []
    with tempfile.TemporaryDirectory() as folder:
        for place in (None, Path(folder)):
            with LocalStack(place, {}) as stack:
                app = stack.app_of("reply")
                columns.append(measure(app.table, app.bucket, 200))
        launch = milliseconds(lambda: subprocess.run([sys.executable, "-c", OPEN, folder], check=True), 3)
    making = milliseconds(lambda: LocalStack(None, {}).close(), 50)
    columns.append(measure_moto(stack.template.resources("AWS::DynamoDB::Table")["table"]))
    print(f"{'median ms':26}{'memory':>10}{'folder':>10}{'plain moto':>12}")
    for name in columns[0]:
        print(f"{name:26}{columns[0][name]:10.2f}{columns[1][name]:10.2f}{columns[2][name]:12.2f}")
    print(f"a new stack in memory: {making:.1f} ms; a new process opening the full folder: {launch:.0f} ms")


if __name__ == "__main__":
    main()
