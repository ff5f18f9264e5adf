import html
import re
from contextlib import contextmanager

import pytest

from kodama.life.model import Wish
from kodama.life.store import add_wish
from tests.console.test_portrait import tell
from tests.fixtures.console import Seeds


@pytest.fixture
def aki(app):
    return Seeds(app, "line:U1")


def test_only_the_owner_sees_everyones_usage_and_lines_quota(english, line, sign_in, aki, app):
    aki.spending("chat", 1_000_000, 200_000)
    Seeds(app, "line:U2").spending("chat", 3_000_000, 600_000)
    for query in ("", "?of=stack", "?as=line:U2"):
        page = sign_in(aki.account).get(f"/usage{query}").text
        assert "<b>$0.20</b>" in page
        assert not any(part in page for part in ("$0.80", "$0.60", "2,000,000", "LINE pushes"))
    page = sign_in("line:U9", owner=True).get("/usage").text
    assert all(part in page for part in ("<b>$0.80</b>", f"<b>0</b> / {line.quota}"))


def test_an_unpriced_call_leaves_the_known_cost_in_view(english, on_line, sign_in, app):
    aki = on_line.person()
    seeds = Seeds(app, aki.account)
    seeds.spending("chat", 1_000_000, 200_000)
    seeds.spending("chat", 10, 10, model="home-made")
    page = sign_in(aki.account).get("/usage").text
    assert page.count("$0.20+") == 3, "the period, the day and the purpose"
    assert not any(part in page for part in ("Unknown", "KODAMA_"))
    assert aki.say("/usage").text.count("$0.20, plus calls with no known price: 1") == 2


def test_notes_are_only_ones_own(sign_in, aki):
    aki.notes("gonroku", {"research/Miso.md": "SECRET"})
    aki.thought("gonroku", "thought", "SECRET")
    address = f"/life?character=gonroku&note=research/Miso.md&as={aki.account}"
    assert "SECRET" in sign_in(aki.account).get(address).text
    assert "SECRET" not in sign_in("line:U9", owner=True).get(address).text


def test_the_list_leads_to_every_note(english, sign_in, aki):
    aki.notes("gonroku", {f"research/N{number}.md": "A note." for number in range(30)})
    client, address, listed = sign_in(aki.account), ["/life"], []
    while address:
        page = client.get(html.unescape(address[0])).text
        listed += re.findall(r"<span>(N\d+)</span>", page)
        address = re.findall(r'href="([^"]*)#notes">Older', page)
    assert listed == [f"N{number}" for number in range(30)]
    assert all(client.get(f"/life?start={odd}").status_code == 200 for odd in ("-5", "999", "x"))


def test_a_list_says_so_when_it_is_capped(english, sign_in, aki, app):
    aki.notes("gonroku", {"research/Miso.md": "A note."})
    client = sign_in(aki.account)
    for hours in range(40):
        aki.thought("gonroku", "thought", f"Thought {hours}.", hours)
    assert "Only the newest" not in client.get("/life").text
    aki.thought("gonroku", "thought", "Thought 40.", 40)
    for day in range(1, 22):
        wish = Wish(character="gonroku", text=f"Wish {day}.", time=app.now().replace(year=2025, day=day))
        add_wish(app, aki.person.id, wish, None)
    page = client.get("/life").text
    assert all(part in page for part in ("Only the newest 40", "Only the newest 20", "Thought 39.", "Wish 2."))
    assert not any(part in page for part in ("Thought 40.", "Wish 1."))


@pytest.mark.parametrize("path", ["/portrait", "/people", "/usage", "/life"])
def test_a_page_reads_no_memory_but_those_that_it_quotes(sign_in, aki, stack, path):
    """It neither lists memories nor opens their index, so their number can't matter."""
    fact, calls = tell(aki, "I live in Kobe", "I live in Kobe"), []
    aki.notes("gonroku", {"research/Miso.md": "A note."})
    client = sign_in(aki.account, owner=True)

    @contextmanager
    def watch(call):
        calls.append(str(call.params))
        yield

    def reads():
        client.get(path)
        calls.clear()
        assert client.get(path).status_code == 200
        return sorted(calls)

    stack.watchers.append(watch)
    few = reads()
    aki.memories(*(f"Entry {number}" for number in range(300)))
    assert reads() == few
    assert all(fact.sources[0] in call for call in few if re.search("memory#|log#|index", call))
