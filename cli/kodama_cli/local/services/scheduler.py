"""EventBridge Scheduler, for schedules that send to a FIFO queue."""

import json
import re
from datetime import UTC, datetime
from math import inf
from uuid import uuid4
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from kodama.clock import Clock
from kodama.log import log_failure
from kodama_cli.local.clients import Answer, Request, ServiceError, require_supported
from kodama_cli.local.database import Database
from kodama_cli.local.permissions import Need
from kodama_cli.local.services.expressions import is_one_off, next_time
from kodama_cli.local.services.sqs import Sqs, name_in
from kodama_cli.local.template import Template

_NAME = re.compile(r"[0-9A-Za-z_.-]{1,64}")
_OPTIONS = (
    *("Name", "GroupName", "Description", "ClientToken", "State", "Target", "ActionAfterCompletion"),
    *("ScheduleExpression", "ScheduleExpressionTimezone", "FlexibleTimeWindow"),
)


class Scheduler:
    def __init__(self, database: Database, clock: Clock, template: Template, sqs: Sqs) -> None:
        self._database = database
        self._clock = clock
        self._template = template
        self._groups = {"default", *template.resources("AWS::Scheduler::ScheduleGroup")}
        self._sqs = sqs

    def create_schedule(self, request: Request) -> Answer:
        require_supported(request, *_OPTIONS)
        check_schedule(self._template, request, self._clock.now())
        path = self._path(request)
        arn = f"arn:aws:scheduler:{self._template.where}:schedule/{path}"
        schedule = {"GroupName": "default", "State": "ENABLED", "Arn": arn, **request}
        schedule.pop("ClientToken", None)
        due = next_firing(schedule, self._clock.now()) if schedule["State"] == "ENABLED" else None
        with self._database.transaction() as sql:
            add = "INSERT OR IGNORE INTO schedules (name, due, schedule) VALUES (?, ?, ?)"
            if not sql.execute(add, [path, due, json.dumps(schedule)]).rowcount:
                raise ServiceError("ConflictException", "The schedule already exists", status=409)
        return {"ScheduleArn": arn}

    def get_schedule(self, request: Request) -> Answer:
        with self._database.transaction(write=False) as sql:
            row = sql.execute("SELECT schedule FROM schedules WHERE name = ?", [self._path(request)]).fetchone()
        if not row:
            raise ServiceError("ResourceNotFoundException", "No such schedule", status=404)
        return dict(json.loads(row[0]))

    def delete_schedule(self, request: Request) -> Answer:
        with self._database.transaction() as sql:
            self.get_schedule(request)
            sql.execute("DELETE FROM schedules WHERE name = ?", [self._path(request)])
        return {}

    def list_schedules(self, request: Request) -> Answer:
        require_supported(request, "GroupName", "NamePrefix", "MaxResults", "NextToken")
        most, group = request.get("MaxResults"), request.get("GroupName")
        with self._database.transaction(write=False) as sql:
            select = "SELECT name, schedule FROM schedules WHERE name GLOB ? AND name >= ? ORDER BY name"
            # No legal name has a character that GLOB treats specially.
            pattern = f"{group or '*'}/{request.get('NamePrefix', '')}*"
            rows = sql.execute(select, [pattern, request.get("NextToken", "")]).fetchall()
        summaries = [
            {
                **{part: one[part] for part in ("Arn", "Name", "GroupName", "State")},
                "Target": {"Arn": one["Target"]["Arn"]},
            }
            for one in (json.loads(row["schedule"]) for row in rows[:most])
        ]
        return {"Schedules": summaries, **({"NextToken": rows[most]["name"]} if most and len(rows) > most else {})}

    def next_due(self) -> float:
        with self._database.transaction(write=False) as sql:
            return sql.execute("SELECT min(due) FROM schedules").fetchone()[0] or inf

    def fire_due(self) -> None:
        """However many of a schedule's times were missed, it fires once."""
        with self._database.transaction() as sql:
            now, due = self._clock.now(), "SELECT name, due, schedule FROM schedules WHERE due <= ? ORDER BY due, name"
            for name, moment, stored in sql.execute(due, [now.timestamp()]).fetchall():
                schedule = json.loads(stored)
                try:
                    self._sqs.send_message(message_of(schedule, moment))
                except ServiceError as error:
                    log_failure("the queue refused a schedule's message", error, schedule=name)
                again = None if is_one_off(schedule["ScheduleExpression"]) else next_firing(schedule, now)
                if again is None and schedule.get("ActionAfterCompletion") == "DELETE":
                    sql.execute("DELETE FROM schedules WHERE name = ?", [name])
                else:
                    sql.execute("UPDATE schedules SET due = ? WHERE name = ?", [again, name])

    def _path(self, request: Request) -> str:
        group = request.get("GroupName", "default")
        if group not in self._groups:
            raise ServiceError("ResourceNotFoundException", "No such group", status=404)
        return f"{group}/{request['Name']}"


def check_schedule(template: Template, request: Request, now: datetime) -> None:
    target = request["Target"]
    role = template.roles.get(target["RoleArn"])
    if not _NAME.fullmatch(request["Name"]):
        raise ServiceError("ValidationException", "A name is up to 64 letters, digits and -_.")
    if not role or not role.allows(Need("sqs:SendMessage", target["Arn"])):
        raise ServiceError("ValidationException", "The role can't send to the target")
    if not re.fullmatch(r"[!-~]{1,128}", target.get("SqsParameters", {}).get("MessageGroupId", "")):
        raise ServiceError("ValidationException", "A FIFO queue needs a MessageGroupId")
    if not 0 < len(target.get("Input", "").encode()) <= 256 * 1024:
        raise ServiceError("ValidationException", "The input is empty or too long")
    if not re.fullmatch(r"[0-9A-Za-z_-]{1,64}", request.get("ClientToken", "-")):
        raise ServiceError("ValidationException", "The client token is illegal")
    try:
        due = next_firing(request, now)
    except (ValueError, ZoneInfoNotFoundError) as error:
        raise ServiceError("ValidationException", str(error)) from None
    # Reports differ on what AWS does with a time that has passed, so code must not rely on its firing.
    if due < int(now.timestamp()):
        raise ServiceError("ValidationException", "The time has passed")


def next_firing(schedule: Request, after: datetime) -> float:
    zone = ZoneInfo(schedule.get("ScheduleExpressionTimezone", "UTC"))
    return next_time(schedule["ScheduleExpression"], after, zone).timestamp()


def message_of(schedule: Request, due: float) -> Request:
    """The SendMessage request that a firing makes."""
    target = schedule["Target"]
    context = {
        "schedule-arn": schedule["Arn"],
        "scheduled-time": f"{datetime.fromtimestamp(due, UTC):%Y-%m-%dT%H:%M:%SZ}",
        "execution-id": uuid4().hex[:16],
        "attempt-number": "1",
    }
    body = re.sub(r"<aws\.scheduler\.([a-z-]+)>", lambda found: context.get(found[1], found[0]), target["Input"])
    return {"QueueUrl": name_in(target["Arn"]), "MessageBody": body, **target["SqsParameters"]}
