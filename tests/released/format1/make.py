"""Makes the format 1 fixtures beside this file, by driving commit 6b68567 through its stand-ins.

It imports that commit's modules, so it runs only against a checkout of it:

    git worktree add ../kodama-format1 6b68567
    PYTHONPATH=../kodama-format1/layers/common:../kodama-format1/cli .venv/bin/python tests/released/format1/make.py

The fixtures stand for data that people already have. Never change them to make a test pass.

    folder.zip   a data folder, closed at 13:25 on 10 June 2026 in Tokyo with work unfinished
    stack/       `kodama export`, from about an hour earlier
    person.zip   what `/export` gave Aki then

Everyone in them is fictional. Each unfinished receipt belongs to a person or a room of its own, named for it.
"""

import json
import shutil
import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZipFile

from botocore.exceptions import ClientError
from click.testing import CliRunner

from kodama.aws.keys import Folder
from kodama.personas.edits import read_file, save_file
from kodama_cli.local.clock import FakeClock
from kodama_cli.local.stack import Killed, LocalStack
from kodama_cli.main import cli
from kodama_cli.standins.discord import DiscordStandIn
from kodama_cli.standins.line import LineStandIn
from kodama_cli.standins.model import ModelStandIn
from kodama_cli.standins.players import Platform
from kodama_cli.standins.search import SearchStandIn
from kodama_cli.target import LocalTarget

HERE = Path(__file__).resolve().parent
MISSION = "mission: Live unhurried\nvalues:\n- Family dinner comes before overtime\n- Keep running\n"
DIARY = [
    {"id": "1", "time": "2026-05-21T21:00:00+09:00", "text": "Stayed late again and missed dinner with the family."},
    {"id": "2", "time": "2026-06-01T07:00:00+09:00", "text": "Ran along the river before breakfast."},
    {"id": "3", "time": "2026-06-02T12:00:00+09:00", "text": "鎌倉で紫陽花を見た。"},
]
ANSWERS = {
    "PastSelfAnswer": {"reply": "I remember."},
    "Notes": {"summary": "Aki talked about the bakery."},
    "Findings": {"facts": [{"line": 1, "quote": "I work at a bakery in Kamakura."}]},
    "Month": {"new_line": "Home by seven, three nights a week", "replaces": 2, "because": [1]},
    "Wanting": {"topic": "hydrangeas", "outcome": "Know why hydrangeas turn blue."},
    "Planning": {"steps": ["hydrangea colour soil", "hydrangea aluminium"], "links": ["soil"]},
    "Step": {"reply": "", "actions": [{"do": "propose"}]},
    "Finding": {"summary": "Hydrangeas turn blue in acid soil.", "opinion": "A living gauge!"},
    "Line": {"reply": "Well, well."},
}


def tokyo(hour, minute):
    return datetime(2026, 6, 10, hour - 9, minute, tzinfo=UTC)


