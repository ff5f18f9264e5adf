"""Finds what an AWS account holds under a stack's name, whether or not the stack is still there."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from kodama.aws.secrets import Secrets
from kodama.clock import SystemClock
from kodama.texts import Problem
from kodama_cli.aws_account import AwsAccount

# How template.yaml's Description begins, in every release.
_OURS = "Kodama, "
_SAM_STACK = "aws-sam-cli-managed-default"


@dataclass(frozen=True)
class Data:
    """One stack's table and bucket. A name is empty if that one is gone."""

    table: str
    bucket: str

    @property
    def is_whole(self) -> bool:
        return bool(self.table and self.bucket)


@dataclass(frozen=True)
class Remains:
    stack_id: str
    """Empty if the stack is gone."""
    keys: list[str]
    """The names of its SSM parameters."""
    data: list[Data]
    """The stack's own first, then what earlier stacks of that name left."""


def find_remains(account: AwsAccount, name: str) -> Remains:
    stack = account.stack(name)
    if stack and not stack.get("Description", "").startswith(_OURS):
        raise Problem("removal.not_ours", name=name)
    stack_id = stack["StackId"] if stack else ""
    # CloudFormation remembers a deleted stack for 90 days, and our own note lasts as long as the data.
    deleted = [
        summary["StackId"]
        for summary in _all(account, "cloudformation", "list_stacks", "StackSummaries")
        if (summary["StackName"], summary["StackStatus"]) == (name, "DELETE_COMPLETE")
        and summary.get("TemplateDescription", "").startswith(_OURS)
    ]
    known = [_data_of(account, one) for one in (stack_id, *deleted) if one]
    known += [Data(*pair.split("/")) for pair in _note(account, name).read().get("data", "").split()]
    keys = account.client("ssm").get_parameters(Names=[parameter(name, "webhook"), parameter(name, "services")])
    return Remains(stack_id, [key["Name"] for key in keys["Parameters"]], _still_there(account, name, known))


def parameter(name: str, kind: str) -> str:
    return f"/kodama/{name}/{kind}"


def note_data(account: AwsAccount, name: str, data: list[Data]) -> None:
    """Once the stack is gone, nothing else would say whose table and bucket these are. The note costs nothing."""
    if data:
        _note(account, name).write({"data": " ".join(f"{one.table}/{one.bucket}" for one in data)})
    else:
        account.client("ssm").delete_parameters(Names=[parameter(name, "kept")])


def table_bytes(account: AwsAccount, table: str) -> int:
    """DynamoDB updates this about every six hours."""
    return int(account.client("dynamodb").describe_table(TableName=table)["Table"]["TableSizeBytes"])


def bucket_bytes(account: AwsAccount, bucket: str) -> int:
    return sum(version["Size"] for version in _all(account, "s3", "list_object_versions", "Versions", Bucket=bucket))


def sam_bucket(account: AwsAccount) -> str:
    """Where SAM uploads the code of every project in this region. Empty if there is none."""
    return _outputs(account.stack(_SAM_STACK) or {}).get("SourceBucket", "")


def _note(account: AwsAccount, name: str) -> Secrets:
    return Secrets(account.client("ssm"), parameter(name, "kept"), SystemClock())


def _data_of(account: AwsAccount, stack_id: str) -> Data:
    """From its resources, since a stack that failed or is half deleted has no outputs."""
    resources = _all(account, "cloudformation", "list_stack_resources", "StackResourceSummaries", StackName=stack_id)
    names = {resource["LogicalResourceId"]: resource.get("PhysicalResourceId", "") for resource in resources}
    return Data(names.get("Table", ""), names.get("Bucket", ""))


def _still_there(account: AwsAccount, name: str, known: list[Data]) -> list[Data]:
    """Leaves out what has been deleted, and what a stack of another name has taken over."""
    others = [
        stack for stack in _all(account, "cloudformation", "describe_stacks", "Stacks") if stack["StackName"] != name
    ]
    taken = {value for stack in others for value in _outputs(stack).values()}
    tables = set(_all(account, "dynamodb", "list_tables", "TableNames")) - taken
    buckets = {bucket["Name"] for bucket in _all(account, "s3", "list_buckets", "Buckets")} - taken
    found = (
        Data(one.table if one.table in tables else "", one.bucket if one.bucket in buckets else "") for one in known
    )
    return [one for one in dict.fromkeys(found) if one.table or one.bucket]


def _outputs(stack: dict[str, Any]) -> dict[str, str]:
    return {output["OutputKey"]: output["OutputValue"] for output in stack.get("Outputs", ())}


def _all(account: AwsAccount, service: str, operation: str, field: str, **request: str) -> Iterator[Any]:
    for page in account.client(service).get_paginator(operation).paginate(**request):
        yield from page.get(field, ())
