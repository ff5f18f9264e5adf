"""The command as pip installs it, away from the checkout."""

import json
import re
import subprocess
import sys
import sysconfig
import venv

import httpx2
import pytest

from kodama_cli.local.template import ROOT

pytestmark = pytest.mark.artifacts


def test_chat_and_the_pages_work_from_a_wheel_built_from_the_source_archive(tmp_path):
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

    serve = [tmp_path / "venv/bin/kodama", "--data", tmp_path / "data", "serve", "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            origin = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
            page = httpx2.get(f"{origin}/web/enter", trust_env=False, timeout=60).raise_for_status().text
            styles = re.search(r'href="(/web/assets/[^"]+)"', page)[1]
            assert httpx2.get(origin + styles, trust_env=False, timeout=60).status_code == 200
        finally:
            server.terminate()
