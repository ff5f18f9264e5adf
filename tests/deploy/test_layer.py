"""The layer that `sam build` makes for Lambda."""

import subprocess

import pytest

from layers.common.build_layer import find_python

pytestmark = pytest.mark.artifacts

ELF_AARCH64 = 183
UNCHECKED_HASH = 1


@pytest.fixture(scope="module")
def site(build):
    return build("arm64") / "Common/python"


def test_it_is_under_220_mb(site):
    assert sum(path.stat().st_size for path in site.rglob("*") if path.is_file()) < 220_000_000


def test_every_native_part_is_for_arm64(site):
    native = list(site.rglob("*.so"))
    assert any("nacl" in path.parts for path in native)
    assert {int.from_bytes(path.read_bytes()[18:20], "little") for path in native} == {ELF_AARCH64}


def test_every_module_has_bytecode_that_the_runtime_accepts_whatever_the_files_dates(site):
    ask = "import importlib.util as util, sys; sys.stdout.buffer.write(util.MAGIC_NUMBER)"
    magic = subprocess.check_output([find_python(), "-c", ask])
    compiled = [source.parent / f"__pycache__/{source.stem}.cpython-313.pyc" for source in site.rglob("*.py")]
    assert {path.read_bytes()[:8] for path in compiled} == {magic + UNCHECKED_HASH.to_bytes(4, "little")}


def test_it_has_the_starter_personas_and_not_the_command_line(site):
    assert (site / "kodama/personas/starters/echo/ja/core.md").is_file()
    assert not [name for name in ("kodama_cli", "kodama/pages", "moto", "flask") if (site / name).exists()]
