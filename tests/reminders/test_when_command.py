import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from kodama_cli.main import cli

CASES = Path(__file__).parents[3] / "shared" / "cases" / "when.jsonl"


def when(text, *options, now="2026-06-10T14:20:00+09:00", tz="Asia/Tokyo"):
    return CliRunner().invoke(cli, ["--data", "data", "when", text, "--now", now, "--tz", tz, *options])


def test_a_repeat_gives_its_next_three_times_and_no_stack_is_opened():
    result = when("remind me every Friday at 8 to stretch", "--json")
    assert json.loads(result.output) == {"next": [f"2026-06-{day}T08:00:00+09:00" for day in (12, 19, 26)]}
    assert not Path("data").exists()


def test_a_question_is_in_the_language_of_the_text():
    assert json.loads(when("明日", "--json").output) == {"ask": "何時にしましょうか？"}


def test_without_json_the_rule_is_spelled_out():
    assert when("第2・第4水曜の8時").output.splitlines()[:2] == [
        "毎月 第2・第4水曜 08:00",
        "2026年6月24日(水) 08:00 (Asia/Tokyo)",
    ]


@pytest.mark.parametrize("options", [{"now": "teatime"}, {"tz": "Mars/Olympus"}])
def test_a_bad_option_is_named(options):
    result = when("明日9時", "--json", **options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert next(iter(options.values())) in result.stderr


@pytest.mark.skipif(not CASES.exists(), reason="the reference cases are not beside the repository")
def test_the_reference_cases_hold():
    for case in map(json.loads, CASES.read_text("utf-8").splitlines()):
        answer = json.loads(when(case["text"], "--json", now=case["now"], tz=case["tz"]).output)
        assert (answer.get("next"), "ask" in answer) == (case.get("next"), "ask" in case), case
