import pytest

from kodama.guard.spelling import normalise


def is_word(marked):
    before, word, after = marked.split("|")
    start = len(normalise(before).written)
    return normalise(before + word + after).is_word(start, start + len(word))


@pytest.mark.parametrize(
    "marked",
    [
        "|ネコ|",
        "黒い|ネコ|がいる",
        "また|ねこ|がいる",
        "庭の|ねこ|です",
        "毎日|ねこ|と",
        "マジ|ネコ|ダッタ",
        "くろ |ねこ| ちぐら",
    ],
)
def test_a_word_is_bounded_by_a_change_of_script_by_grammar_or_by_a_space(marked):
    assert is_word(marked)


@pytest.mark.parametrize(
    "marked", ["ハ|ネコ|", "|ネコ|ロジー", "|ねこ|ろぶ", "跳|ねこ|と", "よく|ねコ|", "大丈|夫|だ", "は|ねこ|と"]
)
def test_a_piece_of_a_longer_word_or_of_two_is_no_word(marked):
    assert not is_word(marked)
