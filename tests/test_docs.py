"""The docs name only code that exists, and their links lead somewhere."""

import inspect
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from kodama.features.quiet import actions

ROOT = Path(__file__).parent.parent
ARCHITECTURE = (ROOT / "docs/architecture.md").read_text()
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
MARKDOWN = MarkdownIt().enable("table")


def test_the_action_that_the_architecture_shows_is_the_real_one():
    assert inspect.getsource(actions.set_hours.run) in ARCHITECTURE


def test_every_source_file_that_the_docs_name_exists():
    folders = ("layers", "cli", "functions", "tests", "benchmarks", "scripts")
    files = [f"/{path.relative_to(ROOT)}" for folder in folders for path in (ROOT / folder).rglob("*.py")]
    named = {name for page in ROOT.glob("docs/*.md") for name in re.findall(r"`([a-z_/]+\.py)`", page.read_text())}
    assert len(named) > 40
    assert {name for name in named if not any(file.endswith(f"/{name}") for file in files)} == set()


def anchors(page):
    """As GitHub makes them: a heading in lower case, less its punctuation, and numbered when it repeats."""
    tokens, seen = MARKDOWN.parse(page.read_text("utf-8")), Counter()
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            words = "".join(part.content for part in heading.children if part.type in ("text", "code_inline"))
            anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def broken_links(page):
    parts = [part for token in MARKDOWN.parse(page.read_text("utf-8")) for part in token.children or ()]
    for link in filter(None, (part.attrGet("href") or part.attrGet("src") for part in parts)):
        address = urlsplit(link)
        if address.scheme:
            continue
        target = page.parent / unquote(address.path) if address.path else page
        if not target.exists() or (address.fragment and unquote(address.fragment) not in anchors(target)):
            yield unquote(link)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    assert list(broken_links(page)) == []


def test_a_missing_page_picture_or_heading_is_a_broken_link(tmp_path):
    (tmp_path / "b.md").write_text("# `kodama doctor`\n## 写真と声\n## Why?\n## Why?\n```\n# Code\n```", "utf-8")
    good = ["b.md", "b.md#kodama-doctor", "b.md#写真と声", "b.md#why-1", "#here", "https://pages.example/a#b"]
    bad = ["c.md", "b.md#why-2", "b.md#code", "b.md#here", "#why"]
    rows = "".join(f"| [a link]({link}) |\n" for link in good + bad)
    (tmp_path / "a.md").write_text(f"# Here\n\n| Links |\n|---|\n{rows}\n![](a.webp) `[code](d.md)`", "utf-8")
    assert list(broken_links(tmp_path / "a.md")) == [*bad, "a.webp"]
