"""Words that may name a day, but that the grammar can't turn into one: "on Mother's Day", 連休明けに."""

import re
from collections.abc import Iterator

from kodama.when.dates import MONTH_PATTERN
from kodama.when.grammar.edges import NUMBERED, OWNED
from kodama.when.grammar.english import DAY

Span = tuple[int, int]

UNIT = r"(?:day|night|week|wk|weekend|fortnight|month|mth|quarter|year|yr|decade)s?"
# A name of a day ends its phrase. In "Easter eggs" and "the 27 bus" it only describes the next word.
ENDS = (
    r"(?= *(?:$|[,;!?()]|\.(?!\w))"
    r"| (?:at|to|about|and|or|for|with|so|because|if|in|on|from|re|when|before|after|morning|evening|night)\b)"
)

_FEAST = (
    "easter|christmas|thanksgiving|hallowe'?en|valentine'?s?|(?:chinese |lunar )?new year'?s?|hogmanay|passover"
    "|pentecost|advent|epiphany|c?hanukk?ah|purim|yom kippur|rosh hashanah|ramadan|eid|diwali|holi|kwanzaa|obon"
    "|juneteenth|mardi gras|songkran|nowruz|vesak|navratri|sukkot|shavuot|whitsun|golden week|(?:bonfire|burns) night"
    "|(?:mother|father|women|children|veteran|president|patrick)'?s'? day"
    "|(?:labou?r|memorial|independence|boxing|may|mlk|election) day"
)
_SEASON = "spring|summer|autumn|winter"
_PERIOD = (
    rf"{UNIT}|[a-z]+days?|day off|eve|{_SEASON}|fall|season|term|semester|vacation|(?<!on )break|hols|anniversary"
    rf"|festival|solstice|equinox|(?:full|new) moon|q[1-4]|h[12]|(?:the|that|due|same) date|deadline|lent"
    rf"|{MONTH_PATTERN}|{_FEAST}"
)
_LEAD = (
    "on|in|at|during|over|within|around|after|before|by"
    "|this|next|last|following|coming|every|each|early|mid|late|(?:the )?(?:end|start|beginning|middle|rest) of"
)
_SOME_WORDS = r"(?:(?!(?:for|about|to|with|and|on|in|at) )[\w'.]+[ -]){0,3}?"
_TH = "(?:st|nd|rd|th)"
_DATE_PART = r"(?:\d\d?|20\d\d)"

_LIKELY = (
    # On my day off, early next summer.
    rf"(?:{_LEAD})[ -]{_SOME_WORDS}(?:{_PERIOD}){ENDS}",
    # Easter weekend, Founders' Day.
    rf"(?:(?:{_FEAST})(?: (?:day|eve|weekend|week))?|[a-z]+'?s'? (?:day|eve)){ENDS}",
    # EOW, midweek, year end, week 12.
    rf"(?:eo[dwqy]|cob|mid-?(?:week|month|year|{_SEASON})|\w*morrow|(?:quarter|year)[ -]end|(?:week|wk) ?\d\d?){ENDS}",
    rf"(?:(?:{_SEASON})time|fy ?\d+){ENDS}",
    # A weekday or date in the middle of the words.
    rf"(?:on {DAY}|on (?:the )?\d\d?{_TH}?|(?:{MONTH_PATTERN}) {_DATE_PART}){ENDS}",
    # 23.04.26, 20260423, on 4 / 23.
    rf"(?:on )?(?:\d{{1,4}} ?[./-] ?\d\d? ?[./-] ?\d{{1,4}}|20\d\d[01]\d[0-3]\d){ENDS}",
    rf"on (?:\d\d? ?[./ -] ?\d\d?(?: \d{{4}})?\.?|[0-3]\d[0-3]\d){ENDS}",
    # The Monday after the exam, the day I fly, the 2nd week of April.
    rf"(?:the )?(?:{UNIT}|{DAY}s?|eve) (?:after|before|following|preceding|prior to|ahead of|from now)\b",
    rf"(?:on )?the (?:day|eve|night|morning|evening|week|weekend|{DAY}) (?:of|i|we|he|she|they|that|when)\b",
    rf"(?:the )?(?:next|last|following|coming|\d+{_TH}) (?:{UNIT}|half)(?: of\b|{ENDS})",
)
# These are too often something else to be worth a question once a day has been given.
_POSSIBLE = (
    # On Lohri.
    rf"on (?!(?:the|an?|my|our|your|his|her|their|its?|this|that|to|and|for|at|in|with)\b)[a-z][\w'.-]+(?: \S+)?{ENDS}",
    # In 3 sleeps, 10 days out, next tu.
    rf"(?:in|within) (?:\d+|a few|several)(?:[ -]\w+){{0,3}}{ENDS}",
    rf"(?:(?<!it )(?:an?|\d+) {UNIT}(?: \w+)?|(?:every|each|next) (?!door)\w+)$",
    # The 27, the ides of March, 19-6.
    rf"(?:(?:the )?\d\d?{_TH}|the \d\d?|the \w+ of (?:{MONTH_PATTERN})){ENDS}",
    rf"(?<![\d.-]){_DATE_PART}(?:[ ./\\-]{_DATE_PART}){{1,2}}\.?$",
    # After the wedding, when I'm back. Getting home and waking up happen every day.
    r"(?:after|before|during) (?:the|my|our|his|her|their|i|we) (?!(?:get|leave|go) (?:home|up|to bed))\w+",
    r"(?:when|once|as soon as|while(?= (?:in|at|on|i|we)\b)) [\w']+ (?!(?:get |am |are )?(?:home|up)|wake|leave)\w+",
)
_LIKELY_DAY, _POSSIBLE_DAY = (re.compile(rf"\b(?:{'|'.join(kinds)})") for kinds in (_LIKELY, _POSSIBLE))
# "Call Dad April" names a day where "call April" and "pick up May" name a person.
_AFTER_AN_OBJECT = re.compile(
    r"(?<![\w'])(?!(?:to|me|that) )[\w']+ (?!(?:up|with|to|and|aunt|auntie|off|out|back|from|on|all|nice|good) )"
    r"(?!(?:the|an?|my|our|your|his|her|their|for|about|of|some|in|no) )[\w']+ "
    rf"(?P<day>sat|sun|mo|tu|th|fr|sa|su|tomo?|{_SEASON}|[a-z]+ day|(?!holi|birth)[a-z]+day|q[1-4]|{MONTH_PATTERN})"
    rf"{ENDS}"
)
_A_TOPIC = re.compile(
    rf"(?<!reminder ){OWNED} $|\b(?:plan|book|review|prepare|organi[sz]e|discuss|watch|happy|merry) $"
)
_ENDS_IN_A_VERB = re.compile(
    r"\b(?:(?:check|turn|switch|put|try|log|sign|focus|reflect|comment|decide|click|bet|carry|up|in|back|work|get|go)"
    r" on|(?:hand|put|turn|bring|send|fill|plug|stir|mix|take|check|pay) in|look after"
    r"|(?:post|order|watch) on|(?:ask|check|see|confirm|out) when)$"
)
_A_NAME = re.compile(rf"(?:{OWNED}|{NUMBERED}) $")
_NOT_A_DAY = re.compile(
    r"on (?:zoom|teams|slack|skype|discord|line|whatsapp|facetime|facebook|instagram|twitter|youtube|netflix|spotify"
    r"|amazon|ebay|github|linkedin|tv|bbc|channel|page|platform|time|hold|sale|foot|mute|silent|charge|speaker|repeat"
    r"|low|high|top|board|paper|file|video|campus|site|\w+ (?:street|st|road|rd|avenue|lane))\b"
)

