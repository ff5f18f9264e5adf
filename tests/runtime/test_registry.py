import ast
from pathlib import Path

import pytest

import kodama
import kodama_cli
from kodama.commands import COMMANDS
from kodama.conversation.receipts import Step
from kodama.runtime import registry


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_every_command_is_found_in_the_feature_that_the_table_names(command):
    assert registry.command(command).__module__.startswith(f"kodama.features.{command.feature}.")


@pytest.mark.parametrize("name", ["reminder", "ritual", "finding", "listen", "banter", "health"])
def test_every_task_that_a_queue_may_hold_is_found(name):
    assert registry.task(name).__name__ == "fire"


@pytest.mark.parametrize("step", Step)
def test_every_stored_step_leads_to_the_function_that_declares_it(step):
    assert registry.after_send(step).step is step


def test_no_code_loads_a_function_from_a_string_or_takes_its_modules_name():
    sources = [path for package in (kodama, kodama_cli) for path in Path(package.__file__).parent.rglob("*.py")]
    by_name = {"import_module", "__import__", "__module__", "pickle"}
    used = {
        (path.name, word)
        for path in sources
        for node in ast.walk(ast.parse(path.read_text()))
        if (word := getattr(node, "id", None) or getattr(node, "attr", None)) in by_name
    }
    assert len(sources) > 300
    assert not used
