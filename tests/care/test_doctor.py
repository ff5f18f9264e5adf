import re

import pytest

from kodama.aws.keys import Folder
from kodama.llm.config import CHAT_MODEL, STRONG_MODEL
from kodama_cli.doctor.model import check_model
from kodama_cli.standins.model import error
from kodama_cli.standins.players import Platform
from tests.standins.model import out_of_credit


@pytest.fixture
def troubles(services, stack, owner_runs):
    """Sets up a healthy stack. Call it for the exit status and the ids of what doctor finds wrong."""
    pairing = re.search(r"/pair \S+", owner_runs("setup", env=services.keys()).out)[0]
    owner = Platform(services.line, stack).person(paired=False)
    owner.say(pairing)
    owner.say("/remind tomorrow 7am feed the cat")

    def examine():
        stack.restart()
        ran = owner_runs("doctor", "--json")
        wrong = [row for row in ran.rows if row["status"] in ("warn", "fail")]
        assert all(row["fix"] for row in wrong)
        return ran.status, {row["id"] for row in wrong}

    return examine


def change(secrets, **values):
    secrets.write({name: value for name, value in (secrets.read() | values).items() if value})


def dead_letter(stack):
    url = stack.app.host.environ["KODAMA_DEAD_LETTER_URL"]
    ids = {"MessageGroupId": "g", "MessageDeduplicationId": "d"}
    stack.app.host.client("sqs").send_message(QueueUrl=url, MessageBody="?", **ids)


FAILURES = {
    "model_key": lambda s, _: s.model.script(error(401, "invalid_api_key")),
    "model_credit": lambda s, _: s.model.script(out_of_credit()),
    "model_model": lambda s, _: s.model.script(error(404, "model_not_found")),
    "line_token_rejected": lambda s, _: setattr(s.line, "access_token", "reissued"),
    "line_secret": lambda s, _: setattr(s.line, "secret", "reissued"),
    "line_webhook_off": lambda s, _: setattr(s.line.account, "webhook_active", False),
    "line_webhook_failed": lambda s, _: setattr(s.line, "to_webhook", None),
    "line_quota_spent": lambda s, _: setattr(s.line, "used", 200),
    "webhook_elsewhere": lambda s, _: setattr(s.line.account, "webhook_url", "https://old.example/line"),
    "no_webhook": lambda s, _: setattr(s.discord, "endpoint_url", ""),
    "discord_token_rejected": lambda s, _: setattr(s.discord, "bot_token", "reset"),
    "discord_other_application": lambda _, stack: change(stack.webhook_secrets, DISCORD_PUBLIC_KEY="ab" * 32),
    "discord_endpoint_failed": lambda s, _: setattr(s.discord, "to_webhook", None),
    "discord_commands_stale": lambda s, _: s.discord.commands.pop(),
    "keys_missing": lambda _, stack: change(stack.webhook_secrets, DISCORD_PUBLIC_KEY=""),
    "search_key": lambda s, _: setattr(s.search, "key", "revoked"),
    "broken_edit": lambda _, stack: stack.app.bucket.put(Folder.PERSONAS.path("nimbo", "en/core.md"), b"---\n[\n---\n"),
    "dead_letters": lambda _, stack: dead_letter(stack),
    "unscheduled": lambda _, stack: stack.app.scheduler.delete_all("p"),
}
WARNINGS = {
    "model_retires": lambda s, _: s.model.models.update({STRONG_MODEL: "2026-07-01", CHAT_MODEL: "2026-07-01"}),
    "line_chat_mode": lambda s, _: setattr(s.line.account, "chat_mode", "chat"),
    "line_quota_low": lambda s, _: setattr(s.line, "used", 170),
    "discord_no_intent": lambda s, _: setattr(s.discord, "content_intent", False),
}


def test_a_stack_that_setup_made_is_healthy_in_both_languages(troubles, owner_runs):
    assert troubles() == (0, set())
    assert owner_runs("doctor").out.endswith("Everything is in order.\n")
    assert owner_runs("doctor", env={"KODAMA_LANGUAGE": "ja"}).out.endswith("問題はありません。\n")


def test_a_stack_with_no_channel_model_or_owner_is_not_in_order(owner_runs):
    ran = owner_runs("doctor", "--json")
    assert {row["id"] for row in ran.rows if row["status"] == "warn"} == {"no_channel", "no_model", "no_owner"}
    assert (ran.status, owner_runs("doctor").out.endswith("Failures: 0. Warnings: 3.\n")) == (0, True)


def test_embeddings_alone_are_not_a_model(troubles, services, app):
    embeddings = {"KODAMA_EMBEDDING_BASE_URL": f"{services.model.url}/v1"}
    change(app.secrets, OPENAI_API_KEY="", OPENAI_BASE_URL="", **embeddings)
    assert troubles() == (0, {"no_model"})


def test_a_webhook_that_may_be_another_stacks_is_not_in_order(troubles, monkeypatch):
    for platform in ("line", "discord"):
        # As for a local stack that talks to the real platform.
        monkeypatch.setattr(f"kodama_cli.doctor.{platform}.webhook_url", lambda *_: "")
    assert troubles() == (0, {"webhook_unconfirmed"})


# Mistakes are seeded together where none can hide another.
ROUNDS = [
    {*WARNINGS},
    {"model_key", "line_token_rejected", "discord_token_rejected", "search_key", "dead_letters"},
    {"model_credit", "line_secret", "line_quota_spent", "discord_other_application", "broken_edit"},
    {"model_model", "line_webhook_failed", "line_webhook_off", "discord_commands_stale", "unscheduled"},
    {"webhook_elsewhere", "no_webhook", "keys_missing"},
    {"discord_endpoint_failed"},
]


@pytest.mark.parametrize("mistakes", ROUNDS)
def test_each_mistake_is_named_with_its_fix_and_nothing_else_is(troubles, services, stack, mistakes):
    assert set().union(*ROUNDS) == {*FAILURES, *WARNINGS}
    for mistake in mistakes:
        (FAILURES | WARNINGS)[mistake](services, stack)
    assert troubles() == (int(not mistakes.isdisjoint(FAILURES)), mistakes)


def test_a_check_that_cannot_be_carried_out_does_not_stop_the_others(app, owner_runs):
    app.secrets.write({"KODAMA_MODEL_TIMEOUT": "soon"})
    ran = owner_runs("doctor", "--json")
    assert [(row["link"], row["id"]) for row in ran.rows if row["status"] == "fail"] == [("model", "bad_timeout")]
    assert (ran.status, ran.rows[-1]["link"]) == (1, "schedules")


def test_a_model_on_this_computer_is_no_use_to_a_stack_on_aws(services, app):
    app.secrets.write(services.model.environ())
    assert [finding.key for finding in check_model(app, on_aws=True)] == ["doctor.model_out_of_reach"]
