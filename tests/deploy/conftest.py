import json
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kodama_cli.local.template import ROOT
from layers.common.build_layer import PYTHON
from tests.deploy.moto_server import moto_server

# Runs beside SAM, whose translator needs another pydantic than ours.
TRANSLATE = """
import json, sys
from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator
from samtranslator.yaml_helper import yaml_parse

template = yaml_parse(open(sys.argv[1]).read())
for resource in template["Resources"].values():
    for uri in {"CodeUri", "ContentUri"} & set(resource.get("Properties", ())):
        resource["Properties"][uri] = "s3://uploaded/by-sam-deploy"
json.dump(Translator({}, Parser()).translate(template, {}), sys.stdout)
"""


@pytest.fixture(scope="session")
def sam():
    found = os.environ.get("SAM") or shutil.which("sam")
    assert found, "run these with `make test-artifacts`"
    os.environ["SAM_CLI_TELEMETRY"] = "0"
    return Path(found).resolve()


@pytest.fixture(scope="session")
def build(sam, tmp_path_factory):
    """Runs `sam build` once for each architecture, and gives the folder of its artifacts."""
    built = {}

    def for_architecture(architecture):
        if architecture not in built:
            folder = tmp_path_factory.mktemp(architecture) / "build"
            options = ["--build-dir", folder, "--parameter-overrides", f"Architecture={architecture}"]
            subprocess.run(
                [sam, "build", "--template", ROOT / "template.yaml", *options], cwd=folder.parent, check=True
            )
            built[architecture] = folder
        return built[architecture]

    yield for_architecture
    for folder in built.values():
        shutil.rmtree(folder)


@pytest.fixture(scope="session")
def native_build(build):
    if sys.platform != "linux":
        pytest.skip("the layer's wheels run only on Linux")
    return build("arm64" if platform.machine() == "aarch64" else "x86_64")


@pytest.fixture(scope="session")
def runtime_client(tmp_path_factory):
    """The folder of AWS's own runtime client, for Lambda's Python."""
    client = tmp_path_factory.mktemp("runtime-client")
    install = [sys.executable, "-m", "pip", "install", "-q", "--target", client, "--only-binary", ":all:"]
    subprocess.run([*install, "--python-version", PYTHON, "awslambdaric==4.2.3"], check=True)
    yield client
    shutil.rmtree(client)


@pytest.fixture(scope="session")
def transformed(sam):
    """The template as CloudFormation sees it, after SAM's transform."""
    command = [sam.with_name("python"), "-c", TRANSLATE, ROOT / "template.yaml"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


@pytest.fixture
def account(monkeypatch):
    """An empty account on a moto server, which boto3 now talks to."""
    with moto_server() as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        yield
