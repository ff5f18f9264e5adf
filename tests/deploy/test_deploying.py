"""`kodama deploy` up to setup, with a script in SAM's place. test_one_command.py runs the real one."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from kodama.llm.config import bedrock_url
from kodama.texts import Problem, say
from kodama_cli.deploying import tools
from kodama_cli.deploying.account import SAMS_STACK
from kodama_cli.deploying.questions import likely_zone
from kodama_cli.deploying.samconfig import SamConfig
from kodama_cli.deploying.workspace import Workspace, workspace_for
from kodama_cli.local.template import ROOT
from kodama_cli.main import cli
from tests.deploy.cloudformation import CloudFormation, Stack

SAM = f"""#!{sys.executable} -S
import json, os, sys
print(json.dumps(sys.argv[1:]), file=open("sam.log", "a"))
sys.exit(os.environ.get("SAM_FAILS") == sys.argv[1])
"""
FROM_SAM = """version = 0.1
[default.global.parameters]
stack_name = "family"
[default.deploy.parameters]
s3_bucket = "mine"
region = "eu-west-2"
profile = "home"
capabilities = "CAPABILITY_IAM"
parameter_overrides = "TimeZone=\\"Europe/London\\" Architecture=\\"x86_64\\""
"""
CLOUDSHELL = {"AWS_EXECUTION_ENV": "CloudShell", "AWS_REGION": "us-east-1", "AWS_DEFAULT_REGION": "us-east-1"}
BEDROCK = bedrock_url("us-east-1")
AT_BEDROCK, ELSEWHERE = {"OPENAI_BASE_URL": BEDROCK}, {"OPENAI_API_KEY": "key"}


@dataclass
class Owner:
    clone: Path
    aws: CloudFormation
    set_ups: list = field(default_factory=list)
    keys: dict = field(default_factory=dict)
    new_keys: dict | None = None
    """What setup stores in their place."""
    menu_language: str | None = None

    def deploy(self, *arguments, typing=""):
        (self.clone / "sam.log").write_text("")
        return CliRunner().invoke(cli, ["deploy", *arguments], input=typing, catch_exceptions=False)

    def sam(self):
        """The options that each of SAM's commands was given."""
        calls = map(json.loads, (self.clone / "sam.log").read_text().splitlines())
        return {command: " ".join(options) for command, *options in calls}

    @property
    def config(self):
        return self.clone / "samconfig.toml"

    def saved(self):
        return tomllib.loads(self.config.read_text())["default"]["deploy"]["parameters"]


@pytest.fixture
def owner(tmp_path, monkeypatch):
    (tmp_path / "layers/common").mkdir(parents=True)
    (tmp_path / "layers/common/build_layer.py").write_text("def find_python(): pass")
    (tmp_path / ".venv").mkdir()
    (tmp_path / "sam").write_text(SAM)
    (tmp_path / "sam").chmod(0o700)
    monkeypatch.setenv("SAM", str(tmp_path / "sam"))
    monkeypatch.setattr("kodama_cli.commands.deploy.ROOT", tmp_path)
    monkeypatch.setattr("kodama_cli.dialogs.someone_is_there", lambda: True)
    monkeypatch.setattr("kodama_cli.target._computer_zone", lambda: "Etc/UTC")
    monkeypatch.setattr("kodama_cli.deploying.account.POLL_SECONDS", 0)
    with CloudFormation() as aws:
        monkeypatch.setenv("AWS_ENDPOINT_URL", aws.url)
        owner = Owner(tmp_path, aws)

        def open_target(_data, stack, environ):
            return SimpleNamespace(at=(stack, environ["AWS_REGION"], environ.get("AWS_PROFILE")), close=lambda: None)

        def set_up(guide, provider):
            owner.set_ups.append((*guide.target.at, guide.language, provider))
            owner.keys, owner.menu_language = owner.new_keys or owner.keys, guide.environ.get("KODAMA_LANGUAGE")
            return True

        def run(workspace, failure, *command, run=tools.run):
            run(workspace, failure, *command)
            if command[1] == "deploy":
                aws.stacks.setdefault(command[command.index("--stack-name") + 1], Stack())

        monkeypatch.setattr(tools, "run", run)
        monkeypatch.setattr("kodama_cli.target.open_target", open_target)
        monkeypatch.setattr("kodama_cli.setup.guide.Guide.stored", lambda _guide: owner.keys)
        monkeypatch.setattr("kodama_cli.deploying.steps.set_up", set_up)
        monkeypatch.setattr("kodama_cli.deploying.steps._drop_keys_pressed_meanwhile", lambda: None)
        yield owner


