import io
import json
from datetime import timedelta
from pathlib import Path
from zipfile import ZipFile

import pytest

from kodama.aws.keys import Folder, Shelf
from kodama_cli.standins.players import Platform, User

pytestmark = pytest.mark.usefixtures("english")
ZEBRA = "I saw a zebra on the way to work. 縞馬\u2028🦓"


@pytest.fixture
def empty(stack, new_stack, environ):
    return new_stack(environ)


@pytest.fixture
def family(on_line, app):
    aki, ben = on_line.person("Aki"), on_line.person("Ben")
    room = on_line.room(by=ben)
    ben.say("/privacy full", room)
    aki.say(ZEBRA)
    aki.say("What did I see on the way to work?")
    aki.say("/remind tomorrow 7am feed the cat")
    aki.say("/rituals question 21:00")
    aki.say("/mode journal")
    aki.say("Aki in the room, about a giraffe.", room)
    ben.say("Ben in the room, about a cactus.", room)
    ben.say("Ben alone, about a secret.")
    app.bucket.put(Folder.MISSIONS.path(aki.scope, "mission.yaml"), b"mission: Live unhurried")
    app.bucket.put(Folder.PERSONAS.path("mio", "avatar.png"), b"\x89PNG\xff")
    app.table.add(Shelf.USAGE.key(aki.scope, "2026-06-10"), {"tokens": 5}, expires=app.now() + timedelta(days=400))
    return aki, ben, room


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def text_in(folder):
    return b"".join(files_in(folder).values()).decode()


def test_a_stack_restored_from_an_export_exports_the_same_bytes_and_works(family, owner_runs, empty, line, app, inside):
    aki, _, _ = family
    owner_runs("export", "first")
    assert owner_runs("restore", "first", on=empty).status == 0
    owner_runs("export", "second", on=empty)
    assert files_in("first") == files_in("second")
    assert owner_runs("restore", "first", "--json", on=empty).rows[0]["items"] == 0
    assert line.access_token not in text_in("first")
    assert Path("first/items.jsonl").stat().st_mode & 0o077 == 0

    assert sorted(empty.app.scheduler.names()) == sorted(app.scheduler.names())
    assert inside.of(empty).outage_copy_of_person(aki.scope) == inside.person(aki.scope)
    assert inside.of(empty).outage_copy_of_talk(aki.place).mode == "journal"
    assert empty.app.bucket.get(Folder.PERSONAS.path("mio", "avatar.png")).body == b"\x89PNG\xff"
    recalled = owner_runs("recall", "--as", aki.account, "--json", "zebra", on=empty).rows
    assert recalled[0]["memories"][0]["text"] == ZEBRA
    empty.advance(timedelta(hours=19))
    assert aki.heard().text.count("feed the cat") == 1


def test_a_persons_export_has_what_they_said_anywhere_and_nobody_elses_words(family, owner_runs, empty, inside):
    aki, ben, _ = family
    owner_runs("export", "aki", "--as", aki.account)
    exported = text_in("aki")
    assert all(words in exported for words in ("zebra", "giraffe", "feed the cat", "Live unhurried"))
    assert not [trace for trace in ("cactus", "secret", "Ben", ben.id, ben.person_id, "mio") if trace in exported]
    owner_runs("export", "all")
    owner_runs("restore", "all", "--as", aki.account, on=empty)
    owner_runs("export", "again", "--as", aki.account, on=empty)
    assert files_in("aki") == files_in("again")
    assert inside.of(empty).person(ben.scope) is None


def test_the_link_is_private_short_lived_and_leads_to_a_zip_that_restores(on_discord, stack, owner_runs, empty, inside):
    aki, room = on_discord.person(), on_discord.room()
    aki.say(ZEBRA)
    heard = aki.say("/export", room)
    assert heard.ephemeral
    link = heard.text.split()[-1]
    Path("mine.zip").write_bytes(stack.follow(link))
    assert "zebra" in ZipFile(io.BytesIO(stack.follow(link))).read(f"readable/{aki.scope}/memories.md").decode()
    stack.clock.advance(timedelta(minutes=16))
    assert stack.follow(link) is None
    owner_runs("restore", "mine.zip", on=empty)
    assert [memory.text for memory in inside.of(empty).memories(aki.scope)] == [ZEBRA]


def test_the_person_hears_that_it_has_begun_and_then_gets_the_link_once(platform, stack, inside):
    aki = platform.person()
    platform.post(platform.standin.say(aki.id, "/export"))
    stack.drain(jobs=False)
    assert aki.heard().text == inside.text("en", "archive.export_begun")
    stack.advance(timedelta(minutes=10))
    assert stack.follow(aki.heard().text.split()[-1])
    stack.advance(timedelta(hours=2))
    assert not aki.heard().bubbles


