import pytest

from kodama.chat.polish import promises_a_reminder, without_markdown
from kodama.clipping import clipped, shortened


@pytest.mark.parametrize(
    ("text", "limit", "expected"),
    [
        ("One. Two. Three.", 12, "One. Two."),
        ("It costs 3.50 now and more later", 20, "It costs 3.50 now a…"),
        ("「やめる。」と言った。それきりだ。", 13, "「やめる。」と言った。"),
        ("Fits exactly.", 13, "Fits exactly."),
    ],
)
def test_a_reply_is_cut_at_a_sentence_end_where_there_is_one(text, limit, expected):
    assert shortened(text, limit) == expected


def test_an_emoji_is_never_cut_in_two():
    assert clipped("ab👨‍👩‍👧cd", 5) == "ab…"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Plan\n- **rest**\n- *then* `run`", "Plan\n・rest\n・then run"),
        ("See [this](https://example.com/a_b_c).", "See this https://example.com/a_b_c."),
        ("2*3*4 and snake_case_name", "2*3*4 and snake_case_name"),
    ],
)
def test_markdown_goes_and_ordinary_symbols_stay(text, expected):
    assert without_markdown(text) == expected


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("I'll remind you at seven.", True),
        ("I've set a reminder.", True),
        ("7時になったら起こすね。", True),
        ("リマインダーをセットしておくよ", True),
        ("I'll remind you that you swore off cake.", False),
        ("7時に起きるって言ってたよね。", False),
    ],
)
def test_a_claim_to_have_set_a_reminder_is_noticed(text, claims):
    assert promises_a_reminder(text) == claims
