import json

import pytest
from click.testing import CliRunner

from kodama_cli.main import cli


@pytest.fixture
def kodama(tmp_path, environ):
    def run(*arguments, lines=(), status=0):
        result = CliRunner().invoke(cli, ["--data", str(tmp_path), *arguments], input="\n".join(lines), env=environ)
        assert result.exit_code == status, result.output
        return [json.loads(line) for line in result.stdout.splitlines()] if "--json" in arguments else result.output

    return run


def test_each_piped_line_is_answered_and_recalled_by_the_next_run(kodama):
    rows = kodama("chat", "--json", lines=["\ufeff週末は仕事をしないと決めた。\r", "", "/usage"])
    assert [row["speaker"] for row in rows] == ["echo", "kodama"]
    (row,) = kodama("chat", "--json", lines=["週末のこと、どう決めたっけ？"])
    assert "「週末は仕事をしないと決めた。」" in row["text"]
    (row,) = kodama("chat", "--json", "--as", "someone else", lines=["週末のこと、どう決めたっけ？"])
    assert "週末" not in row["text"]


def test_a_trio_prints_each_answer_once(kodama, model):
    rows = kodama("chat", "--json", lines=["/cast lenora nimbo gonroku", "Hello there"])
    assert sorted(row["speaker"] for row in rows if row["text"] == "(scripted reply)") == ["gonroku", "lenora", "nimbo"]


def test_the_sample_journal_stays_apart_from_the_persons_own(kodama):
    rows = kodama(
        "chat",
        "--json",
        lines=["/sample en", "What did I decide about the bakery?", "/sample off", "Any bakery plans?"],
    )
    assert "I'll open a small bakery" in rows[1]["text"]
    assert rows[3]["text"] == "I have nothing on that yet."


def test_a_bare_undo_uses_the_key_on_the_button(kodama):
    kodama("chat", lines=["I keep bees now."])
    (memory,) = kodama("memories", "--json")
    assert "It's back" in kodama("chat", lines=[f"/forget {memory['id']}", "/undo"])


def test_escape_sequences_in_text_do_not_reach_the_terminal(kodama, model):
    model.script({"reply": "\x1b]0;title\x07Hello"})
    assert "\x1b" not in kodama("chat", lines=["Hello there"])


@pytest.mark.parametrize(("name", "value"), [("KODAMA_TIMEZONE", "Mars/Olympus"), ("KODAMA_MODEL_TIMEOUT", "soon")])
def test_a_bad_setting_is_named_before_anything_is_sent(kodama, environ, name, value):
    environ[name] = value
    assert value in kodama("chat", lines=["Hello"], status=1)


def test_prompt_shows_exactly_what_the_model_then_gets(kodama, model):
    kodama("chat", lines=["/cast lenora", "I keep bees now."])
    parts = kodama("prompt", "--json", "How are my bees?")
    kodama("chat", lines=["How are my bees?"])
    sent = model.requests[-1].text
    assert all(part["text"] in sent for part in parts if part["part"] != "now")
    assert abs(sum(part["characters"] for part in parts) - len(sent)) <= 2 * len(parts)


def test_a_mission_file_is_checked_stored_and_shown(kodama, tmp_path):
    file = tmp_path / "mission.yaml"
    file.write_bytes("mission: よく寝る\r\nvalues: [正直, no]\r\n".encode("cp932"))
    kodama("mission", str(file))
    file.write_text("mission: x\nvalues: [unclosed")
    assert "mission.yaml" in kodama("mission", str(file), status=1)
    (mission,) = kodama("mission", "--json")
    assert (mission["mission"], mission["values"]) == ("よく寝る", ["正直", "no"])


def test_requests_in_words_work_in_the_terminal(kodama):
    lines = [
        "2099年1月5日の朝7時にゴミ出しって言って",
        "やっぱ8時にして",
        "さっきのリマインダー取り消して",
        "ニンボと話したい",
    ]
    _, moved, cancelled, cast, *_ = (row["text"] for row in kodama("chat", "--json", lines=lines))
    assert ("08:00" in moved, "ゴミ出し" in cancelled, "ニンボ" in cast) == (True, True, True)
    assert kodama("memories", "--json") == []


def test_a_mission_file_keeps_its_words_and_its_comments(kodama, tmp_path):
    file = tmp_path / "mission.yaml"
    file.write_text("# Mine\nmission: Be the #1 dad for my kids\n")
    kodama("mission", str(file))
    assert kodama("mission", "--json")[0]["mission"] == "Be the #1 dad for my kids"


def test_someone_whose_first_act_is_a_mission_keeps_the_terminals_language(kodama, tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "en_GB.UTF-8")
    file = tmp_path / "mission.yaml"
    file.write_text("mission: Rest.")
    kodama("mission", str(file))
    [shown] = kodama("chat", "--json", lines=["/mission"])
    assert shown["text"].startswith("Mission")
