"""The owner's AWS account: who is signed in, and what an earlier run has left in CloudFormation."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import boto3
from botocore import exceptions
from botocore.config import Config

from kodama.aws.errors import error_code
from kodama.texts import Problem

# SAM keeps the bucket that it uploads to in a stack of its own.
SAMS_STACK = "aws-sam-cli-managed-default"
POLL_SECONDS = 5
# Stacks in these states hold no resources: one was never started, and the other's creation was undone.
_EMPTY = ("REVIEW_IN_PROGRESS", "ROLLBACK_COMPLETE")
_QUICKLY = Config(connect_timeout=3, read_timeout=10, retries={"total_max_attempts": 2})


@dataclass(frozen=True)
class Stack:
    status: str
    description: str
    parameters: dict[str, str]

    @property
    def is_busy(self) -> bool:
        return self.status.endswith("_IN_PROGRESS") and not self.is_empty

    @property
    def is_empty(self) -> bool:
        return self.status in _EMPTY


class Account:
    def __init__(self, profile: str, region: str) -> None:
        """Raises a Problem unless AWS accepts the credentials."""
        try:
            self._session = boto3.Session(profile_name=profile or None, region_name=region or None)
            self.region: str = self._session.region_name or ""
            sts = self._session.client("sts", self.region or "us-east-1", config=_QUICKLY)
            self.id: str = sts.get_caller_identity()["Account"]
        except exceptions.NoCredentialsError:
            raise Problem("deploy.not_signed_in") from None
        except exceptions.InvalidRegionError:
            raise Problem("deploy.bad_region", region=region) from None
        except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
            raise Problem("deploy.unreachable", cause=error) from None
        except exceptions.ClientError as error:
            raise Problem("deploy.sign_in_refused", cause=error_code(error)) from None
        except exceptions.BotoCoreError as error:
            raise Problem("deploy.sign_in_refused", cause=error) from None

    def regions(self) -> list[str]:
        session = self._session
        return [
            it for part in session.get_available_partitions() for it in session.get_available_regions("lambda", part)
        ]

    def stack(self, name: str) -> Stack | None:
        try:
            [found] = self._cloudformation().describe_stacks(StackName=name)["Stacks"]
        except exceptions.ClientError as error:
            if error_code(error) == "ValidationError" and "does not exist" in str(error):
                return None
            if error_code(error) == "InvalidClientTokenId":
                raise Problem("deploy.region_is_off", region=self.region) from None
            raise
        parameters = {it["ParameterKey"]: it.get("ParameterValue", "") for it in found.get("Parameters", ())}
        return Stack(found["StackStatus"], found.get("Description", ""), parameters)

    def has_unapplied_changes(self, name: str) -> bool:
        """SAM exits with 0 when its change set is declined. One that is executed takes the earlier ones with it."""
        pages = self._cloudformation().get_paginator("list_change_sets").paginate(StackName=name)
        change_sets = sorted((it for page in pages for it in page["Summaries"]), key=itemgetter("CreationTime"))
        return bool(change_sets) and change_sets[-1]["ExecutionStatus"] == "AVAILABLE"

    def clear_the_way(self, name: str, on_wait: Callable[[str, str], None]) -> Stack | None:
        """The stack, once SAM can deploy to it. AWS goes on working after a run is stopped, and SAM won't wait."""
        status = ""
        while (stack := self.stack(name)) and (stack.is_busy or stack.is_empty):
            if stack.status != status:
                on_wait(name, status := stack.status)
            if stack.is_empty:
                self._cloudformation().delete_stack(StackName=name)
            time.sleep(POLL_SECONDS)
        return stack

    def _cloudformation(self) -> Any:
        return self._session.client("cloudformation", self.region)
