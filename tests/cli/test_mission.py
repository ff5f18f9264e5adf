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