# Most are endings: の日 stands for 母の日 and 会議の日 alike. Numerals are digits by now, so 七夕 is 7夕.
_JAPANESE_NAMES = (
    r"の日|(?:誕生|給料|記念|定休|締め?切?|発売|最終|[休祝祭当翌前初後])日|(?<![昼おひ])休み|休暇|連休|(?<!夜)明け",
    r"[上中下初]旬|(?:年度?|期|週|月)(?:末|始め?|初め?|頭|半ば|内)|翌々?[週月年]|第\d週|\d週目",
    r"[来今次](?:年度|期|学期|シーズン|春|夏|秋|冬)|4半期|[上下]期|新学期|新年度?|(?<![一-鿿ァ-ヶ\d])[春夏秋冬]|梅雨",
    r"お盆|正月|3が日|彼岸|節分|7夕|ひな祭り?|[春秋]分|[夏冬]至|15夜|753|大晦日|元[日旦]|大安|満月",
    r"gw|ウ[ィイ]ーク|クリスマス|(?<![ァ-ヶ])イブ|イースター|バレンタイン|ハロウィー?ン|デー",
    r"らい(?:しゅう|げつ|ねん)|こんしゅう|(?<![\d.])\d\d?\.\d\d?|(?<=を)(?:[月火水木金土日]|\d{3,4})",
)
_JAPANESE_DAY = re.compile(
    rf"(?:{'|'.join(_JAPANESE_NAMES)})(?:の?(?:[前後中頃間朝夜]|あと|ごろ|最初|最後))?"
    r"(?:[には、, ]|が[来き終明]|(?P<last>$))"
)
# 卒業式の後で, 旅行から帰ったら, 27に. Meals, baths and work end every day.
_POSSIBLE_JAPANESE_DAY = re.compile(
    r"(?<![食飯呂んチ事校社])(?:の(?:後|あと)[でに]|から[帰戻]ったら|が(?:終わ|始ま)ったら)|(?<![\d:a-z])\d\d?に"
)


def unknown_day(text: str, start: int, end: int, *, has_day: bool, before_time: bool) -> Span | None:
    """A stretch of the person's words that may say on which day the reminder is wanted."""
    if not text[start:end].isascii():
        for found in _JAPANESE_DAY.finditer(text, start, end):
            # 「10時にお盆って言って」 has お盆 as its message, but 「お盆10時に」 has it as the day.
            if found["last"] is None or before_time:
                return _start_of_word(text, start, found.start()), found.end()
    for found in overlapping(_LIKELY_DAY, text, start, end):
        if not _A_TOPIC.search(text, 0, found.start()):
            return found.span()
    return None if has_day else _possible_day(text, start, end)


def overlapping(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    while found := pattern.search(text, start, end):
        yield found
        start = found.start() + 1


def _possible_day(text: str, start: int, end: int) -> Span | None:
    if event := _POSSIBLE_JAPANESE_DAY.search(text, start, end):
        return _start_of_word(text, start, event.start()), event.end()
    for found in overlapping(_POSSIBLE_DAY, text, start, end):
        first_word_ends = found.start() + len(found[0].partition(" ")[0])
        in_a_verb = _ENDS_IN_A_VERB.search(text, start, first_word_ends)
        if not (in_a_verb or _A_NAME.search(text, 0, found.start()) or _NOT_A_DAY.match(found[0])):
            return found.span()
    return late.span("day") if (late := _AFTER_AN_OBJECT.search(text, start, end)) else None


def _start_of_word(text: str, start: int, position: int) -> int:
    """Where the Japanese word starts whose ending was matched: 母 of 母の日."""
    return start + len(re.sub("[一-鿿ァ-ヶー]+$", "", text[start:position]))
