"""Journal and note apps' exports. Every sample here is fiction."""

import json

import pytest

from kodama.features.imports import files
from kodama.features.imports.formats import unreadable
from kodama.texts import LANGUAGES, Problem, catalogue
from tests.importers.helpers import entries, on_disk, read, summary, texts, upload, zipped

ID = "1b2c20190704a18293a4b5c6d7e8f901"  # It has a date in it.
EVENING = "2024-11-02T21:40"


def day_one(*written):
    return json.dumps({"metadata": {"version": "1.0"}, "entries": written})


def keep(**note):
    return json.dumps({"isTrashed": False, "title": "", "createdTimestampUsec": 1730551200123456} | note)


def enex(*notes):
    doctype = '<!DOCTYPE en-export SYSTEM "evernote-export4.dtd">'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}\n<en-export>{"".join(notes)}</en-export>'


def note(title, content, more=""):
    content = f'<![CDATA[<?xml version="1.0"?><!DOCTYPE en-note SYSTEM "enml2.dtd"><en-note>{content}</en-note>]]>'
    return f"<note><title>{title}</title><content>{content}</content><created>20241102T124000Z</created>{more}</note>"


def rows(given, **options):
    found = entries(given, **options)
    assert all(entry.own and not entry.speaker for entry in found)
    return [(f"{entry.time:%Y-%m-%dT%H:%M}", entry.text) for entry in found]


# Each has one entry, written on that evening: its format, its file and its content.
EXPORTS = [
    ("day_one", "旅.json", day_one({"creationDate": "2024-11-02T12:40:00Z", "text": "# Takao\n登った\\!"})),
    ("day_one", "Journal.txt", "\tDate:\t2 November 2024 at 21:40:00 CET\n\tWeather:\t9°C\n\n# Takao\n登った\\!\n"),
    ("day_one", "日記.txt", "\t日付:\t2024年11月2日 21:40:00 JST\n\t位置情報:\t高尾\n\nTakao\n登った!\n"),
    ("day_one", "J.csv", 'uuid,date,timeZoneIdentifier,text\nA1,2024-11-02T21:40:00.000Z,UTC,"Takao\n登った\\!"'),
    ("notion", f"Takao {ID}.md", "# Takao\n\nTags: Daily\nFull date: November 2, 2024 9:40 PM (GMT+1)\n\n**登った!**"),
    ("notion", "Takao.md", "# Takao\n\n作成日時: 2024年11月2日 21:40\n\n<aside>\n登った!\n</aside>"),
    ("notion", f"Diary {ID}.csv", 'Day,Created,Notes\nTakao,"November 2, 2024 9:40 PM",登った!'),
    ("notion", "Diary.csv", '\ufeffTags,Name,Created,Notes\nDaily,Takao,"November 2, 2024 9:40 PM",登った!'),
    ("google_keep", "Takao.json", keep(title="Takao", textContent="登った!")),
    ("evernote", "Diary.enex", enex(note("Takao", "<div>登った!</div><en-media hash='ab'/>"))),
    ("jrnl", "journal.txt", "[2024-11-02 09:40:00 PM] Takao\n登った!\n"),
    (
        "jrnl",
        "journal.json",
        '{"tags": {}, "entries": [{"title": "Takao", "body": "登った!", "date": "2024-11-02", "time": "21:40"}]}',
    ),
    ("journey", "1-a.json", '{"date_journal":1730583600000,"timezone":"UTC","text":"<p>Takao</p><p>登った!</p>"}'),
    ("diarium", "d.json", '[{"date":"2024-11-02T21:40:00.1234567","heading":"Takao","html":"<p>登った!</p>"}]'),
    ("simplenote", "n.json", '{"activeNotes":[{"content":"Takao\\r\\n登った!","creationDate":"2024-11-02T12:40Z"}]}'),
    ("org", "a.org", "#+TITLE: Me\n* 2024\n** 2024-11 November\n*** 2024-11-02 Saturday\n**** 21:40 Takao\n登った!"),
    (
        "html",
        "2024-11-02_2140.html",
        "<html><head><title>x</title><style>p{}</style></head><div class='pageHeader'>Samstag</div>"
        "<div class='assetGrid'><div>Map</div><img src=a></div><div>Takao</div>\n<p>登った&#33;</p>",
    ),
]


