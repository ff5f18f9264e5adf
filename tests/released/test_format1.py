"""What commit 6b68567 stored still opens, and the work that it left unfinished is finished. See format1/make.py."""

import json
from contextlib import nullcontext
from datetime import timedelta
from pathlib import Path
from zipfile import ZipFile

import pytest
from botocore.exceptions import EndpointConnectionError

from kodama_cli.standins.players import Platform
from tests.released import raw

FORMAT1 = Path(__file__).parent / "format1"
SHELVES = """person room talk turn receipt sent memory log forgettings forgotten undo import summary facts page review
    reminder ritual manners life thought wish listening usage outbox code limit health"""
ROSTERS = "people rooms summaries-due expiring indexes-due reminders rituals research listening"
FOLDERS = "personas prompts missions vaults indexes exports access waiting"
DEEDS = {
    "kodama.archive.commands:finish_erasing",
    "kodama.chat.commands.memories:discard_undo",
    "kodama.chat.guarding:begin_gentleness",
    "kodama.chat.guarding:count_refusal",
    "kodama.health.telling:note_told",
    "kodama.life.replying:write_later",
    "kodama.life.speaking:log_telling",
    "kodama.listening.banter:carry_on",
    "kodama.listening.banter:end",
    "kodama.listening.polling:stop",
    "kodama.reminders.drafts:drop_draft",
    "kodama.reminders.firing:note_delivery",
    "kodama.rituals.firing:move_on",
    "kodama.rituals.rereading:close_proposal",
}
AKIS_MEMORIES = [
    "Stayed late again and missed dinner with the family.",
    "Ran along the river before breakfast.",
    "鎌倉で紫陽花を見た。",
    "I work at a bakery in Kamakura.",
    "I saw a zebra on the way to work.",
    "The oven broke.",
    "We sold out by noon.",
    "My feet hurt.",
    "It was a good day after all.",
]
# The killed functions' messages come back between 13:26 and 13:32.
UNTIL_ALL_CAME_BACK = timedelta(minutes=7)


class Cast:
    """The fixture's people and rooms. The stand-ins give a name the same id each time."""

    def __init__(self, stack, line, discord):
        self._on_line, on_discord = Platform(line, stack), Platform(discord, stack)
        self.host = on_discord.person("Host", paired=False)
        names = ("listening", "deaf", "bantering", "interrupted")
        self.rooms = {name: on_discord.room(name, admitted=False) for name in names}

    def __call__(self, name):
        return self._on_line.person(name, paired=False)


@pytest.fixture
def who(released, line, discord):
    return Cast(released, line, discord)


def test_the_folder_holds_every_kind_of_record_and_an_unfinished_receipt_of_every_deed(released):
    partitions = {tuple(item["pk"]["S"].split("#")) for item in raw.items(released)}
    assert {kind for kind, _ in partitions} == {"roster", *SHELVES.split()}
    assert {name for kind, name in partitions if kind == "roster"} == set(ROSTERS.split())
    assert {path.split("/")[0] for path in raw.paths(released)} == set(FOLDERS.split())
    assert {deed["function"] for receipt in raw.records(released, "receipt#") for deed in receipt["deeds"]} == DEEDS


def test_every_deed_has_its_effect_and_nothing_is_said_twice(released, who, line, model):
    names = "Erasing Undoing Despairing Refused Owner Noting Curious Drafting Reminded Ritual Accepting"
    people = {name: who(name) for name in names.split()}

    def of(name, shelf, key=""):
        return raw.records(released, f"{shelf}#{(people | who.rooms)[name].scope}", key)

    def effects():
        notes = (raw.body(released, path) for path in raw.paths(released, f"vaults/{people['Noting'].scope}/"))
        return {
            "finish_erasing": not of("Erasing", "person"),
            "discard_undo": not of("Undoing", "undo"),
            "begin_gentleness": any(talk["gentle"] for talk in of("Despairing", "talk")),
            "count_refusal": bool(of("Refused", "talk")[0]["paused"]),
            "note_told": raw.records(released, "health#", "ailment#")[0]["told"] == [people["Owner"].person_id],
            "write_later": any(b"sleeps in the sink" in note for note in notes),
            "log_telling": any(thought["kind"] == "told" for thought in of("Curious", "thought")),
            "carry_on": any("rice or bread" in request.text for request in model.requests),
            "end": not of("interrupted", "limit", "banter#"),
            "stop": not of("deaf", "listening"),
            "drop_draft": not of("Drafting", "reminder"),
            "note_delivery": of("Reminded", "reminder")[0]["delivered"] is not None,
            "move_on": of("Ritual", "ritual")[0]["due"] == "2026-06-11T04:22:00Z",
            "close_proposal": of("Accepting", "review")[0]["proposal"] is None,
        }

    assert effects() == {deed.partition(":")[2]: False for deed in DEEDS}
    released.advance(UNTIL_ALL_CAME_BACK)
    assert effects() == {deed.partition(":")[2]: True for deed in DEEDS}
    assert {receipt["stage"] for receipt in raw.records(released, "receipt#")} == {"done"}
    assert (len(released.dead_letters()), list(released.crashes)) == (1, [])
    # These two functions died before the send, and the others after it.
    heard = {name: line.texts(user.id) for name, user in people.items() if line.texts(user.id)}
    assert {name: len(texts) for name, texts in heard.items()} == {"Erasing": 1, "Reminded": 1}
    assert "has been erased" in heard["Erasing"][0]
    assert "water the fern" in heard["Reminded"][0]


