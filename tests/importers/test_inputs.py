"""Folders, zips and large files, whatever the format."""

import io
import zipfile

import pytest

from kodama.features.imports import choosing, files, zips
from kodama.ids import digest, digest_of_list
from kodama.texts import Problem
from tests.importers.helpers import entries, on_disk, own_rows, summary, texts, upload, zipped

PAGES = {"2024/11/02.md": "Climbed.", "2024/11/03.md": "Rested."}
LINE = "2024/11/02(土)\n9:00\tKen\tI resigned\n"


def refusal(name, content, **options):
    with pytest.raises(Problem) as raised:
        texts(name, content, **options)
    return raised.value.key.removeprefix("importing.")


def test_a_folder_a_zip_and_a_zip_in_a_zip_are_the_same_import(tmp_path):
    inputs = on_disk(tmp_path, PAGES), upload("a.zip", zipped(PAGES)), upload("b", zipped({"c.zip": zipped(PAGES)}))
    assert len({summary(given).id for given in inputs}) == 1
    assert [time[:10] for time, _ in own_rows(entries(inputs[2]))] == ["2024-11-02", "2024-11-03"]


def test_an_imports_id_is_the_one_that_the_first_release_gave():
    assert digest_of_list(iter(["ia", "ib"]), length=8) == digest(["ia", "ib"], length=8)


def test_what_is_passed_over_is_counted_and_media_is_never_unpacked():
    others = {"a.jpg": "photo" * 50, "b.jpg": "", "budget.csv": "date,memo\n2024-11-02,rent", "__MACOSX/._02.md": "x"}
    data = bytearray(zipped({**others, **PAGES}))
    data[40] ^= 0xFF  # Inside the first photo.
    found = summary(upload("diary.zip", bytes(data)))
    assert (found.rows, found.passed_over) == (2, {".jpg": 2, ".csv": 1})


def test_a_table_is_read_if_it_is_all_that_a_zip_holds():
    assert texts("a.zip", zipped({"diary.csv": "date,text\n2024-11-02,Climbed."})) == ["Climbed."]


def test_the_day_on_which_a_zip_was_made_dates_nothing():
    assert refusal("2025-06-01.zip", zipped({"notes.md": "Climbed."})) == "undated"


@pytest.mark.parametrize("encoding", ["cp932", "utf-8"])
def test_names_are_read_though_the_zip_does_not_give_their_encoding(encoding):
    name = "2024年11月2日.txt".encode(encoding)
    data = zipped({"x" * len(name): "登った"}).replace(b"x" * len(name), name)
    assert own_rows(entries(upload("a.zip", data))) == [("2024-11-02T00:00:00+09:00", "登った")]


def test_an_archive_beyond_a_limit_is_refused_by_its_cause(monkeypatch):
    deep = zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped(PAGES)})})})
    assert refusal("deep.zip", deep) == "too_deep"
    assert refusal("cut.zip", zipped(PAGES)[:-30]) == "bad_zip"
    assert refusal("photos.zip", zipped({"a.jpg": ""})) == "nothing_readable"
    for module, limit, cause in (
        (choosing, "MOST_NESTED_BYTES", "nested_too_large"),
        (choosing, "MAX_BYTES", "too_large"),
        (choosing, "MOST_FILES", "too_many_files"),
        (zips, "_LONGEST_LISTING", "too_many_files"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(module, limit, 2)
            assert refusal("a.zip", zipped({"b.zip": zipped(PAGES)})) == cause


def test_a_damaged_or_locked_page_in_a_zip_is_not_read_as_text():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("2024-11-02.md", "Climbed.")
    data = buffer.getvalue()
    assert refusal("a.zip", data.replace(b"Climbed", b"Clambed")) == "bad_zip"
    flags = data.index(b"PK\x01\x02") + 8
    assert refusal("a.zip", data[:flags] + b"\x01" + data[flags + 1 :]) == "locked_zip"


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "euc_jp", "utf-16", "utf-16-le", "iso2022_jp"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r\r\n"])
def test_where_a_large_file_is_cut_into_chunks_changes_nothing(monkeypatch, encoding, newline):
    lines = ["Slept at last."] * 30 + ["雨がふった。 山に登った日のこと。", ""] * 30
    for size in range(201, 209):
        monkeypatch.setattr(files, "_CHUNK", size)
        assert list(files.uploaded("a.txt", newline.join(lines).encode(encoding)).lines()) == lines


def test_a_bad_byte_far_into_a_file_is_given_its_line(monkeypatch):
    monkeypatch.setattr(files, "_CHUNK", 100)
    with pytest.raises(Problem, match="line 71: this is not valid utf-8"):
        files.uploaded("a.txt", "雨がふった\r\n".encode() * 70 + b"\xff").text()


def test_the_only_speaker_in_a_chat_is_not_the_person_if_the_chat_is_named_after_them():
    assert refusal("[LINE]Ken.txt", LINE) == "who_is_me"
    assert texts("chat.txt", f"[LINE] Chat history with Yui\nSaved on: 2024/11/03 09:00\n\n{LINE}") == ["I resigned"]


def test_an_option_that_changes_nothing_is_named():
    page = upload("2024-11-02.md", "Climbed.".encode("utf-8-sig"))
    options = {"me": ("Yui",), "speakers": ("Ken O",), "date_order": "dmy", "encoding": "cp932", "skip_undated": True}
    named = ("--me Yui", "--speaker Ken O", "--date-order dmy", "--encoding cp932", "--skip-undated")
    assert summary(page, **options).no_effect == named
    assert summary(upload("chat.txt", LINE), me=("ken",), encoding="utf-8").no_effect == ()
