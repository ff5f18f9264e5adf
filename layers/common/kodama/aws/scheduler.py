"""One-off EventBridge schedules that put a task on the queue and then delete themselves."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from botocore.exceptions import ClientError

from kodama.aws.errors import ServiceDown, error_code, outages_as
from kodama.aws.queue import group_of
from kodama.host import Host
from kodama.messages.incoming import Incoming

# moto takes any name and any expression, so the real service's rules are checked here.
_LEGAL_NAME = re.compile(r"[0-9A-Za-z_.-]{1,64}")
_LEGAL_EXPRESSION = re.compile(r"at\(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\)")
# What Scheduler does with a time in the past is undocumented.
_SOONEST = timedelta(seconds=5)
# Scheduler fires within a minute of the time. A firing sent twice is delivered once, so erring early is harmless.
OVERDUE_AFTER = timedelta(minutes=2)


class SchedulerDown(ServiceDown):
    pass


def schedule_name(owner: str, kind: str, subject: str, at: datetime) -> str:
    """The owner first, so that erasure can go by prefix, then a letter for the kind.

    Each occurrence has its own name, since a schedule that is deleting itself would delete a new one of that name.
    """
    return f"{owner}-{kind}-{subject}-{at.astimezone(UTC):%Y%m%dT%H%M%S}"


def schedule_prefix(owner: str, kind: str = "") -> str:
    return f"{owner}-{kind}-" if kind else f"{owner}-"


def parts_of(name: str) -> tuple[str, str]:
    """The owner and the kind in a schedule's name."""
    owner, _, rest = name.partition("-")
    return owner, rest.partition("-")[0]


def subject_of(name: str) -> str:
    """The reminder's id or the ritual's kind in a schedule's name, without the suffix that a snooze has."""
    return name.split("-", 2)[-1].rpartition("-")[0].partition(".")[0]


class Scheduler:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._client = host.client("scheduler")
        self._group = host.environ["KODAMA_SCHEDULE_GROUP"]

    def put(self, name: str, at: datetime, task: Incoming) -> None:
        """Make a schedule, unless it exists: a name stands for one task at one time.

        The queue drops repeats by their content, so give each occurrence's task an id of its own.
        """
        if at.tzinfo is None:
            raise ValueError("a schedule's time needs a zone")
        expression = f"at({max(at, self._host.clock.now() + _SOONEST).astimezone(UTC):%Y-%m-%dT%H:%M:%S})"
        if not _LEGAL_NAME.fullmatch(name) or not _LEGAL_EXPRESSION.fullmatch(expression):
            raise ValueError(f"illegal schedule: {name} {expression}")
        self._call(
            "create_schedule",
            "ConflictException",
            Name=name,
            ScheduleExpression=expression,
            ScheduleExpressionTimezone="UTC",
            FlexibleTimeWindow={"Mode": "OFF"},
            ActionAfterCompletion="DELETE",
            Target={
                "Arn": self._host.environ["KODAMA_QUEUE_ARN"],
                "RoleArn": self._host.environ["KODAMA_SCHEDULER_ROLE"],
                # Scheduler expands <aws.scheduler.…> wherever it stands in the input.
                "Input": task.to_json().replace("<", "\\u003c"),
                "SqsParameters": {"MessageGroupId": group_of(task)},
            },
        )

    def delete(self, name: str) -> None:
        self._call("delete_schedule", "ResourceNotFoundException", Name=name)

    def delete_all(self, prefix: str, *, keep: frozenset[str] = frozenset()) -> None:
        if not prefix:
            raise ValueError("an empty prefix would delete everyone's schedules")
        for name in self.names(prefix):
            if name not in keep:
                self.delete(name)

    def names(self, prefix: str = "") -> list[str]:
        request = {"GroupName": self._group, **({"NamePrefix": prefix} if prefix else {})}
        with outages_as(SchedulerDown):
            pages = self._client.get_paginator("list_schedules").paginate(**request)
            names = [schedule["Name"] for page in pages for schedule in page["Schedules"]]
        return [name for name in names if name.startswith(prefix)]

    def page(self, token: str = "") -> tuple[list[str], str]:
        """Up to a hundred names, and the token for the next page if there is one."""
        with outages_as(SchedulerDown):
            following = {"NextToken": token} if token else {}
            answer = self._client.list_schedules(GroupName=self._group, MaxResults=100, **following)
        return [schedule["Name"] for schedule in answer["Schedules"]], answer.get("NextToken") or ""

    def _call(self, operation: str, already_so: str, **request: Any) -> None:
        with outages_as(SchedulerDown):
            try:
                getattr(self._client, operation)(GroupName=self._group, **request)
            except ClientError as error:
                if error_code(error) != already_so:
                    raise
