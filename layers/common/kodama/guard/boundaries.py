"""Where a Japanese word begins and ends, judged from the script and the grammar beside it.

Japanese has no spaces, and a dictionary is too big to load on a cold start. But a word ends where the script
changes, and within one script its neighbours mostly come from the few closed classes below.
"""

import re
from dataclasses import dataclass

_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_FULL_SIZE = str.maketrans("ぁぃぅぇぉ", "あいうえお")
_SCRIPTS = re.compile("(?P<hiragana>[ぁ-ゖ])|(?P<katakana>[ァ-ヶー])|(?P<kanji>[一-龥々])")

# Pronouns, adverbs, conjunctions and interjections, which need no particle before the next word.
_FREE_WORD = (
    "わたし|あたし|ぼく|おれ|じぶん|だれか|私|僕|俺|自分|"
    "いま|きょう|きのう|さっき|まいにち|さいきん|今|今日|昨日|明日|毎日|毎晩|最近|朝|夜|今度|結局|"
    "もう|また|まだ|つい|すぐ|ずっと|もっと|ちょっと|すこし|いっそ|ぜんぶ|いっぱい|たくさん|やっぱり|なんか|少し|全部|一回|一度|"
    "まじ|がち|ほんと|ほんま|めっちゃ|すごく|しょうじき|超|正直|絶対|本当|結構|"
    "でも|だから|けど|じゃあ|ねえ|なあ|ああ|はあ|うん|この|その|あの|こんな|そんな|どんな"
)
# Particles and the ends of inflections. Each needs a word before it: こた in こたえろ is no past tense.
_CLOSES_A_PHRASE = "(?:[ぁ-ゖ]{2}|[^ぁ-ゖ ,\n][ぁ-ゖ]?)[はがをにでともへのやかねよなてただいくるうらばしす]"
# Particles, the copula, forms of する, and nouns that serve as grammar.
_FOLLOWS_A_WORD = (
    "から|まで|より|だけ|しか|ばか|ばっか|など|なん|くらい|ぐらい|ほど|って|とか|けど|かも|かな|ので|のに|なら|みたい|"
    "だっ|です|でし|じゃ|する|すれ|すぎ|した|して|しよ|しな|しま|しち|しそ|しろ|させ|され|でき|こと|とき|きもち|きぶん|やめ|やっ"
)
_PARTICLE = "[はがをにでともへのやかねよなだわぞさ]"

_AFTER_A_FREE_WORD = re.compile(f"(?:{_FREE_WORD})\\Z")
_AFTER_A_PHRASE = re.compile(f"{_CLOSES_A_PHRASE}\\Z")
_BEFORE_GRAMMAR = re.compile(f"{_FOLLOWS_A_WORD}|{_FREE_WORD}")
_BEFORE_A_PARTICLE = re.compile(_PARTICLE)
_LONGEST_NEIGHBOUR = 5


@dataclass(frozen=True)
class Letters:
    """A text with the spaces beside Japanese letters closed up, so that spacing a word out doesn't hide it."""

    written: str
    folded: str
    """The same in hiragana, letter for letter."""
    gaps: frozenset[int]
    """Where the spaces were."""

    def is_word(self, start: int, end: int) -> bool:
        return self.starts_word(start) and self.ends_word(end) and self.is_in_one_kana(start, end)

    def starts_word(self, at: int) -> bool:
        before, after = self._script(at - 1), self._script(at)
        # Hiragana after a kanji is usually that word's own ending, as in 考えろ.
        if at in self.gaps or not after or (before != after and (before, after) != ("kanji", "hiragana")):
            return True
        reach = max(0, at - _LONGEST_NEIGHBOUR)
        if _AFTER_A_FREE_WORD.search(self.folded, reach, at):
            return True
        # Particles are in hiragana, unless the writer uses none at all.
        grammar = self.written if re.search("[ぁ-ゖ]", self.written) else self.folded
        return bool(_AFTER_A_PHRASE.search(grammar, reach, at))

    def ends_word(self, at: int) -> bool:
        before, after = self._script(at - 1), self._script(at)
        if at in self.gaps or not before or before != after or _BEFORE_GRAMMAR.match(self.folded, at):
            return True
        return bool(_BEFORE_A_PARTICLE.match(self.written, at))

    def is_in_one_kana(self, start: int, end: int) -> bool:
        """リスか is a squirrel and a particle: a word doesn't change kana halfway."""
        return not {"hiragana", "katakana"} <= {self._script(at) for at in range(start, end)}

    def _script(self, at: int) -> str | None:
        letter = _SCRIPTS.match(self.written, at) if at >= 0 else None
        return letter.lastgroup if letter else None


def in_hiragana(text: str) -> str:
    """The text in hiragana. Its length is unchanged, so offsets still apply to `text`."""
    return text.translate(_HIRAGANA).translate(_FULL_SIZE)
