"""Installs the `kodama` command without the development tools, if it is missing or out of date, and runs it."""

import os
import sys
from pathlib import Path

CLONE = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(CLONE / "cli"), str(CLONE / "layers/common")]

from kodama.texts import Language, Problem, say  # noqa: E402
from kodama_cli.deploying.workspace import workspace_for  # noqa: E402


def installed_command(language: Language) -> Path:
    workspace = workspace_for(CLONE)
    # The Makefile goes by the same file, and by the same rule.
    stamp = workspace.venv / ".command"
    changed = max((CLONE / name).stat().st_mtime for name in ("pyproject.toml", "requirements-dev.txt"))
    if not ((workspace.venv / "bin/python").exists() and stamp.exists() and stamp.stat().st_mtime >= changed):
        print(say(language, "deploy.installing", folder=workspace.venv), file=sys.stderr)
        workspace.pip_install(workspace.make_venv(workspace.venv), "-c", "requirements-dev.txt", "-e", ".")
        stamp.touch()
    return workspace.venv / "bin/kodama"


def main() -> None:
    chosen = next(filter(None, map(os.environ.get, ("KODAMA_LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "")
    language: Language = "ja" if chosen.lower().startswith("ja") else "en"
    try:
        command = installed_command(language)
    except Problem as problem:
        sys.exit(problem.say(language))
    except KeyboardInterrupt:
        sys.exit(say(language, "deploy.stopped"))
    os.execv(command, [str(command), *sys.argv[1:]])


if __name__ == "__main__":
    main()