@pytest.mark.parametrize(("format", "name", "content"), EXPORTS, ids=[it[1] for it in EXPORTS])
def test_an_export_is_read_alone_in_its_folder_zipped_and_nested(tmp_path, format, name, content):
    packed = zipped({f"Export/{name}": content, "Export/photos/a.jpeg": b"\xff\xd8\xff"})
    for given in (
        upload(name, content),
        upload(name, content.lstrip("\ufeff").replace("\n", "\r\n").encode("utf-16")),
        on_disk(tmp_path, {f"a/{name}": content}),
        upload("2020-01-01.zip", packed),
        upload("outer.zip", zipped({"Export-Part-1.zip": packed})),
    ):
        assert rows(given) == [(EVENING, "Takao\n登った!")]
        assert summary(given).formats == (format,)


@pytest.mark.parametrize(("format", "name", "content"), EXPORTS, ids=[it[1] for it in EXPORTS])
def test_a_damaged_export_is_read_or_refused_in_words(format, name, content):
    for position in range(0, len(content), 3):
        for junk in ("", '"', "<![", "9999", "null"):
            try:
                outcome = texts(name, content[:position] + junk + content[position + 4 :] * bool(junk))
            except Problem as problem:
                outcome = [problem.say(language) for language in LANGUAGES]
            assert not any("\0" in text for text in outcome)


@pytest.mark.parametrize(
    ("zone", "time"),
    [
        ("America/New_York", EVENING),
        ("GMT-0400", EVENING),
        ("../Nowhere", "2024-11-03T10:40"),
        (None, "2024-11-03T10:40"),
    ],
)
def test_day_one_keeps_the_writers_own_day(zone, time):
    journal = day_one({"creationDate": "2024-11-03T01:40:00Z", "timeZone": zone, "text": "Landed."})
    assert rows(upload("Journal.json", journal)) == [(time, "Landed.")]


def test_day_ones_formats_give_an_entry_one_id():
    journal = day_one({"creationDate": "2024-11-02T20:40:00Z", "timeZone": "Europe/Paris", "text": "Takao\n登った!"})
    assert len({read(name, content)[0].id for _, name, content in [("", "a.json", journal), *EXPORTS[1:4]]}) == 1


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"text": "# The beach\n![](dayone-moment:/video/0F1E)"}, ["The beach"]),
        ({"text": "![](dayone-moment://0F1E)"}, []),
        ({"text": "# Daily\n### Grateful for\n- \n### Goals\n"}, []),
        ({"text": "See [that day](dayone://view?entryId=0F1E)\u200b in C:\\\\tmp"}, ["See that day in C:\\tmp"]),
        ({"richText": '{"contents": [{"text": "Only here"}, {"embeddedObjects": []}]}'}, ["Only here"]),
    ],
)
def test_day_one_keeps_only_the_words(entry, expected):
    stamp = {"creationDate": "2024-11-02T12:40:00Z"}
    assert texts("Journal.json", day_one(stamp | entry, stamp | {"text": "End"})) == [*expected, "End"]


def test_daylio_keeps_moods_and_activities_and_a_row_with_only_those():
    table = (
        "\ufefffull_date,date,weekday,time,mood,activities,scales,note_title,note\n"
        '2024-11-02,2. Nov.,Samstag,9:40\u202fpm,rad,"walk | tea","","Takao","Up.<br><b>Down</b> &amp; home, 1 < 2"\n'
        '2024-11-01,11月1日,金曜日,07:05,まあまあ,"","","",""\n'
    )
    assert rows(upload("daylio_export_2024_12_01.csv", table)) == [
        (EVENING, "Takao\nUp.\nDown & home, 1 < 2\nMood: rad\nActivities: walk, tea"),
        ("2024-11-01T07:05", "気分: まあまあ"),
    ]


