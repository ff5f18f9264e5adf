"""What the pages do, done in two ways that the other tests of the pages don't.

The console works on `--stack`, through real boto3 clients and a moto server. The owner signs in to the web function,
where each call is checked against its role.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from io import BytesIO
from types import SimpleNamespace
from typing import Any

import lxml.html
import pytest

from kodama.host import running_on
from kodama.memory import store
from kodama.memory.missions import read_mission
from kodama.people.directory import enrol, get_person
from kodama.personas import edits
from kodama.runtime.batch import handle_batch
from kodama.schedules import reminder_store
from kodama_cli.console import Launch, make_console
from kodama_cli.local.deliveries import to_record
from kodama_cli.local.server import web_app
from kodama_cli.local.template import Template
from kodama_cli.target import open_target
from tests.deploy.home import deployed_as_home
from tests.fixtures.console import Seeds


@dataclass
class Pages:
    app: Any
    client: Any
    root: str
    answer_the_queue: Any

    def get(self, path):
        page = self.client.get(self.root + path)
        assert page.status_code == 200, page.text
        return page.text

    def post(self, path, **fields):
        answer = self.client.post(self.root + path.removeprefix(self.root), data=fields)
        assert answer.status_code == 200, answer.text
        return answer.json

    def submit(self, page, path, **fields):
        """Send the form for `path` with the hidden fields that `page` gave it."""
        hidden = lxml.html.fromstring(self.get(page)).xpath(
            "//form[@action=$to]//input[@type='hidden']", to=self.root + path
        )
        return self.post(path, **{field.name: field.value or "" for field in hidden} | fields)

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
            context = SimpleNamespace(get_remaining_time_in_millis=lambda: 90_000, aws_request_id="request")
            with running_on(app.host):
                assert handle_batch(app, event, context) == {"batchItemFailures": []}
            sqs.delete_message(**queue, ReceiptHandle=message["ReceiptHandle"])

    with deployed_as_home(Template({"Language": "en"}), monkeypatch):
        app = open_target(None, "home", {}).app
        site = make_console(Launch(app, 8765, "the-token", stack="home"))
        site.config["SERVER_NAME"] = "127.0.0.1:8765"
        client = site.test_client()
        client.environ_base["HTTP_ORIGIN"] = "http://127.0.0.1:8765"
        client.get("/static/kodama.svg?token=the-token").close()
        yield Pages(app, client, "", answer_the_queue)


@pytest.fixture
def web_function(stack, new_link):
    client = web_app(stack).test_client()
    client.environ_base["HTTP_ORIGIN"] = "http://localhost"
    pages = Pages(stack.app, client, "/web", stack.drain)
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


def test_a_mission_and_a_persona_are_saved_and_the_persona_goes_back(pages):
    pages.submit("/edit/mission.yaml", "/edit/mission.yaml", text="mission: Sleep well\n")
    assert read_mission(pages.app, Seeds(pages.app).person.scopes).mission == "Sleep well"
    for path in ("personas/gonroku/en/core.md", "personas/echo/en/core.md"):
        shipped, text = edits.read_file(pages.app, path), "---\nname: Gon\n---\nYou sell chestnuts.\n"
        pages.submit(f"/edit/{path}", f"/edit/{path}", text=text)
        assert edits.read_file(pages.app, path).decode() == text
        base = lxml.html.fromstring(pages.get(f"/edit/{path}")).xpath("//input[@name='base']/@value")[0]
        pages.post(f"/edit/back/{path}", version="shipped", base=base)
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


@pytest.mark.artifacts
def test_the_console_imports_a_file(console_on_a_deployed_stack):
    pages = console_on_a_deployed_stack
    diary = b'{"time": "2026-01-01T09:00:00+09:00", "text": "A heron at New Year."}\n'
    pages.post("/memories/imports", step="store", file=(BytesIO(diary), "diary.jsonl"))
    assert "A heron at New Year." in pages.get("/memories")