@pytest.mark.parametrize("language", ["ja", "en"])
def test_with_no_credentials_it_says_how_to_sign_in_before_anything_else(owner, monkeypatch, language):
    monkeypatch.setenv("KODAMA_LANGUAGE", language)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    result = owner.deploy()
    assert (result.exit_code, result.output) == (1, f"Error: {say(language, 'deploy.not_signed_in')}\n")
    assert all(advice in result.output for advice in ("CloudShell", "aws login", "make deploy"))
    assert (owner.sam(), owner.config.exists()) == ({}, False)


@pytest.mark.parametrize(
    ("arguments", "refusal", "said"),
    [
        ([], "ExpiredToken", "can't be used (ExpiredToken)"),
        (["--profile", "typo"], "", "(typo) could not be found"),
        (["--region", "To kyo"], "", '"To kyo" is not an AWS region'),
        (["--no-input"], "", "No AWS region is set"),
    ],
)
def test_what_is_wrong_with_the_sign_in_or_the_region_is_named(owner, monkeypatch, arguments, refusal, said):
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    owner.aws.refusal = refusal
    result = owner.deploy(*arguments)
    assert (result.exit_code, said in result.output, owner.sam(), owner.config.exists()) == (1, True, {}, False)


def test_three_answers_make_a_config_that_sam_can_use_by_itself(owner):
    result = owner.deploy(typing="3\n２\ntokyo\neu-west-2\n\n")
    assert ("Type 1 or 2" in result.output, '"tokyo" is not an AWS region' in result.output) == (True, True)
    assert owner.saved() == {
        "stack_name": "kodama",
        "region": "eu-west-2",
        "resolve_s3": True,
        "s3_prefix": "kodama",
        "capabilities": "CAPABILITY_IAM",
        "parameter_overrides": 'TimeZone="Europe/London" Bedrock="on"',
    }
    assert list(owner.sam()) == ["build", "deploy"]


@pytest.mark.parametrize("arguments", [["--no-input"], ["--provider", "openai"], []])
def test_bedrock_is_not_permitted_unless_it_is_chosen(owner, arguments):
    assert owner.deploy(*arguments, typing="1\n\n2\n").exit_code == 0
    assert "Bedrock" not in owner.config.read_text()


def test_stopping_at_a_question_leaves_nothing_behind(owner):
    assert say("ja", "deploy.stopped") in owner.deploy(typing="1\n").output
    assert (owner.sam(), owner.config.exists()) == ({}, False)


@pytest.mark.parametrize("step", ["build", "deploy"])
def test_after_a_failure_it_carries_on_in_the_same_language_without_asking_again(owner, monkeypatch, step):
    monkeypatch.setenv("SAM_FAILS", step)
    failed = owner.deploy(typing="1\n\n1\n")
    assert (failed.exit_code, say("ja", f"deploy.{step}_failed") in failed.output) == (1, True)
    assert (list(owner.sam())[-1], owner.set_ups) == (step, [])
    monkeypatch.delenv("SAM_FAILS")
    owner.aws.stacks["kodama"] = Stack(parameters={"Bedrock": "on"})
    assert owner.deploy().exit_code == 0
    assert owner.set_ups == [("kodama", "us-east-1", None, "ja", "bedrock")]


def test_an_upgrade_leaves_the_model_as_the_owner_has_since_set_it(owner):
    owner.aws.stacks["kodama"] = Stack(parameters={"Bedrock": "on"})
    owner.keys["OPENAI_API_KEY"] = "key"
    owner.deploy("--no-input")
    assert owner.set_ups == [("kodama", "us-east-1", None, "en", "")]


