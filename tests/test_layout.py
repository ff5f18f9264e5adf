"""Rules for the tests themselves."""

import ast
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

TESTS = Path(__file__).parent


def imports_in(folder):
    """The file, module and name of each import."""
    for path in sorted(folder.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and not node.level:
                yield from ((path.name, node.module, alias.name) for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((path.name, alias.name, "") for alias in node.names)


def test_nine_in_ten_flow_tests_run_on_moto():
    command = [sys.executable, "-m", "pytest", "tests/flows", "--collect-only", "-q", "-m", "not sqlite"]
    output = subprocess.check_output(command, cwd=TESTS.parent, text=True)
    on_moto, total = map(int, re.search(r"(\d+)/(\d+) tests collected", output).groups())
    assert on_moto >= 0.9 * total


def test_flows_import_only_types_and_plain_values_from_the_product():
    def is_plain(module, name):
        return isinstance(getattr(import_module(module), name, None), type | str)

    product = [found for found in imports_in(TESTS / "flows") if found[1].partition(".")[0] == "kodama"]
    assert product
    assert [found for found in product if not is_plain(*found[1:])] == [], "use the `inside` fixture"


def test_no_test_imports_from_benchmarks():
    assert [found for found in imports_in(TESTS) if found[1].partition(".")[0] == "benchmarks"] == []
