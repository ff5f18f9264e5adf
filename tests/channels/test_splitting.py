from random import Random

import pytest

from kodama.channels.splitting import clip, graphemes, split, utf16_length

FAMILY = "👩‍👩‍👧‍👦"


def test_each_platform_counts_in_its_own_way():
    assert split("😀" * 6, 6) == ["😀" * 6]
    assert split("😀" * 6, 6, utf16_length) == ["😀" * 3] * 2


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("first part\n\nsecond\nthird one", ["first part", "second\nthird one"]),
        ("It is raining. Take a coat", ["It is raining.", "Take a coat"]),
        (
            "彼は言った。「明日は雨だよ。」それから、傘を探した。",
            ["彼は言った。「明日は雨だよ。」", "それから、傘を探した。"],
        ),
        ("pi is about 3.14159265", ["pi is about", "3.14159265"]),
        ("def kept(indent):\n    return 1", ["def kept(indent):", "    return 1"]),
        ("Hi. " + "a" * 20, ["Hi. " + "a" * 16, "aaaa"]),
        (" \n ", []),
    ],
)
def test_text_is_cut_at_the_best_break_in_the_second_half(text, pieces):
    assert split(text, 20) == pieces


def test_a_character_longer_than_a_message_is_cut_after_all():
    assert [len(piece) for piece in split("a" + "\u0301" * 24, 10)] == [10, 10, 5]


def test_clipping_keeps_whole_emoji():
    assert clip(FAMILY * 3, 15) == FAMILY * 2 + "…"
    assert clip("short", 5) == "short"


@pytest.mark.parametrize("measure", [len, utf16_length])
def test_pieces_fit_lose_nothing_and_cut_no_character(measure):
    random = Random(1)
    for _ in range(200):
        units = random.choices([FAMILY, "🇯🇵", "👍🏽", "か\u3099", "1️⃣", "a", "。", " ", "\n", "\r\n"], k=60)
        limit, taken = random.randint(16, 60), random.randint(0, 5)
        pieces = split("".join(units), limit, measure, taken=taken)
        assert measure(pieces[0]) <= limit - taken
        assert all(0 < measure(piece) <= limit for piece in pieces)
        kept = [unit for unit in units if unit.strip()]
        assert [unit for piece in pieces for unit in graphemes(piece) if unit.strip()] == kept