def test_held_text_goes_out_once_with_the_next_reply(who):
    held = who("Held")
    assert held.say("Are you there?").text == "This answer was held.\nA new answer."
    assert held.say("Good.").text == "A new answer."


def test_queued_events_are_answered_and_the_queued_job_runs(released, who, model, owner_runs):
    model.respond = lambda request: {"summary": "Chatter."} if request.schema_name == "Notes" else {"reply": "Late."}
    released.advance(timedelta(seconds=1))
    assert "Noted" in who("Queued").heard().text
    assert "Late." in who.host.heard().text
    assert memories_of(who("Queued"), owner_runs, released) == ["Still in the queue."]
    assert [summary["text"] for summary in raw.records(released, f"summary#{who('Chatty').scope}")] == ["Chatter."]


def test_events_waiting_in_the_bucket_are_finished_by_the_hourly_job(released, who, owner_runs):
    waiting = who("Waiting")
    assert memories_of(waiting, owner_runs, released) == []
    released.invoke("summarize", {"job": "hourly"})
    released.advance(timedelta(seconds=1))
    said = ["Said while the table was down.", "Put off while the table was down."]
    assert memories_of(waiting, owner_runs, released) == said
    assert [text[:5] for _, text in waiting.heard().bubbles] == ["Noted"]
    assert not raw.paths(released, "waiting/")


def test_the_copies_in_the_bucket_say_who_is_served_while_the_table_is_down(released, who):
    def table_down(call):
        if call.service == "dynamodb":
            raise EndpointConnectionError(endpoint_url="table")
        return nullcontext()

    ben = who("Ben")
    released.advance(UNTIL_ALL_CAME_BACK)
    released.watchers.append(table_down)
    assert ("Nimbo", "A new answer.") in ben.say("Good afternoon").bubbles


def test_a_dead_letter_is_listed_and_can_be_sent_again(released, who, owner_runs):
    dead = who("Dead")
    [letter] = owner_runs("dlq", "list", "--json", on=released).rows
    assert (letter["kind"], letter["account"]) == ("/note", dead.account)
    owner_runs("dlq", "redrive", on=released)
    assert memories_of(dead, owner_runs, released) == ["This one became a dead letter."]


def test_stored_schedules_fire(released, who, discord):
    aki, room = who("Aki"), who.rooms["listening"]
    # The sweeps would make a missing schedule again, and hide that the stored one was not understood.
    released.handlers["summarize"] = released.handlers["research"] = lambda _event, _context: None
    discord.write(who.host.id, "Nimbo, hello", room.place)
    released.advance(timedelta(minutes=2))
    assert "A new answer." in room.heard().text
    who.host.say("/listen off", room)
    released.advance(timedelta(hours=8))
    assert [shown.pushed for shown in aki.heard().messages] == [True]
    released.advance(timedelta(hours=10))
    assert aki.heard().text.count("feed the cat") == 1


def test_the_stored_index_is_searched_as_it_is(released, who, model, owner_runs):
    aki, calls = who("Aki"), []
    released.watchers.append(lambda call: nullcontext(calls.append(call)))
    [found] = owner_runs("recall", "--as", aki.account, "--json", "紫陽花", on=released).rows
    assert found["memories"][0]["text"] == "鎌倉で紫陽花を見た。"
    assert any(call.params.get("Key") == f"indexes/{aki.scope}/index" for call in calls)
    assert not [call for call in calls if call.operation == "Query" and "memory#" in str(call.params)]
    # A query is embedded only where the index has vectors to compare it with.
    assert model.embedded == ["紫陽花"]