def test_a_config_from_sam_is_followed_and_left_as_it_is(owner, monkeypatch, tmp_path):
    (tmp_path / "keys").write_text("[home]\naws_access_key_id = a\naws_secret_access_key = b\n")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "keys"))
    owner.config.write_text(FROM_SAM)
    owner.aws.stacks["family"] = Stack()
    assert owner.deploy().exit_code == 0
    assert "Architecture=x86_64" in owner.sam()["build"]
    assert not [option for option in ("--resolve-s3", "--parameter-overrides") if option in owner.sam()["deploy"]]
    assert (owner.config.read_text(), owner.set_ups) == (FROM_SAM, [("family", "eu-west-2", "home", "en", "")])


def test_a_config_that_cannot_be_read_is_named_and_kept(owner):
    owner.config.write_text("stack_name = kodama")
    assert "samconfig.toml can't be read" in owner.deploy().output
    assert (owner.config.read_text(), owner.sam()) == ("stack_name = kodama", {})


def test_options_reach_sam_and_setup_follows_those_that_name_the_stack(owner):
    owner.deploy("--no-input")
    owner.aws.stacks["second"] = Stack()
    owner.deploy("--stack-name", "second", "--region=us-west-2", "--tags", "a=b", "--parameter-overrides", "Pages=off")
    assert owner.sam()["deploy"].endswith(' --tags a=b --parameter-overrides TimeZone="America/New_York" Pages=off')
    assert all(option in owner.sam()["deploy"] for option in ("--stack-name second", "--region us-west-2"))
    assert owner.set_ups[-1][:2] == ("second", "us-west-2")


def test_overrides_on_a_first_deploy_do_not_displace_the_answers(owner):
    owner.deploy("--parameter-overrides", "Pages=off", typing="1\n\n1\n")
    assert owner.sam()["deploy"].endswith('--parameter-overrides Bedrock="on" Pages=off')


def test_bedrock_can_be_chosen_later(owner):
    owner.deploy("--no-input")
    owner.aws.stacks["kodama"] = Stack(parameters={"Bedrock": "off"})
    owner.deploy("--provider", "bedrock")
    assert owner.sam()["deploy"].endswith('--parameter-overrides TimeZone="America/New_York" Bedrock="on"')
    assert owner.set_ups[-1][-1] == "bedrock"


def test_sams_own_questions_start_from_the_stacks_values_unless_the_config_has_others(owner):
    owner.deploy("--no-input")
    owner.aws.stacks["kodama"] = Stack(parameters={"Bedrock": "on", "Pages": "on", "TimeZone": "Asia/Seoul"})
    owner.deploy("--guided")
    assert owner.sam()["deploy"].endswith('--guided --parameter-overrides TimeZone="America/New_York" Bedrock="on"')


def test_bedrock_is_not_chosen_against_a_config_that_would_turn_it_off_again(owner):
    owner.config.write_text('[default.deploy.parameters]\nparameter_overrides = ["Bedrock=off"]')
    assert ("keeps Bedrock off" in owner.deploy("--provider", "bedrock").output, owner.sam()) == (True, {})


def test_a_new_clone_takes_up_the_stack_that_is_there_with_its_parameters(owner):
    parameters = {"TimeZone": "Asia/Seoul", "Pages": "on", "BlockedWords": "a b,語", "Architecture": "x86_64"}
    owner.aws.stacks["kodama"] = Stack(parameters=parameters)
    assert owner.deploy(typing="2\n\n").exit_code == 0
    assert owner.saved()["parameter_overrides"] == 'TimeZone="Asia/Seoul" BlockedWords="a b,語" Architecture="x86_64"'
    assert "Architecture=x86_64" in owner.sam()["build"]


@pytest.mark.parametrize("status", ["CREATE_COMPLETE", "ROLLBACK_COMPLETE"])
def test_something_else_that_is_named_kodama_is_left_alone(owner, status):
    owner.aws.stacks["kodama"] = Stack(status, "The shop's database")
    assert "isn't Kodama" in owner.deploy("--no-input").output
    assert (owner.sam(), owner.aws.deleted, owner.config.exists()) == ({}, [], False)


