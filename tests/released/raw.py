"""The table and the bucket as AWS holds them, without the product's own readers."""

import json


def items(stack, partition=""):
    client, request = stack.app.host.client("dynamodb"), {"TableName": stack.app.host.environ["KODAMA_TABLE"]}
    found = []
    while request:
        page = client.scan(**request)
        found += page["Items"]
        request = "LastEvaluatedKey" in page and request | {"ExclusiveStartKey": page["LastEvaluatedKey"]}
    return [item for item in found if item["pk"]["S"].startswith(partition)]


def records(stack, partition, name=""):
    return [json.loads(item["data"]["S"]) for item in items(stack, partition) if item["sk"]["S"].startswith(name)]


def put_item(stack, item):
    stack.app.host.client("dynamodb").put_item(TableName=stack.app.host.environ["KODAMA_TABLE"], Item=item)


def s3(stack, operation, **request):
    return getattr(stack.app.host.client("s3"), operation)(Bucket=stack.app.host.environ["KODAMA_BUCKET"], **request)


def paths(stack, prefix=""):
    return [entry.path for entry in stack.app.bucket.listing(prefix)]


def body(stack, path):
    return s3(stack, "get_object", Key=path)["Body"].read()
