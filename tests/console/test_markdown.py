import pytest

from kodama.pages.markdown import linked, markdown
from tests.fixtures.chat_page import text_of


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "[a](javascript:alert(1))",
        "[a](JaVa&#115;cript:alert(1))",
        "[a](data:text/html,hello)",
        "[a](/memories?q=secret)",
        "[a](//example.test)",
        "<file:///notes.txt>",
        "[a]\n\n[a]: vbscript:x",
        "**「<img src=x>」**と",
    ],
)
def test_html_and_unsafe_links_stay_text(text):
    assert not any(tag in markdown(text) for tag in ("<a", "<img", "<script"))


def test_a_picture_is_never_fetched():
    assert "<img" not in markdown("![me](https://example.test/track.png)")


def test_a_link_shows_where_it_goes_and_tells_that_site_nothing():
    html = markdown('[here](https://example.test/ "a false title")')
    assert 'title="https://example.test/"' in html
    assert 'rel="noopener noreferrer"' in html


def test_a_table_needs_no_inline_style():
    assert "<td>1</td>" in markdown("| a |\n|--:|\n| 1 |")


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("私は**「開く」**と決めた", "私は<strong>「開く」</strong>と決めた"),
        ("**決めた。**それから", "<strong>決めた。</strong>それから"),
        ("**朝**は好き。**夜**も", "<strong>朝</strong>は好き。<strong>夜</strong>も"),
    ],
)
def test_bold_works_between_japanese_letters(text, html):
    assert markdown(text) == f"<p>{html}</p>\n"


def test_only_a_vault_has_links_to_notes():
    notes = {"Miso": "/life?note=miso"}
    html = markdown("[[Miso|<b>]] [[Koji]] `[[Miso]]`", notes=lambda name: notes.get(name, ""))
    assert '<a href="/life?note=miso">&lt;b&gt;</a> <span class="unwritten">Koji</span> <code>[[Miso]]</code>' in html
    assert "[[Miso]]" in markdown("[[Miso]]")


def test_what_code_says_keeps_its_marks_and_gains_links():
    html = linked('1. *a* <b> https://example.test/?a=1&b=2"x')
    assert html.startswith('1. *a* &lt;b&gt; <a href="https://example.test/?a=1&amp;b=2" ')


@pytest.mark.parametrize(
    "text",
    [
        "It is 80000*12, or 2*3*4, or 2**3**4, or 8万*12と3万*4, or (1+2)*3*(4), in a_b_c.",
        "You said “*so* _very_ <b> &amp; [a](https://example.test) \\* `x`”.",
        'You said "*so* and ~~so~~".',
        "「*とても*」と書いていた。",
        "You said “this:\n# 1\n1. one\n- two\n> three”",
    ],
)
def test_sums_and_quotations_keep_every_mark(text):
    assert text_of(markdown(text)).strip() == text


def test_marks_still_work_beside_a_quotation_and_code_is_left_alone():
    assert markdown('*a* “b*” `"2*3"`') == "<p><em>a</em> “b*” <code>&quot;2*3&quot;</code></p>\n"
    assert markdown("私は**「2*3!」**と") == "<p>私は<strong>「2*3!」</strong>と</p>\n"
