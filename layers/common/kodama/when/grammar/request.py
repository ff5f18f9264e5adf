"""A whole request, split into its time and the person's own words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kodama.texts import Problem
from kodama.when.grammar.answers import is_never_mind
from kodama.when.grammar.edges import goes_on, leading, stated, trailing
from kodama.when.grammar.fields import Choice, Fields, Unclear
from kodama.when.grammar.frames import Force, Frame, find_frame
from kodama.when.grammar.leftovers import is_only_a_day, leftover, sets_a_condition, skipped
from kodama.when.grammar.phrases import Role
from kodama.when.grammar.spelling import Spelling, respell
from kodama.when.grammar.tokens import Token, tokenize

AS_READ = "yes"
"""The answer that accepts a time as it was read."""

_LONGEST_SENTENCE = 1000
_BREAK = re.compile(r"[:：](?!\d\d|\d ?[ap]m|//)|(?<!\d)[:：](?!//)|[\n。]|、(?=.{0,2}[「『])|(?<=自分へ)[、 　]")
_THIS = re.compile(
    r"(?:(?:of |about )?(?:this|the following)|これ|この(?:手紙|メッセージ|文章?)|以下|次のこと)を?", re.IGNORECASE
)
_CONNECTIVE = re.compile(r"[,: ]*(?:(to|that|about|abt|of|for|saying) |- )?")
_PARTICLE = re.compile(r"(?<=.)(?:って|(?<=[うくぐすつぬぶむる])のを|を|(?<![こあ])と)$")
_IN_QUOTES = re.compile(r"「([^「」]*)」|『([^『』]*)』|\"([^\"]*)\"|“([^“”]*)”")
_TO_BE_TOLD = re.compile(r"(?:こと|の時間|ように?)を?$")
_ONLY_TELLING = re.compile("教えて|おしえて|言って|送って|見せて|届けて|伝えて|連絡して")
_NOUN = re.compile("お?[^ぁ-ん何誰]+[ぁ-ん]?(?<!か)")
_REASON = re.compile(r".+(?:だから|なので|(?<=[るうくすいた])(?:から|ので))(?=[、, ]*(.+))")
_AFTERTHOUGHT = re.compile(r"(.+?(?:て|ください)ね?)[。！!\s]+(.{1,60})")
_ANOTHER_HOUR = re.compile(r"\d\d?(?!\w)|\d\d?[ap]m")
_APART = Token(0, 0, Role.CLOSE, {})


@dataclass(frozen=True)
class Request:
    fields: Fields
    words: str
    """Exactly as written. Empty for a bare timer, or for a letter that is still to come."""
    doubt: Unclear | None = None
    letter: bool = False


def overheard_request(text: str) -> Request | None:
    """None for ordinary talk."""
    return _read(text.strip(), commanded=False) or _before_an_afterthought(text.strip())


def commanded_request(text: str) -> Request:
    """Read the text after /remind, which needs no "remind me"."""
    return _read(text.strip(), commanded=True) or Request(Fields(), text.strip())


def _read(text: str, *, commanded: bool) -> Request | None:
    # What follows a colon or a line break is kept whole, however long and whatever times it mentions.
    if (split := _BREAK.search(text, 0, _LONGEST_SENTENCE)) and (rest := text[split.end() :].strip()):
        head = _sentence(text[: split.start()], commanded=commanded)
        if head and not head.words and (head.fields.has_time or head.letter or head.doubt or split[0] in ":："):
            if split[0] == "。" and not head.doubt and is_only_a_day(respell(rest).text):
                head = replace(head, doubt=may_be_more(rest, head.fields))
            whole = None if head.fields.said or head.doubt else _sentence(text, commanded=commanded)
            return whole if whole and whole.fields.said else replace(head, words=_unquoted(rest))
    return _sentence(text, commanded=commanded) if len(text) <= _LONGEST_SENTENCE else None


def _before_an_afterthought(text: str) -> Request | None:
    """「…って言って。ただし日曜は除く」: a Japanese request ends in its verb, but the message may go on."""
    parts = _AFTERTHOUGHT.fullmatch(text) if len(text) <= _LONGEST_SENTENCE else None
    if not parts or not (request := _sentence(parts[1], commanded=False)) or not request.fields.has_time:
        return None
    more = respell(parts[2]).text
    if re.match("って|と[言い頼]", more) or is_never_mind(more):
        return None
    about_time = any(token.role in (Role.FIELD, Role.UNSURE) for token in tokenize(more)) or sets_a_condition(more)
    return replace(request, doubt=request.doubt or may_be_more(parts[2], request.fields)) if about_time else request


def _sentence(original: str, *, commanded: bool) -> Request | None:
    spelling = respell(original)
    frame = find_frame(spelling.text)
    request = _framed(spelling, _after_a_reason(frame, spelling.text), commanded=commanded) if frame else None
    if commanded and not (request and frame and frame.force is not Force.POSSIBLE):
        start = len("me ") if spelling.text.startswith(("me ", "us ")) else 0
        return _split(spelling, Frame(Force.CERTAIN, start, len(spelling.text)), [])
    return request


def _after_a_reason(frame: Frame, text: str) -> Frame:
    """In 「明日は歯医者だから朝8時に教えて」 the reason is the words, and only what follows it is surely the time."""
    if not (reason := _REASON.match(text, frame.start, frame.end)):
        return frame
    tokens = tokenize(text, reason.start(1), frame.end)
    if not tokens or tokens[-1].role is not Role.CLOSE or leading(tokens, text) < len(tokens):
        return frame
    return replace(frame, start=reason.start(1), before=reason.span())


def _framed(spelling: Spelling, frame: Frame, *, commanded: bool) -> Request | None:
    text = spelling.text
    before = tokenize(text, *frame.before)
    aside = spelling.quote(*frame.before).strip() if any(token.role is None for token in before) else ""
    # "Songs like this remind me to…" runs straight on; a request starts a clause of its own.
    ended = aside.endswith((*",.;!?-—", "から", "ので"))
    runs_on = aside and not ended and not re.match("(?:when|if|once|after|before|on|during|next) ", aside.lower())
    if runs_on and (commanded or not re.match(r"(?:please|(?:can|could) you|so) ", text[frame.before[1] :])):
        return None
    request = _split(spelling, frame, [] if aside else before)
    if aside:
        mention = re.fullmatch(r"(?:it|that|them)?", request.words, re.IGNORECASE)
        request = replace(request, words=aside.rstrip(",") if mention else f"{aside} {request.words}")
        if not request.fields.has_day and (
            span := leftover(before, Fields(), text, in_clause=False, before_time=False)
        ):
            request = replace(request, doubt=request.doubt or may_be_more(spelling.quote(*span), request.fields))
    return request if commanded or _is_asking(request, frame, text) else None


def _is_asking(request: Request, frame: Frame, text: str) -> bool:
    fields = request.fields
    if frame.force is Force.CERTAIN or (fields.shift_seconds and text.endswith(("から", "ので"), 0, frame.before[1])):
        return True
    if min(fields.days_ahead or 0, fields.weeks_ahead or 0, fields.months_ahead or 0, fields.years_ahead or 0) < 0:
        return False
    body = text[frame.start : frame.end]
    if frame.force is Force.QUOTING:
        dated = (fields.said - {"part"} and fields.days_ahead != 0) or (fields.said and body.isascii())
        a_topic = not fields.has_time and re.match(r"[^\d、]{2,3}は", body)
        return bool(
            fields.has_time or (dated and not a_topic) or re.search(r"\d(?:時半?|分[前後]?)に", body) or frame.letter
        )
    if not fields.has_time and (request.words or not re.search("[起お]こして|wake ", text) or not fields.said):
        return False
    if not request.words or _TO_BE_TOLD.search(request.words):
        return True
    if text[frame.end :].isascii():
        return bool(re.search(rf"\b(?:to|that) {re.escape(respell(request.words).text)}", body))
    # 「7時にゴミ出しを教えて」 names a thing; 「7時に開いてる店を教えて」 asks a question.
    if _NOUN.fullmatch(request.words) and body.endswith(f"に{respell(request.words).text}"):
        return True
    return not _ONLY_TELLING.search(text, frame.end) or (body.endswith("に") and not request.words.endswith("か"))


def _split(spelling: Spelling, frame: Frame, before: Sequence[Token]) -> Request:
    text = spelling.text
    tokens = tokenize(text, frame.start, frame.end)
    count = leading(tokens, text)
    time, rest = [*before, *tokens[:count]], tokens[count:]
    if stated(time, text) is None:
        return Request(Fields(), spelling.original, Unclear("conflict"))
    connective = _CONNECTIVE.match(text, tokens[count - 1].end if count else frame.start, frame.end)
    start, joint = (connective.end(), connective[1]) if connective else (frame.start, None)
    rest = [token for token in rest if token.start >= start]
    ending = trailing(rest, text)
    if cut := bool(ending) and _belongs(time, rest[-ending:], text, joint):
        time, rest = [*time, _APART, *rest[-ending:]], rest[:-ending]
    fields = stated(time, text) or Fields()
    words = spelling.quote(start, rest[-1].end).strip().rstrip("、, 　") if rest else ""
    words = _PARTICLE.sub("", words) if cut else words
    doubt = next((Unclear(token.values["question"]) for token in time if "question" in token.values), None)
    if count and rest and _runs_on(tokens[count - 1], text, rest[0].start, joint):
        doubt = doubt or Unclear("unread", words=words[:40])
    elif span := (
        leftover(rest, fields, text, in_clause=joint in ("that", "about", "abt", "saying"), before_time=cut)
        or (not joint and skipped(rest, text, frame.start))
    ):
        doubt = doubt or may_be_more(spelling.quote(*span), fields)
    if _THIS.fullmatch(words):
        return Request(fields, "", doubt, letter=True)
    return Request(fields, _unquoted(words), doubt, frame.letter)


def _runs_on(last: Token, text: str, position: int, joint: str | None) -> bool:
    if joint:
        return joint in ("to", "of") and bool(_ANOTHER_HOUR.match(text, position))
    return goes_on(text, position) and (last.role is not Role.CLOSE or text.startswith(("か", "または"), position))


def _belongs(time: Sequence[Token], ending: Sequence[Token], text: str, joint: str | None) -> bool:
    """Whether the end of the sentence is more of the time, or part of what is to be said."""
    first, last = stated(time, text), stated(ending, text)
    if first is None or last is None or stated([*time, _APART, *ending], text) is None:
        return False
    if not first.said:
        return True
    if joint == "that" or (first.has_day and last.has_day) or "later_seconds" in first.said | last.said:
        return False
    if last.said & {"for_days", "for_months", "start", "until"}:
        return first.repeats or last.every is not None
    return not (joint in ("about", "abt") and first.has_time)


def may_be_more(mention: str, fields: Fields) -> Unclear:
    """The question about words that may be more of the time."""
    if not fields.has_time:
        return Unclear("unread_time")
    return Unclear("leftover", Choice(Problem("when.choice_as_read"), AS_READ), words=mention)


def _unquoted(words: str) -> str:
    quoted = _IN_QUOTES.fullmatch(words)
    return quoted[quoted.lastindex or 0] if quoted else words