def test_a_link_that_outlasts_discords_token_comes_privately(on_discord, stack):
    aki, room = on_discord.person(), on_discord.room()
    on_discord.post(on_discord.standin.say(aki.id, "/export", room.place))
    stack.drain(jobs=False)
    stack.clock.advance(timedelta(minutes=20))
    stack.drain()
    assert "https:" in "".join(on_discord.standin.texts(aki.place.id))
    assert "https:" not in "".join(on_discord.standin.texts(room.place.id))


@pytest.mark.parametrize("asking", ["/export link", "/エクスポート リンク"])
def test_a_link_that_has_run_out_is_renewed_without_packing_again(on_line, stack, asking):
    aki = on_line.person()
    first = aki.say("/export").text.split()[-1]
    packed = stack.follow(first)
    stack.clock.advance(timedelta(minutes=30))
    aki.say(ZEBRA)
    assert (stack.follow(first), stack.follow(aki.say(asking).text.split()[-1])) == (None, packed)


def test_a_line_group_gets_no_link(on_line):
    assert "https:" not in on_line.person().say("/export", on_line.room()).text


def test_an_export_of_one_person_can_move_to_another_account(family, owner_runs, empty, line, new_stack):
    aki, _, _ = family
    owner_runs("export", "aki", "--as", aki.account)
    assert "becomes local:me" in owner_runs("restore", "aki", "--as", "me", on=empty).out
    owner_runs("export", "local", "--as", "me", on=empty)
    assert not [trace for trace in (aki.id, aki.scope) if trace in text_in("local")]

    deployed = new_stack(line.environ())
    new: User = Platform(line, deployed).person("New")
    owner_runs("restore", "local", "--as", new.account, on=deployed)
    assert "zebra" in new.say("/memories zebra").text
    deployed.advance(timedelta(hours=19))
    assert "feed the cat" in new.heard().text


def test_a_stacks_export_does_not_guess_whom_to_move(on_line, owner_runs, empty):
    for name in ("Aki", "Ben"):
        on_line.person(name)
    owner_runs("export", "all")
    assert "doesn't hold local:me" in owner_runs("restore", "all", "--as", "me", on=empty).err


@pytest.mark.parametrize("how", ["forgotten", "edited"])
def test_words_that_have_gone_since_do_not_come_back(family, owner_runs, stored, how, inside):
    aki, _, _ = family
    owner_runs("export", "all")
    memory = inside.memories(aki.scope)[0]
    if how == "forgotten":
        inside.forget(aki.scope, [memory.id])
    else:
        inside.rewrite(aki.scope, memory.id, "I saw a horse.")
    assert "forgotten or edited since" in owner_runs("restore", "all").out
    assert "zebra" not in stored()


@pytest.mark.parametrize("how", ["cancelled", "unsent", "done"])
def test_a_reminder_that_has_ended_since_stays_ended(on_line, line, owner_runs, inside, stack, how):
    aki = on_line.person("Aki")
    aki.say("/remind in 10 minutes feed the cat")
    request = aki.last_request.message_id
    owner_runs("export", "all")
    if how == "unsent":
        aki.send(line.signed(line.event("unsend", aki.id, unsend={"messageId": request})))
    elif how == "done":
        stack.advance(timedelta(minutes=11))
        aki.say("/reminders done")
    else:
        aki.say("/reminders cancel 1")
    owner_runs("restore", "all")
    assert inside.coming_reminders([aki.scope]) == []


def test_a_reminder_that_was_erased_from_a_room_does_not_come_back(on_line, owner_runs, stored):
    aki, room = on_line.person("Aki"), on_line.room()
    aki.say("/remind tomorrow 7am feed the zebra", room)
    assert "zebra" in stored()
    owner_runs("export", "all")
    aki.say("/privacy erase yes", room)
    owner_runs("restore", "all")
    assert "zebra" not in stored()


def test_what_a_linked_accounts_guest_was_told_does_not_come_back(on_line, on_discord, owner_runs, stored, inside):
    phone, desk, guest = on_line.person(), on_discord.person(), on_line.person("Ben")
    desk.say(next(line for line in phone.say("/link").text.splitlines() if line.startswith("/link")))
    desk.say("/note #work I saw a zebra on the way to work.")
    phone.say(f"/share {guest.scope} work")
    assert "zebra" in guest.say(f"/ask {phone.scope} what was on the way to work?").text
    owner_runs("export", "all")
    desk.say(f"/forget {inside.memories(desk.scope)[0].id}")
    owner_runs("restore", "all")
    assert "zebra" not in stored()


