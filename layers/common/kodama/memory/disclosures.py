"""The sentences in which someone plainly says something lasting about themselves. A model finds the rest later."""

import re

from kodama.memory.evidence import is_evidence
from kodama.memory.terms import normalise

_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?=\w))+[.!?。！？]*")
_CONDITION = (
    r"allerg|intoleran|vegan|vegetarian|pescatarian|co?eliac|diabet|asthma|epilep|pregnant|sober|teetotal"
    r"|(?:gluten|dairy|nut)[- ]free|halal|kosher|colou?r[- ]?blind"
)
_CONDITION_JA = (
    r"アレルギー|ベジタリアン|ヴィーガン|ビーガン|喘息|糖尿|妊娠|下戸|(?:食べら?れ|飲め)(?:ない|ません|なく)"
)
_QUALIFIER = r"(?!(?:sure|told|heard|glad|guessing|that|s?he|they|you|is)\b)\w+(?!'s)(?! (?:is|has|was)\b)"
_HEALTH = re.compile(rf"{_CONDITION}|\b(?:eat|drink)\b|{_CONDITION_JA}")
_ENGLISH = re.compile(
    rf"\bi(?:'?m| am|'?ve(?: got| been| gone)?| have(?: got)?| went) (?:{_QUALIFIER} ){{0,3}}(?:{_CONDITION})"
    r"|^\W*(?:\w+(?:ly|,) )?(?:allergic|intolerant) to\b"
    r"|\bi(?:'m|m| am) (?:an? (?!bit|little|lot|few)|from |married|engaged|retired|studying|learning|moving to"
    r"|(?:scared|afraid|terrified) of)"
    r"|\bi(?:'ve| have)? (?:\w+ly |just |also )?(?:live[d]? (?:in|with|near)|moved to|grew up|was born|study"
    r"|work (?:at|as|in|for|nights)|(?:love|hate|adore|prefer|can'?t stand) (?!you|u\b|it\b|th(?:at|is|em)|when|how)"
    r"|(?:can'?t|cannot|don'?t|do not|never) (?:eat|drink|drive|swim|have \w+s\b)"
    r"|(?:have|got) (?:an?|two|three|\d) (?:\w+ )?(?:cat|dog|kid|child|son|daughter|brother|sister|job))"
    r"|\bmy (?:birthday|favou?rite|job|hometown|pronouns)\b"
)
_JAPANESE = re.compile(
    rf"{_CONDITION_JA}"
    r"|に住んで|在住|出身|引っ?越し(?:た|ました)|で働いて|に勤めて|転職し(?:た|ました)|飼って|誕生日は|趣味は|好物"
    r"|(?:[がは]|^(?:私|わたし|僕|ぼく|俺).*)(?:大?好き|大?嫌い|苦手)"
)
# Japanese leaves out "I", so a sentence counts unless it points to someone else.
_SOMEONE_ELSE = re.compile(
    r"(?:さん|ちゃん|くん|君|彼女?|あの人|あいつ|友達|母|父|姉|兄|妹|弟|夫|妻|息子|娘)(?:[はがもの、]|って)"
    r"|らしい|って\W*$|そうだ|って(?:言|聞)|(?:もう|これ以上|お腹|おなか).*(?:食べら?れ|飲め)"
    r"|\b(?:if|wish|pretend|imagine)\b"
)


_ME = re.compile(r"(?:私|わたし|あたし|僕|ぼく|俺|おれ|自分)(?!の)")
_OPENING = re.compile(r"^(?:(?:あ|あっ|え|ごめん|実は|じつは|でも|ちなみに|そういえば|てか|うち(?!の))[、,]?)+")
# Whatever stands before one of these may be somebody's name.
_ANOTHER_SUBJECT = re.compile(r"[がはも、,]|の(?!$)")


def disclosure_in(text: str) -> str:
    """The stretch of the text from the first such sentence to the last, exactly as it is written, or nothing."""
    found = [it for it in _SENTENCE.finditer(text) if _discloses(normalise(it[0]))]
    return text[found[0].start() : found[-1].end()].strip() if found else ""


def is_about_health(text: str) -> bool:
    return bool(_HEALTH.search(normalise(text)))


def _discloses(sentence: str) -> bool:
    fits = _ENGLISH.search(sentence) or _is_their_own(sentence)
    return bool(fits) and is_evidence(sentence) and not _SOMEONE_ELSE.search(sentence)


def _is_their_own(sentence: str) -> bool:
    if not (found := _JAPANESE.search(sentence)):
        return False
    before = _OPENING.sub("", sentence[: found.start()])
    return bool(_ME.search(sentence, 0, found.end())) or not (_ANOTHER_SUBJECT.search(before) or found[0] == "妊娠")
