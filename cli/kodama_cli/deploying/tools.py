"""Finding, installing and running what a build needs: SAM, and the Python that Lambda runs."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from kodama.texts import Problem
from kodama_cli.deploying.workspace import Workspace

SAM_VERSION = "1.170.0"


def require_lambdas_python(workspace: Workspace, tell: Callable[[str], None]) -> None:
    """Only Python 3.13 can compile the layer. Where there is none, the build has uv download one."""
    if not _layer_finds_python(workspace):
        tell("deploy.getting_python")
        workspace.pip_install(Path(sys.executable), "-c", "requirements-dev.txt", "uv")
        if not _layer_finds_python(workspace):
            raise Problem("deploy.no_lambda_python")


def find_sam(workspace: Workspace, tell: Callable[[str], None]) -> str:
    """The system's, or else one in an environment of its own, since it pins other versions of boto3 and pydantic."""
    own = workspace.folder / ".tools/sam"
    if found := shutil.which(os.environ.get("SAM", "sam")):
        return str(Path(found).absolute())
    if not (installed := own / f".installed-{SAM_VERSION}").exists():
        tell("deploy.getting_sam")
        workspace.pip_install(workspace.make_venv(own), f"aws-sam-cli=={SAM_VERSION}")
        installed.touch()
    return str(own / "bin/sam")


def run(workspace: Workspace, failure: str, *command: str | Path) -> None:
    if subprocess.run(command, cwd=workspace.clone, env=workspace.environ()).returncode:
        raise Problem(failure)


def _layer_finds_python(workspace: Workspace) -> bool:
    command = [sys.executable, "-B", "-c", "import build_layer; build_layer.find_python()"]
    folder = workspace.clone / "layers/common"
    return not subprocess.run(command, cwd=folder, env=workspace.environ(), capture_output=True).returncode
