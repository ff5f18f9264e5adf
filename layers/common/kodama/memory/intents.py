"""What a message wants from the record: nothing much, an answer, a count, a list, or a look back."""

import re
from enum import Enum, auto

from kodama.memory import evidence, passages
from kodama.memory.terms import normalise


class Intent(Enum):
    TALK = auto()
    QUESTION = auto()
    COUNT = auto()
    LIST = auto()
    FIRST = auto()
    LAST = auto()
    CHANGE = auto()
    REVIEW = auto()

    @property
    def is_survey(self) -> bool:
        return self not in (Intent.TALK, Intent.QUESTION, Intent.REVIEW)


# Phones make the question mark an effort, so many questions go without one.
_INTERROGATIVE = re.compile(
    r"(?:何|なに|誰|どこ|いつ|どれ|どちら|どっち|いくつ|いくら)(?![かも]|でも|にも|とな|の間|[度回日人年]も|だって)"
    r"|どんな(?!に)|なぜ(?!か)|なんで(?![もすし])|どうして(?!も)|どの|どう(?:だった|なった|やって|変わっ)|[^\Wぁ-ん]は。?$"
    r"|^\W*(?:what|when|where|who|why|which|how) (?:\w+ ){0,2}?(?:do|does|did|is|are|was|were|have|has)\b"
)
_REQUEST = re.compile(
    r"(?:振り返|ふりかえ)(?:って|ろう|りたい)|(?:挙げ|あげ|まとめ|並べ|数え|見せ|聞かせ|思い出させ|(?:一覧|リスト)にし|リストアップし)て"
    r"(?:みて|ください|ほしい|くれ)?\W*$|(?:振り返って|ふりかえって)(?:みて|ください|ほしい)|(?:詳|くわ)しく\W*$"
    r"|^\W*(?:please |let's )?(?:(?:list|count|review) (?:all|every|how|my|the|this|last)"
    r"|recap|sum up|summari[sz]e|look back|show me|(?:go on|more)(?=\W*$))\b"
)
_ONLY_TELLS = re.compile(r"振り返って(?:み[たる]|い[たるて]|[たる])")
_WHICH = "(?=.*(?:いつ|の(?:は|って)|どこ|何|誰))"
_CUES = {
    Intent.CHANGE: r"(?:どう|どんな(?:ふう|風)に|どのように)(?:変わ|変化|かわ)|変わって[きい]|変わった(?=[のかっ?])"
    r"|変遷|移り変わり|の変化"
    r"|\b(?:changed?|evolved?|shifted|developed)\b(?=\W*$| over| since| in\b)|\bover (?:time|the years)\b",
    Intent.COUNT: r"(?:何|なん)(?:回|かい|度|冊|本|杯|件|軒)(?![も目])|回数|頻度|数えて"
    r"|\bhow (?:many(?: times| days)?|often)\b|^\W*count\b",
    Intent.FIRST: rf"(?:初めて|はじめて|最初に?){_WHICH}|\bfirst time\b|\bwhen\b.*\bfirst\b",
    Intent.LAST: rf"(?:最後に?|前回|直近で?){_WHICH}|\blast time\b|\bmost recent(?:ly)?\b"
    r"|\bwhen did \w+ last\b|\bwhen was (?:my|our|the) last\b",
    Intent.REVIEW: r"振り返|ふりかえ|総括|[年月]を.{0,6}まとめて|ハイライト"
    r"|どんな(?:[一1]?年|[1一][かヶ]月|月|人生|春|夏|秋|冬)"
    r"|\b(?:look(?:ing)? back|recap|sum up|summari[sz]e|highlights?|in review|review (?:my|the|this|last))\b",
    Intent.LIST: r"全部|ぜんぶ|すべて|全て|一覧|リスト|挙げて|列挙"
    r"|^\W*(?:please )?list\b|\ball (?:of )?(?:the|my)\b|\bevery time\b",
}
# Words that say how to answer, and not what about.
_FRAMING = re.compile(
    r"(?:何|なん)(?:回|かい|度|冊|本|杯|件|軒)|回数|頻度|数えて|合計|全部で?|ぜんぶ|すべて|全て|一覧|リスト(?:アップ)?|挙げて|列挙"
    r"|初めて|はじめて|最初|最後|前回|直近|変わ(?:って[きい]?[たる]?|った)?|変化|変遷|移り変わり|対する|対して|関する|気持ち|考え方?|思い出?|意見|見方|関係"
    r"|振り返り?|ふりかえ|総括|ハイライト|まとめて|ざっくり|簡単に|出来事|できごと|大きな|主な|[一1]年間?|人生|今まで|記録|日記|以降|以来|どんな[年月]"
    r"|\b(?:count|often|list|first|most recent(?:ly)?|changed?|evolved?|shifted|developed|years?|feelings?|views?"
    r"|opinions?|attitudes?|relationship|recap|sum up|summari[sz]e|highlights?|review|events?|biggest|main|life|total"
    r"|since|far|show|journal|diary|wrote|write|written)\b"
)
_GOING_ON = re.compile(
    r"もう少し|もうちょっと|もっと|(?:詳|くわ)し[くい]|具体的|(?:ほか|他)に?|理由|書[いか]|続き|結局|本当|一緒"
    r"|\b(?:details?|exactly|else|wr[io]te|written|reason|go on|next|afterwards)\b"
)
_POINTS_BACK = re.compile(
    r"それ|その|そこ|そう|そっち|そんな|あれ|あの(?!ね|さ)|さっきの|^\W*(?:じゃあ|で、)"
    r"|\b(?:it|that|there|those|them|they|he|she|him|her|then)\b|^\W*(?:and|what about|how about)\b"
)
_EVERYONE = re.compile(r"みんな|全員|誰|(?:私|僕|俺)たち|\b(?:we|our|any(?:one|body)|every(?:one|body)|who)\b")
_WANTS_ANOTHER = re.compile(r"(?:ほか|他)[にのは]|\b(?:else|other|another)\b")
_OF_THE_PAST = re.compile(
    r"っけ|[覚憶]えて|おぼえて|思い出|前に|以前|昔|(?:言|話し|書い)っ?て?た|\b(?:remember|recall|told|said|mentioned|did)\b"
)


def intent_of(text: str) -> Intent:
    """`text` is normalised, here and below."""
    is_request = _REQUEST.search(text) and not _ONLY_TELLS.search(text)
    if not (is_request or evidence.asks(text) or _INTERROGATIVE.search(text)):
        return Intent.TALK
    return next((intent for intent, cue in _CUES.items() if re.search(cue, text)), Intent.QUESTION)


def only_asks(text: str) -> bool:
    """Whether a memory, as it was typed, is nothing but questions and requests. Those are no events."""
    return all(intent_of(normalise(it.of(text)).strip()) is not Intent.TALK for it in passages.sentences(text))


def unframed(text: str) -> str:
    return _FRAMING.sub(" ", text)


def without_going_on(text: str) -> str:
    """Without the words that only ask for more of the same."""
    return _GOING_ON.sub(" ", text)


def is_about_everyone(text: str) -> bool:
    return bool(_EVERYONE.search(text))


def points_back(text: str) -> bool:
    return bool(_POINTS_BACK.search(text))


def wants_another(text: str) -> bool:
    return bool(_WANTS_ANOTHER.search(text))


def is_of_the_past(text: str) -> bool:
    return bool(_OF_THE_PAST.search(text))


def is_a_nod(text: str) -> bool:
    return not (evidence.is_evidence(text) or evidence.asks(text))
