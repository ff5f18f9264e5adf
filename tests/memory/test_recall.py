from datetime import timedelta
from random import Random

import numpy as np
import pytest

from kodama.aws.keys import Shelf
from kodama.memory import index_file, ranking, recall, store
from kodama.memory.index import Index, index_of
from kodama.memory.query import Query
from kodama.memory.question import read_question
from kodama.memory.view import View
from tests.memory.remembering import ME, NOW, TOKYO, diary, hits, recalled, said, talk

DIARY = (
    "猫を飼いはじめた。",
    "駅前でラーメンを食べた。",
    "週末に引っ越しをした。",
    "お母さんにりんごを送った。",
    "早く寝たい。",
    "メロンパンを焼いてみた。",
    "We went hiking in the mountains.",
    "I bought two bicycles for the children.",
    "Met Zoë at the café.",
)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("猫は？", 0),
        ("ネコのこと覚えてる？", 0),
        ("毎日猫と遊んでる", 0),
        ("ﾗｰﾒﾝ", 1),
        ("何を食べましたか", 1),
        ("引越はいつ？", 2),
        ("リンゴ", 3),
        ("母に何をあげた？", 3),
        ("パンの話", 5),
        ("Where did I hike?", 6),
        ("What did I buy for the kids?", 7),
        ("ＣＡＦＥ", 8),
    ],
)
def test_a_word_is_found_however_it_is_written(app, question, answer):
    store.add(app, diary(*DIARY))
    best = hits(app, question)[0]
    assert (best.memory.text, best.direct) == (DIARY[answer], True)


def test_nothing_is_recalled_when_nothing_fits(app):
    store.add(app, diary(*DIARY, "I think it is what it is.", "Do I like opera?"))
    questions = ["What do I think about quantum physics?", "タイに行ったことある？", "宇宙についてどう思う？", "opera"]
    for question in [*questions, "おはよう", "hello", "", "?!", "🙂"]:
        assert recalled(app, question) == [], question


def test_an_answer_is_found_through_the_question_before_it_but_is_not_direct(app):
    asked = said("How was the camping trip?", 1.001, person="", speaker="Ren")
    store.add(app, [asked, said("Freezing, but worth it."), said("Paid the rent.", 3)])
    assert [(hit.memory.text, hit.direct) for hit in hits(app, "camping")] == [
        ("Freezing, but worth it.", False),
        ("How was the camping trip?", False),
    ]


def test_neighbours_are_of_one_conversation_and_one_sitting(app):
    elsewhere = said("Paid the rent.", 0.9999, conversation="other")
    store.add(app, [*talk("Went camping.", "It was freezing."), elsewhere, said("Slept late.", 0.5)])
    assert recalled(app, "camping") == ["Went camping.", "It was freezing."]


def test_one_word_of_many_is_not_enough_to_be_quoted(app):
    store.add(app, diary("The garden is full of weeds.", "Paid the rent."))
    assert [hit.direct for hit in hits(app, "Which violin concerto did Mika play at the garden party?")] == [False]


def test_what_a_model_described_is_recalled_but_never_quoted(app):
    store.add(app, [said("A cat on a sofa.", described=True)])
    assert [hit.direct for hit in hits(app, "cat")] == [False]


@pytest.mark.parametrize(
    ("question", "favoured", "options"),
    [
        ("coffee", {"pinned": True}, {}),
        ("coffee", {"weight": 1.5}, {}),
        ("coffee", {"category": "health"}, {"strengths": {"health": 2}}),
        ("coffee", {"category": "health"}, {"strengths": {"": 0}}),
        ("coffee", {}, {"resting": {"newer"}}),
        ("Does Mika drink coffee?", {"person": "", "speaker": "Mika"}, {}),
        ("田中さんは coffee", {"person": "", "speaker": "田中太郎"}, {}),
        ("Do I drink coffee?", {"person": "pguest"}, {"person": "pguest"}),
        ("coffee last summer", {}, {}),
        ("去年の8月の coffee", {}, {}),
    ],
)
def test_a_signal_lifts_an_older_memory_and_hides_no_other(app, question, favoured, options):
    store.add(app, [said("Good coffee.", 300, id="older", **favoured), said("Good coffee.", id="newer")])
    assert [hit.memory.id for hit in hits(app, question, **options)] == ["older", "newer"]


