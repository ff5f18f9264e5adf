"""The table and the bucket answer as plain moto does, through real boto3 clients, over a random run of calls."""

from random import Random

import boto3
import pytest
from moto import mock_aws

from kodama.aws.bucket import Bucket
from kodama.aws.errors import Conflict
from kodama.aws.keys import Key
from kodama.aws.table import Table
from tests.local.scaffolding import Note

NAMES = ["a", "a#1", "a#2", "ab", "b", "あ", "あ#1", "😀"]
PATHS = ["indexes/p/a", "indexes/p/ab", "indexes/q/a", "vaults/p/メモ 1.md"]


@pytest.fixture(autouse=True)
def _moto():
    with mock_aws():
        yield


def outcome(action, *args):
    try:
        return action(*args)
    except Conflict:
        return Conflict


def table_action(random):
    partition, name, other = random.choice("pq"), random.choice(NAMES), random.choice(["", *NAMES])
    key, note, counter = Key(partition, name), Note(text=str(random.random())), Key("counter", "-")
    guard = (counter, "n", random.randrange(3))
    order = {"newest_first": random.random() < 0.5, "limit": random.choice([None, 1, 2])}
    return random.choice(
        [
            lambda table: table.put(key, note),
            lambda table: table.create(key, note),
            lambda table: table.update(key, Note, lambda _: note, guard=guard),
            lambda table: table.put_many([(key, note), (Key(partition, name + "#z"), note)]),
            lambda table: table.delete(key),
            lambda table: table.delete_many([key, Key(partition, name + "#z")]),
            lambda table: table.add(counter, {"n": 1 - 2 * table.counts(counter).get("n", 0)}),
            lambda table: table.get(key, Note),
            lambda table: table.get_many([Key(partition, each) for each in NAMES], Note),
            lambda table: table.query(partition, Note, prefix=other, **order),
            lambda table: table.query(partition, Note, after=other, **order),
            lambda table: table.query(partition, Note, prefix=name[0], after=name, **order),
        ]
    )


def bucket_action(random):
    path, body, keep = random.choice(PATHS), random.randbytes(4), random.random() < 0.5
    return random.choice(
        [
            lambda bucket: bucket.put(path, body),
            lambda bucket: bucket.swap(path, body, etag=None),
            lambda bucket: bucket.swap(path, body, etag='"stale"'),
            lambda bucket: (found := bucket.get(path)) and bucket.swap(path, body, etag=found.etag),
            lambda bucket: bucket.delete(path),
            lambda bucket: bucket.purge(path, keep_current=keep),
            lambda bucket: (found := bucket.get(path)) and (found.body, found.etag),
            lambda bucket: [(one.path, one.etag, one.size) for one in bucket.listing(path[:10])],
            lambda bucket: sorted(bucket.get(one.path, version=one.version).body for one in bucket.versions(path)),
        ]
    )


def test_the_table_agrees_with_moto(stack, clock):
    client = boto3.client("dynamodb")
    properties = stack.template.resources("AWS::DynamoDB::Table")["table"]
    shape = {name: properties[name] for name in ("BillingMode", "AttributeDefinitions", "KeySchema")}
    client.create_table(TableName="table", **shape)
    reference, random = Table(client, "table", clock), Random(1)
    for step in range(200):
        action = table_action(random)
        assert outcome(action, stack.app.table) == outcome(action, reference), step


def test_the_bucket_agrees_with_moto(app):
    client = boto3.client("s3")
    client.create_bucket(Bucket="bucket")
    client.put_bucket_versioning(Bucket="bucket", VersioningConfiguration={"Status": "Enabled"})
    reference, random = Bucket(client, "bucket"), Random(1)
    for step in range(150):
        action = bucket_action(random)
        assert outcome(action, app.bucket) == outcome(action, reference), step
