"""Every sample here is fiction."""

import json
from pathlib import Path
from random import Random

import pytest

from kodama.features.imports.entries import LONGEST_TEXT
from kodama.features.imports.limits import MAX_BYTES
from kodama.texts import LANGUAGES, Problem
from kodama_cli.folders.diaries import input_at
from tests.importers.helpers import entries, on_disk, own_rows, read, texts

SAMPLES = Path(__file__).parent / "samples"
REFERENCE = Path(__file__).parents[3] / "shared/cases/import"
EXPECTED = [
    ("2024-11-02T07:30:00+09:00", "髙尾山に登った。"),
    ("2024-11-02T22:10:00+09:00", '足が痛い。\nでも "また行く", と決めた。'),
    ("2024-11-03T00:05:00+09:00", "Slept at last."),
]


def folder(path, files, **given):
    return own_rows(entries(on_disk(path, files), **given))


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_every_format_gives_the_same_entries_however_it_is_saved(sample):
    for encoding in ("utf-8", "utf-8-sig", "cp932", "utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        for newline in ("\n", "\r\n", "\r"):
            data = sample.read_text("utf-8").replace("\n", newline).encode(encoding)
            assert own_rows(read(sample.name, data, me=("ゆい",))) == EXPECTED, (encoding, newline)


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="the reference files are not here")
def test_the_reference_files_give_their_expected_rows():
    expected = [tuple(json.loads(row).values()) for row in (REFERENCE / "expected.jsonl").read_bytes().splitlines()]
    for path in REFERENCE.iterdir():
        assert own_rows(read(path.name, path.read_bytes(), me=("自分",))) == expected, path.name


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("euc_jp", "雨がふった。"), ("iso2022_jp", "雨がふった。"), ("cp1252", "A café, and it’s naïve")],
)
def test_older_encodings_are_detected(encoding, text):
    assert texts("2024-11-02.txt", text.encode(encoding)) == [text]


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("2024年11月2日", "2024-11-02T00:00:00"),
        ("２０２４年１１月２日（土）午後１時５分", "2024-11-02T13:05:00"),
        ("令和6年11月2日 7時半", "2024-11-02T07:30:00"),
        ("R6.11.2", "2024-11-02T00:00:00"),
        ("2024/11/2 25:30", "2024-11-03T01:30:00"),
        ("Saturday, November 2nd, 2024 at 12:15 a.m.", "2024-11-02T00:15:00"),
        ("2-Nov-24 9:05\u202fPM", "2024-11-02T21:05:00"),
        ("Sat, 02 Nov 2024 01:00:00 -0500", "2024-11-02T15:00:00"),
        ("2024-11-01T22:30:00.250Z", "2024-11-02T07:30:00"),
        ("2024/11/02 07:30 JST", "2024-11-02T07:30:00"),
        ("2024/11/02 04:00 GMT+5:30", "2024-11-02T07:30:00"),
        ("20241102", "2024-11-02T00:00:00"),
        ("13/11/2024", "2024-11-13T00:00:00"),
        ("11/13/2024", "2024-11-13T00:00:00"),
        ("45598.3125", "2024-11-02T07:30:00"),
        ("1730500200", "2024-11-02T07:30:00"),
        ("1730500200000", "2024-11-02T07:30:00"),
    ],
)
def test_dates_are_read_as_people_write_them(written, time):
    assert own_rows(read("a.csv", f'date,text\n"{written}",x')) == [(f"{time}+09:00", "x")]


def test_the_order_of_day_and_month_comes_from_the_file_or_the_option():
    table = "date,text\n02/11/2024,a\n"
    assert read("a.csv", table + "13/11/2024,b")[0].time.month == 11
    assert read("a.csv", table, date_order="mdy")[0].time.month == 2