def test_other_things_being_equal_the_newer_memory_comes_first(app):
    store.add(app, [said("Good coffee.", 300, id="older"), said("Good coffee.", id="newer")])
    assert [hit.memory.id for hit in hits(app, "coffee")] == ["newer", "older"]


def test_telling_of_today_does_not_confine_recall_to_today(app):
    store.add(app, [said("転職はしないと決めた。", 200), said("朝から雨だ。", 0.1)])
    assert [(hit.memory.text, hit.direct) for hit in hits(app, "今日は転職のことを考えた")] == [
        ("転職はしないと決めた。", True)
    ]


def test_a_time_can_be_what_a_memory_tells_of(app):
    store.add(app, [said("In 1999 we moved to Kobe.", 100), said("夏は苦手だ。", 150), said("Paid the rent.", 300)])
    assert recalled(app, "What happened in 1999?") == ["In 1999 we moved to Kobe."]
    assert [hit.memory.text for hit in hits(app, "夏は好き？") if hit.direct] == ["夏は苦手だ。"]


def test_a_principle_comes_before_a_remark_and_a_question_after_it(app):
    texts = ["I never borrow money.", "I found some money.", "Where is my money?"]
    store.add(app, diary(*texts))
    assert recalled(app, "Should I ask for money?") == texts
    assert recalled(app, "What matters most to me?") == texts[:1]


@pytest.mark.parametrize("question", ["私最近何してたっけ？", "最近どうだった？", "What have I been up to?"])
def test_asking_about_lately_brings_ones_own_recent_days(app, question):
    noise = [said("おはよう", 0.5), said("Went skiing.", 0.3, person="", speaker="Ren"), said("入社した。", 200)]
    store.add(app, [*diary("映画を観た。", "歯医者に行った。"), *noise])
    assert {(hit.memory.text, hit.direct) for hit in hits(app, question)} == {
        ("映画を観た。", True),
        ("歯医者に行った。", True),
    }


def test_a_day_is_the_persons_own_day(app):
    just_after_midnight = NOW.astimezone(TOKYO).replace(day=9, hour=0, minute=10)
    store.add(app, [said("カレーにした。", time=just_after_midnight), said("そばにした。", 2), said("パンにした。", 0)])
    assert recalled(app, "昨日何食べた？") == ["カレーにした。"]


@pytest.mark.parametrize("question", ["あの転職の話の続き", "Let's get back to that 転職 conversation"])
def test_a_thread_comes_back_in_order(app, question):
    thread = [
        "転職しようか迷っている。",
        "給料は下がるらしい。",
        "でも転職したら面白そうだ。",
        "金曜までに返事をする。",
    ]
    store.add(app, [*talk(*thread, days_ago=5), said("転職サイトを見た。", 40), said("続きが気になる話を読んだ。")])
    assert recalled(app, question) == ["転職サイトを見た。", *thread]


def test_linked_scopes_are_searched_together_and_no_other_is(app):
    for scope in (ME, "plinked", "pother"):
        store.add(app, [said(f"piano of {scope}", scope=scope, person=scope)])
    assert sorted(recalled(app, "piano", scopes=[ME, "plinked"])) == ["piano of plinked", "piano of pme"]


def test_a_guest_gets_only_the_owners_own_words_in_confirmed_categories(app):
    shared = {"category": "work", "category_confirmed": True}
    hidden = [
        {"category": "work"},
        shared | {"category": "health"},
        shared | {"person": ""},
        shared | {"described": True},
    ]
    store.add(app, [said("boss", **shared), *(said(f"boss {n}", **fields) for n, fields in enumerate(hidden))])
    assert recalled(app, "boss", confirmed_categories={"work"}) == ["boss"]
    assert recalled(app, "boss", confirmed_categories=()) == []


def test_the_rules_are_checked_on_the_record_when_the_index_is_behind(app):
    store.add(app, [said("piano")])
    assert recalled(app, "piano", journal=False) == ["piano"]
    app.table.put(Shelf.MEMORY.key(ME, "piano"), said("piano", journal=True))
    assert recalled(app, "piano", journal=False) == []