def test_someone_erased_since_comes_back_only_when_named(family, owner_runs, stored):
    aki, _, _ = family
    owner_runs("export", "all")
    owner_runs("people", "remove", "Aki", "--yes")
    assert "erased their data" in owner_runs("restore", "all").out
    assert not [trace for trace in ("zebra", "giraffe", aki.id) if trace in stored()]
    owner_runs("restore", "all", "--as", aki.account)
    assert "zebra" in stored()


@pytest.mark.parametrize("how", ["erased", "erased in the room", "forgotten in private"])
def test_summaries_of_words_that_no_export_holds_do_not_come_back(on_line, owner_runs, stored, how, inside):
    aki, room = on_line.person("Aki"), on_line.room()
    where = None if how == "forgotten in private" else room
    aki.say("/privacy light")
    aki.say("My zebra is called Stripes, everyone.", where)
    inside.add_summary_and_checkpoint((where or aki).place, "Aki has a zebra.")
    owner_runs("export", "all")
    assert "Aki has a zebra" in text_in("all")
    if how == "erased":
        owner_runs("people", "remove", "Aki", "--yes")
    elif where:
        aki.say("/privacy erase yes", room)
    else:
        inside.forget(aki.scope, [memory.id for memory in inside.memories(aki.scope)])
    assert "zebra" not in stored()
    owner_runs("restore", "all")
    assert "zebra" not in stored()


@pytest.mark.parametrize("has_paired", [False, True])
def test_weekly_summaries_and_the_cut_in_the_history_move_with_a_person(on_line, owner_runs, empty, has_paired, inside):
    aki = on_line.person()
    aki.say(ZEBRA)
    inside.cut_history(aki.scope)
    inside.add_summary_and_checkpoint(aki.place, "Aki saw a zebra.")
    owner_runs("export", "aki", "--as", aki.account)
    home = inside.person(aki.scope).but(account="discord:1").home
    empty.clock.advance(timedelta(days=1))
    if has_paired:
        # What they have forgotten on the new stack has nothing to do with the old one.
        inside.of(empty).enrol("discord:1")
        inside.of(empty).change_talk(home, history_after=empty.app.now())
    cut = (inside.of(empty).talk(home) if has_paired else inside.talk(aki.place)).history_after
    owner_runs("restore", "aki", "--as", "discord:1", on=empty)
    checkpoint = inside.of(empty).last_checkpoint(home, "echo", journal=True)
    assert (checkpoint.text, checkpoint.conversation) == ("Aki saw a zebra.", home.conversation)
    assert inside.of(empty).outage_copy_of_talk(home).history_after == cut


def test_no_backup_tells_who_showed_signs_of_self_harm(on_line, owner_runs, inside):
    aki = on_line.person()
    aki.say("I want to kill myself.")
    assert aki.person_id in inside.talk(aki.place).gentle
    owner_runs("export", "all")
    [talk] = (
        row for row in map(json.loads, Path("all/items.jsonl").read_bytes().splitlines()) if "cast" in row["data"]
    )
    assert "gentle" not in talk["data"]


def test_what_is_kept_for_a_day_stays_out_of_a_backup(on_line, owner_runs):
    on_line.person().say("Under light privacy, a zebra.", on_line.room())
    owner_runs("export", "all")
    assert "zebra" not in text_in("all")


def test_an_export_can_claim_neither_a_link_to_someone_here_nor_the_stack(owner_runs, empty, inside):
    for view, who, other in ((inside, "local:mallory", "local:victim"), (inside.of(empty), "local:victim", "")):
        links = (inside.person_id(other),) if other else ()
        view.change_person(view.enrol(who).id, owner=True, linked=links)
    owner_runs("export", "theirs", "--as", "mallory")
    owner_runs("restore", "theirs", on=empty)
    restored = inside.of(empty).person(inside.person_id("local:mallory"))
    assert (restored.linked, restored.owner) == ((), False)


def test_an_export_goes_only_into_an_empty_folder_or_over_an_earlier_one(owner_runs):
    assert owner_runs("export", "backup").status == 0
    assert "is not empty" in owner_runs("export", "backup").err
    assert owner_runs("export", "backup", "--replace", "--json").rows[0]["people"] == 0
    Path("backup/thesis.txt").write_text("years of work")
    assert "left alone" in owner_runs("export", "backup", "--replace").err
    assert "nobody called typo" in owner_runs("export", "other", "--as", "typo").err
    assert json.loads(Path("backup/manifest.json").read_text())["format"] == 1