@pytest.mark.parametrize(
    ("name", "content", "cause", "line"),
    [
        ("a.csv", "date,text\n02/11/2024,a", "ambiguous_date", 2),
        ("a.csv", "date,text\n13/11/2024,a\n11/13/2024,b", "mixed_order", 3),
        ("a.csv", 'date,text\n2024-11-02,"a\nb"\n2024-02-30,c', "bad_date", 4),
        ("a.csv", "date,time,text\n2024-11-02,late,a", "bad_time", 2),
        ("a.csv", "date,text\n,a", "no_date", 2),
        ("a.csv", 'date,text\n2024-11-02,"a\n2024-11-03,b', "bad_quotes", 2),
        ("a.csv", "date,text\n2024-11-02,a, b", "too_many_cells", 2),
        ("a.csv", "x,y,z\n1,2,3", "no_header", 1),
        ("a.csv", b"\x1f\x8b\x08", "not_text", 1),
        ("a.csv", "date,text\n2024-11-02,ひらがなのぶんしょう\n".encode() + b"\xff", "bad_bytes", 3),
        ("a.csv", "date,text\n2024-11-02,Привет".encode("cp1251"), "unknown_encoding", 2),
        ("a.jsonl", '{"time": "2024-11-02", "text": "a"}\n\n{"time": ', "bad_json", 3),
        ("a.jsonl", '{"a":' * 50_000, "bad_json", 1),
        ("a.json", '[{"time": "2024-11-02", "text": "a"},\n', "bad_json", 2),
        ("a.jsonl", "3", "not_an_object", 1),
        ("a.jsonl", '{"time": "2024-11-02"}', "no_text_key", 1),
        ("a.jsonl", '{"time": "2024-11-02", "text": ["a"]}', "not_a_string", 1),
        ("a.txt", "2024/11/31(日)\n9:00\tゆい\ta", "bad_date", 1),
        ("a.txt", "2024/11/02(土)\n9:00\tゆい\ta\n9:75\tゆい\tb", "bad_time", 3),
        ("a.txt", "Chat history in Club\nSaved on: today\n\n9:00\tYui\ta", "not_a_message", 4),
        ("a.md", "Some thoughts.", "undated", 1),
        ("a.md", "---\ndate: someday\n---\nText", "bad_date", 2),
        ("a.md", "# 2024-11-02\na\n# 2024-13-02\nb", "bad_date", 3),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_broken_file_is_refused_with_the_line_and_the_cause(name, content, cause, line):
    with pytest.raises(Problem) as refused:
        read(name, content)
    assert (refused.value.key, refused.value.values["line"]) == (f"importing.{cause}", line)
    assert all(name in refused.value.say(language) for language in LANGUAGES)


def test_a_file_over_the_limit_is_refused_unread(tmp_path, monkeypatch):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    monkeypatch.setattr(Path, "read_bytes", None)
    with pytest.raises(Problem, match="256 MB"):
        entries(input_at(tmp_path / "big.csv"))


def test_whose_lines_are_whose_is_never_guessed():
    chat = "2024/11/02(土)\n9:00\tゆい\t[スタンプ]\n9:01\tKen Sato\thi"
    for me in ((), ("Yui",)):
        with pytest.raises(Problem, match="ゆい, Ken Sato"):
            read("a.txt", chat, me=me)
    assert read("a.txt", chat, me=("ken sato",))[0].own
    with pytest.raises(Problem, match="--me"):
        read("a.txt", "[LINE] Kenとのトーク履歴\n保存日時：2024/11/04\n\n2024/11/02(土)\n9:01\tKen\thi")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ('"Plan:\n\n2024/11/09(土)\n10:00\tゆい\tmeet\nok?"', ["Plan:\n\n2024/11/09(土)\n10:00\tゆい\tmeet\nok?"]),
        ('"Hello"', ['"Hello"']),
        ('"never closed\n9:01\tゆい\t"a\nb"', ['"never closed', "a\nb"]),
        ('"never closed\n9:01\tゆい\tsay "b"', ['"never closed', 'say "b"']),
        ('"He said "no"\nand left"', ['He said "no"\nand left']),
        ("bare\n2024/11/09(土)\nlines", ["bare\n2024/11/09(土)\nlines"]),
        ("[写真] きれい\n9:01\tゆい\t☎ 通話時間 1:02\n9:02\tゆい\t[位置情報] 東京", ["[写真] きれい"]),
    ],
)
def test_a_mobile_message_keeps_its_own_quotes_and_lines(lines, expected):
    assert texts("a.txt", f"2024/11/02(土)\n9:00\tゆい\t{lines}\n9:30\tゆい\tend") == [*expected, "end"]


