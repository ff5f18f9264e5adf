import pytest

from kodama.chat.polish import polished, promises_a_reminder, without_markdown
from kodama.clipping import clipped, shortened


@pytest.mark.parametrize(
    ("text", "limit", "expected"),
    [
        ("One. Two. Three.", 12, "One. Two."),
        ("It costs 3.50 now and more later", 20, "It costs 3.50 now a…"),
        ("「やめる。」と言った。それきりだ。", 13, "「やめる。」と言った。"),
        ("4. Rest.\n5. Drink some water.", 16, "4. Rest."),
        ("4. 休む\n5. 水をたくさん飲む", 12, "4. 休む"),
        ("a. Rest.\n**b.** Drink water.\nc. Go home now.", 34, "a. Rest.\n**b.** Drink water."),
        ("Do this: 1. Rest. 2. Drink some water.", 25, "Do this: 1. Rest."),
        ("Sure.\nYou will need:\n- a very long rope", 25, "Sure."),
        ("Sure.\n## Steps\nFirst of all, rest.", 20, "Sure."),
        ("Go now. Ask Dr. Mori about it.", 20, "Go now."),
        ("1. Drink plenty of water", 12, "1. Drink pl…"),
        ("I counted 5. Then I gave up.", 16, "I counted 5."),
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
        ("One.\n---\nTwo.", "One.\nTwo."),
        ("```\n| Tea | Price |\n|---|---|\n| Sencha | 300 |\n```", "・Sencha — Price: 300"),
        ("either | or\nthis | that", "either | or\nthis | that"),
        ("2*3*4 and snake_case_name", "2*3*4 and snake_case_name"),
    ],
)
def test_markdown_goes_and_ordinary_symbols_stay(text, expected):
    assert without_markdown(text) == expected


@pytest.mark.parametrize(("markdown", "bullet"), [(False, "・"), (True, "- ")])
@pytest.mark.parametrize(
    ("table", "rows"),
    [
        (
            "| Tea | Price | Size |\n|:--|--:|:-:|\n| Sencha | 300 | S |\n| Matcha | | L |",
            ["Sencha — Price: 300 / Size: S", "Matcha — Size: L"],
        ),
        ("品 | 値段\n--- | ---\n煎茶 | 300円<br>税込", ["煎茶 — 値段: 300円 税込"]),
        ("| | Means |\n|-|-|\n| a \\| b | either | extra |\n| short |", ["a | b — Means: either / extra", "short"]),
        ("| Only | headings |\n|---|---|", ["Only — headings"]),
    ],
)
def test_a_table_becomes_a_list_with_every_cell(table, rows, markdown, bullet):
    shown = polished(f"Here.\n{table}\nEnjoy.", speaker="Tama", max_chars=500, markdown=markdown)
    assert shown.splitlines() == ["Here.", *(bullet + row for row in rows), "Enjoy."]


def test_a_table_in_a_block_of_code_stays_where_code_is_drawn():
    text = "```\n| a | b |\n|---|---|\n| 1 | 2 |\n```"
    assert polished(text, speaker="Tama", max_chars=500, markdown=True) == text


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