def test_the_terminals_letter_is_shown_and_light_privacy_still_expires(released, owner_runs):
    assert "wind the clock" in owner_runs("chat", "--json", on=released).out
    assert "heron" in str(raw.items(released))
    released.clock.advance(timedelta(days=1))
    released.invoke("summarize", {"job": "hourly"})
    assert "heron" not in str(raw.items(released))


def memories_of(user, owner_runs, stack):
    return [row["text"] for row in owner_runs("memories", "--as", user.account, "--json", on=stack).rows]


def check_akis_data(aki, stack, owner_runs, model):
    assert memories_of(aki, owner_runs, stack) == AKIS_MEMORIES
    assert owner_runs("mission", "--as", aki.account, "--json", on=stack).rows[0]["mission"] == "Live unhurried"
    assert len(owner_runs("import", "--list", "--as", aki.account, "--json", on=stack).rows) == 1
    assert "feed the cat" in aki.say("/reminders").text
    assert "21:00" in aki.say("/rituals").text
    assert "06:00" in aki.say("/quiet").text
    aki.say("What did I see on the way to work?")
    prompt = next(request.text for request in reversed(model.requests) if "What did I see" in request.text)
    for part in ("zebra", "Aki talked about the bakery.", "I work at a bakery in Kamakura.", "Live unhurried"):
        assert part in prompt
    return prompt


def check_everyones_data(who, stack, owner_runs, model):
    assert "Never mention the weather." in check_akis_data(who("Aki"), stack, owner_runs, model)
    who("Ben").say("How is my cactus?")
    prompt = next(request.text for request in reversed(model.requests) if "How is my cactus?" in request.text)
    assert "Ben is patient with plants." in prompt
    assert "Their cactus flowers in June." in prompt
    assert "I wonder how old" in owner_runs("life", "--as", who("Ben").account, "--json", on=stack).out
    assert [row["text"] for row in owner_runs("wishes", "--json", on=stack).rows] == ["To see the cactus in photos."]
    assert "mio" in [row["id"] for row in owner_runs("persona", "list", "--json", on=stack).rows]
    assert "Home by seven" in who("Accepting").say("/rituals read 20260610032000#monthly").text
    assert "lighthouse" in owner_runs("memories", "--json", on=stack).out


def test_everything_in_the_folder_is_found(released, who, owner_runs, model):
    check_everyones_data(who, released, owner_runs, model)


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def assert_nothing_is_missing(before, after):
    """A later release may add fields to a record, but every line and every value must still be there."""

    def holds(new, old):
        if isinstance(old, dict):
            return isinstance(new, dict) and all(holds(new.get(name), old[name]) for name in old.keys() - {"format"})
        if isinstance(old, list):
            return isinstance(new, list) and len(new) == len(old) and all(map(holds, new, old))
        return new == old

    assert before
    assert [old for old in before if not any(holds(new, old) for new in after)] == []


@pytest.mark.usefixtures("embeddings")
def test_a_stacks_export_is_restored_whole(stack, owner_runs, model, line, discord):
    assert owner_runs("restore", FORMAT1 / "stack").status == 0
    owner_runs("export", "again")
    for name in ("items.jsonl", "files.jsonl"):
        before, after = (lines_of((folder / name).read_text()) for folder in (FORMAT1 / "stack", Path("again")))
        assert_nothing_is_missing(
            *([row for row in rows if "catalogue" not in row["name"]] for rows in (before, after))
        )
    who = Cast(stack, line, discord)
    check_everyones_data(who, stack, owner_runs, model)
    assert who("Held").say("Are you there?").text.startswith("This answer was held.\n")


def test_a_persons_zip_file_is_restored_whole_and_their_reminder_comes(stack, owner_runs, model, on_line):
    aki = on_line.person("Aki", paired=False)
    assert owner_runs("restore", FORMAT1 / "person.zip").status == 0
    owner_runs("export", "again", "--as", aki.account)
    with ZipFile(FORMAT1 / "person.zip") as packed:
        for name in ("items.jsonl", "files.jsonl"):
            assert_nothing_is_missing(lines_of(packed.read(name).decode()), lines_of(Path("again", name).read_text()))
    assert "giraffe" in Path("again/items.jsonl").read_text()
    check_akis_data(aki, stack, owner_runs, model)
    stack.advance(timedelta(hours=18))
    assert aki.heard().text.count("feed the cat") == 1
