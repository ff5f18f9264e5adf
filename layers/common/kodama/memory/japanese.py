"""Japanese as search terms, with no dictionary.

Every kanji and every pair of characters is indexed, so any word can be found whatever its inflection. Which of them
are words, and which are grammar, is judged from the changes of script.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import add

KANJI = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f々〆"
LETTERS = f"{KANJI}ぁ-ゖァ-ヺー"

_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_SCRIPT_RUN = re.compile(f"([{KANJI}]+)|([ァ-ヺ][ァ-ヺー]+)|([ぁ-ゖ][ぁ-ゖー]*)")
_KANJI = re.compile(f"[{KANJI}]")
_SHORT_ENDING = re.compile("(?<=[ァ-ヺー])[ァ-ヺ]{2}(?![ァ-ヺー])")
# 引っ越し is also written 引越し, and 申し込み 申込.
_OPTIONAL_OKURIGANA = re.compile(f"([{KANJI}])[いきしちびみりえけげせめれっ](?=([{KANJI}]))")
# A compound such as 引っ越し or 飲み会 has one kanji on each side of its okurigana.
_SPELT = re.compile(
    f"([{KANJI}][きちびみりっ][{KANJI}](?![{KANJI}])|[{KANJI}]+)|([ァ-ヺ][ァ-ヺー]+)|([ぁ-ゖ][ぁ-ゖー]*)"
)
_INFLECTION = re.compile("(?![はがのにへとでもをやだ]|から|まで|さん|ちゃん|くん|って(?![たるいなきみ]))[ぁ-ゖ]")
_AS_A_NOUN = re.compile("[りぎきみび][にをがはの]")
# Speech drops the particle before these: 映画見た.
_VERB = re.compile("行[っきく]|食べ|[飲読][んみむ]|[買習通会][っう]|習い|[見観][たてる]")
# Words that are written with no break before the next word: 毎日猫と遊ぶ.
_STANDS_ALONE = re.compile(
    "(何|誰|毎[日朝晩週月年]|[今昨明]日|[今先来][週月]|[今去昨来]年|今[朝夜度]|最近|一番|結局|全[部然]|絶対|多分)"
)

_GRAMMAR_WORDS = """
あの あれ あそこ あんな この これ ここ こんな その それ そこ そんな どの どれ どこ どんな どう どうして どっち どちら
なに なん なぜ いつ いつも だれ いくら いくつ わたし あたし ぼく おれ あなた じぶん こと もの とき ところ ため よう ほう
わけ はず つもり について として にとって によって による における において ながら から まで より など とか だけ しか
ばかり くらい ぐらい ごろ けど けれど ので のに でも それで だから しかし そして また まだ もう もっと とても すごく
すごい ちょっと やっぱり やっぱ やっと ずっと たぶん ほんと けっこう あまり あんまり ほとんど ちゃんと こそ かもしれ
です でした でしょう ます ました ません ましょう だった だろう じゃ である であっ ない なかっ なく なきゃ なければ たい
たかっ たく する した して しよう しない します しました しま すれば すべき べき され させ できる でき ある あっ あり
いる いた いて います いない なる なっ なり やる やっ てる てた ている ていた ていく てき てみ ちゃう ちゃっ られ れる
れた れば くれ もらっ もらう あげ いう いっ いわ って った っけ かな かも かしら のか んだ んです らしい みたい
そう いい よかっ よく さん ちゃん くん たち ください おしえて おぼえて を
"""
_GRAMMAR = re.compile("|".join(sorted(_GRAMMAR_WORDS.split(), key=len, reverse=True)))
_SMALL_WORDS = "はがのにへとでもやかねよなわさぞだたてるいうしっんー"
_PARTICLE = "(?:[にでとへ][はもの]|[はがのにへとでもやな])"
_OKURIGANA = (
    "(?:[いきぎしちびみりえけげせめれべっんらかわまくぐすつぶむるう]{1,3}?(?:[たてだでるいく]|(?=[はがのにとも]|$)))"
)
_AFTER_A_WORD = re.compile(f"{_OKURIGANA}?({_PARTICLE})?")
_BEFORE_A_WORD = re.compile("(?:[にでとへ][はもの]|[はがのにへとでも])?[おご]?$")

# Words that frame a question without being its subject.
_LIGHT_WORDS = (
    "私 僕 俺 自分 何 誰 好 事 時 頃 話 件 思 言 考 感 覚 教 知 出 行 来 見 過 前 後 方 的 日 今 昔 本当 一番 気 様子"
)
LIGHT = frozenset(_LIGHT_WORDS.split())
# Everyday words that one person writes in several ways.
_VARIANTS = """
母:お母さん,おかあさん,母さん,母親,ママ,おかん,おふくろ 父:お父さん,おとうさん,父さん,父親,パパ,おとん,親父
祖母:おばあちゃん,ばあちゃん,おばあさん,お婆ちゃん 祖父:おじいちゃん,じいちゃん,おじいさん,お爺ちゃん
兄:お兄ちゃん,お兄さん,兄貴 姉:お姉ちゃん,お姉さん 夫:旦那,ダンナ 妻:奥さん,嫁さん
子供:子ども,こども 友達:友だち,ともだち,友人 猫:ネコ,ねこ 犬:イヌ,いぬ,ワンコ,わんちゃん 鳥:トリ 熊:クマ 桜:サクラ
ご飯:ごはん,御飯 寿司:スシ,鮨 ソバ:蕎麦 卵:たまご,タマゴ,玉子 イチゴ:苺 リンゴ:林檎 ウナギ:鰻
コーヒー:珈琲 タバコ:煙草 メガネ:眼鏡 カバン:鞄 椅子:イス 鍵:カギ 漫画:マンガ,まんが
膝:ひざ,ヒザ 肘:ひじ,ヒジ 喉:ノド お腹:おなか 怪我:ケガ 風邪:カゼ 喧嘩:ケンカ,けんか 癌:ガン
携帯:スマホ,スマートフォン,ケータイ バイト:アルバイト 自転車:チャリ 車:クルマ 誕生日:バースデー
嬉し:うれし 寂し:さびし,さみし,淋し 悔し:くやし 美味し:おいし 綺麗:きれい,キレイ 頑張:がんば
"""


_USUAL = {form: usual for usual, forms in (item.split(":") for item in _VARIANTS.split()) for form in forms.split(",")}
# 母親 is indexed as 母, so the index can't tell that a text lacks 親.
_LOST_IN_RESPELLING = {
    term
    for form, usual in _USUAL.items()
    for size in (1, 2)
    for at in range(len(form))
    if (term := form.translate(_TO_HIRAGANA)[at : at + size]) not in usual.translate(_TO_HIRAGANA)
}
_ANY_VARIANT = "|".join(sorted(_USUAL, key=len, reverse=True))
# ママ is not a word in ママチャリ, nor ねこ in 「だねこれ」.
_VARIANT = re.compile(f"(?!(?<=[ァ-ヺー])[ァ-ヺ])(?!ねこ[れこっんう])(?:{_ANY_VARIANT})(?!(?<=[ァ-ヺー])[ァ-ヺー])")


def words(run: str) -> list[tuple[str, ...]]:
    """The words of a run of Japanese letters, each as its terms. A compound gives a word for each pair of kanji."""
    found: list[tuple[str, ...]] = []
    follows_a_word = not _SCRIPT_RUN.match(run)
    for kanji, katakana, hiragana in _SCRIPT_RUN.findall(run):
        found += _in_one_script(kanji, katakana, hiragana, follows_a_word)
        follows_a_word = True
    return found


@lru_cache(maxsize=1 << 14)
def _in_one_script(kanji: str, katakana: str, hiragana: str, follows_a_word: bool) -> Sequence[tuple[str, ...]]:
    if kanji:
        compounds = filter(None, _STANDS_ALONE.split(kanji))
        return [(term,) for compound in compounds for term in _pairs(compound) or [compound]]
    if katakana:
        return [_kana_word(katakana.removesuffix("ー") if len(katakana) > 3 else katakana)]
    return [_kana_word(word) for word in _hiragana_words(hiragana, follows_a_word=follows_a_word)]


def spellings(run: str) -> Iterator[tuple[str, bool]]:
    """The words of a run as they were typed, and whether each looks like the stem of a verb or an adjective."""
    for match in _SPELT.finditer(run):
        kanji, katakana, hiragana = match.groups()
        if kanji:
            *nouns, last = filter(None, _STANDS_ALONE.split(kanji))
            if len(last) > 1 and _VERB.match(run, match.end() - 1) and _INFLECTION.match(run, match.end()):
                nouns, last = [*nouns, last[:-1]], last[-1]
            yield from ((noun, False) for noun in nouns)
            inflected = _INFLECTION.match(run, match.end()) and not _AS_A_NOUN.match(run, match.end())
            yield last, len(last) == 1 and bool(inflected)
        elif katakana:
            yield katakana, False
        else:
            yield from ((word, False) for word in _hiragana_words(hiragana, follows_a_word=match.start() > 0))


def needed_for(run: str) -> list[str]:
    """Terms that any text with this run in it has, however it spells the okurigana."""
    kana = re.findall("[ぁ-ゖー]{2,}", folded(contracted(run)))
    needed = [*_KANJI.findall(run), *(pair for word in kana for pair in _pairs(word))]
    return [term for term in needed if term not in _LOST_IN_RESPELLING]


def folded(text: str) -> str:
    return text.translate(_TO_HIRAGANA)


def contracted(text: str) -> str:
    return _OPTIONAL_OKURIGANA.sub(r"\1", text)


def pieces(run: str, its_words: Sequence[tuple[str, ...]]) -> list[str]:
    """Every term that is indexed for a run of Japanese letters."""
    short_words = [word[0] for word in its_words if word[0].endswith("|")]
    short_words += [_kana_word(ending)[0] for ending in _SHORT_ENDING.findall(run)]
    shortened = map("".join, _OPTIONAL_OKURIGANA.findall(run))
    return [*_KANJI.findall(run), *_pairs(folded(run)), *short_words, *shortened]


def is_one_kanji(term: str) -> bool:
    return bool(_KANJI.fullmatch(term))


def usual_spelling(text: str) -> str:
    return text if text.isascii() else _VARIANT.sub(lambda match: _USUAL[match[0]], text)


def _pairs(word: str) -> list[str]:
    return list(map(add, word, word[1:]))


def _kana_word(word: str) -> tuple[str, ...]:
    """リンゴ and りんご are one word. A word of two letters is marked, or タイ would be found in every 〜たい."""
    return tuple(_pairs(folded(word))) if len(word) > 2 else (f"{folded(word)}|",)


def _hiragana_words(run: str, *, follows_a_word: bool) -> Iterator[str]:
    for number, stretch in enumerate(_GRAMMAR.split(run)):
        shortest = 2
        if follows_a_word and not number and (ending := _AFTER_A_WORD.match(stretch)):
            stretch = stretch[ending.end() :]
            shortest = 2 if ending[1] else 3  # With no particle before them, two letters are the end of a verb.
        elif number and len(stretch) > 2:
            stretch = re.sub(f"^{_PARTICLE}", "", stretch)
        word = stretch[: max(2, len(_BEFORE_A_WORD.sub("", stretch, count=1)))]
        if len(word) >= shortest and word.strip(_SMALL_WORDS):
            yield word
