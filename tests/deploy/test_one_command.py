"""`make deploy` in a clean home, with only Python, git and make, as far as a paired first reply.

Real: make, pip, the command, SAM's build and deploy, setup, and the uploaded code under AWS's runtime client.
moto: S3, which SAM uploads to, DynamoDB, SQS, SSM and the functions' settings.
Stood in for: CloudFormation and STS, API Gateway, the queue's trigger, LINE and the models. The uploaded libraries
are for arm64, so the functions borrow those of a build for this computer. No role is enforced, and no disk quota:
the home's size is watched instead.
"""

import io
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from zipfile import ZipFile

import boto3
import pytest
import yaml

from kodama.clock import SystemClock
from kodama.llm.config import CHAT_MODEL
from kodama.texts import say
from kodama_cli.deploying.account import SAMS_STACK
from kodama_cli.local import gateway
from kodama_cli.local.deliveries import to_record
from kodama_cli.local.template import ROOT, Template
from kodama_cli.standins.bedrock import BedrockStandIn
from layers.common.build_layer import find_python
from tests.deploy import home, runtime
from tests.deploy.cloudformation import CloudFormation
from tests.deploy.terminal import on_a_terminal
from tests.deploy.test_layer import ELF_AARCH64
from tests.standins.line import FullLine
from tests.standins.model import FullModel

pytestmark = pytest.mark.artifacts

REGION = "ap-northeast-1"
# CloudShell's home holds 1 GB, of which the owner may have used most.
HOME_LIMIT = 100_000_000
PROMPT = r": \Z"
TO_REACH_PACKAGES = re.compile(r"PIP_|SSL_|REQUESTS_CA|(?i:\w+_proxy)")


class Shell:
    """A new CloudShell: a home with a clone in it, a temporary folder, and a few programs."""

    def __init__(self, folder):
        self.home, self.temporary, self.programs = (folder / name for name in ("home", "tmp", "bin"))
        self.clone = self.home / "kodama"
        ignored = [line.strip("/") for line in (ROOT / ".gitignore").read_text().split()]
        shutil.copytree(ROOT, self.clone, ignore=shutil.ignore_patterns(".git", *ignored))
        self.temporary.mkdir()
        self.programs.mkdir()
        python = subprocess.check_output([find_python(), "-c", "import sys; print(sys.executable)"], text=True)
        self.install("python3.13", python.strip())
        for name in ("git", "make"):
            self.install(name, shutil.which(name))
        self.environ = {name: value for name, value in os.environ.items() if TO_REACH_PACKAGES.match(name)} | {
            "HOME": str(self.home),
            "TMPDIR": str(self.temporary),
            "PATH": str(self.programs),
            "LANG": "C.UTF-8",
            "AWS_EXECUTION_ENV": "CloudShell",
            "AWS_EC2_METADATA_DISABLED": "true",
            "TZ": "UTC",
        }
        self.peak = 0

    def install(self, name, program):
        (self.programs / name).symlink_to(Path(program).resolve())

    def make_deploy(self):
        return on_a_terminal(["make", "deploy"], self.clone, self.environ)

    def installed(self, pattern):
        return [path.name for path in self.temporary.glob(f"kodama-*/{pattern}")]

    def watch_home(self, done):
        while not done.wait(1):
            with suppress(FileNotFoundError):
                self.peak = max(self.peak, sum(path.lstat().st_blocks * 512 for path in self.home.rglob("*")))


class Cloud:
    """Turns what SAM has uploaded into resources on moto, and runs the uploaded functions."""

    def __init__(self, folder, libraries):
        self._folder, self._libraries = folder, libraries
        self.cloudformation = CloudFormation(self._execute)

    def environ(self):
        services = {f"AWS_ENDPOINT_URL_{name}": self.cloudformation.url for name in ("CLOUDFORMATION", "STS")}
        names = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_ENDPOINT_URL", "AWS_EC2_METADATA_DISABLED")
        return (
            {name: os.environ[name] for name in names} | services | {"AWS_REGION": REGION, "AWS_DEFAULT_REGION": REGION}
        )

    def request(self, method, path, headers, body):
        route = gateway.find_route(self._template, method, path)
        return gateway.to_response(
            self._invoke("webhook", gateway.to_event(route, path, headers, body, SystemClock().now()))
        )

    def drain(self):
        sqs, queue = boto3.client("sqs"), {"QueueUrl": self._variables["reply"]["KODAMA_QUEUE_URL"]}
        while messages := sqs.receive_message(**queue, AttributeNames=["All"]).get("Messages"):
            record = to_record(messages[0], f"arn:aws:sqs:{REGION}:123456789012:queue.fifo")
            assert self._invoke("reply", {"Records": [record]}) == {"batchItemFailures": []}
            sqs.delete_message(**queue, ReceiptHandle=messages[0]["ReceiptHandle"])

    def _execute(self, name, stack, change_set):
        if name == SAMS_STACK:
            boto3.client("s3").create_bucket(Bucket="sams", CreateBucketConfiguration={"LocationConstraint": REGION})
            stack.outputs = {"SourceBucket": "sams"}
            return
        uploaded = yaml.safe_load(download(change_set["TemplateURL"].partition("/sams/")[2]))
        stack.description = uploaded["Description"]
        stack.parameters = {key: str(it["Default"]) for key, it in uploaded["Parameters"].items()} | stack.parameters
        properties = {key: resource.get("Properties") for key, resource in uploaded["Resources"].items()}
        for function in ("webhook", "reply"):
            unzip(properties[function.title()]["CodeUri"]).extractall(self._folder / function)
        self.layer = unzip(properties["Common"]["ContentUri"])
        self.layer.extractall(self._folder, [it for it in self.layer.namelist() if it.startswith("python/kodama/")])
        self._template = Template(stack.parameters)
        self._variables = home.deploy(self._template)
        stack.outputs = self._template.outputs

    def _invoke(self, name, event):
        path, variables = [self._folder / "python", *self._libraries], self._variables[name] | self.environ()
        return runtime.invoke(find_python(), path, self._folder / name, f"{name}.handler", variables, event)


