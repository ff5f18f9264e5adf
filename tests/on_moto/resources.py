"""Creates the template's resources in moto, as CloudFormation would."""

import json

from moto.core import DEFAULT_ACCOUNT_ID

from kodama_cli.local.deliveries import sources_of
from kodama_cli.local.template import Template, parameters_from, read_template
from tests.on_moto.clients import REGION


class MotoTemplate(Template):
    """The stacks of one test share an account, so all but the first have a number in their names."""

    region = REGION
    account = DEFAULT_ACCOUNT_ID

    def __init__(self, environ, number):
        self._suffix = str(number or "")
        self.stack_name += self._suffix
        super().__init__(parameters_from(environ))

    def physical_name(self, name):
        is_fifo = read_template()["Resources"][name].get("Properties", {}).get("FifoQueue")
        return name.lower() + self._suffix + (".fifo" if is_fifo else "")

    def queue_of(self, source):
        """Lambda keeps a function's events in a queue of its own. Here that is a standard SQS queue."""
        return source.queue if source.arn else f"{source.function}-events{self._suffix}"


def create_resources(template, environ, client_of):
    for name, table in template.resources("AWS::DynamoDB::Table").items():
        shape = {part: table[part] for part in ("BillingMode", "AttributeDefinitions", "KeySchema")}
        client_of("dynamodb").create_table(TableName=name, **shape)
    for name, bucket in template.resources("AWS::S3::Bucket").items():
        client_of("s3").create_bucket(Bucket=name)
        client_of("s3").put_bucket_versioning(Bucket=name, VersioningConfiguration=bucket["VersioningConfiguration"])
    # A dead-letter queue must exist before the queue that names it.
    for name, queue in sorted(template.resources("AWS::SQS::Queue").items(), key=lambda it: "RedrivePolicy" in it[1]):
        client_of("sqs").create_queue(QueueName=name, Attributes={key: json.dumps(queue[key]) for key in queue})
    for name in template.resources("AWS::Scheduler::ScheduleGroup"):
        client_of("scheduler").create_schedule_group(Name=name)
    for name, values in template.secrets_from(environ).items():
        if values:
            client_of("ssm").put_parameter(Name=name, Value=json.dumps(values), Type="SecureString")
    for source in sources_of(template):
        if not source.arn:
            _create_rules(client_of, template, template.functions[source.function], template.queue_of(source))


def _create_rules(client_of, template, function, queue):
    client_of("sqs").create_queue(QueueName=queue)
    target = {"Id": function.name, "Arn": f"arn:aws:sqs:{template.where}:{queue}"}
    for name, rule in function.triggers("EventBridgeRule").items():
        client_of("events").put_rule(Name=f"{queue}-{name}", EventPattern=json.dumps(rule["Pattern"]))
        client_of("events").put_targets(Rule=f"{queue}-{name}", Targets=[target])
