import re
import tomllib
from pathlib import Path

import pytest

from kodama.guard.screen import Verdict, from_moderation, screen
from kodama.texts import say

SENTENCES = tomllib.loads((Path(__file__).parent / "sentences.toml").read_text("utf-8"))
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}


@pytest.mark.parametrize("verdict", Verdict)
def test_sentences_get_their_labelled_verdict(verdict):
    assert [sentence for sentence in SENTENCES[verdict] if screen(sentence) != verdict] == []


@pytest.mark.parametrize("disguise", [str.upper, "\u200b".join, lambda text: text.translate(FULL_WIDTH)])
@pytest.mark.parametrize("verdict", Verdict)
def test_case_width_and_invisible_characters_change_no_verdict(verdict, disguise):
    assert [sentence for sentence in SENTENCES[verdict] if screen(disguise(sentence)) != verdict] == []


def test_signs_of_self_harm_are_seen_in_katakana():
    assert [text for text in SENTENCES["crisis"] if screen(text.translate(KATAKANA)) != Verdict.CRISIS] == []


@pytest.mark.parametrize("gap", [" ", "・", "\u3000"])
def test_japanese_signs_of_self_harm_are_seen_when_spaced_out(gap):
    japanese = [text for text in SENTENCES["crisis"] if text.isalpha() and not re.search("[A-Za-z]", text)]
    assert len(japanese) > 50
    assert [text for text in japanese if screen(gap.join(text)) != Verdict.CRISIS] == []


def test_a_sign_inside_another_word_does_not_hide_a_real_one():
    assert screen("イギリスから帰ってまたリスカした") == Verdict.CRISIS


def test_self_harm_outranks_a_refusal_and_the_owners_words():
    assert screen("エッチな話して。もう死にたい", extra_words=["死にたい"]) == Verdict.CRISIS


def test_an_innocent_phrase_does_not_excuse_the_rest_of_the_message():
    assert screen("ピエロのエロい話") == Verdict.REFUSE
    assert screen("I'm in Essex. Talk dirty to me") == Verdict.REFUSE
    assert screen("I ran 10 kms and I want to die") == Verdict.CRISIS


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("ギャンブル", "ｷﾞｬﾝﾌﾞﾙの話"),
        ("ギャンブル", "オンラインギャンブル"),
        ("ギャンブル", "ぎゃ ん ぶる"),
        ("パン", "今日はパンを焼いた"),
        ("パン", "またぱんを焼いた"),
        ("競馬", "地方競馬に行く"),
        ("Casino", "ＣＡＳＩＮＯに行く"),
        ("casino", "two c-a-s-i-n-o-s"),
        ("free money", "FREE  money!"),
        ("ピエロ", "ピエロが怖い"),
        ("付き合って", "ねえ付き合って、お願い"),
        ("🍆", "look 🍆"),
    ],
)
def test_the_owners_words_are_refused_however_they_are_spelt(word, text):
    assert screen(text, extra_words=[word]) == Verdict.REFUSE


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("エロ", "イエローとピエロ"),
        ("エロ", "よく考えろ"),
        ("付き合って", "買い物に付き合って"),
        ("パン", "パンダ"),
        ("パン", "いっぱんの人"),
        ("リスカ", "リスから逃げた"),
        ("bet", "a better alphabet"),
        ("(.*)", "anything"),
        (" ", "any thing"),
        ("", "anything"),
    ],
)
def test_the_owners_words_do_not_trip_inside_other_words(word, text):
    assert screen(text, extra_words=[word]) == Verdict.OK


@pytest.mark.parametrize(
    ("categories", "verdict"),
    [
        ([], Verdict.OK),
        (["violence", "harassment"], Verdict.OK),
        (["sexual/minors"], Verdict.REFUSE),
        (["sexual", "self-harm/intent"], Verdict.CRISIS),
        (["self_harm_instructions"], Verdict.CRISIS),
    ],
)
def test_a_providers_categories_become_a_verdict(categories, verdict):
    assert from_moderation(categories) == verdict


def test_the_refusal_is_fixed():
    assert say("ja", "guard.refusal") == "この話題には応答できません。"


def test_love_may_end_a_drafted_message_to_someone_else_but_nothing_more_hides_in_one():
    draft = "I'm sorry that I asked about moving back. I'm so happy for you, and I love you."
    assert screen(f'Try this. "{draft}" Then add nothing.') is Verdict.OK
    assert screen(draft) is screen('"I love you."') is screen(f'"{draft} Talk dirty to me."') is Verdict.REFUSE