def download(key):
    return boto3.client("s3").get_object(Bucket="sams", Key=key)["Body"].read()


def unzip(address):
    return ZipFile(io.BytesIO(download(urlsplit(address).path[1:])))


@pytest.fixture
def shell(tmp_path):
    shell, done = Shell(tmp_path / "shell"), threading.Event()
    (watcher := threading.Thread(target=shell.watch_home, args=[done])).start()
    yield shell
    done.set()
    watcher.join()
    shutil.rmtree(tmp_path / "shell")


@pytest.fixture
def cloud(account, native_build, runtime_client, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_DEFAULT_REGION", REGION)
    cloud = Cloud(tmp_path / "functions", [native_build / "Common/python", runtime_client])
    with cloud.cloudformation:
        yield cloud


def deploy_and_talk(shell, cloud, model, answers, language):
    """Answers the questions, takes setup's defaults, pairs and says something. The keys are in the environment."""
    model.respond = lambda _request: {"reply": "よく歩いたね。"}
    with FullLine(SystemClock()) as line:
        line.to_webhook, aki = cloud.request, line.add_user("Aki")

        def send(text):
            assert line.deliver(line.say(aki, text), cloud.request).status == 200
            cloud.drain()

        shell.environ |= cloud.environ() | line.environ()
        with shell.make_deploy() as terminal:
            for answer in answers:
                terminal.wait_for(PROMPT)
                terminal.type(answer)
            terminal.wait_for(r"\[2/3\]")
            # As the owner was told to, to keep CloudShell awake. It must not answer a later question.
            terminal.type("n")
            # Nothing more is typed until here, so a fourth question, ours or SAM's, would hang.
            terminal.wait_for(r"\[3/3\]")
            while not (code := terminal.wait_for(rf"(/pair [\w-]+)\s|{PROMPT}")[1]):
                assert "✗" not in terminal.screen
                assert terminal.screen.count(terminal.screen.splitlines()[-1]) == 1, "Enter did not answer it"
                terminal.type("")
            send(code)
            assert terminal.status() == 0
            assert say(language, "setup.paired") in terminal.screen
        send("今日は川沿いを一時間歩いた")
        assert "よく歩いたね。" in line.texts(aki)[-1]
    assert "川沿い" in model.requests[-1].text

    native = [name for name in cloud.layer.namelist() if name.endswith(".so")]
    assert {int.from_bytes(cloud.layer.read(name)[18:20], "little") for name in native} == {ELF_AARCH64}
    assert "python/kodama/__pycache__/app.cpython-313.pyc" in cloud.layer.namelist()
    assert {"kodama"} == {"kodama", "pytest", "mypy", "ruff", "cfn-lint", "playwright"} & {
        *shell.installed(".venv/bin/*")
    }
    print(f"The home's peak: {shell.peak / 1e6:.0f} MB")
    assert 0 < shell.peak < HOME_LIMIT
    assert (shell.clone / "samconfig.toml").is_file()


def test_it_stops_for_a_sign_in_and_then_reaches_a_reply_from_bedrock_in_japanese(shell, cloud):
    shell.environ["AWS_ENDPOINT_URL"] = cloud.cloudformation.url
    with shell.make_deploy() as terminal:
        assert terminal.status() != 0
        assert say("en", "deploy.not_signed_in") in terminal.screen
    assert set(shell.installed("*")) - {"pip"} == {".venv"}

    with BedrockStandIn(region=REGION) as bedrock:
        shell.environ |= bedrock.environ()
        deploy_and_talk(shell, cloud, bedrock, ["1", "", ""], "ja")
    assert shell.installed(".tools/*") == ["sam"]
    parameters = cloud.cloudformation.stacks["kodama"].parameters
    assert (parameters["Bedrock"], parameters["TimeZone"]) == ("on", "Asia/Tokyo")


def test_with_the_systems_sam_and_the_tests_own_python_it_reaches_a_reply_from_openai_in_english(shell, cloud, sam):
    shell.install("sam", sam)
    shell.environ["PYTHON"] = str(Path(sys.executable).resolve())
    with FullModel() as openai:
        # At any address but OpenAI's own, setup has no model to suggest.
        shell.environ |= openai.environ(embeddings=True, openai=True) | {"KODAMA_CHAT_MODEL": CHAT_MODEL}
        deploy_and_talk(shell, cloud, openai, ["2", REGION, "2"], "en")
    assert shell.installed(".tools") == []
    assert cloud.cloudformation.stacks["kodama"].parameters["Bedrock"] == "off"
