"""What IAM would ask of a call, and whether a role has it."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

_TRANSACTION_ACTIONS = {
    "ConditionCheck": "ConditionCheckItem",
    "Put": "PutItem",
    "Update": "UpdateItem",
    "Delete": "DeleteItem",
}
_BUCKET_ACTIONS = {
    "ListObjectsV2": "ListBucket",
    "ListObjectVersions": "ListBucketVersions",
    "ListMultipartUploads": "ListBucketMultipartUploads",
}
_OBJECT_ACTIONS = dict.fromkeys(("CreateMultipartUpload", "UploadPart", "CompleteMultipartUpload"), "PutObject")


class Need(NamedTuple):
    action: str
    resource: str
    context: tuple[tuple[str, str], ...] = ()
    """The request's values for the condition keys that are checked locally."""


class Role:
    def __init__(self, statements: Iterable[Mapping[str, Any]]) -> None:
        self.grants: dict[str, list[str]] = {}
        self._conditions: dict[str, Mapping[str, str]] = {}
        self._denials: dict[str, list[str]] = {}
        for statement in statements:
            for action in _as_list(statement["Action"]):
                if statement["Effect"] == "Deny":
                    if "*" in action or "Condition" in statement:
                        raise NotImplementedError("the local stack reads only a plain Deny of named actions")
                    self._denials.setdefault(action, []).extend(_as_list(statement["Resource"]))
                    continue
                self.grants.setdefault(action, []).extend(_as_list(statement["Resource"]))
                self._conditions[action] = statement.get("Condition", {}).get("ForAllValues:StringEquals", {})

    def allows(self, need: Need) -> bool:
        """Actions match only when written out, so a wildcard in the template grants nothing here."""
        if any(self._conditions.get(need.action, {}).get(key, value) != value for key, value in need.context):
            return False
        if any(fnmatchcase(need.resource, pattern) for pattern in self._denials.get(need.action, ())):
            return False
        return any(fnmatchcase(need.resource, pattern) for pattern in self.grants.get(need.action, ()))


def needs(service: str, operation: str, request: Mapping[str, Any], where: str) -> list[Need]:
    """`where` is an ARN's `region:account`."""
    action, arn = f"{service}:{operation}", f"arn:aws:{service}:{where}:"
    match service:
        case "dynamodb":
            return [Need(f"dynamodb:{name}", f"{arn}table/{table}") for name, table in _on_tables(operation, request)]
        case "s3":
            return _on_bucket(operation, request)
        case "sqs":
            return [Need(action, arn + request.get("QueueUrl", "").rpartition("/")[2])]
        case "ssm":
            return [Need(action, f"{arn}parameter{name}") for name in request.get("Names") or [request.get("Name")]]
        case "events":
            return [_on_bus(action, arn, entry) for entry in request["Entries"]]
        case "bedrock-runtime":
            return [Need(f"bedrock:{operation}", resource) for resource in _of_model(request["modelId"], where)]
        case "scheduler" if "Name" in request:
            schedule = Need(action, f"{arn}schedule/{request.get('GroupName', 'default')}/{request['Name']}")
            return [schedule, Need("iam:PassRole", request["Target"]["RoleArn"])] if "Target" in request else [schedule]
    return [Need(action, "*")]


def _of_model(model: str, where: str) -> list[str]:
    region, bare = where.partition(":")[0], model.removeprefix("global.")
    in_region = f"arn:aws:bedrock:{region}::foundation-model/{bare}"
    if bare == model:
        return [in_region]
    ours = [f"arn:aws:bedrock:{where}:{name}" for name in (f"inference-profile/{model}", "project/default")]
    return [in_region, f"arn:aws:bedrock:::foundation-model/{bare}", *ours]


def _on_bus(action: str, arn: str, entry: Mapping[str, Any]) -> Need:
    context = ("events:source", entry["Source"]), ("events:detail-type", entry["DetailType"])
    return Need(action, f"{arn}event-bus/{entry.get('EventBusName', 'default')}", context)


def _on_tables(operation: str, request: Mapping[str, Any]) -> list[tuple[str, str]]:
    if operation == "TransactWriteItems":
        steps = [step for item in request["TransactItems"] for step in item.items()]
        return [(_TRANSACTION_ACTIONS[kind], step["TableName"]) for kind, step in steps]
    return [(operation, table) for table in request.get("RequestItems") or [request.get("TableName", "")]]


def _on_bucket(operation: str, request: Mapping[str, Any]) -> list[Need]:
    bucket = f"arn:aws:s3:::{request.get('Bucket')}"
    if operation == "DeleteObjects":
        return [_on_object("DeleteObject", bucket, entry) for entry in request["Delete"]["Objects"]]
    if "Key" not in request:
        return [Need(f"s3:{_BUCKET_ACTIONS.get(operation, operation)}", bucket)]
    compared = [_on_object("GetObject", bucket, request)] if "IfMatch" in request else []
    return [_on_object(_OBJECT_ACTIONS.get(operation, operation), bucket, request), *compared]


def _on_object(operation: str, bucket: str, request: Mapping[str, Any]) -> Need:
    return Need(f"s3:{operation}{'Version' * ('VersionId' in request)}", f"{bucket}/{request['Key']}")


def _as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value
