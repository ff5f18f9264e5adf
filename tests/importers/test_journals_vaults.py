"""Obsidian and Logseq lose their machinery, and a plain diary loses nothing."""

import pytest

from tests.importers.helpers import entries, on_disk, read, summary, texts

UUID = "67d4a1b2-0000-4000-8000-000000000001"


@pytest.mark.parametrize(
    "machinery",
    [
        f"  id:: {UUID}\n  collapsed:: true",
        "tags:: [[long walks]], [[the hills of Tokyo]]\nmood::",
        "  :LOGBOOK: \n  CLOCK: [2030-01-01 Tue 09:00:00]\n  :END:",
        "  SCHEDULED: <2030-01-01 Tue>",
        "- #+BEGIN_QUERY\n  {:title 1}\n  #+END_QUERY",
        f"- {{{{query (todo now)}}}}\n- {{{{embed (({UUID}))}}}}\n- (({UUID}))",
        "- ![a.png](../assets/a_1730551200.png){:height 1, :width 2}",
        "## Made today\n```dataview\nLIST\n# 2030-01-01\n```\n---",
        "> [!todo]- Due\n> ```tasks\n> not done\n> ```",
        "`$= dv.current().file.name`",
        "![[2030-01-01#Plans]]\n## Tasks\n- [ ] \n**Mood:**",
        "<%*\nconst day = 1\n-%>\n# {{date:YYYY}}",
        '[[<% tp.date.now("YYYY-[W]WW") %>|This week]]',
        "%%\n# 2030-01-01\n%%",
        "<!-- Write here -->",
        "<< [[2024-11-01|Yesterday]] | [[Daily/2024-11-03|Tomorrow]] >>",
        "[[2024-11-01]]",
        "^3fa9c1",
    ],
)
def test_machinery_is_neither_words_nor_a_date(tmp_path, machinery):
    pages = {"2024-11-02.md": f"- Climbed.\n{machinery}", "2024-11-03.md": machinery}
    (entry,) = entries(on_disk(tmp_path, pages))
    assert (entry.text, entry.id) == ("- Climbed.", read("2024-11-02.md", "- Climbed.")[0].id)
    (entry,) = read("2024-11-02.md", f"{machinery}\n# Day\nClimbed.")
    assert (entry.time.day, entry.text) == (2, "# Day\nClimbed.")


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("[[Takao]] with [[People/Ken|Ken]], #[[long walk]] ^a1b2c3", "Takao with Ken, long walk"),
        ("Up %%too slowly%%and down [mood:: good]", "Up and down mood: good"),
        ("summary:: I went up the hill\nsleep:: 7", "summary: I went up the hill"),
        ("![[a.png]]\n## What a day!", "## What a day!"),
    ],
)
def test_the_words_inside_machinery_are_kept(written, kept):
    assert texts("2024-11-02.md", written) == [kept]


@pytest.mark.parametrize(
    "text",
    [
        "## Morning\n\n## Evening\n**Climbed**  \n\n\n- \n- [ ] \n![view](a.jpg) [map](b.md) <u>ok</u>",
        "# Got married",
        "Learnt std::vector, x ^2, 100%% sure and 50%% done ^_^ ^^",
        "```cpp\nid:: 1\n[[nodiscard]] {{a}} <% b %>\n```\nand `[[this]]`",
        "It opens with <!-- or <% or [[ or {{\n:LOGBOOK:\nand never closes",
        "#hills",
    ],
)
def test_a_plain_diary_keeps_the_very_text_that_its_ids_came_from(text):
    assert texts("2024-11-02.md", text) == [text]
    assert texts("a.md", f"# 2024-11-02\n{text}\n# [[2024-11-03]]\nWith [[Ken]]") == [text, "With Ken"]


def test_a_text_file_has_no_machinery():
    assert texts("2024-11-02.txt", "[[Ken]] %%hm%%") == ["[[Ken]] %%hm%%"]


def test_a_vaults_templates_backups_and_unfilled_days_are_counted_and_not_read(tmp_path):
    vault = {
        "journals/2024_11_02.md": '---\ntitle: "{{title}}"\ncreated: Saturday\n---\nClimbed.',
        "journals/2024_11_03.md": "## Grateful for\n- \n\n## Notes\n",
        "logseq/bak/journals/2024_11_02/2024-11-04T01_02_03.Desktop.md": "Climbe",
        "logseq/version-files/base/journals/2024_11_02.md": "Climb",
        "99 Templates/Daily.md": "How was your day?",
        "Drawing 2024-11-02.excalidraw.md": "Switch to the drawing view",
    }
    given = on_disk(tmp_path, vault)
    assert [entry.text for entry in entries(given)] == ["Climbed."]
    assert summary(given).passed_over == {".md": 5}
