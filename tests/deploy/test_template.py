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
    allowed = {action.partition(":")[0] for role in TEMPLATE.roles.values() for action in role.grants}
    assert allowed - {"iam", "logs"} == SERVICES


def test_lambda_runs_the_versions_that_the_tests_do():
    assert pins("layers/common/requirements.txt").items() <= pins("requirements-dev.txt").items()