@pytest.mark.parametrize("name", ["kodama", SAMS_STACK])
@pytest.mark.parametrize(
    ("statuses", "is_deleted"),
    [
        (["CREATE_IN_PROGRESS"] * 6 + ["CREATE_COMPLETE"], False),
        (["UPDATE_ROLLBACK_IN_PROGRESS"] * 6 + ["UPDATE_ROLLBACK_COMPLETE"], False),
        (["ROLLBACK_IN_PROGRESS"] * 6 + ["ROLLBACK_COMPLETE"], True),
        (["REVIEW_IN_PROGRESS"], True),
    ],
)
def test_what_a_stopped_run_left_is_waited_for_and_deleted_only_if_it_is_empty(owner, name, statuses, is_deleted):
    owner.aws.stacks[name] = stack = Stack(statuses[0], then=statuses[1:])
    assert owner.deploy("--no-input").exit_code == 0
    assert (stack.then, owner.aws.deleted, "deploy" in owner.sam()) == ([], [name] * is_deleted, True)


def test_sam_asks_about_its_changes_only_if_the_command_line_says_so(owner):
    owner.config.write_text("[default.deploy.parameters]\nconfirm_changeset = true")
    owner.deploy()
    assert re.findall(r"\S+confirm\S+", owner.sam()["deploy"]) == ["--no-confirm-changeset"]
    owner.deploy("--confirm-changeset")
    assert re.findall(r"\S+confirm\S+", owner.sam()["deploy"])[-1] == "--confirm-changeset"


@pytest.mark.parametrize(
    ("option", "change_sets", "status", "applied"),
    [
        ("--confirm-changeset", ["UNAVAILABLE", "AVAILABLE"], 1, False),
        ("--guided", ["AVAILABLE"], 1, False),
        ("--no-execute-changeset", ["AVAILABLE"], 0, False),
        ("--confirm-changeset", ["AVAILABLE", "UNAVAILABLE"], 0, True),
    ],
)
def test_an_upgrade_that_was_not_applied_is_not_called_done(owner, option, change_sets, status, applied):
    owner.aws.stacks["kodama"] = Stack(change_sets=change_sets)
    result = owner.deploy("--no-input", option)
    assert (result.exit_code, "is on AWS" in result.output, bool(owner.set_ups)) == (status, applied, applied)
    assert ("did not apply" in result.output) != applied


def test_keys_pressed_while_installing_answer_no_question(owner, monkeypatch):
    monkeypatch.setattr("kodama_cli.deploying.steps._drop_keys_pressed_meanwhile", partial(next, _flushes()))
    result = owner.deploy(typing="\n\n\n1\neu-west-2\n2\n")
    assert (owner.saved()["region"], "Bedrock" in owner.config.read_text()) == ("eu-west-2", False)
    assert say("ja", "deploy.answers_saved", path=owner.config) in result.output


def _flushes():
    """The first takes the three Enters that were waiting."""
    yield [input() for _ in range(3)]
    yield from repeat(None)


@pytest.mark.parametrize(
    "config",
    [FROM_SAM.replace('profile = "home"', "# mine"), "# mine\n[default.global.parameters]\nregion = 'eu-west-2'"],
)
def test_a_later_destination_is_saved_and_the_rest_of_the_config_stays(owner, monkeypatch, tmp_path, config):
    (tmp_path / "keys").write_text("[work]\naws_access_key_id = a\naws_secret_access_key = b\n")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "keys"))
    owner.config.write_text(config)
    moved = owner.deploy("--stack-name", "second", "--region", "us-west-2", "--profile", "work")
    assert "--region eu-west-2 remove" in moved.output
    assert "remove" not in owner.deploy().output
    assert [it[:3] for it in owner.set_ups] == [("second", "us-west-2", "work")] * 2
    assert {line for line in config.splitlines() if not re.match("region|stack_name", line)} <= {
        *owner.config.read_text().splitlines()
    }


