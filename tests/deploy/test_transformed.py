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
