"""CloudFormation as `kodama remove` sees it, with its resources on a moto server.

moto's own knows neither schedule groups nor RetainExceptOnCreate, and would delete the table and the bucket.
"""

from dataclasses import dataclass, field
from itertools import count

import boto3
from flask import request

from kodama.host import Host
from kodama.runtime.wiring import app_on
from kodama_cli.local.template import read_template
from kodama_cli.standins.server import StandIn
from tests.standins.aws_xml import xml

TEMPLATE = read_template()


@dataclass
class Stack:
    name: str
    id: str
    description: str
    outputs: dict
    resources: dict = field(default_factory=dict)
    status: str = "CREATE_COMPLETE"
    stuck_on: str = ""
    """A resource that can't be deleted."""
    app: object = None

    def summary(self):
        return {
            "StackName": self.name,
            "StackId": self.id,
            "StackStatus": self.status,
            "StackStatusReason": f"The following resource(s) failed to delete: [{self.stuck_on}]."
            * bool(self.stuck_on),
        }


class CloudFormation(StandIn):
    def __init__(self):
        super().__init__()
        self.stacks = []
        self._serial = count(1)
        self._session = boto3.Session()
        self.flask.post("/")(self._answer)

    def add(self, name, description, outputs):
        stack_id = f"arn:aws:cloudformation:us-east-1:123456789012:stack/{name}/{len(self.stacks)}"
        self.stacks.append(stack := Stack(name, stack_id, description, outputs))
        return stack

    def create(self, name):
        """A Kodama after setup, with one reminder."""
        number, client = next(self._serial), self._session.client
        table, bucket, group = f"{name}-Table-{number}", f"{name}-bucket-{number}", f"{name}-Schedules-{number}"
        stack = self.add(name, TEMPLATE["Description"], {"TableName": table, "BucketName": bucket})
        stack.resources = {"Table": table, "Bucket": bucket, "Schedules": group}
        layout = TEMPLATE["Resources"]["Table"]["Properties"]
        keys = {part: layout[part] for part in ("BillingMode", "AttributeDefinitions", "KeySchema")}
        client("dynamodb").create_table(TableName=table, **keys)
        s3, scheduler, ssm = map(client, ("s3", "scheduler", "ssm"))
        s3.create_bucket(Bucket=bucket)
        s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
        scheduler.create_schedule_group(Name=group)
        scheduler.create_schedule(
            Name=f"{name}-reminder",
            GroupName=group,
            ScheduleExpression="at(2099-01-01T00:00:00)",
            FlexibleTimeWindow={"Mode": "OFF"},
            Target={"Arn": "queue", "RoleArn": "role"},
        )
        for kind in ("webhook", "services"):
            ssm.put_parameter(
                Name=(secrets := f"/kodama/{name}/{kind}"), Value="{}", Type="SecureString", Overwrite=True
            )
        variables = {"KODAMA_TABLE": table, "KODAMA_BUCKET": bucket, "KODAMA_SECRETS": secrets, "KODAMA_QUEUE_URL": ""}
        stack.app = app_on(Host(variables, client))
        return stack

    def delete(self, stack):
        stack.status = "DELETE_FAILED" if stack.stuck_on else "DELETE_COMPLETE"
        if not stack.stuck_on:
            assert all(
                TEMPLATE["Resources"][kept]["DeletionPolicy"].startswith("Retain") for kept in ("Table", "Bucket")
            )
            self._session.client("scheduler").delete_schedule_group(Name=stack.resources["Schedules"])

    def _answer(self):
        action, wanted = request.form["Action"], request.form.get("StackName")
        # A deleted stack answers only to its id.
        live = [stack for stack in self.stacks if stack.status != "DELETE_COMPLETE"]
        found = [stack for stack in self.stacks if stack.id == wanted or (stack.name == wanted and stack in live)]
        if wanted and not found:
            return "<ErrorResponse><Error><Code>ValidationError</Code></Error></ErrorResponse>", 400
        match action:
            case "DescribeStacks":
                result = {"Stacks": [_described(stack) for stack in found or live]}
            case "ListStacks":
                result = {"StackSummaries": [s.summary() | {"TemplateDescription": s.description} for s in self.stacks]}
            case "ListStackResources":
                names = found[0].resources.items()
                result = {
                    "StackResourceSummaries": [{"LogicalResourceId": a, "PhysicalResourceId": b} for a, b in names]
                }
            case "DeleteStack":
                self.delete(found[0])
                result = {}
        return xml({"Response": {f"{action}Result": result}})


def _described(stack):
    outputs = [{"OutputKey": key, "OutputValue": value} for key, value in stack.outputs.items()]
    return stack.summary() | {"Description": stack.description, "Outputs": outputs}
