"""What LINE writes in each language: its headers, its weekdays, and its words for what isn't text."""

import re

from kodama.features.imports.dates import Open, When
from kodama.features.imports.stamps import read_day

# Each list starts on Monday. Japanese and English dates are read as in any other file.
_WEEKDAYS = {
    f"{before}{name}{after}": number
    for names, befores, afters in (
        ("一 二 三 四 五 六 日", ("", "週", "周", "星期"), ("",)),
        ("จันทร์ อังคาร พุธ พฤหัสบดี ศุกร์ เสาร์ อาทิตย์", ("", "วัน"), ("", "ที่")),
        ("จ อ พ พฤ ศ ส อา", ("",), ("", ".")),
        ("월 화 수 목 금 토 일", ("",), ("", "요일")),
        ("Senin Selasa Rabu Kamis Jumat Sabtu Minggu", ("",), ("",)),
        ("lunes martes miércoles jueves viernes sábado domingo", ("",), ("",)),
        ("segunda terça quarta quinta sexta sábado domingo", ("",), ("", "-feira")),
        ("lundi mardi mercredi jeudi vendredi samedi dimanche", ("",), ("",)),
        ("lunedì martedì mercoledì giovedì venerdì sabato domenica", ("",), ("",)),
        ("Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag", ("",), ("",)),
        ("понедельник вторник среда четверг пятница суббота воскресенье", ("",), ("",)),
        ("Pazartesi Salı Çarşamba Perşembe Cuma Cumartesi Pazar", ("",), ("",)),
    )
    for number, name in enumerate(names.split())
    for before in befores
    for after in afters
} | {"พฤหัส": 3, "วันพฤหัส": 3, "星期天": 6}
_WEEKDAY = "|".join(map(re.escape, sorted(_WEEKDAYS, key=len, reverse=True)))
_NUMBERS = r"\d{1,4}[/.]\d\d?[/.]\d{1,4}"
_ERA = r"(?: ?(?:BE|พ\.ศ\.|ค\.ศ\.))?"
_ENGLISH = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

OTHER_HEADER = re.compile(r"\s*\[LINE\] ?(?:.{1,200}的聊天[記记紀][錄录]|ประวัติ|.{1,200}대화)")
OTHER_PC_DATE = rf"\d{{4}}\.\d\d?\.\d\d? (?:{_WEEKDAY})"
OTHER_DATE = re.compile(
    rf"(?:{_WEEKDAY}),? ?{_NUMBERS}{_ERA}|{_NUMBERS}{_ERA},? ?[(（]?(?:{_WEEKDAY})[)）]?"
    rf"|[A-Z][a-z]{{2}}, {_NUMBERS} BE"  # An English phone in Thailand.
)

_NO_WORDS = re.compile(
    r"☎.*|\[(位置情報|ノート|アルバム|Location|Notes?|Albums?|位置(訊息|資訊)?|[記记]事本|相[簿册]|ตำแหน่ง(ที่ตั้ง)?|โน้ต|อัลบั้ม)\].*"
    r"|\[(貼圖|贴图|照片|圖片|影片|视频|檔案|文件|語音訊息|语音信息|聯絡資訊|禮物|投票"
    r"|สติ๊?กเกอร์|รูป(ภาพ)?|วิดีโอ|ไฟล์|ข้อความเสียง|รายชื่อ(ผู้)?ติดต่อ|ข้อมูลติดต่อ|ของขวัญ)\]",
    re.DOTALL,
)
_PC_PLACEHOLDER = re.compile(
    "Photos|Stickers|Videos|Audio|画像|写真|スタンプ|動画|ボイスメッセージ"
    "|貼圖|圖片|照片|影片|語音訊息|สติ๊?กเกอร์|รูป(ภาพ)?|วิดีโอ|ข้อความเสียง"
)
_UNSENT = re.compile(
    r"(.{0,60}が)?(メッセージの)?送信を取り消しました。?|(.{1,60} )?unsent a message\.?|Message unsent\."
    r"|.{0,60}已收回訊息。?|(.{1,60} |คุณ)?ยกเลิกข้อความ(แล้ว)?"
)
_PC_NOTICE = re.compile(
    r"\S{1,40}( \S{1,20})?がグループ(に参加|を退会)しました。?|\S{1,40}が(参加|退会|退出)しました。?"
    r"|\S{1,40}( [A-Z]\S{0,20})?(?<! I) (joined|left) the (group|chat)\."
    r"|\S{1,40}( \S{1,20})?(?<!我)(已(加入|退出|離開)群組|(加入|離開)聊天)。?"
    r"|.{1,60}已(新增|邀請).{1,200}(至|加入)群組。?"
    r"|\S{1,40}( [A-Z]\S{0,20})? ?(เข้าร่วม|ออกจาก)(กลุ่ม|แชท)(แล้ว)?"
)
# The patterns above are slow to fail, so a word that each needs is looked for first.
_MAY_BE_UNSENT = re.compile("取り消し|unsent|收回|ยกเลิก")
_MAY_BE_A_NOTICE = re.compile(r"しました|the (?:group|chat)\.|群組|聊天|กลุ่ม|แชท")


def read_other_date(line: str) -> When | None:
    """The weekday may settle the order of day and month. In Thai the day always comes first."""
    numbers = re.search(_NUMBERS, line)
    day = read_day(numbers[0]) if numbers else None
    if not isinstance(day, Open):
        return day
    if re.search("[ก-๛]", line) and "dmy" in day.readings:
        return day.readings["dmy"]
    name = re.search(_WEEKDAY, line)
    weekday = _WEEKDAYS[name[0]] if name else _ENGLISH.index(line[:3]) if line[:3] in _ENGLISH else None
    fitting = {order: it for order, it in day.readings.items() if it.weekday() == weekday}
    return Open(day.written, fitting or day.readings)


def is_pc_notice(text: str) -> bool:
    return bool(_MAY_BE_A_NOTICE.search(text) and _PC_NOTICE.fullmatch(text))


def is_unsent(text: str) -> bool:
    return bool(_MAY_BE_UNSENT.search(text) and _UNSENT.fullmatch(text))


def words(text: str, on_pc: bool) -> str:
    """Nothing for a sticker, a call or the like."""
    return "" if _NO_WORDS.fullmatch(text) or is_unsent(text) or (on_pc and _PC_PLACEHOLDER.fullmatch(text)) else text
