import pytest

from kodama.personas import edits
from kodama.personas.library import PersonaLibrary
from kodama.texts import Problem

CORE = "personas/nimbo/en/core.md"
RULES = "prompts/en/rules.md"


def name(app):
    return app.shared(PersonaLibrary).get("nimbo", "en").name


def test_a_save_shows_at_once_and_any_version_can_be_gone_back_to(app):
    assert name(app) == "Nimbo"
    edits.save_file(app, CORE, "---\nname: One\n---\nx")
    edits.save_file(app, CORE, "---\nname: Two\n---\nx")
    assert name(app) == "Two"
    assert edits.File(CORE, shipped=True, edited=True) in edits.list_files(app)
    two, one, shipped = edits.versions(app, CORE)
    assert (two.current, one.current, shipped.current) == (True, False, False)

    edits.go_back(app, CORE, one.id)
    assert name(app) == "One"
    edits.go_back(app, CORE, shipped.id)
    assert name(app) == "Nimbo"
    assert [version.current for version in edits.versions(app, CORE)] == [False, False, False, True]


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        (CORE, "---\nname: a\nmax_chars: x\n---\nx", "line 3: max_chars"),
        (RULES, "Fine.\nHello {{nonsense}}", "line 2: {{nonsense}}"),
        (RULES, "Hello {{unclosed", "line 1: {{unclosed"),
        (RULES, " ", "empty"),
        ("personas/nimbo/avatar.png", "text", "picture"),
        ("prompts/en/unknown.md", "x", "not a persona's file"),
        ("missions/p1/mission.yaml", "x", "not a persona's file"),
        ("personas/nimbo/en/facets/../../x.md", "x", "not a persona's file"),
        ("personas/../en/core.md", "x", "cannot be a character's id"),
    ],
)
def test_a_broken_or_foreign_file_is_not_saved(app, path, text, cause):
    with pytest.raises(Problem) as raised:
        edits.save_file(app, path, text)
    assert cause in str(raised.value)
    assert app.bucket.listing("") == []


def test_every_shipped_file_passes_its_own_check(app):
    files = edits.list_files(app)
    assert {CORE, RULES} <= {file.path for file in files}
    for file in files:
        assert edits.check_file(file.path, shipped := edits.read_file(app, file.path)) == shipped


def test_nothing_else_in_the_bucket_can_be_read(app):
    app.bucket.put("missions/p1/mission.yaml", b"private")
    with pytest.raises(Problem):
        edits.read_file(app, "missions/p1/mission.yaml")
