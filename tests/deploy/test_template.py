"""What a first deploy, on a new account, could trip on."""

import re

import pytest

from kodama_cli.local.permissions import Need
from kodama_cli.local.template import ROOT, Template, read_template
from layers.common.build_layer import SERVICES

TEMPLATE = Template({})
RESOURCES = read_template()["Resources"]
QUEUE = TEMPLATE.resources("AWS::SQS::Queue")["queue"]
REPLY = TEMPLATE.functions["reply"]
NEW_ACCOUNT_CONCURRENCY = 10


def pins(path):
    return dict(re.findall(r"^([\w.-]+)==(\S+)", (ROOT / path).read_text(), re.MULTILINE))


def test_a_message_stays_hidden_for_six_of_replys_timeouts():
    assert QUEUE["VisibilityTimeout"] >= 6 * REPLY.timeout


def test_reply_knows_which_delivery_is_the_last():
    assert int(REPLY.variables["KODAMA_MAX_RECEIVES"]) == QUEUE["RedrivePolicy"]["maxReceiveCount"]


def test_scheduler_can_send_to_the_queue_and_its_role_can_be_passed():
    role, queue = REPLY.variables["KODAMA_SCHEDULER_ROLE"], REPLY.variables["KODAMA_QUEUE_ARN"]
    assert QUEUE["ContentBasedDeduplication"]
    assert TEMPLATE.roles[role].grants == {"sqs:SendMessage": [queue]}
    passers = {
        name for name, function in TEMPLATE.functions.items() if function.role.allows(Need("iam:PassRole", role))
    }
    assert passers == {"reply", "summarize", "web"}


def test_a_new_account_has_room_left_for_the_webhook():
    replies = int(REPLY.triggers("SQS")["Messages"]["ScalingConfig"]["MaximumConcurrency"])
    jobs = [function for function in TEMPLATE.functions.values() if function.triggers("Schedule")]
    workers = sum(int(function.variables["KODAMA_JOB_CONCURRENCY"]) for function in jobs)
    assert replies + workers <= NEW_ACCOUNT_CONCURRENCY - 2
    assert all(function.timeout <= 900 for function in TEMPLATE.functions.values())


@pytest.mark.parametrize("word", ["ReservedConcurrent", "ProvisionedConcurrency", "SnapStart", "VpcConfig", "AWS::KMS"])
def test_nothing_is_reserved_or_billed_while_idle(word):
    assert word not in str(read_template())


def test_no_role_has_a_wildcard_action_or_a_needless_wildcard_resource():
    grants = [grant for role in TEMPLATE.roles.values() for grant in role.grants.items()]
    assert not [action for action, _ in grants if "*" in action]
    assert {action for action, resources in grants if "*" in resources} == {
        "polly:SynthesizeSpeech",
        "scheduler:ListSchedules",
    }


@pytest.mark.parametrize("name", ["Table", "Bucket"])
def test_data_outlives_the_stack(name):
    assert (RESOURCES[name]["DeletionPolicy"], RESOURCES[name]["UpdateReplacePolicy"]) == (
        "RetainExceptOnCreate",
        "Retain",
    )


def test_every_question_of_a_guided_deploy_has_a_default_and_none_asks_for_a_secret():
    for name, parameter in read_template()["Parameters"].items():
        assert re.fullmatch(parameter.get("AllowedPattern", ".*"), str(parameter["Default"]))
        assert not re.search("Key|Secret|Token$", name)


def test_the_layer_keeps_botocores_model_of_every_service_that_a_role_allows():
    roles = Template({"Bedrock": "on"}).roles.values()
    allowed = {action.partition(":")[0] for role in roles for action in role.grants}
    assert allowed - {"iam", "logs"} == {service.removesuffix("-runtime") for service in SERVICES}


def test_lambda_runs_the_versions_that_the_tests_do():
    assert pins("layers/common/requirements.txt").items() <= pins("requirements-dev.txt").items()
    assert pins("functions/web/requirements.txt").items() <= pins("requirements-dev.txt").items()


def test_the_pages_libraries_stay_out_of_the_layer():
    web = pins("functions/web/requirements.txt").keys()
    assert {"apig-wsgi", "flask", "jinja2", "markdown-it-py"} <= web
    assert not web & pins("layers/common/requirements.txt").keys()


def routes_of(function):
    return {f"{route['Method']} {route['Path']}" for route in function.triggers("HttpApi").values()}


def test_the_pages_are_alone_under_the_default_throttle_and_never_named_in_the_settings():
    """A route that is named there can't be removed: API Gateway keeps its settings, and then refuses to update."""
    api = TEMPLATE.resources("AWS::Serverless::HttpApi")["api"]
    assert routes_of(TEMPLATE.functions["web"]) == {"ANY /web/{proxy+}"}
    others = {key for name, function in TEMPLATE.functions.items() if name != "web" for key in routes_of(function)}
    assert api["RouteSettings"].keys() == others
    assert api["DefaultRouteSettings"]["ThrottlingBurstLimit"] <= NEW_ACCOUNT_CONCURRENCY - 4


def test_turning_the_pages_off_removes_their_function_role_and_outputs_and_nothing_else():
    assert read_template()["Parameters"]["Pages"]["AllowedValues"] == ["on", "off"]
    off = Template({"Pages": "off"})
    assert TEMPLATE.functions.keys() - off.functions.keys() == {"web"}
    assert [TEMPLATE.roles[arn] for arn in TEMPLATE.roles.keys() - off.roles.keys()] == [TEMPLATE.functions["web"].role]
    assert TEMPLATE.outputs.keys() - off.outputs.keys() == {"PagesUrl", "WebFunction"}


def test_the_alarm_is_paid_for_only_when_it_has_someone_to_write_to():
    assert not TEMPLATE.resources("AWS::CloudWatch::Alarm")
    [alarm] = Template({"AlarmEmail": "owner@example.com"}).resources("AWS::CloudWatch::Alarm").values()
    assert len(alarm["AlarmActions"]) == 1


def test_the_pages_role_can_neither_speak_nor_take_from_a_queue():
    grants = TEMPLATE.functions["web"].role.grants
    assert [action for action in grants if action.startswith(("polly:", "sqs:"))] == ["sqs:SendMessage"]