def test_on_pc_names_may_have_spaces_and_later_lines_may_begin_with_a_time():
    chat = "2024.11.02 Saturday\n09:00 Yui Mori Plan:\n19:00 dinner at six\n09:05 Ken Sato Photos\n09:06 Ken Sato Fine"
    found = read("[LINE]Ken.txt", chat, me=("Yui Mori",), speakers=("Ken Sato",))
    assert [(e.speaker, e.text) for e in found] == [("Yui Mori", "Plan:\n19:00 dinner at six"), ("Ken Sato", "Fine")]


@pytest.mark.parametrize(
    "table",
    [
        "2024-11-02,x",
        "sep=;\nDATE ; Notes\n2024-11-02;x;;",
        "Created,2025-01-01\n\nDate,Mood,Text,Notes\n2024-11-02,good,x,aside",
        "\tDate\tWhat happened\n\t2024-11-02\tx\n\tDate\tWhat happened",
    ],
)
def test_a_table_needs_only_a_date_and_a_text(table):
    assert texts("a.csv", table) == ["x"]


def test_tsv_without_quoting_may_start_a_text_with_a_quote():
    assert texts("a.tsv", 'date\ttext\n2024-11-02\t"No", I said') == ['"No", I said']


def test_a_folder_is_dated_by_names_front_matter_and_headings(tmp_path):
    files = {
        "2023/01/05.md": "a",
        "2023-02.md": "# 2023年2月\n## 2月3日（金） 節分！\nb",
        "日記_20230304_0930.txt": "c\n2030-01-01\nis the deadline",
        "trip.md": "---\ntitle: Kyoto\ndate: 2023-04-05T21:00\n---\n# 2023-04-05\nd",
        "empty.md": "",
        ".obsidian/settings.md": "not a page",
        "photo.png": "not a page",
    }
    assert sorted((time[:16], text) for time, text in folder(tmp_path, files)) == [
        ("2023-01-05T00:00", "a"),
        ("2023-02-03T00:00", "節分！\nb"),
        ("2023-03-04T09:30", "c\n2030-01-01\nis the deadline"),
        ("2023-04-05T21:00", "Kyoto\nd"),
    ]


def test_a_diary_may_have_each_days_text_on_the_line_of_its_date():
    assert texts("a.txt", "2024/11/2 晴れ！\n続き\n2024/11/3 雨") == ["晴れ！\n続き", "雨"]
    assert texts("a.txt", "2024/11/2\n2030/1/1 is far off\n2024/11/3\n雨") == ["2030/1/1 is far off", "雨"]


def test_a_chat_with_an_unknown_header_is_never_taken_for_a_diary():
    chat = "Verlauf mit Ken\n\nSat,\xa011/02/2024\n9:00\tKen\thi\n9:01\tYui\tyo"
    assert [entry.own for entry in read("2024-11-04.txt", chat, me=("Yui",))] == [False, True]
    with pytest.raises(Problem, match="line 4"):
        read("2024-11-04.txt", chat.replace("Sat", "Lauantai"), me=("Yui",))


def test_an_undated_page_stops_a_folder_unless_it_is_skipped(tmp_path):
    files = {"2023-01-05.md": "a", "README.md": "About this folder"}
    with pytest.raises(Problem, match="README"):
        folder(tmp_path, files)
    assert len(folder(tmp_path, files, skip_undated=True)) == 1


def test_a_very_long_entry_is_split_at_sentences_and_loses_nothing():
    text = "長い一日だった。" * 4000
    pieces = texts("2024-11-02.md", text)
    assert "".join(pieces) == text
    assert all(len(piece) <= LONGEST_TEXT and piece.endswith("。") for piece in pieces)


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_a_damaged_file_is_read_or_refused_in_words(sample):
    random, whole = Random(0), sample.read_bytes()
    junk = [
        b'"',
        b"\n",
        b"\t",
        b",",
        b"\0",
        b"\xff",
        b"99",
        b"0",
        b"\\ud800",
        b"[",
        b"{",
        b"---\n",
        b"#",
        b"",
        b"\xd9\xa3",
    ]
    for _ in range(150):
        data = bytearray(whole)
        for _ in range(random.randint(1, 3)):
            position = random.randrange(len(data))
            data[position : position + random.choice((0, 1, 3, 12))] = random.choice(junk)
        try:
            outcome = [entry.text for entry in read(sample.name, bytes(data), me=("ゆい",))]
        except Problem as problem:
            outcome = [problem.say(language) for language in LANGUAGES]
        assert all(text.encode() for text in outcome)
