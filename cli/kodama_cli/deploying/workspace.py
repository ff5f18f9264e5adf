"""Where deploying keeps what can be made again: environments, SAM, the build and the download caches.

scripts/launch.py uses this before anything is installed, so it imports only the standard library and the texts.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kodama.texts import Problem

# The command, SAM, a build and the caches come to about half of this.
ROOMY = 2_000_000_000


@dataclass(frozen=True)
class Workspace:
    clone: Path
    folder: Path
    """The clone itself, or a temporary folder where the clone's disk is small."""

    @property
    def venv(self) -> Path:
        return self.folder / ".venv"

    @property
    def build(self) -> Path:
        return self.folder / ".aws-sam/build"

    def environ(self) -> dict[str, str]:
        """For the tools that are run. The layer's Makefile calls `python3`, which must be ours, and may call uv."""
        ours = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])}
        if self.folder != self.clone:
            caches = {"PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv", "UV_PYTHON_INSTALL_DIR": "pythons"}
            ours |= {name: str(self.folder / cache) for name, cache in caches.items()}
        return {**os.environ, "SAM_CLI_TELEMETRY": "0", **ours}

    def make_venv(self, venv: Path) -> Path:
        """Its interpreter. One that is half made, or whose Python has been removed, is mended."""
        if not (python := venv / "bin/python").exists():
            self._install(sys.executable, "-m", "venv", "--clear", venv)
        if not (venv / "bin/pip").exists():
            self._install(python, "-m", "ensurepip", "--default-pip")
        return python

    def pip_install(self, python: Path, *arguments: str) -> None:
        # Compiling every module takes as long as installing, and few of them are ever imported.
        self._install(python, "-m", "pip", "install", "-q", "--disable-pip-version-check", "--no-compile", *arguments)

    def _install(self, *command: str | Path) -> None:
        # Shown only on failure: an installer that is interrupted prints a traceback.
        done = subprocess.run(command, cwd=self.clone, env=self.environ(), capture_output=True)
        if done.returncode:
            print((done.stdout + done.stderr).decode(errors="replace"), file=sys.stderr)
            raise Problem("deploy.install_failed", folder=self.folder)


def in_cloudshell(environ: Mapping[str, str]) -> bool:
    return environ.get("AWS_EXECUTION_ENV") == "CloudShell"


def workspace_for(clone: Path) -> Workspace:
    has_room = (clone / ".venv").exists() or shutil.disk_usage(clone).free >= ROOMY
    if has_room and not in_cloudshell(os.environ):
        return Workspace(clone, clone)
    folder = Path(tempfile.gettempdir(), f"kodama-{os.getuid()}-{hashlib.sha256(bytes(clone)).hexdigest()[:8]}")
    folder.mkdir(mode=0o700, exist_ok=True)
    # Its name can be guessed, and what is in it runs with the owner's credentials.
    if folder.is_symlink() or folder.stat().st_uid != os.getuid():
        raise Problem("deploy.not_your_folder", folder=folder)
    return Workspace(clone, folder)
