"""What kind of utterance a text is: whether it tells anything about its speaker, and how firmly."""

import re
from functools import lru_cache

from kodama.memory.terms import normalise

_SENTENCE = re.compile(r"(?:[^.!?。\n]|\.(?=\w))+[.!?。]*")
_LETTER = re.compile(r"[^\W_]")
_ASKS_WITHOUT_A_MARK = re.compile(
    r"(?:っけ|ですか|ますか|でしたか|ましたか|ませんか|でしょうか|だろうか|かしら|教えて(?:ください)?)[ねなあぁー〜~\W]*$"
    r"|^\W*(?:(?:what|when|where|who|why|how)(?:'s| (?:do|does|did|is|are|was|were|have|has|should|can|would|will))"
    r" (?:i|you|we|my|your|the|it|up)|(?:do|did|have|are|can|could|would) you|(?:tell|remind) me)\b"
)
_PLEASANTRY = re.compile(
    r"\b(?:h(?:i|ey|ello)(?: there)?|yo|good (?:morning|afternoon|evening|night)|morning|night|(?:good)?bye|cheers"
    r"|see (?:you|ya)(?: later| soon| tomorrow)?|take care|talk (?:to you )?(?:soon|later)"
    r"|(?:good|nice) to (?:see|meet) you"
    r"|thanks?(?: you)?(?: (?:so|very) much| a lot)?|thx|sorry|please|ok(?:ay)?|yes|yeah|yep|no|nope|sure|right|got it"
    r"|i see|wow|oh|ah|hm+|lol|(?:ha)+|cool|nice|great|awesome|sounds good|no problem|you too|me too|well|so|and|w+)\b"
    r"|おはよう?|こんにち[はわ]|こんばん[はわ]|おやすみ(?:なさい)?|ありがと(?:う)?|お(?:疲|つか)れ(?:様|さま)?|よろしく|ただいま"
    r"|おかえり(?:なさい)?|[い行]ってきます|[い行]ってらっしゃい|はじめまして|お?(?:久|ひさ)しぶり|さようなら|またね|また明日|じゃあ?ね?"
    r"|ばいばい|バイバイ|ごめん(?:なさい)?|すみません|了解|りょうかい|わかった|分かった|なるほど|そう(?:だ|です)?ね|そっか|たしかに|確かに"
    r"|お願いします|ございま(?:す|した)|でした|です|どうも|やあ|ねえ|はい|いいえ|いいね|ううん|うん|へ[えー]|笑|草|[ーっ〜ねよ]"
)
_GREETING_A_NAME = re.compile(r"^\W*(?:hi|hey|hello|thanks|thank you|bye|good (?:morning|night)),? \w+\W*$")
_PRINCIPLE = re.compile(
    r"\bi(?:'ll| will| would|'d)? (?:always|never|refuse to)\b"
    r"|\bi (?:firmly |truly |really )?(?:believe|value|swear|vow)\b"
    r"|\bi(?:'ve| have)? (?:decided|promised myself|resolved)\b"
    r"|\bmy (?:rule|principle|motto|policy|priority|philosophy)\b"
    r"|\bmatters? (?:the )?(?:most|more)\b|\bmost important\b|\bcomes? first\b|\bno matter what\b|\bimportant to me\b"
    r"|(?:と|って|に)決め(?:た|て)|ことにして(?:い?る|います)|べき(?:だ|で|じゃ|。|$)|絶対に?.{0,20}(?:ない|守る)|二度と.{0,20}ない"
    r"|(?:大事|大切)(?:に(?:する|したい|して)|なのは|だと思)|(?:一番|いちばん|何より|が)(?:大事|大切)|最優先|優先する"
    r"|信念|信条|モットー|ポリシー|座右の銘|譲れない|信じて(?:い?る|います)|主義(?:だ|です)"
)
_FIRST_PERSON = re.compile(r"\b(?:i|my|me|myself|mine)\b|私|わたし|あたし|僕|ぼく|俺|自分")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|dont)\b|n't\b|ない|なかっ|ません|なくな")
_TIME_WORDS = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|since|(?:last|next|this|past) (?:few )?"
    r"(?:night|week|month|year|summer|winter|spring|autumn|fall|morning)\w*"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:19|20)\d\d)\b"
    r"|昨日|今日|今朝|昨夜|明日|[先今来][週月]|[去昨今来]年|週末|この前|先日|[月火水木金土日]曜|\d[年月日]"
)
_MILESTONE = re.compile(
    r"\b(?:moved (?:to|in|out|house)|got (?:married|engaged|promoted|fired|divorced)|wedding|proposed|pregnant|was born"
    r"|gave birth|passed away|died|funeral|broke up|new job|quit|resigned|retired|graduated|diagnosed|surgery|adopted"
    r"|for the first time|decided)\b"
    r"|引っ?越[しす]|結婚|婚約|入籍|プロポーズ|付き合うこと|別れた|離婚|妊娠|出産|生まれた|亡くな|葬儀|葬式|転職|退職|辞め[たる]|入社|就職"
    r"|内定|昇進|異動|開業|合格|卒業|入学|入院|退院|手術|診断|骨折|初めて|はじめて|決めた|決まった|優勝|旅行"
)


def is_question(text: str) -> bool:
    """Whether a message only asks. One that tells something and then asks is not a question."""
    return asks(text) and not is_evidence(text)


def is_evidence(text: str) -> bool:
    """Whether a message tells anything: a greeting, a nod or a bare question does not."""
    return any(not _asks(sentence) and _has_substance(sentence) for sentence in _sentences(text))


def is_principle(text: str) -> bool:
    """Whether a message holds a firm statement of how its speaker means to live."""
    return any(_PRINCIPLE.search(sentence) and not _asks(sentence) for sentence in _sentences(text))


def is_milestone(text: str) -> bool:
    """Whether it has a word of the kind that marks a year: a move, a wedding, a new job."""
    return bool(_MILESTONE.search(normalise(text)))


def asks(text: str) -> bool:
    """Whether a message holds a question, so that the next one is likely to be its answer."""
    return any(map(_asks, _sentences(text)))


def is_personal(text: str) -> bool:
    return bool(_FIRST_PERSON.search(normalise(text)))


def is_negative(text: str) -> bool:
    return bool(_NEGATION.search(normalise(text)))


def tells_when(text: str) -> bool:
    return bool(_TIME_WORDS.search(normalise(text)))


def without_pleasantries(text: str) -> str:
    return " ".join(filter(_has_substance, _sentences(text)))


# As with `normalise`, the index asks several things of one text in turn.
@lru_cache(maxsize=1)
def _sentences(text: str) -> tuple[str, ...]:
    return tuple(_SENTENCE.findall(normalise(text)))


@lru_cache(maxsize=4)
def _asks(sentence: str) -> bool:
    return "?" in sentence or bool(_ASKS_WITHOUT_A_MARK.search(sentence))


def _has_substance(sentence: str) -> bool:
    return not _GREETING_A_NAME.match(sentence) and bool(_LETTER.search(_PLEASANTRY.sub("", sentence)))
