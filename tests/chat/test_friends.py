import pytest

from kodama.chat.friends import is_named
from kodama.conversation.friend_book import Page
from kodama.memory.disclosures import disclosure_in


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        ("priya_92", "is Priya's cake ready?", True),
        ("Sam", "the same again", False),
        ("The Rock", "pass the salt", False),
        ("山田花子", "花子ちゃんは来る？", True),
        ("さくら🌸", "サクラに聞いて", True),
        ("Ken", "Kenさんの分は？", True),
        ("翼", "翼くんは？", True),
        ("翼", "飛行機の翼", False),
        ("(*_*)", "hello", False),
    ],
)
def test_a_person_is_named_by_a_part_of_their_name_but_not_inside_a_word(name, text, named):
    assert is_named(Page(shown_names=(name,)), text) == named


@pytest.mark.parametrize(
    ("text", "caught"),
    [
        ("Looks tasty! Btw I'm severely allergic to nuts. Who's next?", "Btw I'm severely allergic to nuts."),
        ("i don't eat pork", "i don't eat pork"),
        ("おいしそう！でも私そば食べられないんだよね", "でも私そば食べられないんだよね"),
        ("札幌に住んでます", "札幌に住んでます"),
        ("Am I allergic to this?", ""),
        ("Ken is allergic to cats", ""),
        ("I love it", ""),
        ("I'm a bit late", ""),
        ("田中さんは卵アレルギーらしい", ""),
        ("どこに住んでるの？", ""),
        ("I have a nut allergy", "I have a nut allergy"),
        ("im properly allergic", "im properly allergic"),
        ("あ、エビのアレルギーなんだ", "あ、エビのアレルギーなんだ"),
        ("私、妊娠しました", "私、妊娠しました"),
        *((text, "") for text in ("I heard Priya is pregnant", "I think Ken is diabetic", "I'm sure Ken is vegan")),
        *((text, "") for text in ("my sister is coeliac", "Ken allergic to cats", "ゆい、妊娠したんだよ")),
        *((text, "") for text in ("ケンが妊娠したって", "うちの子が卵アレルギーなんだ", "ゆいは猫が好き")),
        ("もうお腹いっぱいで食べられない", ""),
    ],
)
def test_code_catches_only_what_a_person_tells_of_themselves(text, caught):
    assert disclosure_in(text) == caught