@pytest.mark.parametrize(
    ("options", "environ", "used"),
    [
        ([], {}, ("eu-west-2", "home", "ja")),
        ([], {"AWS_DEFAULT_REGION": "a", "AWS_PROFILE": "b", "KODAMA_LANGUAGE": "en"}, (None, "b", "en")),
        ([], {"AWS_REGION": "a", "AWS_ACCESS_KEY_ID": "b"}, ("a", None, "ja")),
        ([], CLOUDSHELL, ("eu-west-2", "home", "ja")),
        ([], CLOUDSHELL | {"AWS_REGION": "a"}, ("a", "home", "ja")),
        (["--region", "us-east-1"], CLOUDSHELL, ("us-east-1", "home", "ja")),
        (["--stack", "other"], {}, (None, None, "en")),
    ],
)
def test_other_commands_use_what_deploying_saved_for_their_stack(monkeypatch, options, environ, used):
    def open_target(_data, _stack, environ):
        raise Problem("deploy.bad_region", region=(environ.get("AWS_REGION"), environ.get("AWS_PROFILE")))

    Path("samconfig.toml").write_text(f'{FROM_SAM}[kodama]\nlanguage = "ja"')
    monkeypatch.setattr("kodama_cli.target.open_target", open_target)
    environ = {"AWS_DEFAULT_REGION": None, "AWS_ACCESS_KEY_ID": None} | environ
    result = CliRunner().invoke(cli, ["--stack", "family", *options, "people", "list"], env=environ)
    assert say(used[2], "deploy.bad_region", region=used[:2]) in result.output


def test_setup_is_told_the_language_only_if_the_owner_chose_it(owner):
    owner.deploy("--no-input")
    owner.deploy()
    assert owner.menu_language is None
    owner.config.unlink()
    for typing in ("2\nap-northeast-1\n", ""):
        owner.deploy(typing=typing)
        assert owner.menu_language == "en"


@pytest.mark.parametrize(
    ("arguments", "after_setup", "stays"),
    [
        (["--provider", "other"], ELSEWHERE, False),
        ([], ELSEWHERE, False),
        (["--provider", "other"], AT_BEDROCK, True),
        (["--provider", "other"], ELSEWHERE | {"KODAMA_SECOND_BASE_URL": BEDROCK}, True),
        (["--provider", "other"], ELSEWHERE | {"KODAMA_EMBEDDING_BASE_URL": BEDROCK}, True),
        (["--parameter-overrides", "Bedrock=on"], ELSEWHERE, True),
    ],
)
def test_bedrocks_permission_goes_once_nothing_stored_uses_it(owner, arguments, after_setup, stays):
    owner.aws.stacks["kodama"] = Stack(parameters={"Bedrock": "on", "TimeZone": "Asia/Seoul"})
    owner.keys, owner.new_keys = AT_BEDROCK, after_setup
    assert owner.deploy("--no-input", *arguments).exit_code == 0
    first = (owner.clone / "sam.log").read_text().splitlines()[1]
    assert ("off" in first, 'Bedrock="off"' in owner.sam()["deploy"]) == (False, not stays)
    assert owner.saved()["parameter_overrides"] == 'Bedrock="on" ' * stays + 'TimeZone="Asia/Seoul"'


def test_bedrock_is_not_turned_off_under_a_model_that_uses_it(owner):
    owner.aws.stacks["kodama"], owner.keys = Stack(parameters={"Bedrock": "on"}), AT_BEDROCK
    result = owner.deploy("--no-input", "--parameter-overrides", "Bedrock=off")
    assert (result.exit_code, "still uses Bedrock" in result.output, owner.sam()) == (1, True, {})


@pytest.mark.parametrize(
    ("saved", "left"),
    [
        ('"Pages=off ParameterKey=Bedrock,ParameterValue=on"', "Pages=off"),
        ('["Bedrock=on", "Pages=off"]', ["Pages=off"]),
        ('{Bedrock = "on", Pages = "off"}', {"Pages": "off"}),
    ],
)
def test_bedrock_is_taken_out_of_each_form_of_saved_overrides(owner, saved, left):
    owner.config.write_text(f"[default.deploy.parameters]\nparameter_overrides = {saved}")
    SamConfig(owner.config).forget_bedrock()
    assert owner.saved() == {"parameter_overrides": left}


