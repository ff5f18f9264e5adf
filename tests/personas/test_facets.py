import pytest

from kodama.personas.model import Facet, Persona


def called(text, *facets, budget=1000, **settings):
    persona = Persona("mio", "Mio", "en", "core", facets, **settings)
    return [facet.title for facet in persona.facets_for(text, budget=budget)]


@pytest.mark.parametrize(
    ("key", "text", "matches"),
    [
        ("cat", "My CAT!", True),
        ("cat", "two cats", True),
        ("cat", "a category of scatter", False),
        ("car", "she cares", False),
        ("ice cream", "ice  cream", True),
        ("C++", "I write c++ daily", True),
        ("jazz", "ＪＡＺＺが好き", True),
        ("猫", "黒猫を見た", True),
        ("コーヒー", "ｱｲｽｺｰﾋｰ", True),
        ("パン", "パンを焼く", True),
        ("パン", "パンダとジャパン", False),
        ("/drag(on|oon)s?/", "Dragoons", True),
        ("/(unclosed/", "(unclosed", False),
        ("/(a|aa)+$/", "a" * 200 + "!", False),
        ("/((a{999}){999}){999}/", "a", False),
    ],
)
def test_a_key_matches_whole_words_in_english_and_within_japanese(key, text, matches):
    assert bool(called(text, Facet("t", "x", keys=(key,)))) == matches


def test_slow_patterns_do_not_keep_plain_keys_from_matching():
    slow = [Facet(f"slow{n}", "x", keys=(f"/(a|aa)+{n}?$/",)) for n in range(400)]
    assert called("tea " + "a" * 200 + "!", *slow, Facet("tea", "x", keys=("tea",))) == ["tea"]


def test_case_matters_only_where_asked():
    may = Facet("May", "x", keys=("May",), case_sensitive=True)
    assert (called("you may", may), called("in May", may)) == ([], ["May"])


def test_constant_facets_always_enter_and_disabled_ones_never():
    assert called("tea", Facet("on", "x", constant=True), Facet("off", "x", keys=("tea",), enabled=False)) == ["on"]


def test_a_selective_facet_needs_a_secondary_key_too():
    facet = Facet("t", "x", keys=("tea",), secondary_keys=("green", "black"))
    assert [called(text, facet) for text in ("tea", "green", "green tea, tea")] == [[], [], ["t"]]


def test_the_lowest_priority_is_dropped_and_the_rest_go_in_order():
    facets = (
        Facet("a", "x" * 9, constant=True, order=3, priority=9),
        Facet("b", "x" * 9, constant=True, order=1, priority=1),
        Facet("c", "x" * 9, constant=True, order=2, priority=5),
        Facet("d", "x" * 9, constant=True, order=9, priority=5, first=True),
    )
    assert called("", *facets, budget=30) == ["d", "c", "a"]
    assert called("", *facets, facet_budget=10) == ["a"]
    assert called("", *facets, budget=10, facet_budget=1000) == ["a"]


def test_scan_depth_counts_messages_from_the_newest():
    facets = (Facet("tea", "x", keys=("tea",)), Facet("jam", "x", keys=("jam",)))
    assert called(["tea", "jam", "hello"], *facets, scan_depth=2) == ["jam"]


def test_facets_call_each_other_only_when_recursive():
    facets = (Facet("tea", "goes with jam", keys=("tea",)), Facet("jam", "goes with tea", keys=("jam",)))
    assert called("tea", *facets) == ["tea"]
    assert called("tea", *facets, recursive_facets=True) == ["tea", "jam"]
