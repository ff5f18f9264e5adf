"""A stand-in for CloudFormation's change sets and for STS. moto's CloudFormation can't apply SAM's transform."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from uuid import uuid4

from botocore import xform_name
from flask import request

from kodama_cli.standins.server import StandIn
from tests.standins.aws_xml import xml

ACCOUNT = "123456789012"
STACK_TYPE = "AWS::CloudFormation::Stack"


@dataclass
class Stack:
    status: str = "CREATE_COMPLETE"
    description: str = "Kodama, characters that remember you"
    parameters: dict = field(default_factory=dict)
    outputs: dict = field(default_factory=dict)
    tags: dict = field(default_factory=dict)
    then: list = field(default_factory=list)
    """The statuses that it goes through, one for each look at it."""
    events: list = field(default_factory=list)
    change_sets: list = field(default_factory=list)
    """The execution status of each, oldest first."""


class Refused(Exception):
    pass


class CloudFormation(StandIn):
    def __init__(self, execute=None):
        """`execute(name, stack, change_set)` makes the resources. A change set is the form that asked for it."""
        super().__init__()
        self.stacks = {}
        self.deleted = []
        self.refusal = ""
        """An error code for every request."""
        self._execute, self._change_sets = execute, {}
        self.flask.post("/")(self._answer)

    def _answer(self):
        action, name = request.form["Action"], request.form.get("StackName", "")
        try:
            if self.refusal:
                raise Refused(self.refusal, "Refused.")
            result = getattr(self, f"_{xform_name(action)}")(name)
        except Refused as refusal:
            error = dict(zip(("Code", "Message"), refusal.args, strict=True))
            return xml({"ErrorResponse": {"Error": error}}), 400
        return xml({f"{action}Response": {f"{action}Result": result}})

    def _stack(self, name):
        if name not in self.stacks:
            raise Refused("ValidationError", f"Stack with id {name} does not exist")
        return self.stacks[name]

    def _get_caller_identity(self, _):
        return {"Account": ACCOUNT}

    def _describe_stacks(self, name):
        stack = self._stack(name)
        described = {
            "StackName": name,
            "StackStatus": stack.status,
            "Description": stack.description,
            "Parameters": pairs(stack.parameters, "Parameter"),
            "Outputs": pairs(stack.outputs, "Output"),
            "Tags": pairs(stack.tags, ""),
        }
        stack.status = stack.then.pop(0) if stack.then else stack.status
        return {"Stacks": [{part: value for part, value in described.items() if value}]}

    def _delete_stack(self, name):
        self.deleted.append(name)
        del self.stacks[name]
        return {}

    def _get_template_summary(self, name):
        return {"Parameters": pairs(self._stack(name).parameters, "Parameter")}

    def _create_change_set(self, name):
        stack = self.stacks.setdefault(name, Stack("REVIEW_IN_PROGRESS", ""))
        if (request.form["ChangeSetType"] == "CREATE") != (stack.status == "REVIEW_IN_PROGRESS"):
            raise Refused("ValidationError", f"Stack {name} is in {stack.status} state")
        if "CAPABILITY_IAM" not in request.form.values():
            raise Refused("InsufficientCapabilitiesException", "Requires capabilities : [CAPABILITY_IAM]")
        self._change_sets[name] = request.form.to_dict()
        stack.change_sets.append("AVAILABLE")
        self._record(name)
        return {"Id": request.form["ChangeSetName"], "StackId": name}

    def _describe_change_set(self, _):
        return {"Status": "CREATE_COMPLETE", "Changes": []}

    def _list_change_sets(self, name):
        made = enumerate(self._stack(name).change_sets)
        return {"Summaries": [{"CreationTime": f"2026-06-10T03:00:{at:02}Z", "ExecutionStatus": it} for at, it in made]}

    def _execute_change_set(self, name):
        stack, change_set = self._stack(name), self._change_sets.pop(name)
        stack.change_sets.clear()
        stack.tags = listed(change_set, "Tags", "")
        stack.parameters |= listed(change_set, "Parameters", "Parameter")
        self._execute(name, stack, change_set)
        stack.status = f"{change_set['ChangeSetType']}_COMPLETE"
        self._record(name)
        return {}

    def _describe_stack_events(self, name):
        return {"StackEvents": self._stack(name).events[::-1]}

    def _record(self, name):
        ids = dict.fromkeys(("StackId", "StackName", "LogicalResourceId", "PhysicalResourceId"), name)
        when = {"EventId": uuid4(), "Timestamp": datetime.now(UTC).isoformat()}
        stack = self.stacks[name]
        stack.events.append(ids | when | {"ResourceType": STACK_TYPE, "ResourceStatus": stack.status})


def pairs(values, prefix):
    return [{f"{prefix}Key": key, f"{prefix}Value": value} for key, value in values.items()]


def listed(form, name, prefix):
    """A list of keys and values in a request. An entry that keeps its previous value has none."""
    given = [field for field in form if field.startswith(f"{name}.member.") and field.endswith(f".{prefix}Value")]
    return {form[field.removesuffix("Value") + "Key"]: form[field] for field in given}
