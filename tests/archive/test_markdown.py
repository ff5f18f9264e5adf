import pytest
from markdown_it import MarkdownIt

from kodama.features.archive.readable import quotation, verbatim

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.mark.parametrize(
    "text",
    [
        "![x](https://example.com/t.png) <img src=x> &amp; **bold** ~~no~~ `code` \\",
        "# heading\n- item\n1. item\n2) item\n> quote\n+ item",
        "title\n===\ntitle\n---\n```\na | b\n--- | ---",
        "[ref]: https://example.com\r今日は3.5km走った。",
    ],
)
def test_a_quotation_shows_exactly_what_was_written(text):
    blocks = PARSER.parse(quotation(text))
    assert [block.type for block in blocks][:3] == ["blockquote_open", "paragraph_open", "inline"]
    assert len(blocks) == 5
    assert {part.type for part in blocks[2].children} <= {"text", "hardbreak"}
    assert "".join(part.content or "\n" for part in blocks[2].children) == "\n".join(text.splitlines())


def test_a_file_cannot_close_its_own_fence():
    [block] = PARSER.parse(verbatim("a\n```\n# b\n`````"))
    assert block.content == "a\n```\n# b\n`````\n"
