"""EventBridge Scheduler, for schedules that send to a FIFO queue."""

import json
import re
from datetime import UTC, datetime
from uuid import uuid4
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from kodama.clock import Clock
from kodama.log import log_failure
from kodama_cli.local.clients import Answer, Refusal, Request, only
from kodama_cli.local.database import Database
from kodama_cli.local.permissions import Need
from kodama_cli.local.services.expressions import is_one_off, next_time
from kodama_cli.local.services.sqs import Sqs
from kodama_cli.local.template import ACCOUNT, REGION, Template

_NAME = re.compile(r"[0-9A-Za-z_.-]{1,64}")
_OPTIONS = (
    *("Name", "GroupName", "Description", "ClientToken", "State", "Target", "ActionAfterCompletion"),
    *("ScheduleExpression", "ScheduleExpressionTimezone", "FlexibleTimeWindow"),
)


class Scheduler:
    def __init__(self, database: Database, clock: Clock, template: Template, sqs: Sqs) -> None:
        self._database = database
        self._clock = clock
        self._roles = template.roles
        self._groups = {"default", *template.resources("AWS::Scheduler::ScheduleGroup")}
        self._sqs = sqs

    def create_schedule(self, request: Request) -> Answer:
        with self._database.transaction() as sql:
            if sql.execute("SELECT 1 FROM schedules WHERE name = ?", [self._path(request)]).fetchone():
                raise Refusal("ConflictException", "The schedule already exists", status=409)
            return self._save(request)

    def update_schedule(self, request: Request) -> Answer:
        with self._database.transaction():
            self.get_schedule(request)
            return self._save(request)

    def get_schedule(self, request: Request) -> Answer:
        with self._database.transaction(write=False) as sql:
            row = sql.execute("SELECT schedule FROM schedules WHERE name = ?", [self._path(request)]).fetchone()
        if not row:
            raise Refusal("ResourceNotFoundException", "No such schedule", status=404)
        return dict(json.loads(row[0]))

    def delete_schedule(self, request: Request) -> Answer:
        with self._database.transaction() as sql:
            self.get_schedule(request)
            sql.execute("DELETE FROM schedules WHERE name = ?", [self._path(request)])
        return {}

    def list_schedules(self, request: Request) -> Answer:
        only(request, "GroupName", "NamePrefix", "MaxResults")
        with self._database.transaction(write=False) as sql:
            schedules = [json.loads(row[0]) for row in sql.execute("SELECT schedule FROM schedules ORDER BY name")]
        summaries = [
            {
                **{part: one[part] for part in ("Arn", "Name", "GroupName", "State")},
                "Target": {"Arn": one["Target"]["Arn"]},
            }
            for one in schedules
            if one["GroupName"] == request.get("GroupName", one["GroupName"])
            and one["Name"].startswith(request.get("NamePrefix", ""))
        ]
        return {"Schedules": summaries}

    def next_due(self) -> float | None:
        with self._database.transaction(write=False) as sql:
            due: float | None = sql.execute("SELECT min(due) FROM schedules").fetchone()[0]
            return due

    def fire_due(self) -> None:
        """However many of a schedule's times were missed, it fires once."""
        with self._database.transaction() as sql:
            due = "SELECT name, due, schedule FROM schedules WHERE due <= ? ORDER BY due, name"
            for name, moment, stored in sql.execute(due, [self._clock.now().timestamp()]).fetchall():
                schedule = json.loads(stored)
                try:
                    self._send(schedule, datetime.fromtimestamp(moment, UTC))
                except Refusal as refusal:
                    log_failure("the queue refused a schedule's message", refusal, schedule=name)
                again = None if is_one_off(schedule["ScheduleExpression"]) else self._next(schedule)
                if again is None and schedule.get("ActionAfterCompletion") == "DELETE":
                    sql.execute("DELETE FROM schedules WHERE name = ?", [name])
                else:
                    sql.execute("UPDATE schedules SET due = ? WHERE name = ?", [again, name])

    def _save(self, request: Request) -> Answer:
        only(request, *_OPTIONS)
        self._check(request)
        arn = f"arn:aws:scheduler:{REGION}:{ACCOUNT}:schedule/{self._path(request)}"
        schedule = {"GroupName": "default", "State": "ENABLED", "Arn": arn, **request}
        schedule.pop("ClientToken", None)
        due = self._next(schedule)
        row = [self._path(request), due if schedule["State"] == "ENABLED" else None, json.dumps(schedule)]
        with self._database.transaction() as sql:
            sql.execute("REPLACE INTO schedules (name, due, schedule) VALUES (?, ?, ?)", row)
        return {"ScheduleArn": arn}

    def _check(self, request: Request) -> None:
        target = request["Target"]
        role = self._roles.get(target["RoleArn"])
        if not role or not role.allows(Need("sqs:SendMessage", target["Arn"])):
            raise Refusal("ValidationException", "The role can't send to the target")
        if not re.fullmatch(r"[!-~]{1,128}", target.get("SqsParameters", {}).get("MessageGroupId", "")):
            raise Refusal("ValidationException", "A FIFO queue needs a MessageGroupId")
        if not 0 < len(target.get("Input", "").encode()) <= 256 * 1024:
            raise Refusal("ValidationException", "The input is empty or too long")
        if not re.fullmatch(r"[0-9A-Za-z_-]{1,64}", request.get("ClientToken", "-")):
            raise Refusal("ValidationException", "The client token is illegal")

    def _next(self, schedule: Request) -> float:
        try:
            zone = ZoneInfo(schedule.get("ScheduleExpressionTimezone", "UTC"))
            due = next_time(schedule["ScheduleExpression"], self._clock.now(), zone)
        except (ValueError, ZoneInfoNotFoundError) as error:
            raise Refusal("ValidationException", str(error)) from None
        # Reports differ on what AWS does with a time that has passed, so code must not rely on its firing.
        if due < self._clock.now().replace(microsecond=0):
            raise Refusal("ValidationException", "The time has passed")
        return due.timestamp()

    def _send(self, schedule: Request, due: datetime) -> None:
        target = schedule["Target"]
        context = {
            "schedule-arn": schedule["Arn"],
            "scheduled-time": f"{due:%Y-%m-%dT%H:%M:%SZ}",
            "execution-id": uuid4().hex[:16],
            "attempt-number": "1",
        }
        body = re.sub(r"<aws\.scheduler\.([a-z-]+)>", lambda found: context.get(found[1], found[0]), target["Input"])
        self._sqs.send_message({"QueueUrl": target["Arn"], "MessageBody": body, **target["SqsParameters"]})

    def _path(self, request: Request) -> str:
        group = request.get("GroupName", "default")
        if not _NAME.fullmatch(request["Name"]):
            raise Refusal("ValidationException", "A name is up to 64 letters, digits and -_.")
        if group not in self._groups:
            raise Refusal("ResourceNotFoundException", "No such group", status=404)
        return f"{group}/{request['Name']}"
