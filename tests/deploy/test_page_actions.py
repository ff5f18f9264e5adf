"""What the pages do, done in two ways that the other tests of the pages don't.

The console works on `--stack`, through real boto3 clients and a moto server. The owner signs in to the web function,
where each call is checked against its role.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from types import SimpleNamespace
from typing import Any

import lxml.html
import pytest

from kodama.host import running_on
from kodama.memory import store
from kodama.memory.missions import read_mission
from kodama.people.directory import enrol, get_person
from kodama.personas import edits
from kodama.personas.transfer import persona_ids
from kodama.pieces.store import WAKE
from kodama.runtime.batch import handle_batch
from kodama.runtime.jobs import run_summarize
from kodama.schedules import reminder_store
from kodama_cli.console import Launch, make_console
from kodama_cli.local.deliveries import to_record
from kodama_cli.local.server import web_app
from kodama_cli.local.template import Template
from kodama_cli.target import open_target
from tests.deploy.home import deployed_as_home
from tests.fixtures.console import Seeds

CONTEXT = SimpleNamespace(get_remaining_time_in_millis=lambda: 600_000, aws_request_id="request")


@dataclass
class Pages:
    app: Any
    client: Any
    root: str
    answer_the_queue: Any
    run_jobs: Any

    def get(self, path):
        page = self.client.get(self.root + path)
        assert page.status_code == 200, page.text
        return page.text

    def post(self, path, /, **fields):
        answer = self.client.post(self.root + path.removeprefix(self.root), data=fields)
        assert answer.status_code == 200, answer.text
        return answer.json

    def submit(self, page, path, **fields):
        """Send the form for `path` with the hidden fields that `page` gave it."""
        drawn = lxml.html.fromstring(self.get(page))
        hidden = drawn.xpath("//form[@action=$to]//input[@type='hidden']", to=self.root + path)
        return self.post(path, **{field.name: field.value or "" for field in hidden} | fields)

    def base_of(self, file):
        """What the editor calls the version that it opened."""
        return lxml.html.fromstring(self.get(f"/edit/{file}")).xpath("//input[@name='base']/@value")[0]

    def say(self, text):
        self.post("/chat/messages", text=text)
        self.answer_the_queue()


@pytest.fixture
def clock(clock):
    """A deployed stack runs on the real time."""
    clock.set(datetime.now(UTC))
    return clock


@pytest.fixture
def console_on_a_deployed_stack(account, monkeypatch):
    def answer_the_queue():
        sqs, queue = app.host.client("sqs"), {"QueueUrl": app.host.environ["KODAMA_QUEUE_URL"]}
        for message in sqs.receive_message(**queue, AttributeNames=["All"])["Messages"]:
            event = {"Records": [to_record(message, "arn:aws:sqs:us-east-1:123456789012:queue.fifo")]}
            with running_on(app.host):
                assert handle_batch(app, event, CONTEXT) == {"batchItemFailures": []}
            sqs.delete_message(**queue, ReceiptHandle=message["ReceiptHandle"])

    with deployed_as_home(Template({"Language": "en"}), monkeypatch):
        app = open_target(None, "home", {}).app
        site = make_console(Launch(app, 8765, "the-token", stack="home"))
        site.config["SERVER_NAME"] = "127.0.0.1:8765"
        client = site.test_client()
        client.environ_base["HTTP_ORIGIN"] = "http://127.0.0.1:8765"
        client.get("/static/kodama.svg?token=the-token").close()
        yield Pages(app, client, "", answer_the_queue, lambda: run_summarize(app, {"job": WAKE}, CONTEXT))


@pytest.fixture
def web_function(stack, new_link):
    client = web_app(stack).test_client()
    client.environ_base["HTTP_ORIGIN"] = "http://localhost"
    pages = Pages(stack.app, client, "/web", stack.drain, stack.drain)
    pages.post("/enter", token=new_link("local:me"))
    return pages


@pytest.fixture(params=[pytest.param("console_on_a_deployed_stack", marks=pytest.mark.artifacts), "web_function"])
def pages(request):
    return request.getfixturevalue(request.param)


def test_every_page_opens(pages):
    Seeds(pages.app).memories("I saw a zebra.")
    front = lxml.html.fromstring(pages.get("/memories?q=zebra"))
    links = {link.removeprefix(pages.root) for link in front.xpath("//nav//a/@href") if link.startswith("/")}
    assert len(links) >= 5
    assert all("</html>" in pages.get(link) for link in links)


def test_a_message_is_answered_and_its_memory_pinned_edited_forgotten_and_restored(pages):
    def stored():
        return [(it.text, it.pinned) for it in store.get_many(pages.app, me, [memory])]

    me = Seeds(pages.app).person.id
    pages.say("I saw a zebra on the way to work.")
    assert "I saw a zebra" in pages.get("/chat")
    [pin] = lxml.html.fromstring(pages.get("/memories")).xpath("//form/@action[contains(., '/pin')]")
    memory = pin.split("/")[-2]
    pages.post(pin, pinned="yes")
    pages.submit("/memories", f"/memories/{memory}/edit", text="I saw an okapi.")
    assert stored() == [("I saw an okapi.", True)]
    undo = pages.post(f"/memories/{memory}/forget")["undo"]
    assert stored() == []
    pages.post(undo)
    assert stored() == [("I saw an okapi.", True)]


def test_a_mission_is_saved_and_its_earlier_versions_forgotten(pages):
    for mission in ("Sleep well", "Be the #1 dad"):
        pages.submit("/mission", "/mission", mission=mission)
        assert read_mission(pages.app, Seeds(pages.app).person.scopes).mission == mission
    pages.post("/mission/forget")
    assert not [it for it in pages.app.bucket.listing("missions/") if b"Sleep" in pages.app.bucket.get(it.path).body]


def test_a_persona_is_made_and_removed(pages):
    path = "personas/kai/en/core.md"
    pages.client.set_cookie("kodama-language", "en", domain="localhost" if pages.root else "127.0.0.1")
    pages.post("/personas", id="kai", name="Kai")
    assert "kai" in persona_ids(pages.app)
    pages.post("/personas/kai/remove", path=path, base=pages.base_of(path))
    assert "kai" not in persona_ids(pages.app)


def test_a_persona_is_saved_and_goes_back(pages):
    for path in ("personas/gonroku/en/core.md", "personas/echo/en/core.md"):
        shipped, text = edits.read_file(pages.app, path), "---\nname: Gon\n---\nYou sell chestnuts.\n"
        pages.submit(f"/edit/{path}", f"/edit/{path}", text=text)
        assert edits.read_file(pages.app, path).decode() == text
        pages.post(f"/edit/back/{path}", version="shipped", base=pages.base_of(path))
        assert edits.read_file(pages.app, path) == shipped


def test_a_prompt_is_saved(pages):
    path = "prompts/en/rules.md"
    text = edits.read_file(pages.app, path).decode() + "Be brief.\n"
    pages.submit(f"/edit/{path}", f"/edit/{path}", text=text)
    assert edits.read_file(pages.app, path).decode() == text


def test_a_reminder_is_skipped_and_cancelled_and_its_schedule_follows(pages):
    pages.say("/remind every day at 9am water the fern")
    [reminder], [first] = reminder_store.set_by(pages.app, Seeds(pages.app).person), pages.app.scheduler.names()
    pages.submit("/reminders", f"/reminders/{reminder.id}/skip")
    [second] = pages.app.scheduler.names()
    assert second > first
    pages.post(f"/reminders/{reminder.id}/cancel")
    assert pages.app.scheduler.names() == []


def test_someone_is_blocked_and_unblocked(pages):
    ben = enrol(pages.app, "line:U2")
    for answer in ("yes", "no"):
        pages.post(f"/people/{ben.id}/block", blocked=answer)
        assert get_person(pages.app, ben.id).blocked == (answer == "yes")


def test_an_invitation_is_made_and_a_profile_saved(pages):
    assert "/pair " in pages.post("/people/invitations")["html"]
    pages.submit("/portrait", "/portrait/profile", name="Aki", profile="I keep bees.")
    assert "I keep bees." in pages.get("/portrait")


def test_a_file_is_uploaded_imported_and_taken_out(pages):
    def press(step):
        action, *_ = lxml.html.fromstring(pages.get(here)).xpath(
            "//form/@action[starts-with(., $here) and contains(., $step)]", here=pages.root + here, step=step
        )
        pages.submit(here, action.removeprefix(pages.root))
        pages.run_jobs()

    here, diary = "/memories/imports", b'{"time": "2026-01-01T09:00:00+09:00", "text": "A heron at New Year."}\n'
    begun = pages.post(f"{here}/uploads", name="diary.jsonl", size=len(diary))
    pages.app.bucket.put(begun["fields"]["key"], diary)
    pages.post(begun["carry_on"])
    pages.run_jobs()
    press("/confirm")
    assert "A heron at New Year." in pages.get("/memories")
    press("/undo")
    assert "A heron at New Year." not in pages.get("/memories")
