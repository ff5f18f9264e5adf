"""The words that make a message a request for a reminder, and not talk that happens to hold a time."""

import re
from dataclasses import dataclass
from enum import Enum, auto


class Force(Enum):
    CERTAIN = auto()
    """A request even with no time: リマインドして, "remind me to"."""
    QUOTING = auto()
    """A request if it names a time to come: 〜って言って, "remind me about"."""
    POSSIBLE = auto()
    """A request only with a time of day and nothing else to be told: 教えて, "tell me"."""


@dataclass(frozen=True)
class Frame:
    """Where the time and the person's words can be, as offsets into the text."""

    force: Force
    start: int
    end: int
    before: tuple[int, int] = (0, 0)
    """The text before the request: a time, a reason, or a sentence that the request refers to."""
    letter: bool = False


_END = r"[^\w「」『』\"]*$"
_PLEASE = (
    r"(?:ください|下さい|ちょうだい|[ほ欲]しい(?:です|んだけど|んですが)?|くれ(?:る|ない|ます|ません)?|くれると(?:助かる|嬉しい|うれしい)"
    r"|(?:もら|貰)(?:える|えない|えます|えません|っていい|ってもいい|いたい)|いただけ(?:る|ます|ません)|お(?:いて|いてください))?(?:か|かな|ね|よ|な|よね)?[ーぇ]*"
    r"(?:[、。 ]*(?:お願い(?:します|ね)?|よろしく(?:ね|お願いします)?))?"
)
_TO_ME = "(?:(?:私|わたし|僕|ぼく|俺|自分|みんな|皆)[にへ])?"
_QUOTE = (
    r"(?:(?P<quote>って|(?<!こ)と|ように|よう|(?<=[」』\"]))|(?<=[うくぐすつぬぶむる])のを|を|の(?=リマイン))?[、, ]*"
)
_JAPANESE_CERTAIN = (
    "リマインド(?:して|を?お願い(?:します|できる|できますか)?|を?頼む|よろしく)?|思い出させて"
    "|リマイン(?:ダー?|ド)を?(?:(?:セット|設定|登録|追加)(?:して)?|入れて|作って|かけて|お願い(?:します)?)"
)
_JAPANESE_TELL = (
    "言って|言うて|(?<=って)いって|(?<=後に)呼んで|教えて|おしえて|知らせて|しらせて|お知らせして|通知して"
    "|(?:声|こえ)を?[か掛]けて|[起お]こして|伝えて"
    "|連絡して|(?:メッセージを?)?送って|届けて|見せて|(?:タイマー|アラーム)を?(?:セットして|かけて|鳴らして)"
)
_JAPANESE = re.compile(rf"{_QUOTE}{_TO_ME}(?:(?P<certain>{_JAPANESE_CERTAIN})|{_JAPANESE_TELL}){_PLEASE}{_END}")
_JAPANESE_LEADING = re.compile(r"リマイン(?:ド|ダー)(?:して)?[:、,。 ]+")
_JAPANESE_LETTER = re.compile(
    rf"の?(?:自分|私|わたし|僕|俺)(?:への(?:手紙|メッセージ)|へ|[にへ](?:これ|この手紙|手紙)?を?(?:送って|届けて){_PLEASE}){_END}"
)
_CALLING = re.compile(
    r"(?:(?:ねえ|ねぇ|ねー|あの|あのさ|あと|そうだ|あ|ごめん|すみません|悪いけど|お願い|じゃあ|それと"
    r"|\w{1,8}(?:ちゃん|さん|くん))[、,!。 ]+|@\S+ )*"
)

_ENGLISH = re.compile(
    r"\b(?:(?P<certain>(?:set|add|create|make|schedule|send|give|i need|i want|i'd like)"
    r" (?:up |me )?an? reminder(?: for\b)?"
    r"|don'?t let me forget|^reminder(?: for\b|:))"
    r"|(?P<remind>remind (?:me|us|everyone))"
    r"|(?P<letter>(?:send|show) (?:me this|(?:this|it)(?: back)? to (?:me|myself|my future self|future me))"
    r"|^(?:a letter |a note )?to (?:my future self|future me))"
    r"|wake (?:me|us)(?: up)?|(?:tell|ping|notify|alert|nudge|message|text) (?:me|us)|let (?:me|us) know"
    r"|set (?:an? )?(?:timer|alarm)(?: for\b)?)(?!\w)"
)
_POLITELY = (
    r"(?:(?:hey|hi|ok|okay|oh|also|actually|btw|sorry|yes|and|so|now|just|please|pls|plz|kindly"
    r"|(?:can|could|would|will) (?:you|u|ya)"
    r"|i(?: need| want| would like|'d like) you to|be sure to|make sure (?:to|you)|remember to)\b[, ]*)*"
)
_OPENING = re.compile(rf"(?:@\S+ |(?:hey|hi) (?!to)\w+[,!] )?{_POLITELY}")
_LEADING_IN = re.compile(rf"\b{_POLITELY}$")
_THANKS = re.compile(r"(?:[, ]+(?:please|pls|thanks|thank you|thx|ok|okay|will you|would you))*[ .!?]*$")
_RECALLING = re.compile(
    r",? ?(?:again,? )?(?:what|why|how|who|where|which|when (?:is|was|did|i said|we)|whether|never|not to ever)\b"
)


def find_frame(text: str) -> Frame | None:
    return _japanese(text) or _english(text)


def _japanese(text: str) -> Frame | None:
    start = _end_of(_CALLING, text)
    if match := _JAPANESE_LETTER.search(text, start):
        return Frame(Force.QUOTING, start, match.start(), letter=True)
    if match := _JAPANESE.search(text, start):
        letter = bool(re.search("の(?:自分|私)[にへ]", text))
        quoting = Force.POSSIBLE if match["quote"] is None else Force.QUOTING
        # A sentence that merely ends in the noun, as 「便利なリマインド」 does, asks for nothing.
        certain = match["certain"] not in (None, "リマインド")
        force = Force.CERTAIN if certain else Force.QUOTING if match["certain"] else quoting
        return Frame(force, start, match.start(), letter=letter)
    if match := _JAPANESE_LEADING.match(text, start):
        return Frame(Force.QUOTING, match.end(), len(text))
    return None


def _english(text: str) -> Frame | None:
    if not (match := _ENGLISH.search(text)) or _RECALLING.match(text, match.end()):
        return None
    end = max(match.end(), _start_of(_THANKS, text))
    opening = min(_end_of(_OPENING, text), match.start())
    before = opening, max(opening, _start_of(_LEADING_IN, text[: match.start()]))
    if match["certain"] or (match["remind"] and re.search(r"\b(?:to|that)\b", text[match.end() :])):
        force = (
            Force.QUOTING if text.startswith((" of ", " about "), match.end()) and match["remind"] else Force.CERTAIN
        )
    else:
        force = Force.QUOTING if match["remind"] or match["letter"] else Force.POSSIBLE
    return Frame(force, match.end(), end, before, letter=bool(match["letter"]))


def _end_of(pattern: re.Pattern[str], text: str) -> int:
    return match.end() if (match := pattern.match(text)) else 0


def _start_of(pattern: re.Pattern[str], text: str) -> int:
    return match.start() if (match := pattern.search(text)) else len(text)
