"""Analyses a message for recall: its subject, its dates and the kind of question that it is."""

import re
from dataclasses import dataclass

from kodama.memory import evidence
from kodama.memory.periods import Period, read_dates
from kodama.memory.query import Query
from kodama.memory.terms import Word, index_terms, is_light, normalise, words

# Longer messages are cut, so that a pasted page costs no more than a question.
_LONGEST = 600

_RECENT = re.compile(
    r"最近|さいきん|近頃|近ごろ|この頃|このごろ|このところ|近況|さっき"
    r"|\b(?:lately|recently|recent|these days|nowadays|been (?:up to|doing|going on)|what's new)\b"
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


@dataclass(frozen=True)
class Question:
    subject: list[Word]
    """The words that say what it is about."""
    words: list[Word]
    """The subject, and also the words that frame the question or name a date."""
    fragments: list[str]
    periods: list[Period]
    recent: bool
    thread: bool
    personal: bool
    asks_when: bool
    seeks_guidance: bool
    only_about_values: bool
    """As in "What matters to me?", which any statement of principle answers."""


def read_question(query: Query) -> Question:
    text = normalise(query.text)
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2]} {text[-_LONGEST // 2 :]}"
    thread = bool(_THREAD.search(text))
    topic = _RECENT.sub(" ", _OF_A_THREAD.sub(" ", _THREAD.sub(" ", text)) if thread else text)
    today = query.now.astimezone(query.zone).date()
    dates = read_dates(topic, today)
    asks = evidence.asks(text) or bool(_INTERROGATIVE.search(text))
    recent = bool(_RECENT.search(text))
    told = _PRONOUNS.sub(" ", evidence.without_pleasantries(dates.rest))
    subject = _subject(told)
    if not (subject or dates.periods or recent or thread) and asks:
        subject = list(dict.fromkeys(words(told)))  # "What do I like?" has only light words.
    return Question(
        subject=subject,
        words=list(dict.fromkeys([*words(topic), *subject])),
        fragments=list(dict.fromkeys(index_terms(topic))),
        # "I'm tired today" says when it happened, not where to look.
        periods=[one for one in dates.periods if asks or not subject or not one.start <= today < one.end],
        recent=recent,
        thread=thread,
        personal=evidence.is_personal(text),
        asks_when=bool(_WHEN.search(text)),
        seeks_guidance=bool(_VALUES.search(text) or _TORN.search(text)),
        only_about_values=bool(_VALUES.search(told)) and not _subject(_VALUES.sub(" ", told)),
    )


def _subject(text: str) -> list[Word]:
    return [word for word in dict.fromkeys(words(text)) if not is_light(word)]