def test_without_lambdas_python_it_tries_uv_and_stops_before_the_questions(owner, monkeypatch):
    (owner.clone / "layers/common/build_layer.py").write_text("def find_python(): raise SystemExit('none')")
    installed = []
    monkeypatch.setattr(Workspace, "pip_install", lambda _self, _python, *arguments: installed.append(arguments[-1]))
    assert owner.deploy().output.endswith(f"{say('en', 'deploy.no_lambda_python')}\n")
    assert (installed, owner.sam()) == (["uv"], {})


def test_an_interrupted_install_of_sam_is_done_again_and_a_finished_one_is_not(tmp_path, monkeypatch):
    attempts = []

    def pip_install(_self, _python, *arguments):
        (tmp_path / ".tools/sam/bin").mkdir(parents=True, exist_ok=True)
        (tmp_path / ".tools/sam/bin/sam").touch()
        attempts.append(arguments)
        if len(attempts) == 1:
            raise KeyboardInterrupt

    monkeypatch.setenv("SAM", str(tmp_path / "none"))
    monkeypatch.setattr(Workspace, "make_venv", lambda _self, venv: venv)
    monkeypatch.setattr(Workspace, "pip_install", pip_install)
    with pytest.raises(KeyboardInterrupt):
        tools.find_sam(Workspace(tmp_path, tmp_path), print)
    for _ in range(2):
        tools.find_sam(Workspace(tmp_path, tmp_path), print)
    assert len(attempts) == 2


@pytest.mark.parametrize(("free", "place", "outside"), [(50e9, "", False), (1e9, "", True), (50e9, "CloudShell", True)])
def test_in_cloudshell_or_a_small_home_everything_large_goes_elsewhere(tmp_path, monkeypatch, free, place, outside):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(shutil, "disk_usage", lambda _path: SimpleNamespace(free=free))
    monkeypatch.setenv("AWS_EXECUTION_ENV", place)
    workspace = workspace_for(clone := tmp_path / "home/kodama")
    assert {path.is_relative_to(clone) for path in (workspace.venv, workspace.build)} == {not outside}
    assert workspace.environ().get("PIP_CACHE_DIR", "").startswith(str(tmp_path / "kodama-")) == outside


def test_a_failed_install_shows_the_installers_reason(tmp_path, capsys):
    (python := tmp_path / "python").write_text("#!/bin/sh\necho No space left on device >&2\nexit 1\n")
    python.chmod(0o700)
    with pytest.raises(Problem, match="Installing failed"):
        Workspace(tmp_path, tmp_path).pip_install(python, "uv")
    assert "No space left on device" in capsys.readouterr().err


def test_a_temporary_folder_that_is_not_the_owners_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("AWS_EXECUTION_ENV", "CloudShell")
    monkeypatch.setattr(os, "getuid", lambda: tmp_path.stat().st_uid + 1)
    with pytest.raises(Problem, match="belongs to someone else"):
        workspace_for(tmp_path)


@pytest.mark.parametrize(
    ("working", "chosen"),
    [
        (["3", "3.11", "3.12", "3.13"], "3.13"),
        (["3.11", "3.12"], "3.12"),
        (["3", "3.11"], "3.11"),
        (["3"], "3"),
        ([], ""),
    ],
)
def test_the_newest_python_that_works_is_used(tmp_path, working, chosen):
    for version in ("3", "3.11", "3.12", "3.13"):
        python = tmp_path / f"python{version}"
        python.write_text(f'#!/bin/sh\n[ "$1" = -c ] || echo {version}\nexit {int(version not in working)}\n')
        python.chmod(0o700)
    result = subprocess.run([ROOT / "scripts/kodama"], env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert (result.stdout.strip(), result.returncode) == (chosen, int(not chosen))
    assert ("dnf install" in result.stderr) == (not chosen)


@pytest.mark.parametrize(
    ("computers", "language", "region", "zone"),
    [
        ("Europe/Madrid", "ja", "us-east-1", "Europe/Madrid"),
        ("UTC", "ja", "us-east-1", "Asia/Tokyo"),
        ("Etc/UTC", "en", "ap-southeast-2", "Australia/Sydney"),
        ("UTC", "en", "af-south-1", "UTC"),
    ],
)
def test_the_time_zone_is_guessed(computers, language, region, zone):
    assert likely_zone(computers, language, region) == zone