@pytest.mark.parametrize("folder", [f"Diary {ID}/", "Diary/", ""])
def test_a_notion_database_gives_each_page_once(folder):
    table = '\ufeffName,Created,Notes\nTakao,"November 2, 2024 9:40 PM",Steep\n'
    page = f"# Takao\n\nCreated: November 2, 2024 9:40 PM\nNotes: Steep\nTrip: Hills (Hills%20{ID}.md)\n\nClimbed."
    tables = {f"Diary {ID}.csv": table, f"Diary {ID}_all.csv": table}
    index = {f"Home {ID}.md": f"# Home\n\n[Diary](Home/Diary%20{ID}.csv)"}
    export = upload("a.zip", zipped({**tables, **index, f"{folder}Takao {ID}.md": page}))
    assert rows(export) == [(EVENING, "Takao\nSteep\nClimbed.")]
    assert rows(upload("a.zip", zipped(tables))) == [(EVENING, "Takao\nSteep")]


@pytest.mark.parametrize(
    ("top", "time", "title"),
    [
        ("@Last Friday\n\nLast edited: May 1, 2025 1:00 PM\nCreated: November 2, 2024 9:40 PM", EVENING, ""),
        ("Hills @Today\n\nCreated: November 2, 2024 9:40 PM\nDate: November 2, 2024", EVENING, "Hills\n"),
        ("Untitled\n\nCreated: May 1, 2025 1:00 PM\nDate: 2024/11/02 21:40 → 2024/11/04", EVENING, ""),
        ("@November 2, 2024 9:40 PM", EVENING, ""),
        ("2024年11月2日 山！", "2024-11-02T00:00", "山！\n"),
    ],
)
def test_a_notion_page_is_dated_by_its_properties_or_else_its_title(top, time, title):
    assert rows(upload(f"a {ID}.md", f"# {top}\n\n## Goals\n\n- [ ]  \n\n## Day\n\nUp.")) == [
        (time, f"{title}Day\nUp.")
    ]


def test_a_notion_page_may_hold_many_days():
    page = "# Log\n\nCreated: May 1, 2024\n\n## @November 2, 2024\n\nUp.\n\n## @November 3, 2024\n\nDown."
    assert rows(upload(f"Log {ID}.md", page)) == [("2024-11-02T00:00", "Up."), ("2024-11-03T00:00", "Down.")]


@pytest.mark.parametrize("name", [f"Ideas {ID}.md", f"{ID}/ideas.txt", "20190704-a182-4b5c-8d7e-8f9011b2c201.txt"])
def test_an_id_is_never_a_date(name):
    with pytest.raises(Problem, match="no date"):
        texts("a.zip", zipped({name: "# Ideas\n\nClimb more."}))


def test_a_notion_list_of_properties_points_to_the_pages():
    with pytest.raises(Problem, match="writing is in the pages"):
        texts("Diary.csv", '\ufeffName,Created,Tags\nTakao,"November 2, 2024 9:40 PM","Daily, Long walks, Hills"')


@pytest.mark.parametrize(
    "table",
    [
        '\ufeffName,Created,Message\nKen,"May 1, 2024",Hi\nYui,"May 2, 2024",Yo',
        "\ufeffName,Created,Tags,Text\n" + "Ken,2024-05-01,a,Hi\nYui,2024-05-02,b,Yo\n" * 2,
    ],
)
def test_in_a_table_of_talk_a_name_is_still_a_speaker(table):
    with pytest.raises(Problem, match="Ken, Yui"):
        texts("a.csv", table)


def test_keep_is_read_without_its_html_its_labels_or_its_trash():
    items = [{"text": "Boots", "isChecked": True}, {"text": "Map", "isChecked": False}]
    takeout = {
        "Takeout/archive_browser.html": "<html>Your data</html>",
        "Takeout/Notizen/Labels.txt": "Hills",
        "Takeout/Notizen/2024-11-02T13_40_00.json": keep(listContent=items),
        "Takeout/Notizen/2024-11-02T13_40_00.html": "<html>Boots</html>",
        "Takeout/Notizen/Old.json": keep(isTrashed=True, textContent="Thrown away"),
    }
    given = upload("takeout.zip", zipped(takeout))
    assert rows(given) == [(EVENING, "[x] Boots\n[ ] Map")]
    assert summary(given).passed_over == {".html": 2, ".txt": 1, ".json": 1}


