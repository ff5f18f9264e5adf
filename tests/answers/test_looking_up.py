"""`/memories WORD` and the console's search list every memory that has the word."""

import re


def listed(text):
    return re.findall(r"^\d+\. .*\n(.*)", text, re.MULTILINE)


def test_questions_count_and_the_newest_comes_first(english, me, diary):
    said = {"2026-01-01": "Should I take the loan?", "2026-02-01": "Signed for two loans.", "2026-03-01": "Loan?"}
    diary(said | {"2026-04-01": "Felt alone."})
    answer = me.say("/memories loan").text
    assert answer.startswith("Memories with “loan”: 3")
    assert listed(answer) == list(said.values())[::-1]


def test_a_word_that_is_not_indexed_is_found(me, diary):
    diary({"2026-01-01": "いいね", "2026-02-01": "それもいいね、と言われた", "2026-03-01": "いい天気"})
    assert listed(me.say("/memories いいね").text)[:2] == ["それもいいね、と言われた", "いいね"]


def test_neighbours_of_a_match_are_not_listed_as_matches(english, me, wrote):
    for minutes in range(14):
        wrote(me, "Rang my mother." if minutes == 9 else f"Chore {minutes} done.", days_ago=1 + minutes / 1440)
    assert listed(me.say("/memories mother").text) == ["Rang my mother."]


def test_pages_reach_every_match(english, me, diary):
    diary({f"2026-01-{day}": f"Paid the loan, part {day}." for day in range(10, 22)})
    pages = [me.say("/memories loan"), me.press("Next page"), me.press("Next page")]
    assert len({line for page in pages for line in listed(page.text)}) == 12
    assert "Next page" not in pages[-1].buttons


def test_the_console_gives_the_total_and_lists_what_is_related_last(english, console, seeds):
    seeds.memories("Should I get a pet?", "Walked the dog.", "Rain.")
    page = console.get("/memories?q=pet").text
    assert page.index("Should I get a") < page.index("Related") < page.index("Walked the dog.")
    assert "Rain." not in page


def test_respelling_neither_hides_a_word_nor_finds_it_in_another(me, diary):
    diary({"2026-01-01": "母親と話した。", "2026-02-01": "叔父の家に行った。", "2026-03-01": "お父さんが来た。"})
    assert listed(me.say("/memories 親").text)[0] == "母親と話した。"
    assert "1件" in (answer := me.say("/memories 親父").text)
    assert listed(answer)[0] == "お父さんが来た。"
