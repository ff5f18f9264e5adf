"""Short and unusual texts, which are where a detector goes wrong."""

import pytest

from kodama.decoding import EXPORTED, TYPED, decode, line_of
from kodama.features.imports.files import uploaded
from kodama.memory.missions import parse_file
from kodama.texts import Problem
from tests.importers.helpers import texts

SHORT = ("", "雨", "①番", "♪♪♪", "€20 for lunch", "mañana", "🍣🍺", "👨‍👩‍👧‍👦 family", "(╯°□°）╯︵ ┻━┻", "ｱﾘｶﾞﾄｳ")


def imported(data, encoding=""):
    return texts("2024-11-02.txt", data, encoding=encoding)[0]


@pytest.mark.parametrize("candidates", [TYPED, EXPORTED])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_never_taken_for_something_else(encoding, candidates):
    assert [decode(text.encode(encoding), candidates) for text in SHORT] == list(SHORT)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp932", "晴れ\r\n"),
        ("cp932", "髙尾山に登った。"),
        ("cp932", "A long day at the office, and then ラーメン with Ken."),
        ("euc_jp", "晴れ\r\n"),
        ("euc_jp", "(^_^;) あせ ｱﾘｶﾞﾄｳ"),
        ("cp1252", "It cost £5 in São Paulo"),
        ("iso2022_jp", "♪♪♪"),
        ("iso2022_jp", "Slept at last.\n" * 400 + "雨がふった。\n" + "Slept at last.\n" * 4000),
        ("cp1252", "I’m tired, but the walk along the river was worth the trouble of getting up early.\n" * 40),
        ("utf-16-le", "date,text\n2024-11-01,寝る💤\n"),
        ("utf-16-be", "Slept at last.\n"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_other_encodings_are_told_apart(encoding, text):
    assert uploaded("diary.txt", text.encode(encoding)).text() == text.replace("\r\n", "\n")


def test_a_file_that_names_an_encoding_in_its_text_is_not_believed():
    text = "charset: shift_jis と書いた。€"
    assert decode(text.encode()) == text


def test_a_mission_of_a_few_symbols_is_read_as_shift_jis():
    assert parse_file("mission: ★☆★☆\n".encode("cp932"), "mission.yaml").mission == "★☆★☆"


def test_a_named_encoding_wins_over_detection_but_not_over_a_byte_order_mark():
    assert imported("Привет".encode("cp1251"), "cp1251") == "Привет"
    assert imported("①番の髙尾山".encode("cp932"), "Shift-JIS") == "①番の髙尾山"
    assert imported("雨".encode("utf-8-sig"), "shift_jis") == "雨"


@pytest.mark.parametrize(
    ("encoding", "cause", "line"), [("klingon", "no_such_encoding", 1), ("cp1252", "bad_bytes", 2)]
)
def test_a_wrong_name_is_refused_with_the_cause(encoding, cause, line):
    with pytest.raises(Problem, match=encoding) as refused:
        imported(b"a\n\x81", encoding)
    assert (refused.value.key, refused.value.values["line"]) == (f"importing.{cause}", line)


def test_an_error_gives_the_line_of_the_first_bad_byte():
    with pytest.raises(UnicodeDecodeError) as raised:
        decode("一行目\n二行目\n".encode() + b"\x81")
    assert line_of(raised.value) == 3


def test_a_stray_zero_byte_does_not_make_utf_16_of_a_file():
    with pytest.raises(Problem) as refused:
        imported(b"Slept at last.\nWoke at\0 six")
    assert (refused.value.key, refused.value.values["line"]) == ("importing.not_text", 2)
