"""Japanese phrases of time. Numerals are digits by now, and the longest phrase that fits is the one read."""

import re

from kodama.when.dates import ERAS
from kodama.when.grammar.fields import Part
from kodama.when.grammar.phrases import (
    WEEKEND,
    Match,
    N,
    Role,
    Values,
    clock,
    days_between,
    every,
    lasting,
    later,
    numbers,
    phrase,
    shift,
)
from kodama.when.recurrence import LAST, WORKWEEK

_PARTS: dict[str, Part] = {
    **dict.fromkeys(("午前中", "午前", "ごぜん", "am"), "am"),
    **dict.fromkeys(("午後", "ごご", "pm"), "pm"),
    **dict.fromkeys(("早朝", "明け方", "未明", "朝方", "朝", "あさ"), "morning"),
    **dict.fromkeys(("お昼", "昼間", "昼過ぎ", "昼", "おひる", "ひる"), "midday"),
    **dict.fromkeys(("夕方", "ゆうがた", "夕"), "evening"),
    **dict.fromkeys(("深夜", "真夜中", "夜中"), "late"),
    **dict.fromkeys(("夜", "晩", "よる"), "night"),
}
_DAYS_AHEAD = {
    **dict.fromkeys(("一昨日", "1昨日", "おととい"), -2),
    **dict.fromkeys(("昨日", "きのう", "昨夜", "昨晩"), -1),
    **dict.fromkeys(("今日", "きょう", "本日"), 0),
    **dict.fromkeys(("明日", "あした", "あす"), 1),
    **dict.fromkeys(("明後日", "あさって"), 2),
    **dict.fromkeys(("明々後日", "明明後日", "しあさって"), 3),
}
_AHEAD = {"先々": -2, "先": -1, "去": -1, "昨": -1, "今": 0, "来": 1, "再来": 2, "さ来": 2}
_ERAS = ERAS | {"r": ERAS["令和"]}
_UNITS = {"年": "year", "月": "month", "週": "week", "日": "day", "時": "hour", "分": "minute", "秒": "second"}

_PART = "|".join(_PARTS)
_NEAR = "|".join(_AHEAD)
_DAY = "[月火水木金土日]"
# The 日 of 土曜日曜 is Sunday's. Possessive, or a long list could be split in exponentially many ways.
_YOUBI = "曜(?:日(?!曜))?+"
_NAMED_DAY = rf"{_DAY}(?:{_YOUBI}|よう[びひ]?)"
_DAY_LIST = rf"{_DAY}(?:{_YOUBI})?+(?:[・、,と/]?{_DAY}(?:{_YOUBI})?+)*"
_DAY_RANGE = rf"({_DAY})(?:{_YOUBI})?+ ?(?:から|[~\-ー]) ?({_DAY})(?:{_YOUBI})?+(?:まで)?"
# A lone 月 or 水 is a weekday only where no word can be starting: not in 月謝 or 水やり.
_ALONE = rf"(?=[のはにと\d ,、()]|毎|{_PART}|$)"
_MONTHS = "[ヶヵかカケ箇]月"
_AMOUNT = rf"(?:{N}(?:\.\d\d?)? ?(?:年間?|{_MONTHS}間?|週間?|日間?|時間|分間?|秒間?)半?|半(?:年|月|日|時間)|ひと月)"
_LENGTH = rf"((?:{_AMOUNT}と?){{0,3}}{_AMOUNT})"
_ABOUT = "(?:くらい|ぐらい|ほど|程度?)?"
_THEN_A_TIME = rf"の(?:{_PART})?\d\d?[時:]"
_HOLIDAYS = "(?:祝祭?日|祭日|祝)"
_EXCEPT = "(?:以外|[をは]?(?:除|のぞ)(?:く|いて|いた|き|外)|は?(?:なし|無し|抜き|休み|スキップ))で?"


