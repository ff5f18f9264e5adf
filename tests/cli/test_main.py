import subprocess
import sys

from kodama_cli.main import COMMANDS, cli


def test_every_listed_name_has_a_command_of_its_own():
    assert len({cli.get_command(None, name) for name in COMMANDS} - {None}) == len(COMMANDS)
    assert cli.get_command(None, "nonsense") is None


def test_help_imports_no_subcommand_and_no_sdk():
    run = [sys.executable, "-X", "importtime", "-m", "kodama_cli", "--help"]
    imported = subprocess.run(run, capture_output=True, text=True, check=True).stderr
    assert not [name for name in ("kodama_cli.commands", "botocore", "pydantic", "mcp") if name in imported]
