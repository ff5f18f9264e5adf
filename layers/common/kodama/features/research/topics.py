"""What a want may not be: the character's own thinking, an action's name, or a topic that is worn out.

Topics are compared by their words, so a synonym counts as a new one.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from kodama.life.model import Thought
from kodama.life.vault.cards import Card
from kodama.life.words import content_words, is_short_phrase

Fault = Literal["shapeless", "inward", "only_an_action", "ungrounded", "worn"]

_INWARD = re.compile(
    r"\bmy(?:self|\b(?: \w+)? (?:thoughts?|thinking|minds?|feelings?|emotions?|identity|existence|nature|purpose|self"
    r"|memor(?:y|ies)|curiosity|wants?|desires?|plans?|notes?|voice|role|being|inner|own))\b"
    r"|\b(?:who|what|why|how|whether) i (?:\w+ )?(?:am|think|feel|exist|want|remember)\b|\bam i\b"
    r"|\bintrospect|\bmetacogni"
    r"|\bself[- ]?(?:aware|reflect|knowledge|discover|understand|identity|examin)|\binner (?:life|self|voice|world)\b"
    r"|\b(?:thinking about thinking|nature of (?:thought|being|wanting|curiosity|consciousness|existence))\b"
    r"|\b(?:being|as) an? (?:ai|character|language model)\b|^\W*(?:consciousness|existence|identity|self|thinking)\W*$"
    r"|自分(?:自身|とは|らしさ|の(?:考え|思考|気持ち|感情|存在|心|内面|意識|記憶|好奇心|役割|本質)|を見つめ|が(?:何者|なぜ))"
    r"|(?:私|わたし|僕|ぼく|わし)(?:自身|とは|の(?:考え|思考|気持ち|感情|存在|心|内面|意識|記憶|好奇心))"
    r"|内省|内面|自我|自己(?:認識|理解|分析|省察|同一|意識)|存在(?:意義|理由)|メタ認知|考えること(?:について|とは)",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"[?？]|\b(?:find out|know|learn|discover|understand|identify|work out|be able|whether|why|how)\b"
    r"|知[るりら]|わか[るっ]|分か|確かめ|調べ|なぜ|突き止め|見つけ|理解|たい|か。?$",
    re.IGNORECASE,
)
_ACTION_WORDS = content_words(
    "search web internet online look read write edit delete note vault memory recall channel message recent thought "
    "log mood affinity complete step abandon plan rest propose send wish feature check browse topic outcome want "
    "information interesting something result string none reflect feel",
    "検索 ウェブ ネット 読む 書く 編集 削除 ノート メモ 記憶 チャンネル メッセージ 最近 記録 気分",
    "完了 手順 計画 休む 休憩 提案 送る 確認 情報 話題 面白い 思い出す 結果",
)
# A day over the week, since a note can be written some hours after its topic was chosen.
_RECENT = timedelta(days=8)
_A_FAVOURITE_RETURNS_AFTER = timedelta(days=3)
_NOTES_BEFORE_A_RETURN = 8


def fault_in(topic: str, outcome: str = "") -> Fault | None:
    if is_inward(topic) or is_inward(outcome):
        return "inward"
    if not is_short_phrase(topic):
        return "shapeless"
    return "only_an_action" if is_only_an_action(topic) or (outcome and is_only_an_action(outcome)) else None


def is_a_claim(outcome: str) -> bool:
    """A small model answers its own question. Kept as the goal, its guess would stand in later prompts as fact."""
    return not _ASKS.search(outcome)


def is_inward(text: str) -> bool:
    return bool(_INWARD.search(text))


def is_only_an_action(text: str) -> bool:
    return content_words(text.replace("_", " ")) <= _ACTION_WORDS


@dataclass(frozen=True)
class Wear:
    notes: Sequence[tuple[frozenset[str], timedelta]]
    """The words of each recent research note's topic, and its age."""
    abandoned: frozenset[str] = frozenset()

    @classmethod
    def of(cls, cards: Sequence[Card], log: Sequence[Thought], now: datetime) -> "Wear":
        recent = (card for card in cards if not card.is_memory and now - card.created < _RECENT)
        given_up = (line for line in log if line.kind == "abandoned" and now - line.time < _A_FAVOURITE_RETURNS_AFTER)
        notes = [(content_words(card.title), now - card.created) for card in recent]
        return cls(notes, content_words(*(line.topic for line in given_up)))

    def is_worn(self, *texts: str) -> bool:
        """A topic may come back once in a week, after a few days and among enough others: two in nine at most."""
        words = content_words(*texts)
        near = [age for topic, age in self.notes if not topic.isdisjoint(words)]
        if not words.isdisjoint(self.abandoned) or len(near) > 1:
            return True
        return bool(near) and (near[0] < _A_FAVOURITE_RETURNS_AFTER or len(self.notes) < _NOTES_BEFORE_A_RETURN)
