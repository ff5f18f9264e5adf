"""A file sent from the pages, straight to the bucket."""

from contextlib import contextmanager
from datetime import timedelta
from itertools import count
from pathlib import Path

import pytest

from kodama.features.imports import reading
from kodama.features.imports.choosing import alone
from kodama.features.imports.files import on_disk
from kodama.features.imports.limits import MAX_BYTES, MOST_UPLOADED_MEGABYTES
from kodama.features.imports.storing import Import, key_of
from kodama.features.imports.uploads import page_actions
from kodama.forgetting import erasure
from kodama.ids import person_id
from kodama.memory import store
from kodama.people.directory import change_person
from kodama_cli.local.stack import Killed
from tests.importers.helpers import entries, upload, zipped
from tests.importers.pages import PAGE, Importer

AKI, REN = person_id("line:U1"), person_id("line:U2")
ODD_NAME = 'Sato, "Aki" <Jr>'
CHAT = 'Date,Speaker,Text\n2025-03-08 09:05,"Sato, ""Aki"" <Jr>",I paid 80000*12*2\n2025-03-09 09:06,Ren Ito,For what\n'
DIARY = "date,text\n2025-03-14,Walked to the river.\n2025-03-15,Bought new shoes.\n"
SAID = ["Walked to the river.", "Bought new shoes."]


@pytest.fixture
def environ():
    return {"KODAMA_LANGUAGE": "en"}


@pytest.fixture
def aki(stack, sign_in):
    return Importer(stack, sign_in("line:U1"))


@pytest.fixture
def texts(app):
    return lambda scope=AKI: [it.text for it in store.everything(app, scope)]


@pytest.fixture
def calls(stack):
    seen = []

    @contextmanager
    def note(call):
        seen.append(call)
        yield

    stack.watchers.append(note)
    return seen


def files(app):
    return app.bucket.versions("uploads/")


def test_a_chat_is_asked_about_shown_imported_and_undone_with_nothing_said_in_the_chat(aki, app, texts, calls):
    aki.send("chat.csv", CHAT)
    aki.press(ODD_NAME)
    shown = aki.text()
    assert f"Entries: 2, from 8 Mar 2025 to 9 Mar 2025. Yours, as {ODD_NAME}: 1." in shown
    assert "I paid 80000*12*2" in shown
    assert not texts()
    aki.press("Import")
    assert "New memories: 2." in aki.text()
    assert [(it.speaker, it.person) for it in store.everything(app, AKI)] == [(ODD_NAME, AKI), ("Ren Ito", "")]
    assert not files(app)
    aki.press("Undo the import")
    assert "The import is undone" in aki.text()
    assert not texts()
    assert not [it for it in calls if it.operation == "SendMessage"]


def test_no_request_reads_the_file_or_a_memory(aki, calls):
    aki.send("chat.csv", CHAT)
    for label in (ODD_NAME, "Import", "Undo the import"):
        aki.press(label)
    by_the_page = [str(it.params) for it in calls if not it.function and it.operation in ("GetObject", "Query")]
    assert not [it for it in by_the_page if "uploads/" in it or "memory#" in it]
    assert [it for it in calls if it.function == "summarize" and "memory#" in str(it.params)]


def test_the_console_imports_for_someone_who_is_not_served(stack, console, texts):
    owner = Importer(stack, console, "?as=line:U1")
    owner.send("diary.csv", DIARY)
    owner.press("Import")
    assert texts() == SAID


def test_names_with_spaces_can_be_written_out_for_line_on_a_pc(aki, app):
    aki.send("chat.txt", "2024.11.02 Saturday\n07:30 Yui Mori Up early.\n07:31 Ken Sato Well done\n")
    assert "Choose or write an answer" in aki.press("Read it again", me=" ", others="").json["error"]
    aki.press("Read it again", me="Nobody")
    assert "Nobody in the file is called “Nobody”" in aki.text()
    aki.press("Read it again", me="Yui Mori\r\n", others="Ken Sato")
    aki.press("Import")
    found = [(it.speaker, it.text, it.person) for it in store.everything(app, AKI)]
    assert found == [("Yui Mori", "Up early.", AKI), ("Ken Sato", "Well done", "")]


