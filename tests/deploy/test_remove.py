"""`kodama remove` through real boto3 clients, against a moto server and a stand-in for CloudFormation."""

import json
from pathlib import Path

import boto3
import pytest
from botocore.client import BaseClient
from click.testing import CliRunner
from moto.core import DEFAULT_ACCOUNT_ID
from moto.s3.models import s3_backends

from kodama.people.directory import enrol
from kodama.records import FORMAT
from kodama_cli.main import cli
from tests.standins.cloudformation import CloudFormation

EVERYTHING = ("--yes", "--delete-data", "home")
KEYS = {"/kodama/home/services", "/kodama/home/webhook"}
DATA = {"home-Table-1", "home-bucket-1"}
NOTE = "/kodama/home/kept"


@pytest.fixture
def cloudformation(account, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    with CloudFormation() as stand_in:
        monkeypatch.setenv("AWS_ENDPOINT_URL_CLOUDFORMATION", stand_in.url)
        yield stand_in


@pytest.fixture
def home(cloudformation):
    """A stack with keys, a schedule, a person, and a file with an old version and a delete marker."""
    stack = cloudformation.create("home")
    enrol(stack.app, "line:U1")
    for body in (b"old", b"new"):
        stack.app.bucket.put("indexes/p", body)
    stack.app.bucket.delete("indexes/p")
    return stack


@pytest.fixture
def remove(monkeypatch):
    def run(*arguments, typing=None, stack="home", env=None):
        monkeypatch.setattr("kodama_cli.dialogs.someone_is_there", lambda: typing is not None)
        keys = "".join(f"{line}\n" for line in typing or ())
        return CliRunner().invoke(cli, ["--stack", stack, "remove", *arguments], keys, env, catch_exceptions=False)

    return run


def held():
    """The names of everything in the account."""
    return {
        *boto3.client("dynamodb").list_tables()["TableNames"],
        *(bucket["Name"] for bucket in boto3.client("s3").list_buckets()["Buckets"]),
        *(parameter["Name"] for parameter in boto3.client("ssm").describe_parameters()["Parameters"]),
        *(schedule["Name"] for schedule in boto3.client("scheduler").list_schedules()["Schedules"]),
    }


def test_with_the_name_typed_everything_goes_after_an_export_that_restores(
    cloudformation, home, remove, owner_runs, tmp_path
):
    assert held() == {*DATA, *KEYS, "home-reminder"}
    cloudformation.create("home-2")
    neighbour = {name for name in held() if "home-2" in name}
    ran = remove(typing=["", "", "y", "y", "Home", "ｈｏｍｅ"])
    assert (ran.exit_code, held(), home.status) == (0, neighbour, "DELETE_COMPLETE")
    assert (ran.output.count("not the stack's name"), "35 days" in ran.output) == (2, True)
    [export] = tmp_path.glob("home-export-*")
    assert owner_runs("restore", export).status == 0
    assert "line:U1" in owner_runs("people", "list").out
    assert "Nothing of a stack named home" in remove().output


def test_in_cloudshell_no_data_goes_until_its_one_file_is_downloaded(home, remove, owner_runs):
    before, cloudshell = held(), {"AWS_EXECUTION_ENV": "CloudShell"}
    for arguments, typing in [((*EVERYTHING, "--export", "a"), None), ((), ["y", "b", "y", "home", ""])]:
        ran = remove(*arguments, typing=typing, env=cloudshell)
        assert (ran.exit_code, "Download the file" in ran.output, held()) == (1, True, before)
    ran = remove(typing=["y", "c", "y", "home", "y"], env=cloudshell)
    bundle = Path("c/kodama-export.zip").resolve()
    assert (ran.exit_code, held(), "this computer" in ran.output) == (0, set(), False)
    assert ran.output.index(f"Download file, and paste:\n  {bundle}\n") < ran.output.index("on your own computer now")
    assert owner_runs("restore", bundle).status == 0
    assert "line:U1" in owner_runs("people", "list").out


def test_an_export_in_cloudshell_comes_with_a_zip_file_that_never_outlives_it(owner_runs):
    bundle, cloudshell = Path("backup/kodama-export.zip").resolve(), {"AWS_EXECUTION_ENV": "CloudShell"}
    assert str(bundle) in owner_runs("export", "backup", env=cloudshell).out
    assert json.loads(owner_runs("export", "backup", "--replace", "--json", env=cloudshell).out)["path"] == "backup"
    assert (owner_runs("restore", bundle).status, bundle.stat().st_mode & 0o077) == (0, 0)
    assert (owner_runs("export", "backup", "--replace").status, bundle.exists()) == (0, False)


def test_enter_keeps_the_data_which_can_be_exported_and_deleted_long_after(cloudformation, home, remove):
    ran = remove(typing=["n", "y", ""])
    assert (ran.exit_code, held()) == (0, {*DATA, NOTE})
    assert "The bucket home-bucket-1: 0.0 MB, up to $0.01 a month" in ran.output
    cloudformation.stacks.clear()  # As it does after 90 days.
    assert remove(typing=["y", "late", "home"], env={"KODAMA_LANGUAGE": "ja"}).exit_code == 0
    assert ("line:U1" in Path("late/items.jsonl").read_text(), held()) == (True, set())


def test_nothing_goes_without_consent_or_without_the_export_that_was_asked_for(home, remove):
    before = held()
    Path("used").mkdir()
    Path("used/diary.txt").write_text("mine")
    for arguments, typing, said in [
        ((), None, "no terminal"),
        (("--delete-data", "home"), None, "no terminal"),
        (("--yes", "--delete-data", "other"), None, "the stack's own name"),
        ((), ["n", ""], "Aborted"),
        ((), ["n", "y"], "Aborted"),
        ((), ["y", "used"], "not an empty folder"),
        ((*EVERYTHING, "--export", "used"), None, "not an empty folder"),
        ((*EVERYTHING, "--export", "used/diary.txt/x"), None, "Not a directory"),
    ]:
        ran = remove(*arguments, typing=typing)
        assert (ran.exit_code, said in ran.output, held(), home.status) == (1, True, before, "CREATE_COMPLETE"), said


def test_nothing_goes_if_the_export_lacks_what_a_newer_release_wrote(home, remove):
    dynamodb = boto3.client("dynamodb")
    for item in dynamodb.scan(TableName="home-Table-1")["Items"]:
        if "line:U1" in json.dumps(item):
            dynamodb.put_item(TableName="home-Table-1", Item=item | {"v": {"N": str(FORMAT + 1)}})
    ran = remove(*EVERYTHING, "--export", "backup")
    assert (ran.exit_code, "a newer Kodama" in ran.output, home.status) == (1, True, "CREATE_COMPLETE")


def test_a_table_that_cannot_be_exported_is_not_deleted_in_place_of_an_export(cloudformation, remove):
    cloudformation.create("home")
    boto3.client("s3").delete_bucket(Bucket="home-bucket-1")
    ran = remove(*EVERYTHING, "--export", "backup")
    assert (ran.exit_code, "can't be exported" in ran.output, "home-Table-1" in held()) == (1, True, True)


def test_yes_alone_keeps_the_data_and_says_what_it_costs(cloudformation, home, remove):
    boto3.client("s3").create_bucket(Bucket="sams-own")
    boto3.client("s3").put_object(Bucket="sams-own", Key="layer.zip", Body=bytes(2 << 20))
    cloudformation.add("aws-sam-cli-managed-default", "Managed Stack", outputs={"SourceBucket": "sams-own"})
    ran = remove("--yes")
    assert (ran.exit_code, held()) == (0, {*DATA, NOTE, "sams-own"})
    assert all(words in ran.output for words in ("sams-own: 2.0 MB", "The table home-Table-1", "--stack home remove"))


def test_data_left_by_sam_delete_is_found_beside_a_new_stacks(cloudformation, home, remove):
    cloudformation.delete(home)
    enrol(cloudformation.create("home").app, "line:U2")
    ran = remove(*EVERYTHING, "--export", "both")
    assert (ran.exit_code, "Earlier stacks" in ran.output, held()) == (0, True, set())
    assert all(f"line:U{n}" in Path(f"both/home-Table-{n}/items.jsonl").read_text() for n in (1, 2))


def test_what_is_not_this_kodamas_is_left_alone(cloudformation, home, remove):
    shop = cloudformation.create("shop")
    shop.description = "A shop"
    assert "not made from Kodama's template" in remove("--yes", "--delete-data", "shop", stack="shop").output
    cloudformation.delete(shop)
    remove("--yes", "--delete-data", "shop", stack="shop")
    cloudformation.add("heir", "It imported them", outputs={name[5:10]: name for name in DATA})
    assert remove(*EVERYTHING).exit_code == 0
    assert held() == {*DATA, "shop-Table-2", "shop-bucket-2"}


def test_a_stack_that_will_not_go_keeps_its_keys_and_data(home, remove):
    home.stuck_on = "Schedules"
    ran = remove(*EVERYTHING)
    assert (ran.exit_code, "DELETE_FAILED" in ran.output, "[Schedules]" in ran.output) == (1, True, True)
    assert held() >= DATA | KEYS
    home.stuck_on = ""
    assert (remove(*EVERYTHING).exit_code, held()) == (0, set())


@pytest.mark.parametrize("at", ["DeleteStack", "DeleteParameters", "DeleteTable", "DeleteObjects", "DeleteBucket"])
def test_a_run_that_is_interrupted_is_finished_by_the_next(cloudformation, home, remove, monkeypatch, at):
    call = BaseClient._make_api_call

    def interrupted(client, operation, request):
        answer = call(client, operation, request)
        if operation == at:
            raise KeyboardInterrupt
        return answer

    with monkeypatch.context() as patch:
        patch.setattr(BaseClient, "_make_api_call", interrupted)
        assert remove(*EVERYTHING).exit_code == 1
    cloudformation.stacks.clear()
    assert (remove(*EVERYTHING).exit_code, held()) == (0, set())


def test_a_bucket_of_more_than_one_page_is_emptied(home, remove):
    for number in range(1001):
        s3_backends[DEFAULT_ACCOUNT_ID]["aws"].put_object("home-bucket-1", f"album/{number}", b"")
    assert (remove(*EVERYTHING).exit_code, held()) == (0, set())


def test_the_local_stack_is_not_removed(owner_runs):
    ran = owner_runs("remove", "--yes")
    assert (ran.status, "--stack NAME" in ran.err) == (1, True)