def test_latest_is_newest_first_within_the_rules(app):
    store.add(app, [*diary("a", "b", "c", "d", "e"), said("theirs", 2.5, person="pother")])

    def latest(**options):
        return [m.text for m in recall.latest(app, recall.catch_up(app, [ME]), Query("", NOW, TOKYO, **options))]

    window = {"since": NOW - timedelta(4), "until": NOW - timedelta(1)}
    assert latest(**window) == ["d", "theirs", "c", "b"]
    assert latest(**window, person=ME, limit=2) == ["d", "c"]


def test_only_the_same_persons_same_statement_is_a_repeat(app):
    others = diary("I really want to quit my job.", "I don't want to quit my job.", "I love my job.", "Thanks!")
    store.add(app, [*others, said("I want to quit my job!", person="pother")])
    indexes = recall.catch_up(app, [ME])
    assert recall.repeats(indexes, said("I want to quit my job.", 0)) == ["I really want to quit my job."]
    assert recall.repeats(indexes, said("Thanks!", 0, id="again")) == []


def test_categories_are_counted_as_they_change(app):
    store.add(app, [said("a", category="work"), said("b", category="work"), said("c", category="猫")])
    recall.catch_up(app, [ME])
    store.change(app, ME, "c", lambda memory: memory.but(category="pets"))
    assert recall.category_counts(recall.catch_up(app, [ME])) == {"work": 2, "pets": 1}


WORDS = ("piano", "rain", "Mika", "猫", "転職", "ラーメン", "I", "never", "why?", "yesterday")


def random_memory(random, number):
    return said(
        " ".join(random.choices(WORDS, k=random.randint(1, 5))),
        random.randrange(9) + random.random() / 9,
        id=f"m{number}",
        person=random.choice([ME, ME, ""]),
        speaker=random.choice(["Mika", "Ren"]),
        conversation=random.choice("ab"),
        journal=random.random() < 0.3,
        category=random.choice(["work", "health"]),
        category_confirmed=random.random() < 0.7,
    )


def vector_of(text):
    return np.array([text.count(word) + 0.1 for word in WORDS], np.float32) / 5


def embedded(index, memories):
    return index.embedding("model", memories, np.array([vector_of(memory.text) for memory in memories]))


def answer(index, query):
    view = View({ME: index}, query)
    ranked = ranking.rank(view, query, read_question(query), "model").best
    return {view.address(one.place)[1]: (pytest.approx(one.score, rel=1e-3), one.direct) for one in ranked}


@pytest.mark.parametrize("seed", range(15))
def test_a_memory_that_the_rules_shut_out_has_no_effect_at_all(seed):
    random = Random(seed)
    memories = [random_memory(random, number) for number in range(60)]
    rules = [
        {"journal": False},
        {"until": NOW - timedelta(3)},
        {"since": NOW - timedelta(6)},
        {"confirmed_categories": {"work"}},
        {"exclude": {memory.id for memory in memories[::3]}},
    ]
    for text in ("Did Mika play piano in the rain?", "あの転職の話の続き", "What have I been up to?"):
        query = Query(text, NOW, TOKYO, ME, 60, vector=vector_of(text), **rules[seed % len(rules)])
        admitted = [memory for memory in memories if query.admits(memory, [ME])]
        expected = answer(embedded(index_of(admitted), admitted), query)
        assert expected
        assert answer(embedded(index_of(memories), memories), query) == expected


@pytest.mark.parametrize("seed", range(5))
def test_an_index_changed_step_by_step_answers_like_one_built_afresh(seed):
    random, index, table = Random(seed), Index(), {}
    for step in range(60):
        memory = random_memory(random, random.randrange(25))
        if random.random() < 0.25:
            table.pop(memory.id, None)
            index = index.updated([memory.id], [])
        else:
            table[memory.id] = memory
            index = embedded(index.updated([memory.id], [memory]), [memory])
        if step % 7 == 0:
            index = index_file.from_bytes(index_file.to_bytes(index))
    query = Query("Mika piano 猫 ラーメン", NOW, TOKYO, ME, 60, vector=vector_of("piano"))
    assert answer(index, query) == answer(embedded(index_of([*table.values()]), [*table.values()]), query) != {}
