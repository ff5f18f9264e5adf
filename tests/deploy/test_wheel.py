"""The command as pip installs it, away from the checkout."""

import json
import subprocess
import sys
import sysconfig
import venv

import pytest

from kodama_cli.local.template import ROOT

pytestmark = pytest.mark.artifacts


def test_chat_works_from_a_wheel_built_from_the_source_archive(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT], check=True)
    venv.create(tmp_path / "venv")
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "venv/bin/python", "install", "-q", "--no-deps"]
    subprocess.run([*pip, *tmp_path.glob("*.whl")], check=True)
    # This lends our dependencies, but not the checkout: .pth files in a folder that one names are not read.
    [site] = tmp_path.glob("venv/lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    def chat(line):
        command = [tmp_path / "venv/bin/kodama", "--data", tmp_path / "data", "chat", "--json"]
        rows = subprocess.check_output(command, input=f"{line}\n", text=True).splitlines()
        return "".join(json.loads(row)["text"] for row in rows)

    chat("I decided to learn the cello this winter.")
    assert "learn the cello" in chat("What did I say about the cello?")
