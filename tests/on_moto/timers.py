"""moto stores schedules and expiry times but acts on neither. This does, by the test's clock."""

from datetime import UTC, datetime
from math import inf

from moto.dynamodb.models import dynamodb_backends
from moto.scheduler.models import scheduler_backends

from kodama_cli.local.deliveries import sources_of
from kodama_cli.local.services.dynamodb import EXPIRY_LAG
from kodama_cli.local.services.expressions import is_one_off, next_time
from kodama_cli.local.services.scheduler import message_of, next_firing
from tests.on_moto.clients import client_of


class MotoTimers:
    def __init__(self, template, clock, queues):
        self._template = template
        self._clock = clock
        self._queues = queues
        [group] = template.resources("AWS::Scheduler::ScheduleGroup")
        [(self._table, table)] = template.resources("AWS::DynamoDB::Table").items()
        self._expiry = table["TimeToLiveSpecification"]["AttributeName"]
        self._schedules = scheduler_backends[template.account][template.region].schedule_groups[group].schedules
        self._due = {}
        self._timers = {
            (template.queue_of(source), timer["Schedule"], timer["Input"]): self._next(timer["Schedule"])
            for source in sources_of(template)
            for timer in template.functions[source.function].triggers("Schedule").values()
        }

    def next_due(self):
        return min([*self._timers.values(), *map(self._due_of, self._schedules.values())])

    def fire_due(self):
        now = self._clock.now().timestamp()
        for schedule in sorted(self._schedules.values(), key=lambda it: (self._due_of(it), it.name)):
            if self._due_of(schedule) <= now:
                self._fire(schedule)
        timers = [timer for timer in sorted(self._timers, key=self._timers.get) if self._timers[timer] <= now]
        for queue, expression, body in timers:
            self._timers[queue, expression, body] = self._next(expression)
            if body not in self._queues.bodies(queue):
                client_of("sqs").send_message(QueueUrl=queue, MessageBody=body)
        if timers:
            self._delete_expired_items(now - EXPIRY_LAG)

    def _due_of(self, schedule):
        if schedule not in self._due:
            made = datetime.fromtimestamp(schedule.creation_date, UTC)
            self._due[schedule] = next_firing(schedule.to_dict(), made) if schedule.state == "ENABLED" else inf
        return self._due[schedule]

    def _fire(self, schedule):
        stored = schedule.to_dict()
        self._queues.send_message(message_of(stored, self._due[schedule]))
        if not is_one_off(schedule.schedule_expression):
            self._due[schedule] = next_firing(stored, self._clock.now())
        elif schedule.action_after_completion == "DELETE":
            client_of("scheduler").delete_schedule(Name=schedule.name, GroupName=schedule.group_name)
        else:
            self._due[schedule] = inf

    def _next(self, expression):
        return next_time(expression, self._clock.now()).timestamp()

    def _delete_expired_items(self, before):
        table = dynamodb_backends[self._template.account][self._template.region].get_table(self._table)
        for item in list(table.all_items()):
            if self._expiry in item.attrs and float(item.attrs[self._expiry].value) < before:
                table.delete_item(item.hash_key, item.range_key)
