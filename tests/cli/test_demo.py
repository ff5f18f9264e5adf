import pytest
from click.testing import CliRunner

from kodama.texts import say
from kodama_cli.main import cli


@pytest.mark.parametrize("language", ["en", "ja"])
def test_every_scene_of_the_demo_comes_off(language):
    result = CliRunner().invoke(cli, ["demo", "--language", language], env={"COLUMNS": "400"})
    assert result.exit_code == 0, result.output
    for line in ("answer", "reminding", "gonroku", "lenora", "nimbo"):
        assert f"({say(language, 'demo.scripted')}): {say(language, f'demo.{line}')}" in result.output
    assert say(language, "demo.forged", status=401) in result.output
    assert say(language, "demo.redelivered", count=0) in result.output
    assert say(language, "demo.topic") in result.output.partition(say(language, "demo.notes"))[2]
    assert say(language, "reminders.changed") in result.output
    assert say(language, "memories.why") in result.output
    assert ": /" not in result.output, "the demo teaches sentences, not commands"
    assert say(language, "demo.kept", count=0) in result.output