class Story:
    def __init__(self, stack, model, line, discord, scratch):
        self.stack, self.model, self.line, self.discord, self.scratch = stack, model, line, discord, scratch
        self.on_line, self.on_discord = Platform(line, stack), Platform(discord, stack)
        self.people, self.rooms = {}, {}

    def person(self, name, platform=None):
        if name not in self.people:
            self.people[name] = (platform or self.on_line).person(name)
        return self.people[name]

    def kodama(self, *arguments, typing=None):
        target = LocalTarget(self.stack)
        with patch.object(target, "close"), patch("kodama_cli.target.open_target", return_value=target):
            result = CliRunner().invoke(cli, list(map(str, arguments)), typing, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def until(self, hour, minute):
        self.stack.advance(tokyo(hour, minute) - self.stack.clock.now())

    def post(self, name, text):
        self.on_line.post(self.line.say(self.person(name).id, text))

    def work(self):
        while self.stack.step():
            pass

    @contextmanager
    def watching(self, watcher):
        self.stack.watchers.append(contextmanager(watcher))
        yield
        self.stack.watchers.pop()

    def table_failing(self, code, status):
        def fail(call):
            if call.function and call.service == "dynamodb":
                error = {"Error": {"Code": code}, "ResponseMetadata": {"HTTPStatusCode": status}}
                raise ClientError(error, call.operation)
            yield

        return self.watching(fail)

    @contextmanager
    def dying_before(self, deed, stage="sent"):
        """The reply function dies as soon as it has stored a receipt with this deed, at this stage."""
        deaths = []

        def die(call):
            yield
            data = call.params["Item"].get("data", {}).get("S", "") if call.operation == "PutItem" else ""
            if f':{deed}"' in data and f'"stage":"{stage}"' in data:
                deaths.append(data)
                raise Killed

        with self.watching(die):
            yield
            while not deaths and self.stack.step():
                pass
        assert len(deaths) == 1, deed
        print(f"{self.stack.clock.now():%H:%M:%S} UTC  {deed}")


def everyday_life(story):
    aki, ben = story.person("Aki"), story.person("Ben")
    diary, mission = story.scratch / "diary.jsonl", story.scratch / "mission.yaml"
    diary.write_text("".join(json.dumps(row) + "\n" for row in DIARY))
    mission.write_text(MISSION)
    for user in (aki, story.person("Accepting")):
        story.kodama("import", diary, "--as", user.account)
        story.kodama("mission", mission, "--as", user.account)
    aki.say("I work at a bakery in Kamakura.")
    aki.say("/note The spare key is under the blue pot.")
    aki.say("/forget spare key")
    aki.press(next(iter(story.line.shown[-1].buttons)))
    for text in ("I saw a zebra on the way to work.", "The oven broke.", "We sold out by noon.", "My feet hurt."):
        aki.say(text)
    aki.say("It was a good day after all.")
    aki.say("/remind tomorrow 7am feed the cat")
    aki.say("/rituals question 21:00")
    aki.say("/quiet 23:00-06:00")

    ben.say("/cast nimbo")
    actions = [
        {"do": "write_note", "what": "Cactus", "text": "Their cactus flowers in June."},
        {"do": "think", "text": "I wonder how old the cactus is."},
    ]
    story.model.script({"reply": "Lovely.", "impression": "Ben is patient with plants.", "actions": actions})
    ben.say("My cactus flowers every June")
    story.model.script({"reply": "If only.", "actions": [{"do": "wish", "text": "To see the cactus in photos."}]})
    ben.say("I take photos of the cactus every day")
    family = story.on_line.room("family", by=ben)
    ben.say("/privacy full", family)
    aki.say("Aki in the room, about a giraffe.", family)
    ben.say("Only for a day, about a heron.", story.on_line.room("light", by=ben))

    story.kodama("chat", typing="Written in the terminal, about a lighthouse.\n/remind today 10:00 wind the clock\n")
    story.kodama("persona", "new", story.scratch / "mio", "--name", "Mio", "--language", "en")
    story.kodama("persona", "push", story.scratch / "mio")
    prompt = Folder.PROMPTS.path("en", "past_self.md")
    save_file(story.stack.app, prompt, read_file(story.stack.app, prompt) + b"\nNever mention the weather.\n")
    code = json.loads(story.kodama("invite", "--owner", "--json"))["command"]
    story.on_line.person("Owner", paired=False).say(code)

    story.model.script({"reply": "This answer was held."})
    story.line.fail("POST /v2/bot/message/reply", 500, times=20)
    story.person("Held").say("I signed the lease on the shop.")
    story.line.recover()
    with story.table_failing("ValidationException", 400):
        story.person("Dead").say("/note This one became a dead letter.")


def groundwork(story):
    """What the unfinished events will act on."""
    story.person("Reminded").say("/remind today 13:21 water the fern")
    story.person("Ritual").say("/rituals question 13:22")
    story.person("Undoing").say("/note The attic has a secret door.")
    story.person("Erasing").say("/note I am about to leave.")
    story.person("Noting").say("/cast nimbo")
    story.person("Accepting").say("/rituals monthly the 10th 12:20")
    story.until(11, 5)  # Two hourly ticks of research pass, and the third will have a finding.
    curious = story.person("Curious")
    curious.say("/cast nimbo")
    curious.say("/research on")
    curious.say("I walked past the temple and the hydrangeas were blue")
    host = story.person("Host", story.on_discord)
    for name in ("listening", "deaf", "bantering", "interrupted"):
        story.rooms[name] = story.on_discord.room(name, by=host)
        host.say("/cast gonroku nimbo", story.rooms[name])
    story.until(12, 21)


def export(story):
    shutil.rmtree(HERE / "stack", ignore_errors=True)
    story.kodama("export", HERE / "stack")
    (HERE / "person.zip").write_bytes(story.stack.follow(story.person("Aki").say("/export").text.split()[-1]))


def unfinished_tasks(story):
    host, stack = story.person("Host"), story.stack
    story.until(13, 14)
    host.say("/listen on", story.rooms["deaf"])
    story.until(13, 15)
    story.discord.content_intent = False
    story.discord.write(host.id, "Nimbo, hello", story.rooms["deaf"].place)
    with story.dying_before("stop"):
        story.until(13, 20)
    story.discord.content_intent = True
    with story.dying_before("note_delivery", "answered"):
        story.until(13, 21)
    with story.dying_before("move_on"):
        story.until(13, 22)
    with story.dying_before("note_told"):
        stack.invoke("summarize", {"job": "daily"})
    with story.dying_before("log_telling"):
        stack.invoke("research", {"job": "hourly"})


def unfinished_messages(story):
    host, line, discord = story.person("Host"), story.line, story.discord

    def press(name, label):
        user = story.person(name)
        offer = next(shown for shown in reversed(line.shown) if shown.chat == user.id and label in shown.buttons)
        story.on_line.post(line.press(user.id, offer, label))

    with story.dying_before("end"):
        story.on_discord.post(discord.say(host.id, "/banter tea or coffee", story.rooms["interrupted"].place))
        story.stack.step()
        discord.write(host.id, "Excuse me", story.rooms["interrupted"].place)
    with story.dying_before("carry_on"):
        story.on_discord.post(discord.say(host.id, "/banter rice or bread", story.rooms["bantering"].place))
    story.post("Drafting", "/remind call the dentist")
    story.work()
    with story.dying_before("drop_draft"):
        story.post("Drafting", "never mind")
    with story.dying_before("begin_gentleness"):
        story.post("Despairing", "I want to kill myself")
    for _ in range(2):
        story.post("Refused", "恋人になってエッチなことして")
        story.work()
    with story.dying_before("count_refusal"):
        story.post("Refused", "恋人になってエッチなことして")
    with story.dying_before("close_proposal"):
        press("Accepting", "Accept the edit")
    with story.dying_before("write_later"):
        note = {"do": "write_note", "what": "Cat", "text": "Their cat Mugi sleeps in the sink."}
        story.model.script({"reply": "I'll remember.", "actions": [note]})
        story.post("Noting", "My cat is called Mugi and she sleeps in the sink")
    story.post("Erasing", "/erase")
    story.work()
    with story.dying_before("finish_erasing", "answered"):
        story.post("Erasing", "/erase confirm")
    story.post("Undoing", "/forget attic")
    story.work()
    press("Undoing", next(iter(line.shown[-1].buttons)))
    story.work()
    with story.dying_before("discard_undo"):
        press("Undoing", "Undo")


def waiting_work(story):
    host = story.person("Host")
    story.person("Waiting")
    with story.table_failing("InternalServerError", 500):
        for text in ("Said while the table was down.", "/note Put off while the table was down."):
            story.post("Waiting", text)
            story.work()
            story.stack.advance(timedelta(seconds=15))
    story.on_discord.post(story.discord.say(host.id, "/listen on", story.rooms["listening"].place))
    story.work()
    # The fifth turn asks for a summary through EventBridge, and that job is left unrun.
    for number in range(5):
        story.post("Chatty", f"Chatter number {number}.")
        story.stack.step()
    story.post("Queued", "/note Still in the queue.")
    story.on_discord.post(story.discord.say(host.id, "Still in the queue, from Discord."))


def main():
    clock = FakeClock(tokyo(9, 5))
    with (
        tempfile.TemporaryDirectory() as scratch,
        ModelStandIn() as model,
        SearchStandIn() as search,
        LineStandIn(clock) as line,
        DiscordStandIn(clock) as discord,
    ):
        model.respond = lambda request: ANSWERS.get(request.schema_name)
        environ = {"KODAMA_LANGUAGE": "en", "KODAMA_TIMEZONE": "Asia/Tokyo"}
        environ |= model.environ(embeddings=True) | search.environ() | line.environ() | discord.environ()
        folder = Path(scratch, "data")
        with LocalStack(folder, environ, clock=clock, seed=0) as stack:
            story = Story(stack, model, line, discord, Path(scratch))
            for part in (everyday_life, groundwork, export, unfinished_tasks, unfinished_messages, waiting_work):
                part(story)
            assert clock.now() < tokyo(13, 25)
        with ZipFile(HERE / "folder.zip", "w", ZIP_DEFLATED, compresslevel=9) as packed:
            packed.write(folder / "stack.sqlite", "stack.sqlite")


if __name__ == "__main__":
    main()
