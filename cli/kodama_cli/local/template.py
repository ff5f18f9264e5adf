"""template.yaml, with its references resolved as CloudFormation would."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from kodama.settings import SERVICE_SECRETS, WEBHOOK_SECRETS
from kodama_cli.local.permissions import Role

REGION = "local"
ACCOUNT = "000000000000"

_HERE = Path(__file__).resolve().parent
# A wheel carries the template and the handlers in shipped/; a checkout has them at its root.
ROOT = _HERE / "shipped" if (_HERE / "shipped").is_dir() else _HERE.parents[2]

_ARNS = {
    "AWS::DynamoDB::Table": "arn:aws:dynamodb:{where}:table/{name}",
    "AWS::IAM::Role": "arn:aws:iam::{account}:role/{name}",
    "AWS::Logs::LogGroup": "arn:aws:logs:{where}:log-group:{name}:*",
    "AWS::S3::Bucket": "arn:aws:s3:::{name}",
    "AWS::SQS::Queue": "arn:aws:sqs:{where}:{name}",
}


@dataclass(frozen=True)
class Function:
    name: str
    source: Path
    entry: str
    timeout: int
    memory: int
    retries: int
    variables: Mapping[str, str]
    role: Role
    events: Mapping[str, Mapping[str, Any]]

    def triggers(self, kind: str) -> dict[str, Mapping[str, Any]]:
        return {name: event["Properties"] for name, event in self.events.items() if event["Type"] == kind}


class Template:
    stack_name = "local"
    region = REGION
    account = ACCOUNT

    def __init__(self, parameters: Mapping[str, str]) -> None:
        self._document = read_template()
        self.where = f"{self.region}:{self.account}"
        self._values = {
            **{name: str(parameter["Default"]) for name, parameter in self._document["Parameters"].items()},
            **parameters,
            "AWS::AccountId": self.account,
            "AWS::NoValue": "",
            "AWS::Partition": "aws",
            "AWS::Region": self.region,
            "AWS::StackName": self.stack_name,
            "AWS::URLSuffix": "invalid",
        }
        self.roles = {self._attribute(name, "Arn"): self._role(name) for name in self._names("AWS::IAM::Role")}
        self.functions = {name.lower(): self._function(name) for name in self._names("AWS::Serverless::Function")}
        self.outputs = {name: str(self.resolve(output["Value"])) for name, output in self._present("Outputs").items()}

    def resources(self, kind: str) -> dict[str, dict[str, Any]]:
        """The properties of each resource of this type, by the name that it has locally."""
        return {self.physical_name(name): self._properties(name) for name in self._names(kind)}

    def physical_name(self, name: str) -> str:
        return name.lower()

    def secrets_from(self, environ: Mapping[str, str]) -> dict[str, dict[str, str]]:
        """The keys in the environment, by the SSM parameter that would hold them."""
        return {
            self.functions[function].variables["KODAMA_SECRETS"]: {n: environ[n] for n in names if environ.get(n)}
            for function, names in (("webhook", WEBHOOK_SECRETS), ("reply", SERVICE_SECRETS))
        }

    def resolve(self, value: Any) -> Any:
        match value:
            case {"Ref": name}:
                return self._reference(name)
            case {"Fn::GetAtt": [name, attribute]}:
                return self._attribute(name, attribute)
            case {"Fn::Sub": str(text)}:
                return re.sub(r"\$\{(.+?)\}", lambda found: self._substitute(found[1]), text)
            case {"Fn::Equals": [left, right]}:
                return self.resolve(left) == self.resolve(right)
            case {"Fn::Not": [condition]}:
                return not self.resolve(condition)
            case {"Fn::If": [condition, then, otherwise]}:
                return self.resolve(then if self.resolve(self._document["Conditions"][condition]) else otherwise)
            case dict():
                return {name: self.resolve(part) for name, part in value.items()}
            case list():
                return [self.resolve(part) for part in value]
        return value

    def _substitute(self, name: str) -> str:
        return self._attribute(*name.split(".")) if "." in name else self._reference(name)

    def _reference(self, name: str) -> str:
        if name in self._values:
            return self._values[name]
        if self._document["Resources"][name]["Type"] == "AWS::SQS::Queue":
            return f"https://sqs.{self.region}.invalid/{self.account}/{self.physical_name(name)}"
        return self.physical_name(name)

    def _attribute(self, name: str, attribute: str) -> str:
        pattern = _ARNS[self._document["Resources"][name]["Type"]] if attribute == "Arn" else "{name}"
        return pattern.format(where=self.where, account=self.account, name=self.physical_name(name))

    def _names(self, kind: str) -> list[str]:
        return [name for name, resource in self._present("Resources").items() if resource["Type"] == kind]

    def _present(self, section: str) -> dict[str, Any]:
        """The entries that have no condition, or one that holds."""
        holds = {None: True, **self.resolve(self._document["Conditions"])}
        return {name: entry for name, entry in self._document[section].items() if holds[entry.get("Condition")]}

    def _properties(self, name: str) -> dict[str, Any]:
        return dict(self.resolve(self._document["Resources"][name].get("Properties", {})))

    def _role(self, name: str) -> Role:
        role = self._document["Resources"][name]["Properties"]
        managed = self.resources("AWS::IAM::ManagedPolicy")
        shared = [managed[policy] for policy in self.resolve(role.get("ManagedPolicyArns", [])) if policy]
        policies = [*shared, *self.resolve(role.get("Policies", []))]
        return Role([statement for policy in policies for statement in policy["PolicyDocument"]["Statement"]])

    def _function(self, name: str) -> Function:
        shared, own = self.resolve(self._document["Globals"]["Function"]), self._properties(name)
        properties = shared | own
        module, entry = properties["Handler"].split(".")
        return Function(
            name=name.lower(),
            source=ROOT / properties["CodeUri"] / f"{module}.py",
            entry=entry,
            timeout=properties["Timeout"],
            memory=properties["MemorySize"],
            retries=properties.get("EventInvokeConfig", {}).get("MaximumRetryAttempts", 2),
            variables=shared["Environment"]["Variables"] | properties["Environment"]["Variables"],
            role=self.roles[properties["Role"]],
            events=properties["Events"],
        )


def parameters_from(environ: Mapping[str, str]) -> dict[str, str]:
    """Locally, a parameter is set through the variable that the template gives it to."""
    variables = read_template()["Globals"]["Function"]["Environment"]["Variables"]
    return {
        value["Ref"]: environ[name]
        for name, value in variables.items()
        if environ.get(name) and isinstance(value, dict) and value.get("Ref") in read_template()["Parameters"]
    }


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Reads `!Ref X` as `{"Ref": "X"}`, and so on."""

    def construct_intrinsic(self, name: str, node: yaml.Node) -> dict[str, Any]:
        scalar = isinstance(node, yaml.ScalarNode)
        value = self.construct_scalar(node) if scalar else self.construct_sequence(node, deep=True)
        if name == "GetAtt" and scalar:
            value = value.split(".")
        return {name if name == "Ref" else f"Fn::{name}": value}


_Loader.add_multi_constructor("!", _Loader.construct_intrinsic)


@cache
def read_template() -> Mapping[str, Any]:
    return dict(yaml.load((ROOT / "template.yaml").read_text("utf-8"), _Loader))
