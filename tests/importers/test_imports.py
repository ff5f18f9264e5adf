import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from kodama.actions import Caller, invoke
from kodama.actions.context import context_for
from kodama.aws.keys import Shelf
from kodama.features.imports import actions, reading
from kodama.features.imports.rows import Options
from kodama.forgetting.memories import forget
from kodama.ids import person_id
from kodama.memory import store
from kodama.memory.model import Memory
from kodama.people import directory
from kodama.texts import Problem
from kodama_cli.folders.diaries import input_at
from kodama_cli.main import cli
from tests.importers import helpers

ACCOUNT = "local:yui"
SCOPE = person_id(ACCOUNT)
SAMPLES = Path(__file__).parent / "samples"
SATURDAY = "2024/11/02(土)\n9:00\tYui\tok\n9:00\tKen\tready?\n9:00\tYui\tok\n"
SUNDAY = "\n2024/11/03(日)\n8:00\tYui\tsore legs\n8:01\tKen\tsame\n"


def owner(app):
    return context_for(app, directory.get_person(app, SCOPE) or directory.newcomer(app, ACCOUNT), Caller.CLI)


def upload(app, text, name="chat.txt", me="Yui", **options):
    given = Options(me=(me,))
    return invoke(actions.import_files, owner(app), helpers.upload(name, text), given, **options)


def stored(app):
    return store.everything(app, SCOPE)


def test_rows_keep_their_order_their_speaker_and_their_repeats(app):
    report = upload(app, SATURDAY)
    said = [(memory.speaker, memory.person, memory.text) for memory in stored(app)]
    assert said == [("Yui", SCOPE, "ok"), ("Ken", "", "ready?"), ("Yui", SCOPE, "ok")]
    assert {(memory.journal, memory.import_id) for memory in stored(app)} == {(True, report.summary.id)}


def test_a_later_export_adds_only_what_is_new_to_the_same_conversation(app):
    upload(app, SATURDAY + SUNDAY)
    assert upload(app, SATURDAY + SUNDAY).added == 0
    directory.change_person(app, SCOPE, lambda person: person.but(timezone="Europe/London"))
    assert upload(app, SUNDAY.replace("Ken", "Kenji") + "9:00\tYui\tnew", name="renamed.txt").added == 1
    assert len(stored(app)) == 6
    assert len({memory.conversation for memory in stored(app)}) == 1


def test_files_that_use_the_same_ids_do_not_collide(app):
    for text in ("first", "second"):
        upload(app, json.dumps({"id": 1, "time": "2024-11-02", "text": text}), "rows.jsonl")
    assert [memory.source_id for memory in stored(app)] == ["1", "1"]
    assert len({memory.conversation for memory in stored(app)}) == 2


def test_times_are_in_the_persons_own_zone(app):
    directory.change_person(
        app, directory.enrol(app, ACCOUNT).id, lambda person: person.but(timezone="America/Chicago")
    )
    upload(app, SUNDAY)
    assert stored(app)[0].time.isoformat() == "2024-11-03T08:00:00-06:00"


def test_a_dry_run_and_a_broken_file_store_nothing(app):
    assert upload(app, SATURDAY, dry_run=True).added == 3
    with pytest.raises(Problem):
        upload(app, SATURDAY + "9:99\tYui\tlate")
    assert (stored(app), invoke(actions.list_imports, owner(app)), directory.all_people(app)) == ([], [], [])


def test_an_interrupted_import_carries_on(app, monkeypatch):
    def interrupt(done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr(reading, "PART_ROWS", 2)
    arguments = (owner(app), input_at(SAMPLES / "diary.csv"), Options())
    with pytest.raises(KeyboardInterrupt):
        invoke(actions.import_files, *arguments, progress=interrupt)
    assert [(record.finished, count) for record, count in invoke(actions.list_imports, owner(app))] == [(False, 2)]
    assert invoke(actions.import_files, *arguments).added == 1
    assert [(record.finished, count) for record, count in invoke(actions.list_imports, owner(app))] == [(True, 3)]


def test_undo_removes_one_import_and_allows_it_again(app):
    upload(app, SATURDAY)
    later = upload(app, SATURDAY + SUNDAY)
    assert invoke(actions.undo_import, owner(app), later.summary.id) == 2
    assert len(stored(app)) == 3
    with pytest.raises(Problem, match="no import"):
        invoke(actions.undo_import, owner(app), later.summary.id)
    assert upload(app, SATURDAY + SUNDAY).added == 2


def test_a_forgotten_memory_does_not_come_back(app):
    report = upload(app, SUNDAY)
    forget(app, SCOPE, [stored(app)[0].id])
    invoke(actions.undo_import, owner(app), report.summary.id)
    assert upload(app, SUNDAY, dry_run=True).added == upload(app, SUNDAY).added == 1
    assert [memory.text for memory in stored(app)] == ["same"]


def test_importing_again_as_someone_else_says_to_undo_first(app):
    report = upload(app, SATURDAY, me="Ken")
    with pytest.raises(Problem, match=f"--undo {report.summary.id}"):
        upload(app, SATURDAY)


def test_the_command_imports_lists_and_explains(tmp_path):
    def kodama(*arguments):
        return CliRunner().invoke(cli, ["--data", str(tmp_path), "import", *map(str, arguments)])

    refused = kodama(SAMPLES / "line-ja.txt", "--json")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "ゆい, けん" in refused.stderr
    report = json.loads(kodama(SAMPLES / "line-ja.txt", "--me", "ゆい", "--json").stdout)
    assert (report["added"], report["own"], report["skipped"]) == (4, 3, 1)
    assert kodama("--list").stdout.startswith(report["id"])


@pytest.mark.parametrize("is_forgotten", [False, True])
@pytest.mark.parametrize(
    ("name", "page", "first_release"),
    [
        ("2025_03_14.md", "- Walked to the river\n  collapsed:: true", "i4m2ihnlvhspseb2x"),
        (
            "2025-03-14.txt",
            "[2025-03-14 07:05] Early train.\n\n[2025-03-14 21:40] Finished the novel.",
            "isg26bzn6jcqpakas",
        ),
    ],
)
def test_a_page_that_is_now_read_better_is_neither_doubled_nor_brought_back(
    app, name, page, first_release, is_forgotten
):
    """The ids are those that commit 6b68567 gives."""
    store.add(app, [Memory(id=first_release, scope=SCOPE, time=app.now(), text=page, person=SCOPE)])
    if is_forgotten:
        forget(app, SCOPE, [first_release])
    assert (upload(app, page, name, dry_run=True).added, upload(app, page, name).added) == (0, 0)


def test_storing_again_removes_what_a_dead_try_wrote_as_it_was_forgotten(app):
    memory = Memory(id="late", scope=SCOPE, time=app.now(), text="A secret.", person=SCOPE)
    forget(app, SCOPE, [memory.id])
    app.table.put(Shelf.MEMORY.key(SCOPE, memory.id), memory)
    assert (store.add(app, [memory]), stored(app)) == ([], [])
