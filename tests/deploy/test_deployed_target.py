"""`--stack NAME`, against a stand-in for CloudFormation and Lambda."""

import pytest
from flask import request

from kodama.texts import Problem
from kodama_cli.local.template import Template
from kodama_cli.standins.server import StandIn
from kodama_cli.target import open_target
from tests.standins.scripted import Recorded

TEMPLATE = Template({"Language": "en"})


class ControlPlane(Recorded, StandIn):
    def __init__(self):
        super().__init__()
        self.stacks = {"kodama": TEMPLATE.outputs, "half-made": {}}
        self.flask.post("/")(self._describe_stacks)
        self.flask.get("/2015-03-31/functions/<name>/configuration")(self._configuration)
        self.flask.post("/2015-03-31/functions/<name>/invocations")(self._invoke)

    def _describe_stacks(self):
        name = request.form["StackName"]
        if name not in self.stacks:
            code = "ExpiredToken" if name == "signed-out" else "ValidationError"
            return f"<ErrorResponse><Error><Code>{code}</Code></Error></ErrorResponse>", 400
        outputs = "".join(
            f"<member><OutputKey>{key}</OutputKey><OutputValue>{value}</OutputValue></member>"
            for key, value in self.stacks[name].items()
        )
        stack = f"<member><StackStatus>CREATE_COMPLETE</StackStatus><Outputs>{outputs}</Outputs></member>"
        return f"<Response><DescribeStacksResult><Stacks>{stack}</Stacks></DescribeStacksResult></Response>"

    def _configuration(self, name):
        return {"Environment": {"Variables": TEMPLATE.functions[name].variables}}

    def _invoke(self, name):
        if name == "research":
            return {"errorType": "KeyError"}, 200, {"X-Amz-Function-Error": "Unhandled"}
        return {"ran": request.get_json(force=True)}


@pytest.fixture(autouse=True)
def _control_plane(monkeypatch):
    with ControlPlane() as plane:
        monkeypatch.setenv("AWS_ENDPOINT_URL", plane.url)
        yield


def test_a_deployed_stack_is_seen_through_its_functions_variables():
    target = open_target(None, "kodama", {})
    assert target.local is None
    assert target.app.host.environ == TEMPLATE.functions["reply"].variables
    assert target.outputs["LineWebhookUrl"].endswith("/line")
    assert target.invoke("summarize", {"job": "daily"}) == {"ran": {"job": "daily"}}
    with pytest.raises(Problem, match="research function failed with KeyError"):
        target.invoke("research", {})


@pytest.mark.parametrize(
    ("name", "environ", "unset", "problem"),
    [
        ("typo", {"AWS_REGION": "eu-west-2"}, [], "no stack named typo in eu-west-2"),
        ("half-made", {}, [], "has no Kodama functions"),
        ("signed-out", {}, [], "ExpiredToken"),
        ("kodama", {"AWS_PROFILE": "missing"}, [], "missing"),
        ("kodama", {}, ["AWS_DEFAULT_REGION"], "No AWS region"),
        ("kodama", {}, ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "No AWS credentials"),
    ],
)
def test_what_is_in_the_way_is_named(monkeypatch, name, environ, unset, problem):
    for variable in unset:
        monkeypatch.delenv(variable)
    with pytest.raises(Problem, match=problem):
        open_target(None, name, environ)
