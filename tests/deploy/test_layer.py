"""The layer and the web function that `sam build` makes for Lambda."""

import subprocess

import pytest

from layers.common.build_layer import find_python

pytestmark = pytest.mark.artifacts

ELF_AARCH64 = 183
UNCHECKED_HASH = 1


@pytest.fixture(scope="module")
def site(build):
    return build("arm64") / "Common/python"


@pytest.fixture(scope="module")
def web(build):
    return build("arm64") / "Web"


def in_both(site, web, pattern):
    return [*site.rglob(pattern), *web.rglob(pattern)]


@pytest.mark.parametrize(("architecture", "megabytes"), [("arm64", 220), ("x86_64", 240)])
def test_the_two_together_leave_room_in_lambdas_250_mb(build, architecture, megabytes):
    files = in_both(build(architecture) / "Common", build(architecture) / "Web", "*")
    assert sum(path.stat().st_size for path in files if path.is_file()) < megabytes * 1_000_000


def test_every_native_part_is_for_arm64(site, web):
    native = in_both(site, web, "*.so")
    assert {"nacl", "markupsafe"} <= {part for path in native for part in path.parts}
    assert {int.from_bytes(path.read_bytes()[18:20], "little") for path in native} == {ELF_AARCH64}


def test_every_module_has_bytecode_that_the_runtime_accepts_whatever_the_files_dates(site, web):
    ask = "import importlib.util as util, sys; sys.stdout.buffer.write(util.MAGIC_NUMBER)"
    magic = subprocess.check_output([find_python(), "-c", ask])
    compiled = [source.parent / f"__pycache__/{source.stem}.cpython-313.pyc" for source in in_both(site, web, "*.py")]
    assert {path.read_bytes()[:8] for path in compiled} == {magic + UNCHECKED_HASH.to_bytes(4, "little")}


def test_it_has_the_starter_personas_and_not_the_command_line(site):
    assert (site / "kodama/personas/starters/echo/ja/core.md").is_file()
    assert not [name for name in ("kodama_cli", "moto") if (site / name).exists()]


def test_only_the_web_function_has_the_web_libraries(site, web):
    assert (site / "kodama/pages/templates/page.html").is_file()
    assert {"apig_wsgi", "flask", "jinja2", "markdown_it", "web.py"} <= {path.name for path in web.iterdir()}
    assert not [path.name for path in web.iterdir() if (site / path.name).exists() and path.name != "__pycache__"]