def test_the_encoding_the_undated_and_the_order_of_dates_are_asked_in_turn(aki, app):
    diary = "date,text\n03/04/2025,오늘은 강가를 걸었다\n".encode("cp949")
    aki.send("notes.zip", zipped({"diary.csv": diary}))
    assert "Choose the language that it is written in" in aki.text()
    assert aki.press("Read it again", encoding="rot13").status_code == 422
    aki.press("Read it again", encoding="utf_8")
    assert "Choose another encoding" in aki.text()
    aki.press("Read it again", encoding="cp949")
    aki.press("3 Apr 2025")
    aki.press("Import")
    [memory] = store.everything(app, AKI)
    assert (memory.text, memory.time.month) == ("오늘은 강가를 걸었다", 4)

    aki.send("vault.zip", zipped({"2025-03-08.md": "Rested.", "README.md": "About this vault.", "a.jpg": b"\xff"}))
    aki.press("Leave them out")
    assert "Left out 1 with no date." in aki.text()
    assert ".jpg × 1" in aki.text()


def test_an_older_tab_cannot_answer_or_confirm_what_has_changed(aki, texts):
    aki.send("chat.csv", CHAT)
    question = aki.form(ODD_NAME)
    aki.press(ODD_NAME)
    preview = aki.form("Import")
    aki.press("Ren Ito")
    for address, fields in (question, preview):
        assert "another tab" in aki.client.post(address, data=fields).json["error"]
    aki.stack.drain()
    assert "Yours, as Ren Ito" in aki.text()
    assert not texts()


def test_a_tab_that_closed_as_the_file_landed_can_be_carried_on_from(aki):
    begun = aki.begin("diary.csv", len(DIARY)).json
    assert "hasn't arrived" in aki.client.post(begun["carry_on"]).json["error"]
    assert "hasn't arrived" in aki.text()
    aki.land(begun, DIARY.encode())
    aki.press("Carry on")
    assert "Entries: 2" in aki.text()


def test_progress_is_shown_and_polling_stops_at_the_end(aki, monkeypatch):
    monkeypatch.setattr(reading, "PART_ROWS", 1)
    aki.send("diary.csv", DIARY)
    address, fields = aki.form("Import")
    aki.client.post(address, data=fields)
    status = aki.client.get(f"{PAGE}/status").json["html"]
    assert ("data-working" in status, 'value="0" max="2"' in status) == (True, True)
    aki.stack.drain()
    assert "data-working" not in aki.client.get(f"{PAGE}/status").json["html"]
    aki.client.post(aki.form("Undo the import")[0])
    assert ("data-working" in aki.markup(), "Being taken out" in aki.text()) == (True, True)
    aki.stack.drain()
    aki.press("Close")
    assert "diary.csv" not in aki.text()
    assert "data-working" not in aki.markup()


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [
        ("a.zip", (MOST_UPLOADED_MEGABYTES << 20) + 1, "500 MB"),
        ("a.txt", MAX_BYTES + 1, "256 MB"),
        ("a.txt", 0, "empty"),
    ],
)
def test_a_file_of_the_wrong_size_is_refused_before_it_is_sent(aki, name, size, cause):
    assert cause in aki.begin(name, size).json["error"]
    assert "url" in aki.begin("b.zip", MOST_UPLOADED_MEGABYTES << 20).json
    assert name not in aki.text()


@pytest.mark.parametrize(("environ", "points_there"), [({}, True), ({"KODAMA_PAGES": "off"}, False)])
def test_a_file_too_large_for_a_chat_is_pointed_to_the_pages_if_there_are_any(on_line, line, points_there):
    phone = on_line.person("Aki")
    phone.say("/language en")
    said = phone.send(line.message(phone.id, {"type": "file", "fileName": "all.zip", "fileSize": 10**9}, None)).text
    assert ("over 100 MB" in said, "open my pages" in said) == (True, points_there)


def test_five_may_wait_and_a_second_try_at_one_takes_its_place(aki):
    for name in "abcdee":
        assert aki.begin(f"{name}.txt", 1).status_code == 200
    assert "5 files are already waiting" in aki.begin("f.txt", 1).json["error"]


def test_a_broken_file_is_refused_by_its_line_in_the_pages_language_and_deleted(aki, app):
    aki.send("chat.csv", "Date,Text\nsoon,hello\n")
    assert "chat.csv, line 2" in aki.text()
    aki.client.set_cookie("kodama-language", "ja", domain="pages.test")
    assert "chat.csv の 2 行目" in aki.text()
    assert not files(app)


def test_a_file_that_is_never_confirmed_is_deleted(aki, stack, app):
    aki.send("diary.csv", DIARY)
    stack.advance(timedelta(hours=2))
    assert files(app)
    stack.advance(timedelta(hours=2))
    assert not files(app)


@pytest.mark.parametrize("ending", ["cancelled", "erased"])
def test_a_file_that_lands_too_late_is_deleted(aki, stack, app, ending):
    begun = aki.begin("diary.csv", len(DIARY)).json
    if ending == "cancelled":
        aki.press("Cancel")
    else:
        erasure.begin(app, [AKI])
        erasure.finish(app, [AKI])
    stack.advance(timedelta(minutes=5))
    aki.land(begun, DIARY.encode())
    stack.advance(timedelta(hours=1))
    assert not files(app)


