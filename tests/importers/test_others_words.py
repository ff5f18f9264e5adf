"""Other people's words, in the places where they could pass for one's own. Every sample here is fiction."""

import json

import pytest

from tests.importers.helpers import read, summary, texts, upload, zipped
from tests.importers.test_chats_refused import refusal
from tests.importers.test_journals_tables import DIARY, workbook

TURNS = [
    ("2025-03-14 09:05", "Ken", "I sold my motorbike."),
    ("2025-03-14 09:07", "Yui", "Good riddance!"),
    ("2025-03-14 09:08", "Ken", "Lunch on Friday?"),
    ("2025-03-14 21:07", "Yui", "Yes."),
]


def as_csv_and_workbook(rows):
    return [("a.csv", "\n".join(map(",".join, rows))), ("a.xlsx", workbook(Sheet1=rows))]


@pytest.mark.parametrize(
    "rows",
    [
        [("Date", "Role", "Text"), ("2025-03-14", "user", "Should I?"), ("2025-03-14", "assistant", "Perhaps.")],
        [("Date", "Sender Name", "Message"), *TURNS[:2]],
        [("Date", "Member", "Message"), *TURNS],
        [("Date", "", "Message"), *reversed(TURNS)],
        [("Date", "Text"), *((time, f"{name}: {text}") for time, name, text in TURNS)],
        [("StrTime", "IsSender", "StrContent"), ("2025-03-14 09:05", "0", "你好")],
        [(f"{name}: {text}",) for _, name, text in TURNS],
    ],
    ids=lambda rows: ascii(rows[0]),
)
def test_a_chat_in_a_table_or_a_workbook_is_refused(rows):
    for name, content in as_csv_and_workbook(rows):
        refusal(name, content)
    refusal("a.zip", zipped({"a.xlsx": workbook(Sheet1=rows)}))


@pytest.mark.parametrize(
    "rows",
    [
        [
            ("Date", "Town", "Text"),
            *((f"2025-03-14 1{n}:00", it, "Walked.") for n, it in enumerate(["Uji", "Nara"] * 3)),
        ],
        [("Date", "Town", "Text"), *(("2025-03-14 21:00", it, "Walked.") for it in ["Uji", "Nara"] * 3)],
        [
            ("日時", "種類", "メモ"),
            *((f"2025-03-14 09:0{n}", it, "済み") for n, it in enumerate(["授乳", "おむつ"] * 3)),
        ],
        [("Date", "Text"), *((f"2025-03-1{n} 21:00", f"{it}: rain.") for n, it in enumerate(["Uji", "Nara"] * 3))],
    ],
    ids=range(4),
)
def test_a_diary_with_a_recurring_column_is_still_ones_own(rows):
    for name, content in as_csv_and_workbook(rows):
        assert summary(upload(name, content)).own == 6


def test_a_chat_beside_a_diary_in_one_workbook_is_left_out_and_counted():
    found = summary(upload("a.xlsx", workbook(Chat=[("Date", "Member", "Message"), *TURNS], Diary=DIARY)))
    assert (found.rows, found.skipped) == (1, 5)


@pytest.mark.parametrize("weekday", ["viernes", "sexta-feira", "vendredi", "Freitag", "пятница"])
def test_line_for_pc_in_a_european_language_is_a_chat(weekday):
    found = read("a.txt", f"2025.03.14 {weekday}\n09:05 Ken Adiós\n21:07 Yui Vale", me=("Yui",))
    assert [(it.time.hour, it.own) for it in found] == [(9, False), (21, True)]


def test_line_for_pc_in_an_unknown_language_is_refused():
    refusal("[LINE]Ken.txt", "2025.03.14 Thứ Sáu\n09:05 Ken Chào\n21:07 Yui Vâng")


@pytest.mark.parametrize("stamp", ["[13/03, 20:00]", "[3/13, 8:00\u202fPM]", "[13.3., 20:00]", "[20:00, 13/03/2025]"])
def test_messages_copied_into_whatsapp_stay_their_writers(stamp):
    chat = f"14/03/2025, 09:05 - Yui: {stamp} Aki: I quit.\n14/03/2025, 09:06 - Yui: Look\n{stamp} Aki: For good."
    found = read("WhatsApp Chat.txt", chat, me=("Yui",))
    assert [(it.speaker, it.text) for it in found] == [("Aki", "I quit."), ("Yui", "Look"), ("Aki", "For good.")]


def test_a_quote_on_discord_is_left_out():
    said = ["> I sold it.\nWhy?", "Look:\n>>> I sold it.\nFor good.", "```\n> ls\n```", ">_<"]
    table = "Author,Date,Content,Attachments,Reactions\n" + "".join(f'yui,2025-03-14,"{it}",,\n' for it in said)
    assert texts("a.csv", table, me=("yui",)) == ["Why?", "Look:", *said[2:]]


def test_discords_own_package_is_named():
    messages = json.dumps([{"ID": 1, "Timestamp": "2025-03-14 12:40:00", "Contents": "<@7> hi", "Attachments": ""}])
    package = zipped({"README.txt": "Welcome!", "messages/c1/messages.json": messages})
    assert "data package" in refusal("package.zip", package)


def test_a_post_quoted_in_the_old_way_on_x_is_left_out():
    post = {"created_at": "Fri Mar 14 12:40:00 +0000 2014", "full_text": "“@ken: I sold it” At last!"}
    assert texts("tweets.js", "window.YTD.tweets.part0 = " + json.dumps([{"tweet": post}])) == ["At last!"]


def test_a_page_clipped_into_evernote_on_a_phone_is_left_out():
    note = "<note><created>20250314T124000Z</created><content><![CDATA[<en-note>{}</en-note>]]></content></note>"
    clipped = note.format('<div style="--en-clipped-content:article">I sold it.</div>')
    assert texts("a.enex", f"<en-export>{clipped}{note.format('Rain.')}</en-export>") == ["Rain."]


def test_a_vaults_clippings_highlights_and_templates_are_passed_over():
    files = {
        "2025-03-14.md": "---\nsource: https://example.com/prompts\nauthor: Yui\n---\nRain.",
        "a.md": '---\nsource: "https://example.com"\ncreated: 2025-03-10\ntags:\n  - "clippings"\n---\nI sold it.',
        "b.md": "---\ncreated: 2025-03-10\n---\n## Metadata\n- Author: [[Ken]]\n\n## Highlights\n- I sold it.",
        "pages/hls__book_1.md": "- I sold it.",
        "Daily Templates/Day.md": "---\ncreated: 2024-01-01\n---\nHow do I feel?",
    }
    found = summary(upload("vault.zip", zipped(files)))
    assert (found.rows, found.passed_over) == (1, {".md": 4})
