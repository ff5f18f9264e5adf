import re
from contextlib import contextmanager
from datetime import timedelta

from botocore.exceptions import EndpointConnectionError

from kodama.aws.keys import Shelf
from kodama.conversation.friend_book import Impression, Page
from kodama.features.research.actions import lives_of
from kodama.memory.facts import Fact, FactBook
from kodama.messages.incoming import Place
from kodama.pages.charts import stacked
from kodama.pages.graph import drawing_of
from kodama.people.directory import admit_room, all_people, change_person, get_person
from kodama.schedules import reminder_store as reminders

PAGES = ("/", "/memories", "/memories/imports", "/personas", "/portrait", "/people", "/reminders", "/life", "/usage")
MARKUP = '"><blink>{{ 7*7 }}'


def test_looking_at_someone_new_stores_nothing_and_every_link_keeps_them(console, app):
    for path in PAGES:
        page = console.get(f"{path}?as=aki")
        assert page.status_code == 200
        assert all("as=aki" in action for action in re.findall(r'method="post" action="(.*?)"', page.text))
    assert all_people(app) == []


def test_whatever_a_person_a_model_or_the_web_wrote_is_shown_as_text(console, stack, app, seeds, model):
    seeds.memories(MARKUP, category=MARKUP)
    model.script({"reply": f"Hello {MARKUP}"})
    for text in (f"Today I wrote {MARKUP}", f"/remind tomorrow at 9am {MARKUP}"):
        console.post("/chat/messages", data={"text": text})
    stack.drain()
    change_person(app, seeds.person.id, lambda person: person.but(name=MARKUP))
    seeds.impression("gonroku", MARKUP, MARKUP)
    seeds.notes("gonroku", {"research/a.md": f"{MARKUP} [[{MARKUP}]]"})
    seeds.want("gonroku", MARKUP, MARKUP, MARKUP)
    seeds.thought("gonroku", "thought", MARKUP)
    console.post("/portrait/profile", data={"name": MARKUP, "profile": MARKUP})
    pages = [console.get(path, query_string={"q": MARKUP, "say": MARKUP}).text for path in PAGES]
    _top, *exchanges = console.post("/chat/letters").json["blocks"]
    assert len(exchanges) == 2
    pages += [block["html"] for block in exchanges]
    for page in pages:
        assert "<blink>" not in page
        assert "&lt;blink&gt;" in page


def test_the_language_is_the_one_chosen_or_else_the_browsers(console):
    assert '<html lang="ja"' in console.get("/", headers={"Accept-Language": "ja-JP,ja;q=0.9"}).text
    console.set_cookie("kodama-language", "en", domain="127.0.0.1")
    assert '<html lang="en"' in console.get("/", headers={"Accept-Language": "ja"}).text


def test_an_outage_is_explained(console, stack):
    @contextmanager
    def down(_call):
        raise EndpointConnectionError(endpoint_url="table")
        yield

    stack.watchers.append(down)
    answer = console.get("/memories")
    assert answer.status_code == 503
    assert "AWS" in answer.text


def test_a_bad_name_or_address_is_explained(console):
    assert "64 characters" in console.get("/memories?as=a:b").text
    assert console.get("/nowhere").status_code == console.get("/life?character=../x").status_code == 404


def test_a_reminder_is_skipped_once_however_often_it_is_pressed_and_a_cancelled_one_never_comes(console, stack, seeds):
    console.post("/chat/messages", data={"text": "/remind every day at 9am water the fern"})
    stack.drain()
    before = console.post("/chat/letters").json["blocks"]
    [reminder] = reminders.set_by(stack.app, seeds.person)
    for _ in range(2):
        console.post(f"/reminders/{reminder.id}/skip", data={"due": reminder.due.isoformat()})
    assert "12 Jun 2026" in console.get("/reminders").text
    console.post(f"/reminders/{reminder.id}/cancel")
    stack.advance(timedelta(days=2))
    assert console.post("/chat/letters").json["blocks"] == before


def test_the_friend_book_has_facts_views_of_each_other_and_pages_from_rooms(console, app, seeds):
    me, now, room = seeds.person.id, app.now(), Place("line", "C1", private=False)
    admit_room(app, room, me)
    change_person(app, me, lambda person: person.but(rooms=(room.scope,)))
    fact = Fact(text="I live in Kobe", time=now, closed=now, sources=("m1",))
    app.table.put(Shelf.FACTS.key(me, me), FactBook(facts=(fact,)))
    for realm, about, text in ((room.scope, me, "Loud in company."), (room.scope, "nimbo", "A kettle with opinions.")):
        app.table.put(Shelf.PAGE.key(realm, about), Page(impressions={"lenora": Impression(text=text, time=now)}))
    page = console.get("/portrait").text + console.get(f"/portrait?room={room.scope}").text
    assert all(part in page for part in ("<s>I live in Kobe</s>", "Loud in company.", "A kettle with", "LINE group"))


def test_a_person_is_blocked_and_unblocked(console, app, seeds):
    for answer, blocked in (("yes", True), ("no", False)):
        console.post(f"/people/{seeds.person.id}/block", data={"blocked": answer})
        assert get_person(app, seeds.person.id).blocked is blocked


def test_the_graph_joins_notes_by_their_links_and_shows_words_that_have_no_note(app, seeds):
    seeds.notes("gonroku", {"research/Miso.md": "[[koji]] [[Miso]] [[Salt]]", "research/Koji.md": "[[MISO]] [[salt]]"})
    graph = drawing_of(lives_of(app, seeds.person)[0])
    assert [(node.title.lower(), bool(node.card)) for node in graph.nodes] == [
        ("miso", True),
        ("koji", True),
        ("salt", False),
    ]
    assert graph.edges == [(0, 1), (0, 2), (1, 2)]
    assert len({(node.x, node.y) for node in graph.nodes if 0 < node.x < 100 and 0 < node.y < 100}) == 3


def test_usage_adds_up_and_never_calls_an_unknown_price_free(console, seeds):
    seeds.spending("chat", 1_000_000, 200_000, days_ago=3)
    seeds.spending("chat", 9_000_000, 0, days_ago=20)
    assert "<b>$0.20</b>" in console.get("/usage?days=7").text
    seeds.spending("summary", 10, 10, model="home-made")
    assert "for want of a price: 1" in console.get("/usage?of=person").text


def test_lines_quota_is_read_from_line(line, console):
    assert f"<b>0</b> / {line.quota}" in console.get("/usage").text


def test_bars_are_stacked_to_scale():
    chart = stacked(["a", "b"], [[100, 300], [0, 0]], str)
    assert chart.columns[0].slices == [(75, 25), (0, 75)]
    assert [label for _, label in chart.grid] == ["0", "100", "200", "300", "400"]
