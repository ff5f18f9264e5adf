"""The local stack checks each call against the roles that it reads from template.yaml. These are the roles on AWS."""

import json
import re
import subprocess
from graphlib import TopologicalSorter

import pytest

from kodama_cli.local.template import ROOT, Template, read_template

pytestmark = pytest.mark.artifacts


def of_type(template, prefix):
    return {name: one["Properties"] for name, one in template["Resources"].items() if one["Type"].startswith(prefix)}


def test_sam_validates_and_lints_the_template(sam):
    subprocess.run([sam, "validate", "--lint", "--template", ROOT / "template.yaml"], check=True)


def test_the_transform_adds_no_role_and_changes_none(transformed):
    assert of_type(transformed, "AWS::IAM::") == of_type(read_template(), "AWS::IAM::")


def test_each_function_has_the_role_and_variables_that_it_has_locally(transformed):
    local = Template({})
    functions = of_type(transformed, "AWS::Lambda::Function")
    assert {name.lower() for name in functions} == local.functions.keys()
    for name, properties in functions.items():
        function = local.functions[name.lower()]
        assert local.roles[local.resolve(properties["Role"])] is function.role
        assert local.resolve(properties["Environment"]["Variables"]) == function.variables


def test_no_resource_depends_on_itself(transformed):
    resources = transformed["Resources"]
    reference = re.compile(r'"Ref": "(\w+)"|"Fn::GetAtt": \[?"(\w+)|\$\{(\w+)[.}]|"DependsOn": \[?"(\w+)')
    graph = {
        name: {"".join(found) for found in reference.findall(json.dumps(resource))} & resources.keys()
        for name, resource in resources.items()
    }
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("Webhook") < order.index("Api") < order.index("Reply")
    assert order.index("Web") < order.index("Api")


def deployed_with(transformed, pages):
    """The resources that CloudFormation would make, once it has settled the conditions."""
    holds, nothing = (
        {"HasPages": pages, "HasAlarmEmail": False, "HasBedrock": False, None: True},
        {"Ref": "AWS::NoValue"},
    )

    def settled(value):
        match value:
            case {"Fn::If": [condition, then, otherwise]}:
                return settled(then if holds[condition] else otherwise)
            case dict():
                return {name: it for name, part in value.items() if (it := settled(part)) != nothing}
        return value

    return {name: settled(one) for name, one in transformed["Resources"].items() if holds[one.get("Condition")]}


def test_with_the_pages_off_nothing_of_them_is_left_or_referred_to(transformed):
    on, off = deployed_with(transformed, True), deployed_with(transformed, False)
    assert on.keys() - off.keys() == {"Web", "WebRole", "WebPagesPermission"}
    assert "/web/{proxy+}" in on["Api"]["Properties"]["Body"]["paths"]
    assert not re.search(r"\bWeb(Role)?\b|/web/", json.dumps(off))


def test_switching_the_pages_leaves_the_stage_alone_and_its_settings_name_only_routes_that_stay(transformed):
    on, off = deployed_with(transformed, True), deployed_with(transformed, False)
    stage, paths = off["ApiApiGatewayDefaultStage"], off["Api"]["Properties"]["Body"]["paths"]
    assert stage == on["ApiApiGatewayDefaultStage"]
    routes = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    assert stage["Properties"]["RouteSettings"].keys() == routes


def test_the_api_may_call_the_web_function_for_any_path_below_its_own(transformed):
    """SAM makes a wildcard of a greedy parameter only if it is named proxy."""
    source = transformed["Resources"]["WebPagesPermission"]["Properties"]["SourceArn"]
    assert source["Fn::Sub"][0].endswith("/*/web/*")
