"""Japanese as search terms, with no dictionary.

Every kanji and every pair of characters is indexed, so any word can be found whatever its inflection. Which of them
are words, and which are grammar, is judged from the changes of script.
"""

import re
from collections.abc import Iterator

KANJI = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f々〆"
LETTERS = f"{KANJI}ぁ-ゖァ-ヺー"

_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_SCRIPT_RUN = re.compile(f"([{KANJI}]+)|([ァ-ヺ][ァ-ヺー]*)|([ぁ-ゖ][ぁ-ゖー]*)")
_KANJI = re.compile(f"[{KANJI}]")

_GRAMMAR_WORDS = """
あの あれ あそこ あんな この これ ここ こんな その それ そこ そんな どの どれ どこ どんな どう どうして どっち どちら
なに なん なぜ いつ いつも だれ いくら いくつ わたし あたし ぼく おれ あなた じぶん こと もの とき ところ ため よう ほう わけ
はず つもり について として にとって によって による における において ながら から まで より など とか だけ しか ばかり くらい ぐらい
ごろ けど けれど ので のに でも それで だから しかし そして また まだ もう もっと とても すごく すごい ちょっと やっぱり やっぱ
やっと ずっと たぶん ほんと けっこう あまり あんまり です でした でしょう ます ました ません ましょう だった だろう じゃ である
であっ ない なかっ なく なきゃ なければ たい たかっ たく する した して しよう しない します しました しま すれば すべき され させ
できる でき ある あっ あり いる いた いて います いない なる なっ なり やる やっ てる てた ている ていた ていく てき てみ
ちゃう ちゃっ られ れる れた くれ もらっ もらう あげ いう いっ いわ って った っけ かな かも かしら のか んだ んです らしい みたい
そう いい よかっ よく さん ちゃん くん たち を
"""
_GRAMMAR = re.compile("|".join(sorted(_GRAMMAR_WORDS.split(), key=len, reverse=True)))
_PARTICLES = "はがのにへとでもやかねよなわさぞだたてるいうしっんー"
# What can follow a kanji or katakana word before the next word starts: okurigana, then particles.
_AFTER_A_WORD = re.compile(
    "^(?:(?:[いきぎしちびみりえけげせめれべっんらかわまくぐすつぶむるう]{1,3}?[たてだでるいく])|[くぐすつぶむるういりきみしめけえ](?=$|[はがのにとでも]))?(?:[にでとへ][はもの]|[はがのにへとでもやな])?"
)
_BEFORE_A_WORD = re.compile("(?:[にでとへ][はもの]|[はがのにへとでも])?[おご]?$")

# Words that frame a question without being its subject.
LIGHT = frozenset(
    "私 僕 俺 自分 何 誰 事 時 頃 話 件 思 言 考 感 覚 教 知 出 行 来 見 前 後 方 的 日 今 昔 本当 一番 気".split()
)


def fold(run: str) -> str:
    """ネコ and ねこ are one word."""
    return run.translate(_TO_HIRAGANA)


def pieces(run: str) -> list[str]:
    """All that is indexed of a run of Japanese letters."""
    return [*_KANJI.findall(run), *pairs(fold(run))]


def pairs(word: str) -> list[str]:
    return [word[at : at + 2] for at in range(len(word) - 1)]


def is_kanji(word: str) -> bool:
    return bool(_KANJI.match(word))


def words(run: str) -> Iterator[str]:
    """The stretches that carry meaning: runs of kanji, katakana words, and hiragana that is not grammar."""
    for match in _SCRIPT_RUN.finditer(run):
        kanji, katakana, hiragana = match.groups()
        if kanji:
            yield from filter(None, re.split("(何|誰)", kanji))
        elif katakana:
            if len(katakana) > 1:
                yield fold(katakana.removesuffix("ー") if len(katakana) > 3 else katakana)
        else:
            yield from _hiragana_words(hiragana, follows_a_word=match.start() > 0)


def _hiragana_words(run: str, *, follows_a_word: bool) -> Iterator[str]:
    for number, stretch in enumerate(_GRAMMAR.split(run)):
        rest = _AFTER_A_WORD.sub("", stretch) if follows_a_word or number else stretch
        word = _BEFORE_A_WORD.sub("", rest, count=1)
        if len(word) < 2 < len(rest):
            word = rest[:2]
        if len(word) > 1 and word.strip(_PARTICLES):
            yield word
