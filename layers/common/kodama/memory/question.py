"""Analyses a message for recall: its subject, its dates and the kind of question that it is."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta

from kodama.memory import evidence, intents
from kodama.memory.intents import Intent
from kodama.memory.periods import Period, read_dates
from kodama.memory.query import Query
from kodama.memory.terms import Word, index_terms, is_light, normalise, nouns_and_verbs, words

# Longer messages are cut, so that a pasted page costs no more than a question.
_LONGEST = 600
_DAYS_OF_A_REVIEW = 28

_RECENT = re.compile(
    r"最近|さいきん|近頃|近ごろ|この頃|このごろ|このところ|近況|さっき"
    r"|\b(?:lately|recently|recent|these days|nowadays|been (?:up to|doing|going on)|what's new)\b"
)
_PRESENT = re.compile(
    r"(?:今|いま)(?![年月週日朝夜度回頃]|まで|ごろ|し|す|せ)|現在|\b(?:now|currently|current|still)\b"
)
_THREAD = re.compile(
    r"(?:話|件|相談|さっき|この前|こないだ|前回|昨日)の(?:続き|つづき)|(?:続き|つづき)(?:を|から)?(?:話|聞かせ|しよう|だけど)|話に戻"
    r"|\b(?:continue|resume|(?:get|go|going|getting|come) back to|pick up) (?:our|that|the) "
    r"(?=(?:\w+ ){0,3}(?:talk|chat|conversation|discussion|thread|topic))"
    r"|\bwhere (?:we left off|were we)\b|\bwe were (?:talking|saying|discussing)\b"
)
_OF_A_THREAD = re.compile(r"\b(?:conversation|discussion|chat|thread|topic|continue|resume|pick)\b")
_WHEN = re.compile(r"\bwhen\b|\bhow long\b|\b(?:what|which) (?:year|month|day|date)\b|いつ(?!も)|何[年月日]")
_VALUES = re.compile(
    r"\b(?:principles?|values?|believe|beliefs?|priorit\w+|matters?|important|rules?|motto)\b"
    r"|大事|大切|信念|信条|価値観|ルール|モットー|方針"
)
_TORN = re.compile(r"\bshould i\b|べき|迷っ|悩ん|どうしよう|どっち|どう思")
_INTERROGATIVE = re.compile(r"何|なに|誰|どこ|どう|どんな|\b(?:what|where|who|how)\b")
_PRONOUNS = re.compile("私|僕|俺|自分|何|誰")
_SINCE = re.compile(r"\bsince\b|以降|以来|[年月日]から(?!\d|.*まで)")
_LIFELONG = re.compile(r"人生|これまで|今まで|\b(?:life|ever|the years)\b")
# 「去年は？」 and "What about swimming?" ask the question before once more.
_THE_SAME_AGAIN = re.compile(r"^\W*(?:じゃあ\W*)?[^\sはがを]{1,12}は(?:どう)?\W*$|^\W*(?:and|what about|how about)\b")
# 「2026年のジム」 is typed as into a search box.
_ONLY_NAMES = re.compile(r"の?[^\Wぁ-んa-z]{1,10}[ぁ-ん]?(?<![たるだいねよ])")
_UNITS = {"年", "月", "日"}
_FRAMED = (Intent.COUNT, Intent.LIST, Intent.CHANGE, Intent.REVIEW)


@dataclass(frozen=True)
class Question:
    text: str
    intent: Intent
    subject: list[Word]
    """The words that say what it is about."""
    words: list[Word]
    """The subject, and also the words that frame the question or name a date."""
    fragments: list[str]
    nouns: list[str]
    verbs: list[str]
    periods: list[Period]
    span: Period | None
    """The one period that a survey or a review covers."""
    lifelong: bool
    recent: bool
    present: bool
    thread: bool
    personal: bool
    asks_when: bool
    seeks_guidance: bool
    only_about_values: bool
    """As in "What matters to me?", which any statement of principle answers."""
    looks_to_the_past: bool
    points_back: bool = False
    """It is surely about what was just said."""
    alone: "Question | None" = None
    """A follow-up that might also be a new question, read as one."""

    @property
    def spelt(self) -> list[str]:
        """What a survey looks for, as it was typed. 「昼はラーメン」 counts as eating it, so verbs come second."""
        return self.nouns or self.verbs


def read_question(query: Query) -> Question:
    today, text = query.today, normalise(query.text)
    question = _read(text, today)
    if not query.earlier:
        return question
    return _following(_read(normalise(query.earlier), today), question, _read(intents.without_going_on(text), today))


def is_follow_up(text: str, today: date) -> bool:
    """Whether a question needs the one before it: it points back, or names nothing."""
    text = normalise(text)
    question = _read(intents.without_going_on(text), today)
    if intents.intent_of(text) is Intent.TALK or question.thread or question.only_about_values:
        return False
    if intents.points_back(text) or _THE_SAME_AGAIN.match(text):
        return True
    return not (question.nouns or question.periods or question.recent or question.intent is Intent.REVIEW)


def _following(earlier: Question, whole: Question, own: Question) -> Question:
    """`own` is the follow-up without the words that only ask for more."""
    subject = [word for word in own.subject if not is_light(word)]
    again = bool(_THE_SAME_AGAIN.match(whole.text)) and earlier.intent not in (Intent.TALK, Intent.QUESTION)
    intent = earlier.intent if again else Intent.QUESTION if whole.intent is Intent.TALK else whole.intent
    if intent is Intent.REVIEW and not again:
        intent = Intent.QUESTION if earlier.subject else intent
    points_back = not subject or (intents.points_back(whole.text) and len(own.nouns) <= 2)
    return replace(
        earlier,
        text=f"{earlier.text}\n{whole.text}",
        intent=intent,
        subject=list(dict.fromkeys([*earlier.subject, *subject])),
        words=list(dict.fromkeys([*earlier.words, *subject])),
        fragments=list(dict.fromkeys([*earlier.fragments, *(own.fragments if subject else ())])),
        nouns=own.nouns or earlier.nouns,
        verbs=own.verbs or earlier.verbs,
        periods=own.periods or earlier.periods,
        span=own.span or earlier.span,
        thread=False,
        asks_when=whole.asks_when,
        looks_to_the_past=earlier.looks_to_the_past or whole.looks_to_the_past,
        points_back=points_back,
        alone=whole if subject else None,
    )


def _read(text: str, today: date) -> Question:
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2]} {text[-_LONGEST // 2 :]}"
    thread, intent = bool(_THREAD.search(text)), intents.intent_of(text)
    topic = _RECENT.sub(" ", _OF_A_THREAD.sub(" ", _THREAD.sub(" ", text)) if thread else text)
    dates = read_dates(topic, today)
    is_long = any(period.days >= _DAYS_OF_A_REVIEW for period in dates.periods)
    if intent is Intent.TALK and is_long and _ONLY_NAMES.fullmatch(dates.rest.strip()):
        intent = Intent.QUESTION
    asks = intent is not Intent.TALK or bool(_INTERROGATIVE.search(text))
    recent = bool(_RECENT.search(text))
    told = evidence.without_pleasantries(dates.rest)
    nouns, verbs = nouns_and_verbs(_PRONOUNS.sub(" ", intents.unframed(told)))
    told = _PRONOUNS.sub(" ", intents.unframed(told) if intent in _FRAMED else told)
    subject = _subject(told)
    if not (subject or dates.periods or recent or thread) and asks:
        subject = list(dict.fromkeys(words(told)))  # "What do I like?" has only light words.
    # "I'm tired today" says when it happened, not where to look.
    periods = [one for one in dates.periods if asks or not subject or not one.start <= today < one.end]
    span = _span(periods, text, today)
    if intent in (Intent.QUESTION, Intent.LIST) and span and span.days >= _DAYS_OF_A_REVIEW and not (nouns or verbs):
        intent = Intent.REVIEW
    # The 年 of 「2026年」 says nothing, and would find 忘年会.
    units = _UNITS - set(index_terms(dates.rest)) if dates.periods else set()
    personal = evidence.is_personal(text)
    return Question(
        text=text,
        intent=intent,
        subject=subject,
        words=[word for word in dict.fromkeys([*words(topic), *subject]) if word[0] not in units],
        fragments=[term for term in dict.fromkeys(index_terms(topic)) if term not in units],
        nouns=nouns,
        verbs=verbs,
        periods=periods,
        span=span,
        lifelong=bool(_LIFELONG.search(text)),
        recent=recent,
        present=asks and bool(_PRESENT.search(text)),
        thread=thread,
        personal=personal,
        asks_when=bool(_WHEN.search(text)),
        seeks_guidance=bool(_VALUES.search(text) or _TORN.search(text)),
        only_about_values=bool(_VALUES.search(told)) and not _subject(_VALUES.sub(" ", told)),
        looks_to_the_past=(
            intent not in (Intent.TALK, Intent.QUESTION)
            or intents.is_of_the_past(text)
            or any(period.end <= today for period in periods)
        ),
    )


def _span(periods: list[Period], text: str, today: date) -> Period | None:
    """A month or a season with no year is its latest. Two years, as in a comparison, are both covered."""
    if not periods:
        return None
    span = Period(min(periods).start, max(period.end for period in periods)) if len(periods) == 2 else max(periods)
    return Period(span.start, max(span.end, today + timedelta(1))) if _SINCE.search(text) else span


def _subject(text: str) -> list[Word]:
    return [word for word in dict.fromkeys(words(text)) if not is_light(word)]
