"""Deletes a stack and its data. Each step can be cut short and taken again."""

from botocore.exceptions import WaiterError

from kodama.texts import Problem
from kodama_cli.aws_account import AwsAccount
from kodama_cli.removal.remains import Data

_HALF_AN_HOUR = {"Delay": 5, "MaxAttempts": 360}


def delete_stack(account: AwsAccount, stack_id: str) -> None:
    """Its schedule group takes every reminder's schedule with it. The table and the bucket stay."""
    cloudformation = account.client("cloudformation")
    cloudformation.delete_stack(StackName=stack_id)
    try:
        cloudformation.get_waiter("stack_delete_complete").wait(StackName=stack_id, WaiterConfig=_HALF_AN_HOUR)
    except WaiterError as error:
        if not (stacks := error.last_response.get("Stacks")):
            raise
        status, reason = stacks[0]["StackStatus"], stacks[0].get("StackStatusReason", "")
        raise Problem("removal.stack_stays", status=status, reason=reason) from None


def delete_data(account: AwsAccount, data: Data) -> None:
    """The table goes first, and at once, so that a half-emptied bucket is never exported as if it were whole."""
    if data.table:
        dynamodb = account.client("dynamodb")
        if dynamodb.describe_table(TableName=data.table)["Table"]["TableStatus"] != "DELETING":
            dynamodb.delete_table(TableName=data.table)
        dynamodb.get_waiter("table_not_exists").wait(TableName=data.table, WaiterConfig=_HALF_AN_HOUR)
    if data.bucket:
        _delete_bucket(account, data.bucket)


def _delete_bucket(account: AwsAccount, bucket: str) -> None:
    s3 = account.client("s3")
    while True:
        # A page holds up to 1,000, which is also the most that one request deletes.
        page = s3.list_object_versions(Bucket=bucket)
        entries = [*page.get("Versions", ()), *page.get("DeleteMarkers", ())]
        if not entries:
            break
        versions = [{"Key": entry["Key"], "VersionId": entry["VersionId"]} for entry in entries]
        if errors := s3.delete_objects(Bucket=bucket, Delete={"Objects": versions, "Quiet": True}).get("Errors"):
            raise Problem("removal.bucket_stays", bucket=bucket, cause=errors[0]["Code"])
    s3.delete_bucket(Bucket=bucket)