def test_evernote_leaves_out_attachments_clippings_and_encrypted_text(monkeypatch):
    monkeypatch.setattr(files, "_CHUNK", 100)
    attached = f"<resource><data>{'QUJD' * 500}</data></resource><task><title>Task</title></task>"
    clipped = "<note-attributes><source>web.clip7</source></note-attributes>"
    own = '<div><en-todo checked="true"/>Up&nbsp;early\x0b</div><en-crypt>QUJD</en-crypt><div>Down</div>'
    export = enex(note("Untitled Note", own, attached), note("News", "<p>I resigned</p>", clipped))
    assert texts("a.enex", export) == ["[x] Up early\nDown"]


@pytest.mark.parametrize("export", [enex(note("a", "b"))[:-20], '<!DOCTYPE a [<!ENTITY b "c">]><en-export/>'])
def test_xml_that_is_cut_short_or_declares_entities_is_refused(export):
    with pytest.raises(Problem, match="damaged"):
        texts("a.enex", export)


def test_a_jrnl_folder_has_each_entry_at_its_time(tmp_path):
    day = "[2024-11-02 07:05] Up.\n2030-01-01 is the deadline\n[x] Boots\n\n[2024-11-02 21:40] Down.\n"
    assert rows(on_disk(tmp_path, {"2024/11/02.txt": day})) == [
        ("2024-11-02T07:05", "Up.\n2030-01-01 is the deadline\n[x] Boots"),
        (EVENING, "Down."),
    ]


def test_org_is_read_without_its_drawers_and_addresses():
    page = "* Up [[file:../pages/takao.org][Takao]]\n:PROPERTIES:\n:id: 1\n:END:\n** DONE Tea\nCLOSED: [2030-01-01]\n*"
    assert texts("2024_11_02.org", page) == ["- Up Takao\n  - DONE Tea"]


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("a.pdf", b"%PDF-1.7", "PDF"),
        ("upload", b"%PDF-1.7", "PDF"),
        ("a.docx", zipped({"word/document.xml": ""}), "Word"),
        ("a.zip", zipped({"a.docx": "", "b.jpg": ""}), "Word"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0", "password"),
        ("a.ods", zipped({"content.xml": ""}), "OpenDocument"),
        ("a.numbers", zipped({"Index/a.iwa": ""}), "Numbers"),
        ("2024-11-02.txt", b"{\\rtf1 Up}", "RTF"),
        ("a.tar.gz", b"\x1f\x8b\x08", "only zips"),
        ("2024-11-02", b"From ken@example.com Sat Nov 2 2024\n", "mbox"),
        ("a.backup", b"SQLite format 3\0", "SQLite"),
        ("backup_2024_11_02.daylio", zipped({"backup.daylio": "e30="}), "Daylio backup"),
        ("NoteStore.sqlite", b"SQLite format 3\0", "Apple's Notes"),
        ("a.one", b"\xe4R", "OneNote"),
        ("a.HEIC", b"\0\0\0\x18ftypheic", "picture"),
        ("a.m4a", b"\0\0\0\x18ftypM4A", "audio"),
        ("a.mov", b"\0\0\0\x14ftypqt", "video"),
        ("page.html", "<p>2024-11-02</p>", "HTML"),
        ("2024-11-02.html", '<div class="chatlog__message">I resigned</div>', "HTML"),
        ("a.txt", "gAAAAA" + "Bk" * 40, "jrnl"),
        ("items.jsonl", '{"format": 1, "shelf": "memory", "owner": "p"}', "kodama restore"),
        (
            "a.zip",
            zipped({"manifest.json": "", "items.jsonl": "", "files.jsonl": "", "readable/a.md": "# 2024-11-02\nUp"}),
            "kodama restore",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_cannot_be_read_is_refused_by_name(name, content, named):
    with pytest.raises(Problem) as refused:
        texts(name, content, skip_undated=True)
    assert named in refused.value.say("en")
    assert not any(" --" in refused.value.say(language) for language in LANGUAGES)


def test_every_kind_that_is_refused_has_its_words():
    kinds = unreadable._DOCUMENTS | unreadable._OFTEN_ATTACHED | unreadable._BEGINNINGS
    assert kinds.keys() <= catalogue("en", "journal_exports").keys()