def test_a_late_file_is_deleted_at_once_if_its_tab_is_still_open(aki, app):
    begun = aki.begin("diary.csv", len(DIARY)).json
    aki.press("Cancel")
    aki.land(begun, DIARY.encode())
    assert "no longer here" in aki.client.post(begun["carry_on"]).json["error"]
    assert not files(app)


def test_erasing_takes_a_waiting_file_and_its_samples(aki, app, stored):
    aki.send("diary.csv", DIARY)
    erasure.begin(app, [AKI])
    assert not files(app)
    assert "river" not in str(stored())


def test_nobody_sees_or_acts_on_anothers_upload_or_import(aki, stack, sign_in, app, texts):
    aki.send("diary.csv", DIARY)
    aki.press("Import")
    begun = aki.send("chat.csv", CHAT)
    aki.press(ODD_NAME)
    before, held = aki.markup(), files(app)
    other = Importer(stack, sign_in("line:U2", owner=True), "?as=line:U1")
    assert ".csv" not in other.markup() + other.client.get(f"{PAGE}/status?as=line:U1").text
    upload = begun["cancel"].removesuffix("cancel")
    steps = [upload + step for step in ("carry-on", "choose", "confirm", "cancel", "dismiss")]
    for address in (*steps, aki.form("Undo the import")[0]):
        assert other.client.post(f"{address}?as=line:U1", data={"round": 1, "speaker": 1}).status_code == 422
    stack.drain()
    assert (aki.markup(), files(app), texts(), texts(REN)) == (before, held, SAID, [])
    assert other.begin(f"../../{AKI}/x.txt", 1).json["fields"]["key"].startswith(f"uploads/{REN}/")


def test_a_linked_accounts_import_is_listed_and_can_be_undone(aki, stack, sign_in, app, texts):
    other = Importer(stack, sign_in("line:U2"))
    other.send("diary.csv", DIARY)
    other.press("Import")
    change_person(app, AKI, lambda it: it.but(linked=(REN,)))
    change_person(app, REN, lambda it: it.but(linked=(AKI,)))
    assert texts(REN) == SAID
    aki.press("Undo the import")
    assert texts(REN) == []


def test_a_capped_list_says_so_and_leads_to_the_rest(aki, app, monkeypatch):
    monkeypatch.setattr(page_actions, "IMPORTS_AT_ONCE", 2)
    for name in "abc":
        app.table.put(key_of(AKI, name), Import(id=name, name=f"{name}.md", time=app.now(), finished=True))
    assert ("These are 2 of them" in aki.text(), "c.md" in aki.text()) == (True, False)
    assert f'href="{PAGE}?after=b"' in aki.markup()
    aki.query = "?after=b"
    assert [name for name in ("a.md", "b.md", "c.md", "These are") if name in aki.text()] == ["c.md"]


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("samples").iterdir()), ids=lambda it: it.name)
def test_the_job_reads_its_copy_as_the_command_reads_the_file(path, tmp_path):
    me = {"me": ("ゆい", "Yui", "Ken")}
    for name, data in ((path.name, path.read_bytes()), ("a.zip", zipped({path.name: path.read_bytes()}))):
        with (tmp_path / "copy").open("w+b") as copy:
            copy.write(data)
            assert entries(alone(on_disk(name, copy)), **me) == entries(upload(name, data), **me)


def test_the_job_may_die_at_any_call_and_everything_is_imported_once(aki, stack, app, texts):
    fuse = {"left": 0}

    @contextmanager
    def dying(call):
        yield
        if call.function == "summarize":
            fuse["left"] -= 1
            if fuse["left"] == 0:
                raise Killed

    stack.watchers.append(dying)
    for calls_first in count(1):
        fuse["left"] = calls_first
        aki.send("diary.csv", DIARY)
        aki.press("Import")
        has_died, fuse["left"] = fuse["left"] <= 0, 0
        assert (texts(), files(app), "New memories: 2." in aki.text()) == (SAID, [], True), calls_first
        aki.press("Undo the import")
        aki.press("Close")
        if not has_died:
            break
    assert calls_first > 20


def test_forgetting_something_else_leaves_a_waiting_file_alone(aki, stack, app, texts):
    aki.client.post("/chat/messages", data={"text": "I am thinking of a bakery."})
    stack.drain()
    aki.send("diary.csv", DIARY)
    [said] = store.everything(app, AKI)
    aki.client.post(f"/memories/{said.id}/forget")
    aki.press("Import")
    assert texts() == SAID
