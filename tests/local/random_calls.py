"""For each service, a random call on an `Account`. It returns what is to be compared between two accounts."""

import json
from datetime import UTC, datetime, timedelta

from botocore.exceptions import ClientError

from kodama.aws.bucket import Bucket
from kodama.aws.errors import Conflict
from kodama.aws.keys import Key
from kodama.aws.scheduler import Scheduler
from kodama.aws.secrets import Secrets
from kodama.aws.table import Table
from tests.local.scaffolding import Note, message

NAMES = ["a", "a#1", "a#2", "ab", "b", "あ", "あ#1", "😀"]
PATHS = ["indexes/p/a", "indexes/p/ab", "indexes/q/a", "vaults/p/メモ 1.md"]


class Account:
    def __init__(self, host, delivered_events):
        self.host, self.variables, self.delivered_events = host, host.environ, delivered_events
        self.table = Table(host.client("dynamodb"), host.environ["KODAMA_TABLE"], host.clock)
        self.bucket = Bucket(host.client("s3"), host.environ["KODAMA_BUCKET"])
        self.in_flight = []


def outcome(action, *args):
    try:
        return action(*args)
    except Conflict:
        return Conflict
    except ClientError as error:
        return error.response["Error"]["Code"]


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


def sqs(random, account):
    client, url = account.host.client("sqs"), account.variables["KODAMA_QUEUE_URL"]
    text, group, copies = str(random.random()), random.choice("abc"), random.choice([1, 2])
    deduplication = random.choice([{}, {"MessageDeduplicationId": text}])

    def send():
        for _ in range(copies):
            client.send_message(QueueUrl=url, MessageBody=text, MessageGroupId=group, **deduplication)

    def receive():
        options = {"MaxNumberOfMessages": random.choice([1, 2, 10]), "MessageSystemAttributeNames": ["All"]}
        batch = client.receive_message(QueueUrl=url, **options).get("Messages", [])
        account.in_flight += [one["ReceiptHandle"] for one in batch]
        names = ("MessageGroupId", "ApproximateReceiveCount")
        return [(one["Body"], *map(one["Attributes"].get, names)) for one in batch]

    def delete():
        if account.in_flight:
            client.delete_message(QueueUrl=url, ReceiptHandle=account.in_flight.pop(0))

    def release():
        while account.in_flight:
            client.change_message_visibility(QueueUrl=url, ReceiptHandle=account.in_flight.pop(), VisibilityTimeout=0)

    def count():
        names = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
        queues = url, account.variables["KODAMA_DEAD_LETTER_URL"]
        return [client.get_queue_attributes(QueueUrl=one, AttributeNames=names)["Attributes"] for one in queues]

    def delete_with_a_wrong_handle():
        client.delete_message(QueueUrl=url, ReceiptHandle="wrong")

    return random.choice([send, receive, receive, delete, release, release, count, delete_with_a_wrong_handle])


def ssm(random, account):
    client, names = account.host.client("ssm"), random.sample(["/kodama/a", "/kodama/b", "/kodama/never"], 2)
    secrets = Secrets(client, min(names), account.host.clock)
    values = {key: str(random.random()) for key in random.sample(["A", "B", "鍵"], random.choice([1, 2]))}

    def read_both():
        answer = client.get_parameters(Names=names, WithDecryption=True)
        return {one["Name"]: json.loads(one["Value"]) for one in answer["Parameters"]}, {*answer["InvalidParameters"]}

    return random.choice([lambda: secrets.write(values), secrets.read, secrets.read, read_both])


def events(random, account):
    ours, other = account.variables["KODAMA_QUEUE_ARN"], "arn:aws:sqs:a:1:other"
    entries = [
        {
            "Source": random.choice(["kodama", "kodama", "other"]),
            "DetailType": random.choice(["summarize", "summarize", "other"]),
            "Detail": json.dumps({"job": "要約", "n": random.random()}),
            "Resources": random.choice([[ours], [other, ours], [other], []]),
        }
        for _ in range(random.choice([1, 3, 10, 11]))
    ]

    def put():
        answer = account.host.client("events").put_events(Entries=entries)
        delivered = [(one["source"], one["detail-type"], one["detail"]) for one in account.delivered_events()]
        return answer["FailedEntryCount"], len(answer["Entries"]), delivered

    return put


def scheduler(random, account):
    schedules, client = Scheduler(account.host), account.host.client("scheduler")
    name, task = random.choice(["p-r-1", "p-r-2", "p-x-1", "pq-r-1"]), message(str(random.random()))
    at = datetime(2100, 1, 1, tzinfo=UTC) + timedelta(hours=random.randrange(100))
    where = {"Name": name, "GroupName": account.variables["KODAMA_SCHEDULE_GROUP"]}

    def delete():
        client.delete_schedule(**where)

    def get():
        found = client.get_schedule(**where)
        parts = ("Name", "State", "ScheduleExpression", "ScheduleExpressionTimezone", "ActionAfterCompletion")
        return [found[part] for part in parts], found["Target"]["Input"], found["Target"]["SqsParameters"]

    return random.choice(
        [
            lambda: schedules.put(name, at, task),
            lambda: schedules.put(name, at, task),
            delete,
            lambda: sorted(schedules.names(name[: random.randrange(5)])),
            get,
        ]
    )


def dynamodb(random, account):
    return lambda: table_action(random)(account.table)


def s3(random, account):
    return lambda: bucket_action(random)(account.bucket)


CALLS = {"dynamodb": dynamodb, "s3": s3, "sqs": sqs, "ssm": ssm, "events": events, "scheduler": scheduler}