def _weekdays(text: str) -> tuple[int, ...]:
    return tuple("月火水木金土日".index(name) for name in re.findall(_DAY, re.sub(f"{_YOUBI}|祝.*", "", text)))


def _amounts(text: str) -> list[tuple[float, str]]:
    found = re.findall(r"([\d.]+|半|ひと) ?[ヶヵかカケ箇]?([年月週日時分秒])間?(半(?![年月日]))?", text)
    return [
        (float({"半": "0.5", "ひと": "1"}.get(amount, amount)) + 0.5 * bool(half), _UNITS[unit])
        for amount, unit, half in found
    ]


def _clock(match: Match) -> Values:
    part, hour, minute = _PARTS.get(match[1], ""), match[2], match[4] or match[5] or (30 if match[3] else 0)
    if match[1] == "午前" and int(hour) == 12:
        return {"question": "which_twelve"}
    return clock(hour, minute, part, exact=not part and (hour.startswith("0") or bool(match[5])))


PHRASES = (
    phrase(
        rf"(?:({_PART})の? ?)?(\d\d?) ?"
        r"(?:(?:時(?!間)|じ)(?:(半|はん)|(\d\d?)(?:分(?!前)|ふん|ぷん|(?![\d分秒])))?(?:[0-5]?\d秒)?|:(\d\d)(?::[0-5]\d)?)",
        _clock,
    ),
    phrase("正午", lambda _: clock(12, exact=True)),
    phrase(rf"({_PART})(?!ご[はぁ]ん|ご飯|[食飯寝勤礼会練活刊])", lambda m: {"part": _PARTS[m[1]]}, Role.WEAK),
    phrase("今頃|今ごろ|いまごろ|(?:この|同じ|今の)時[間刻]", role=Role.WEAK, same_time=True),
    # Days.
    phrase("|".join(sorted(_DAYS_AHEAD, key=len, reverse=True)), lambda m: {"days_ahead": _DAYS_AHEAD[m[0]]}),
    phrase("今夜|今晩|こんや|こんばん(?![はわ])", days_ahead=0, part="night"),
    phrase("今朝|けさ", days_ahead=0, part="morning"),
    phrase("明朝|翌朝", days_ahead=1, part="morning"),
    phrase("明晩", days_ahead=1, part="night"),
    phrase(rf"({_NEAR})週", lambda m: {"weeks_ahead": _AHEAD[m[1]]}),
    phrase(rf"({_NEAR})週末", lambda m: {"weeks_ahead": _AHEAD[m[1]]}, weekend=True),
    phrase("週末", weekend=True),
    phrase("(再来|来)?週明け", lambda m: {"weeks_ahead": _AHEAD[m[1] or "来"]}, weekdays=(0,)),
    phrase(rf"({_NEAR})月(?!曜)", lambda m: {"months_ahead": _AHEAD[m[1]]}),
    phrase(rf"({_NEAR})年", lambda m: {"years_ahead": _AHEAD[m[1]]}),
    phrase("(来|再来)年の(?:今日|きょう)", lambda m: {"later_months": 12 * _AHEAD[m[1]]}),
    phrase("(来|再来)月の(?:今日|きょう)", lambda m: {"later_months": _AHEAD[m[1]]}),
    phrase("(来|再来)週の(?:今日|きょう)", lambda m: {"later_days": 7 * _AHEAD[m[1]]}),
    phrase(r"(\d{4})年", lambda m: {"year": int(m[1])}),
    phrase(r"(令和|平成|昭和|r)(\d\d?|元)年", lambda m: {"year": _ERAS[m[1]] + int(m[2].replace("元", "1"))}),
    phrase(r"(\d\d?) ?月(?!曜)", lambda m: {"months": (int(m[1]),)}),
    phrase(r"\d\d?(?:[・、,と]\d\d?)* ?日(?!曜)", lambda m: {"days": numbers(m[0])}),
    phrase("ついたち|月初め?|月はじめ", days=(1,)),
    phrase("初日|初め", role=Role.WEAK, days=(1,)),
    phrase("月末日?|末日", days=(LAST,)),
    phrase("末|最終日|最後の日(?!曜)", role=Role.WEAK, days=(LAST,)),
    phrase("(?:月末の?)?(?:最終|最後の)(?:営業日|平日)", workday=LAST),
    phrase("(?:月初の?)?(?:第1|最初の)(?:営業日|平日)", workday=1),
    phrase(r"第(?!1[^\d])\d\d?(?:営業日|平日)", question="which_day"),
    phrase("元日|元旦", role=Role.WEAK, months=(1,), days=(1,)),
    phrase("大晦日|大みそか", role=Role.WEAK, months=(12,), days=(31,)),
    phrase("年末(?=まで)|年内", months=(12,), days=(31,)),
    phrase("クリスマス(イ[ブヴ])?", lambda m: {"days": (24 if m[1] else 25,)}, Role.WEAK, months=(12,)),
    phrase(rf"バレンタイン(?:デー)?(?={_THEN_A_TIME})", role=Role.WEAK, months=(2,), days=(14,)),
    phrase(rf"ハロウィー?ン(?={_THEN_A_TIME})", role=Role.WEAK, months=(10,), days=(31,)),
    # Weekdays.
    phrase(_NAMED_DAY, lambda m: {"weekdays": _weekdays(m[0][0])}),
    phrase(
        rf"(?={_DAY}[・、,と/]?{_DAY}){_DAY_LIST}(?:{_ALONE}|(?<=曜)|(?<=曜日))",
        lambda m: {"weekdays": _weekdays(m[0])},
    ),
    phrase(
        rf"(?<![一-鿿])(?<![ぁ-ん]){_DAY}(?=\))|(?:(?<=[週\d])|(?<=週の)){_DAY}{_ALONE}",
        lambda m: {"weekdays": _weekdays(m[0])},
    ),
    phrase(_DAY_RANGE, lambda m: {"weekdays": days_between(*_weekdays(m[1] + m[2]))}),
    phrase(
        rf"(週末|{_DAY_LIST})[・、,と]?{_HOLIDAYS}(?![いうわっ])",
        lambda m: {"weekdays": WEEKEND if m[1] == "週末" else _weekdays(m[1])},
        or_holidays=True,
    ),
    phrase("平日", weekdays=WORKWEEK, each=True),
    phrase("営業日", weekdays=WORKWEEK, each=True, skip_holidays=True),
    phrase(rf"(?:今度|次|つぎ|こんど)の?(?={_NAMED_DAY}|週末|土日|第\d|\d\d?日)", which="coming"),
    phrase(rf"この(?={_NAMED_DAY}|週末|土日)", which="this"),
    phrase(r"第\d(?:[・、,と/]?第\d|[・、,と/]\d)*(?![\d週])", lambda m: {"nths": numbers(m[0])}, Role.WEAK),
    phrase(rf"(?:最終|最後の)(?={_NAMED_DAY})", nths=(LAST,)),
    phrase(rf"最初の(?={_NAMED_DAY})", nths=(1,)),
    # Lengths of time. Of two phrases that are equally long, the first is read.
    phrase(rf"(?<=[曜日末]の)({N}(?:日|週間))(?:後|あと)", lambda m: shift(_amounts(m[1]), 1)),
    phrase(rf"({N})日後(?=の?{_NAMED_DAY})", lambda m: {"days_ahead": int(m[1])}),
    phrase(
        rf"(?:あと|後)? ?{_LENGTH}{_ABOUT}の?(?:後|ご(?![とろ])|あと|先|したら|[経た]ったら)(?:の今日)?",
        lambda m: later(_amounts(m[1])),
    ),
    phrase(rf"(?:あと|後) ?{_LENGTH}{_ABOUT}で?", lambda m: later(_amounts(m[1]))),
    phrase(rf"{_LENGTH}(?:前|まえ)", lambda m: shift(_amounts(m[1]), -1)),
    phrase("(?<=の)(?:翌日|次の日)", shift_days=1),
    phrase(rf"({N})営業日(?:後|あと|先)|あと({N})営業日で?", lambda m: {"workdays_ahead": int(m[1] or m[2])}),
    phrase("(?:翌|次の|つぎの|今度の)(?:営業日|平日)", workdays_ahead=1),
    phrase("翌々営業日", workdays_ahead=2),
    phrase("前日|前の日", shift_days=-1),
    phrase("前夜|前の晩", shift_days=-1, part="night"),
    # Repeats.
    phrase("毎日|まいにち", every="day"),
    phrase(r"(?:1|毎)日に?(\d)回", lambda m: {"times_a_day": int(m[1])}, every="day"),
    phrase("毎(朝|昼|夕方?|晩|夜)", lambda m: {"part": _PARTS[m[1]]}, every="day"),
    phrase("毎週|まいしゅう|週1回?で?", every="week"),
    phrase("毎週末|週末(?:ごと|毎)", weekdays=WEEKEND, every="week"),
    phrase("毎月(?!曜)|まいつき|月1回で?", every="month"),
    phrase("毎年|まいとし", every="year"),
    phrase("毎|ごと", role=Role.WEAK, each=True),
    phrase("隔([日週月年])で?", lambda m: {"every": _UNITS[m[1]]}, interval=2),
    phrase("毎時間", every="minute", interval=60),
    phrase(
        r"毎(?:正時|時(?:(\d\d?)分)?)",
        lambda m: {"start": {"clocks": [{"hour": 0, "minute": int(m[1] or 0)}]}},
        every="minute",
        interval=60,
    ),
    phrase(rf"{_LENGTH}(?:ごと|毎(?![日朝晩週月年])|に1[回度]|間隔で?)", lambda m: every(_amounts(m[1]))),
    phrase(rf"{_LENGTH}(?:おき|置き)", lambda m: every(_amounts(m[1]), between=True)),
    phrase(rf"{_HOLIDAYS}{_EXCEPT}", skip_holidays=True),
    phrase(rf"{_HOLIDAYS}(?:も|[をも]?含[むめ]て?)", skip_holidays=False),
    phrase(
        rf"(週末|{_DAY_LIST})([・、,と]?{_HOLIDAYS})?{_EXCEPT}",
        lambda m: (
            {"not_weekdays": WEEKEND if m[1] == "週末" else _weekdays(m[1])} | ({"skip_holidays": True} if m[2] else {})
        ),
    ),
    phrase(rf"({N}(?:日間|週間|{_MONTHS}間?|年間)|半年間)(?:だけ)?", lambda m: lasting(_amounts(m[1])), Role.WEAK),
    phrase(r"(?:全|計|合計)?(\d{1,3})回(?:だけ|まで)?", lambda m: {"count": int(m[1])}, Role.WEAK),
    phrase("まで(?!に)|いっぱい", role=Role.BOUND_BEFORE, bound="until"),
    phrase("から|以降", role=Role.BOUND_BEFORE, bound="start"),
    # The rest.
    phrase(
        "そのうち|いつか|あとで|後で|のちほど|後ほど|近いうち|近々|今度|しばらく(?:したら|後)|[数何][分日]後|数時間後|[上中下]旬",
        role=Role.UNSURE,
        question="vague",
    ),
    phrase("にな(?:ったら|れば)|が[来き]たら|の(?:自分|私)[にへ]|に(?:は(?![ぁ-ん]))?", role=Role.CLOSE),
    phrase("と|および|及び", role=Role.AND),
    phrase(
        "のみ|の|は|頃|ごろ|くらい|ぐらい|ちょうど|丁度|ぴったり|きっかり|ジャスト|今から|いまから|これから|ただし|だけ|約",
        role=Role.FILLER,
    ),
)
