import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kodama.memory.evidence import is_evidence, is_principle, is_question
from kodama.memory.terms import index_terms, terms


@pytest.mark.parametrize(
    "text", ["おはよう！", "ありがとうございます", "おやすみ〜", "了解です", "Hey Mel!", "ok, thanks", "haha", "👍", ""]
)
def test_a_greeting_or_a_nod_is_neither_evidence_nor_a_question(text):
    assert (is_evidence(text), is_question(text)) == (False, False)


@pytest.mark.parametrize(
    "text", ["元気？", "最近何してたっけ", "どう思いますか。", "猫のこと教えて", "Hi! How are you?", "what did I eat"]
)
def test_a_message_that_only_asks_is_a_question(text):
    assert (is_evidence(text), is_question(text)) == (False, True)


@pytest.mark.parametrize(
    "text",
    [
        "疲れた",
        "おはよう。今日は面接だ",
        "転職した。どう思う？",
        "I quit today. Was that wise?",
        "What a day",
        "Ran 5.5 km",
    ],
)
def test_a_message_that_tells_something_is_evidence_even_if_it_also_asks(text):
    assert (is_evidence(text), is_question(text)) == (True, False)


def test_a_principle_is_a_firm_statement():
    firm = ["借金はしないと決めている", "家族が一番大事", "I never lie to friends.", "Family comes first."]
    other = ["昼はそばだった", "何が一番大事？", "Should I never lie?", "It never rains here."]
    assert [text for text in firm + other if is_principle(text)] == firm


def test_grammar_gives_no_terms():
    assert terms("それはどうでしたか？ What was it that you did?") == []


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.text("猫何毎日ねこはのをしたいうどんパンーママｶﾞé'a1 。") | st.text())
def test_every_term_of_a_text_is_indexed(text):
    assert set(terms(text)) <= set(index_terms(text))
