"""Builds the layer without Docker: pinned Linux wheels, the product, the starter personas, and their bytecode.

With --web it builds the web function instead, which carries the libraries that only the pages need.

`sam build` runs this with whatever `python3` it finds, so it uses only the standard library.
"""

from __future__ import annotations

import argparse
import gzip
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent
PYTHON = "3.13"
MACHINES = {"arm64": "aarch64", "x86_64": "x86_64"}
# Lambda's python3.13 runs on Amazon Linux 2023, which has glibc 2.34.
PLATFORMS = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, 35))]
# botocore describes over 400 services. These are the ones that a function's role allows.
SERVICES = {"bedrock-runtime", "dynamodb", "events", "polly", "s3", "scheduler", "sqs", "ssm"}
NO_PYTHON = f"""The layer's bytecode must be compiled by Python {PYTHON}, and none was found. Do one of these:
  uv python install {PYTHON}
  pyenv install {PYTHON}
  brew install python@{PYTHON}
or get it from https://www.python.org/downloads/, and build again."""


def build_layer(architecture: str, site: Path) -> None:
    python = find_python()
    install(python, MACHINES[architecture], HERE / "requirements.txt", site)
    leftovers = shutil.ignore_patterns("__pycache__", ".*")
    shutil.copytree(HERE / "kodama", site / "kodama", ignore=leftovers)
    shutil.copytree(HERE.parents[1] / "personas", site / "kodama/personas/starters", ignore=leftovers)
    prune(site)
    shorten_service_models(site / "botocore/data")
    compile_all(python, site, "/opt/python")


def build_web(architecture: str, site: Path) -> None:
    python, source = find_python(), HERE.parents[1] / "functions/web"
    install(python, MACHINES[architecture], source / "requirements.txt", site)
    shutil.copy(source / "web.py", site)
    prune(site)
    compile_all(python, site, "/var/task")


def install(python: str, machine: str, requirements: Path, site: Path) -> None:
    pip = [sys.executable if find_spec("pip") else python, "-m", "pip", "install", "--quiet", "--target", str(site)]
    target = ["--python-version", PYTHON, *(f"--platform={platform}_{machine}" for platform in PLATFORMS)]
    pinned = ["--only-binary", ":all:", "--no-deps", "--no-compile", "--requirement", str(requirements)]
    subprocess.run([*pip, *target, *pinned], check=True)


def compile_all(python: str, site: Path, on_lambda: str) -> None:
    # SAM's zip dates every file 1980, so bytecode that is checked against its source's time would be ignored.
    options = ["-q", "-f", "-j0", "--invalidation-mode", "unchecked-hash", "-s", str(site), "-p", on_lambda]
    subprocess.run([python, "-I", "-W", "ignore", "-m", "compileall", *options, str(site)], check=True)


def prune(site: Path) -> None:
    services = [path for path in site.glob("boto*/data/*") if path.is_dir() and path.name not in SERVICES]
    for folder in [*services, *site.glob("numpy/**/tests"), site / "bin"]:
        shutil.rmtree(folder, ignore_errors=True)
    # aenum keeps a module in Python 2's syntax, which can't be compiled.
    for file in [*site.rglob("*.pyi"), *site.glob("aenum/_py2.py")]:
        file.unlink()


def shorten_service_models(data: Path) -> None:
    """A cold start parses these whole, and most of them is documentation, or the addresses of other services."""
    prefixes = set()
    for packed in data.glob("*/*/service-2.json.gz"):
        model = json.loads(gzip.decompress(packed.read_bytes()), object_hook=_without_documentation)
        prefixes.add(model["metadata"]["endpointPrefix"])
        _write_json(packed.with_suffix(""), model)
        packed.unlink()
    endpoints = json.loads((data / "endpoints.json").read_bytes())
    for partition in endpoints["partitions"]:
        partition["services"] = {name: found for name, found in partition["services"].items() if name in prefixes}
    _write_json(data / "endpoints.json", endpoints)


def _without_documentation(part: dict[str, object]) -> dict[str, object]:
    # botocore expects the key in places. A member that happens to be named "documentation" is an object, and stays.
    return {**part, "documentation": ""} if isinstance(part.get("documentation"), str) else part


def _write_json(file: Path, value: object) -> None:
    file.write_text(json.dumps(value, separators=(",", ":")), "ascii")


def find_python() -> str:
    """An interpreter that really runs: a pyenv shim can be on the path and still fail."""
    identify = "import sys; print(sys.implementation.cache_tag)"
    for candidate in _candidates():
        if _output(candidate, "-c", identify) == f"cpython-{PYTHON.replace('.', '')}":
            return candidate
    sys.exit(NO_PYTHON)


def _candidates() -> Iterator[str]:
    yield sys.executable
    yield f"python{PYTHON}"
    if root := _output("pyenv", "root"):
        yield from map(str, sorted(Path(root).glob(f"versions/{PYTHON}.*/bin/python"), reverse=True))
    yield _output("uv", "python", "find", "--no-project", PYTHON)
    _output("uv", "python", "install", "--no-bin", PYTHON)
    yield _output("uv", "python", "find", "--no-project", PYTHON)


def _output(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architecture", choices=MACHINES)
    parser.add_argument("artifacts", type=Path)
    parser.add_argument("--web", action="store_true")
    arguments = parser.parse_args()
    if arguments.web:
        build_web(arguments.architecture, arguments.artifacts.resolve())
    else:
        build_layer(arguments.architecture, arguments.artifacts.resolve() / "python")
