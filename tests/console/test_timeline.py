"""The calendar and the lists, which are read from the outline in the index's file."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count
from random import Random

import pytest

from kodama.actions import Caller, context_for
from kodama.ids import digest
from kodama.memory import index_file, index_loader, index_publisher, outline_loader, photos, store
from kodama.memory.model import Memory, Reading
from kodama.memory.outline import Dates
from kodama.memory.outline_file import Kind
from kodama.pages.door import make_served_site
from kodama.pages.timeline import Filter, browse
from kodama.people.directory import change_person, enrol, get_person
from tests.rig.reading import reads_of

LAST = datetime(2026, 3, 31, 12, tzinfo=UTC)
PREPARING = 'class="aside-note" role="status"'


def journal(app, account, size, *, hours=7, publish=True):
    me = enrol(app, account).id
    fields = {"scope": me, "person": me, "journal": True}
    memories = [
        Memory(
            id=digest(account, n), time=LAST - timedelta(hours=hours * n), text=f"I walked {n} miles.", **fields
        ).but(category=("work", "health", "")[n % 3], pinned=n % 4 == 0)
        for n in range(size)
    ]
    store.add(app, memories)
    if publish:
        index_publisher.publish_whole(app, me)
    return memories


def sheet_of(stack, person, wanted, page=1):
    app = stack.app_of("web")
    return browse(context_for(app, get_person(app, person), Caller.WEB), wanted, page)


def everything_listed(stack, person, wanted):
    pages = range(1, sheet_of(stack, person, wanted).pages + 1)
    return [memory.id for page in pages for memory in sheet_of(stack, person, wanted, page).memories]


@pytest.fixture
def cold_page(stack, sign_in, compiled_templates):
    """Gives a function that opens pages for an account, all in one new container."""

    def opener(account):
        site = make_served_site(stack.app_of("web"))
        site.config.update(SERVER_NAME="pages.test", PREFERRED_URL_SCHEME="https")
        site.jinja_env.bytecode_cache = compiled_templates
        client, cookie = site.test_client(), sign_in(account).get_cookie("__Host-kodama", "pages.test")
        client.set_cookie(cookie.key, cookie.value, domain="pages.test")

        def open_page(path):
            with reads_of(stack) as reads:
                answer = client.get(path)
            assert answer.status_code == 200
            return answer.text, reads

        return open_page

    return opener


def test_a_page_reads_no_more_of_a_long_journal_than_of_a_short_one(app, cold_page):
    views = ["", "page=3", "year=2026", "month=2026-02", "day=2026-02-14", "pinned=1", "category=work", "id={}"]
    costs = {}
    for account, size in (("line:U1", 500), ("line:U2", 2500)):
        first, *others = journal(app, account, size)
        store.change(app, first.scope, others[50].id, lambda it: it.but(pinned=True))
        store.add(app, [first.but(id="just-said", time=app.now())])
        for view in [*views, "q=walked"]:
            open_page = cold_page(account)
            costs[size, view] = [open_page(f"/memories?{view.format(first.id)}")[1] for _ in ("cold", "warm")]
    for view in views:
        assert all(long.within(short) for short, long in zip(costs[500, view], costs[2500, view], strict=True)), view
        assert costs[2500, view][0].s3_bytes < 12_000
    (cold, warm), (long_cold, long_warm) = costs[500, "q=walked"], costs[2500, "q=walked"]
    assert replace(long_cold, s3_bytes=0).within(cold)
    assert long_warm.within(warm)


@pytest.mark.parametrize("zones", [("Asia/Tokyo", "Asia/Tokyo"), ("America/New_York", "Asia/Kathmandu")])
def test_lists_and_counts_agree_with_the_table_after_changes_in_linked_accounts(stack, app, zones, monkeypatch):
    monkeypatch.setattr(outline_loader, "from_the_index", lambda *_: pytest.fail("the whole index was loaded"))
    ids = [enrol(app, account).id for account in ("line:U1", "discord:2")]
    for own, other, zone in zip(ids, ids[::-1], zones, strict=True):
        change_person(app, own, lambda it, other=other, zone=zone: it.but(linked=(other,), timezone=zone))
    memories, chance = journal(app, "line:U1", 170, hours=17) + journal(app, "discord:2", 140, hours=0), Random(1)
    for it in chance.sample(memories, 3):
        store.remove(app, it.scope, [it.id])
    for it in chance.sample(memories, 14):
        store.change(app, it.scope, it.id, lambda old: old.but(pinned=not old.pinned, category="family"))
    for number, days in enumerate((-9, -1, 0, 40, 900)):
        store.add(app, [memories[0].but(id=f"new{number}", time=LAST - timedelta(days))])
    stored = sorted((it for own in ids for it in store.everything(app, own)), key=lambda it: (it.time, it.id))[::-1]
    for person in (get_person(app, own) for own in ids):
        local = {it.id: it.time.astimezone(person.zone).timetuple()[:3] for it in stored}
        kinds = (Kind(), Kind(pinned=True), Kind("family"), Kind("work", True))
        spans = (None, Dates(2025), Dates(2026, 3), Dates(2023, 10))
        for kind, dates in [*((kind, dates) for kind in kinds for dates in spans), (Kind(), Dates(2026, 3, 31))]:
            start = tuple(filter(None, dates or ()))
            of_kind = (it for it in stored if kind.category in ("", it.category) and it.pinned >= kind.pinned)
            expected = [it.id for it in of_kind if local[it.id][: len(start)] == start]
            assert sheet_of(stack, person.id, Filter(dates=dates, kind=kind)).matching == len(expected)
            assert everything_listed(stack, person.id, Filter(dates=dates, kind=kind)) == expected
        march = sheet_of(stack, person.id, Filter(dates=Dates(2026, 3))).calendar
        assert march.counts == [list(local.values()).count((2026, 3, day)) for day in range(1, 32)]
        assert march.years == [2026, 2025, 2023]


@pytest.mark.parametrize("cause", ["older release", "new zone", "cut short", "no index"])
def test_a_journal_without_a_usable_outline_opens_whole_and_then_gains_one(stack, app, cold_page, cause):
    me = journal(app, "line:U1", 300)[0].scope
    path = index_loader.path_of(me)
    if cause == "older release":
        app.bucket.put(path, index_file.to_bytes(replace(index_loader.current(app, me), zones=())))
    elif cause == "new zone":
        change_person(app, me, lambda it: it.but(timezone="Europe/Lisbon"))
    elif cause == "cut short":
        app.bucket.put(path, app.bucket.get(path).body[:9000])
    else:
        app.bucket.purge(path)
    before, _ = cold_page("line:U1")("/memories")
    stack.drain()
    after, reads = cold_page("line:U1")("/memories")
    assert all("300" in page and "I walked 39 miles" in page and PREPARING not in page for page in (before, after))
    assert reads.s3_bytes < 12_000


def test_a_large_index_is_built_by_the_background_job_and_the_page_says_so(stack, app, cold_page, monkeypatch):
    monkeypatch.setattr(index_loader, "READ_BY_A_REPLY", 20)
    journal(app, "line:U1", 300, publish=False)
    for path in ("/memories", "/memories?q=walked"):
        page, reads = cold_page("line:U1")(path)
        assert PREPARING in page
        assert reads.items < 300
    stack.drain()
    assert PREPARING not in cold_page("line:U1")("/memories")[0]


def test_a_long_run_of_changes_is_left_to_the_background_job(stack, app, cold_page, monkeypatch):
    monkeypatch.setattr(outline_loader, "_SMALL", 10)
    first = journal(app, "line:U1", 50)[0]
    store.add(app, [first.but(id=f"n{n}", time=LAST + timedelta(minutes=n + 1), text=f"New {n}.") for n in range(450)])
    page, reads = cold_page("line:U1")("/memories")
    assert PREPARING in page
    assert "New 449." in page
    assert reads.items < 260
    stack.drain()
    assert sheet_of(stack, first.scope, Filter()).total == 500


def test_an_index_that_is_published_between_two_reads_is_read_again(stack, app, outage):
    first, second, *_ = journal(app, "line:U1", 60)
    gets = count()

    def forget_once(call):
        if call.operation == "GetObject" and next(gets) == 1:
            store.remove(app, first.scope, [first.id])

    with outage("s3", when=forget_once):
        sheet = sheet_of(stack, first.scope, Filter())
    assert (sheet.total, sheet.memories[0]) == (59, second)


def test_forgetting_leaves_nothing_in_the_outline(app, sign_in):
    first, *_ = journal(app, "line:U1", 5)
    sign_in("line:U1").post(f"/memories/{first.id}/forget")
    [version] = app.bucket.versions("indexes/")
    assert first.id.encode() not in app.bucket.get(version.path).body


def test_a_months_digest_quotes_what_a_model_marked_and_points_to_it(app, sign_in):
    memories = journal(app, "line:U1", 120, publish=False)
    marked = {"text": "Rain. We adopted a grey cat.", "reading": Reading(up_to=LAST, importance=3, highlight=6)}
    cat = store.change(app, memories[0].scope, memories[99].id, lambda it: it.but(**marked))
    index_publisher.publish(app, cat.scope)
    client = sign_in("line:U1")
    digest_shown = re.search('(?s)class="digest".*?</section>', client.get("/memories?month=2026-03").text)[0]
    assert re.search(f"id={cat.id}.*We adopted a grey cat", digest_shown)
    client.post(f"/memories/{cat.id}/forget")
    assert "grey cat" not in client.get("/memories?month=2026-03").text


def test_a_capped_search_says_so_and_can_be_carried_on_to_the_oldest(app, sign_in):
    journal(app, "line:U1", 230)
    client = sign_in("line:U1")
    last = client.get("/memories?q=walked&page=5").text
    assert "30" in re.search('class="aside-note">(.*)</p>', last)[1]
    older = re.search('href="([^"]*skip=[^"]*)"', last)[1].replace("&amp;", "&")
    assert client.get(older).text.count("<mark>walked") == 30


def test_a_kept_photo_is_beside_its_entry_by_a_link_that_soon_ends(stack, app, seeds, console, clock):
    kept, _ = seeds.memories("A river at dusk.", "A bowl of ramen.", described=True)
    photos.keep(app, kept.scope, kept.id, b"jpeg")
    [link] = re.findall('class="photo" src="([^"]*)"', console.get("/memories").text)
    assert stack.follow(link.replace("&amp;", "&")) == b"jpeg"
    assert 'class="photo"' not in console.get(f"/memories?as=aki&id={kept.id}").text
    clock.advance(timedelta(minutes=6))
    assert stack.follow(link.replace("&amp;", "&")) is None


@pytest.mark.parametrize(
    "query", ["day=2026-02-30", "day=2026-02-00", "year=0", "month=1000-01", "day=2999-12-31", "q=a&skip=" + "9" * 30]
)
def test_an_impossible_date_or_place_still_gives_a_page(console, seeds, query):
    seeds.memories("one")
    assert console.get(f"/memories?{query}").status_code == 200


def test_the_web_functions_own_role_can_write_edit_forget_and_bring_back_a_photo(stack, app, seeds, new_link):
    [river] = seeds.memories("A river at dusk.", described=True)
    photos.keep(app, river.scope, river.id, b"jpeg")
    index_publisher.publish(app, river.scope)
    client = make_served_site(stack.app_of("web")).test_client()
    client.environ_base["HTTP_ORIGIN"] = "http://localhost"
    client.post("/enter", data={"token": new_link("local:me")})
    assert "go" in client.post("/memories/new", data={"text": "Written.", "key": "k"}).json
    assert "undo" in client.post(f"/memories/{river.id}/edit", data={"text": "The Kamo at dusk."}).json
    assert client.post(client.post(f"/memories/{river.id}/forget").json["undo"]).status_code == 200
    assert 'class="photo"' in client.get("/memories").text
    assert stack.denials == []
