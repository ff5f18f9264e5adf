"""Reading in the background: search keys, the chronicle and the portrait."""

import re
from datetime import timedelta

import pytest

from kodama.llm.budget import PERSON_DAILY_TOKENS
from kodama.memory import index_upkeep
from kodama.memory.facts import Fact, FactBook
from tests.memory.remembering import NOW

YORK, LEEDS, NOTICE = "Got the keys in York.", "Unpacked in Leeds.", "Handed in my notice."
HULL = "Rented a room in Hull."


def read(request):
    """Marks what a good model would, and also quotes something that nobody said."""
    lines = {text: int(number) for number, text in re.findall(r'^\[(\d+)\].*?"(.*)"', request.text, re.MULTILINE)}
    homes = {text: number for text, number in lines.items() if text in (HULL, YORK, LEEDS)}
    if request.schema_name == "Entries":
        notice = [{"line": lines[NOTICE], "keys": ["xylophone"], "importance": 3}] if NOTICE in lines else []
        return {"entries": [*notice, *({"line": number, "lasting": True} for number in homes.values())]}
    if request.schema_name == "Findings":
        quotes = [*homes.items(), ("I own a yacht", max(lines.values()))]
        facts = ({"line": n, "quote": text, "topic": "home", "replaces": [*homes.values()]} for text, n in quotes)
        return {"facts": list(facts)}
    return None


@pytest.fixture
def catch_up(stack, app, me):
    def run():
        index_upkeep.refresh(app, me.scope)
        stack.drain()

    return run


@pytest.fixture
def memories(english, me, diary, model, catch_up, inside):
    model.respond = read
    diary({"2025-01-10": YORK, "2026-01-10": NOTICE, "2026-03-10": LEEDS})
    catch_up()
    return {memory.text: memory.id for memory in inside.memories(me.scope)}


def test_an_import_becomes_a_portrait_of_the_persons_own_words(english, me, model, owner_runs, stack, tmp_path, prompt):
    model.respond = read
    (file := tmp_path / "diary.csv").write_text(f"time,text\n2025-01-10,{YORK}\n2026-03-10,{LEEDS}\n")
    owner_runs("import", str(file), "--as", me.account)
    stack.drain()
    profile = me.say("/profile").text
    assert (LEEDS in profile, YORK in profile, "yacht" in profile) == (True, False, False)
    me.say("Where do I live now?")
    assert f'Home: 2026-03-10 "{LEEDS}"' in prompt()


def test_the_newest_are_read_first_and_the_rest_wait_for_the_budget(english, me, diary, model, catch_up, inside, stack):
    def spend(request):
        inside.spend_tokens(me.person_id, PERSON_DAILY_TOKENS // 2)

    model.respond = spend
    diary({f"2026-0{month}-{day}": f"Day {month}/{day}." for month in (3, 4, 5) for day in range(10, 30)})
    catch_up()
    [request] = model.requests
    assert ("Day 5/29." in request.text, "Day 3/10." in request.text) == (True, False)
    model.respond = lambda _: None
    stack.advance(timedelta(days=1))
    assert all(memory.reading for memory in inside.memories(me.scope))


def test_a_search_key_finds_its_entry_and_is_never_shown(me, memories, prompt):
    me.say("/privacy off")
    me.say("Anything about a xylophone?")
    assert NOTICE in prompt()
    assert prompt().count("xylophone") == 1


def test_the_chronicle_leads_with_what_the_model_found_weighty(me, memories, diary, model, prompt):
    diary(
        {
            f"2026-0{month}-{day}": f"Day {month}/{day}, {'as usual ' * 25}"
            for month in (1, 2, 3)
            for day in range(11, 29)
        }
    )
    me.say("Look back on this year")
    assert NOTICE in prompt().partition("## What stood out")[2].partition("## ")[0]


def test_an_earlier_self_has_the_portrait_of_its_day(me, memories, prompt):
    me.say("/past 2025-06-01 Anything about a xylophone, or home?")
    assert f'Home: 2025-01-10 "{YORK}"' in prompt()
    assert (LEEDS in prompt(), NOTICE in prompt()) == (False, False)


def test_a_companion_sees_a_portrait_from_the_journal_only_with_permission(me, memories, prompt, inside):
    me.say("/cast nimbo")
    me.say("Hello there.")
    assert LEEDS not in prompt()
    inside.change_person(me.person_id, journal_shared=True)
    me.say("Hello again.")
    assert LEEDS in prompt()


def test_a_guest_sees_no_portrait_and_finds_nothing_by_a_key(me, memories, on_line, inside, prompt):
    inside.change_memory(me.scope, memories[NOTICE], category="work", category_confirmed=True)
    ben = on_line.person("Ben")
    ben.say("/usage")
    me.say(f"/share {ben.person_id} work")
    ben.say(f"/ask {me.person_id} Anything about a xylophone?")
    assert (LEEDS in prompt(), NOTICE in prompt()) == (False, False)
    ben.say(f"/ask {me.person_id} Did you hand in your notice?")
    assert NOTICE in prompt()


def test_forgetting_takes_its_line_and_the_keys_that_were_drawn_beside_it(me, memories, model, stored):
    assert "xylophone" in stored()
    model.respond = lambda _: None
    me.say(f"/forget {memories[LEEDS]}")
    assert ("xylophone" in stored(), "Leeds" in stored()) == (False, False)
    assert YORK in me.say("/profile").text


def test_a_line_is_corrected_with_buttons(me, memories, prompt):
    me.say("/profile")
    me.press(next(iter(me.press("Correct a line").buttons)))
    assert "I live in Hull." in me.say("I live in Hull.").text
    me.say("Nice weather.")
    assert re.search(r'Home: \S+ "I live in Hull."\n', prompt())


def test_a_line_that_is_taken_out_stays_out_and_its_memory_stays(me, memories, inside, catch_up):
    me.press(next(iter(me.say("/profile fix").buttons)))
    me.press("Take it out")
    inside.change_memory(me.scope, memories[LEEDS], reading=None)
    catch_up()
    assert LEEDS not in me.say("/profile").text
    assert LEEDS in me.say("/memories Leeds").text


def test_a_correction_that_is_typed_in_the_journal_stays_there(english, me, diary, model, catch_up, prompt):
    model.respond = read
    diary({"2025-01-10": YORK}, journal=False)
    catch_up()
    me.press(next(iter(me.say("/profile fix").buttons)))
    me.say("I was evicted.")
    me.say("/cast nimbo")
    me.say("Hello there.")
    assert "evicted" not in prompt()


def test_taking_a_line_out_reopens_only_what_that_line_closed():
    york, leeds = (Fact(text=text, time=NOW, sources=(text,)) for text in (YORK, LEEDS))
    tea = leeds.but(text="I adore tea.")
    book = FactBook(facts=(york,)).learning(leeds, [york]).learning(tea, [])
    assert [bool(book.striking(line.id).facts[0].closed) for line in (tea, leeds)] == [True, False]


def test_read_newest_first_each_home_still_ends_when_the_next_began(english, me, diary, model, catch_up, prompt):
    model.respond = read
    for day, text in {"2026-01-10": LEEDS, "2024-01-10": YORK, "2022-01-10": HULL}.items():
        diary({day: text})
        catch_up()
    me.say("/past 2025-01-01 Nice weather.")
    assert f'Home: 2024-01-10 "{YORK}"\n' in prompt()
