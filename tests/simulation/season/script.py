"""Who is there, and what they will say when. All of it is drawn from the seed before anything runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count, cycle
from random import Random
from zoneinfo import ZoneInfo

from .record import Event, Group, Person

TOKYO = ZoneInfo("Asia/Tokyo")
START = datetime(2026, 9, 21, tzinfo=TOKYO)  # The clocks change in London and New York before the 90 days are over.
TRIO = "lenora nimbo gonroku"
CHATS = (
    Person("Aki", "line", "ja", "first", question_at=21),
    Person("Ben", "line", "en", "talk", cast=TRIO),
    Person("Chie", "line", "ja", "first", cast="journal", quiet=(21, 9)),
    Person("Dan", "line", "en", "off", question_at=20),
    Person("Eve", "discord", "en", "first", timezone="America/New_York", quiet=(19, 8), cap=1, morning_at=8),
    Person("Fumi", "discord", "ja", "first", cast=TRIO, cap=2, question_at=22),
    Person("Gus", "discord", "en", "talk", cast="journal", timezone="Europe/London", question_at=21),
    Person("Hana", "discord", "ja", "first", cast="echo", cap=0),
    Group("Family", "line", "ja"),
    Group("Club", "discord", "en"),
)
_THINGS = {
    "en": "interview exam recital marathon checkup audition wedding presentation match surgery hike concert",
    "ja": "面接 試験 発表会 マラソン 健診 オーディション 結婚式 プレゼン 試合 手術 登山 ライブ",
}
_WEEKDAYS = {"en": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday", "ja": "月 火 水 木 金 土 日"}
_LINES = {
    "tell": {"en": "I have the {what} {when}", "ja": "{when}、{what}がある"},
    "tell after today": {"en": "I heard today that the {what} is {when}", "ja": "今日聞いたけど、{when}に{what}がある"},
    "tell again": {"en": "Still nervous about the {what}", "ja": "{what}、やっぱり緊張する"},
    "outcome": {"en": "The {what} went well today", "ja": "今日の{what}、うまくいったよ"},
    "call off": {"en": "The {what} is cancelled", "ja": "{what}は中止になった"},
    "talk": {"en": "The soup is tasty", "ja": "スープがおいしい"},
    "interest": {"en": "There's a huge rainbow over the station", "ja": "駅の上にすごい虹が出てる"},
    "question": {"en": "Does anyone know how long boiled eggs keep?", "ja": "ゆで卵って冷蔵庫で何日もつんだっけ？"},
    "welcome": {"en": "Nimbo, tell us more", "ja": "ニンボ、もっと教えて"},
    "ignore": {"en": "I'll bring the sandwiches", "ja": "サンドイッチを持っていくね"},
}


@dataclass(frozen=True)
class Act:
    time: datetime
    chat: Person | Group
    kind: str
    text: str = ""
    event: Event | None = None


def script(chats: list[Person | Group], days: int, seed: int) -> list[Act]:
    acts, words = [], (f"zq0{number}z" for number in count(1))
    for chat in chats:
        random = Random(f"{seed} {chat.name}")
        acts += _alone(chat, days, random, words) if isinstance(chat, Person) else _together(chat, days, random)
    return sorted((act for act in acts if act.time < START + timedelta(days + 1)), key=lambda act: act.time)


def _alone(person: Person, days: int, random: Random, words: Iterator[str]) -> Iterator[Act]:
    things, silent_until = cycle(_THINGS[person.language].split()), 0
    for day in range(days):
        midnight = START.replace(tzinfo=person.zone) + timedelta(day)
        if day < silent_until:
            continue
        if day > 6 and random.random() < 0.04:
            silent_until = day + random.randint(4, 12)
        if day % 30 in (17, 19) and person.how != "off":
            kind, how = ("off", "off") if day % 30 == 17 else ("on", person.how)
            yield Act(midnight + timedelta(hours=12), person, kind, f"/followups {how}")
        for _ in range(random.choice((0, 1, 1, 2))):
            yield _saying(midnight + timedelta(hours=random.uniform(6, 24)), person, "talk")
        if random.random() < 0.6:
            told, word = midnight + timedelta(hours=random.uniform(7, 16)), next(words)
            what = f"{word}{'の' if person.language == 'ja' else ' '}{next(things)}"
            yield from _fate(Event(person, word, what, *_occasion(told, person.language, random)), told, random)


def _occasion(told: datetime, language: str, random: Random) -> tuple[str, str, datetime]:
    """Its time in words, a part of them that means something earlier, and its end."""
    ahead, hour = random.randint(2, 5), random.randint(5, 9)
    weekday = _WEEKDAYS[language].split()[(told.weekday() + ahead) % 7]
    english, japanese, days, ends = random.choice(
        (
            (("tomorrow at 10am", "today"), ("明日の10時", "今日"), 1, 12),
            ((f"tomorrow at {hour}pm", f"{hour}pm"), (f"明日の{hour + 12}時", f"{hour + 12}時"), 1, hour + 14),
            (("tomorrow at 7", "at 7"), ("明日の7時", "7時"), 1, 21),
            (("tomorrow evening", "tomorrow"), ("明日の夜", "明日"), 1, 22),
            (("tonight", "today"), ("今夜", "今日"), 0, 22),
            ((f"on {weekday}", "today"), (f"{weekday}曜日", "今日"), ahead, 18),
            ((f"on {weekday} at 8pm", weekday), (f"{weekday}曜日の20時", f"{weekday}曜日"), ahead, 22),
        )
    )
    midnight = told.replace(hour=0, minute=0, second=0, microsecond=0)
    return *(japanese if language == "ja" else english), midnight + timedelta(days, hours=ends)


def _fate(event: Event, told: datetime, random: Random) -> Iterator[Act]:
    person, notice = event.person, event.ends - timedelta(hours=3) - told
    before = told + notice * random.uniform(0.1, 0.9)
    yield _saying(told, person, "tell", event, line=random.choice(("tell", "tell", "tell after today")))
    fate = random.choice(("outcome", "outcome", "call off", "forget", "unsend", "tell again", *["nothing"] * 6))
    if fate == "outcome":
        yield _saying(event.ends + timedelta(hours=random.choice((0.1, 0.5, 15))), person, fate, event)
    elif fate in ("forget", "unsend"):
        time = random.choice((before, before, event.ends + timedelta(hours=20)))
        yield Act(time, person, fate if person.channel == "line" else "forget", event=event)
    elif fate != "nothing":
        yield _saying(before, person, fate, event)


def _together(group: Group, days: int, random: Random) -> Iterator[Act]:
    """Three days of welcome and then nine of none, by turns. Joining in is off for two days a month."""
    for day in range(days):
        midnight, is_welcoming = START + timedelta(day), day % 12 < 3
        if day % 30 in (25, 27):
            switch = "off" if day % 30 == 25 else "on"
            yield Act(midnight + timedelta(hours=8), group, switch, f"/join {switch}")
        for hour in sorted(random.sample((9, 9.7, 11, 13, 13.7, 16, 19, 19.7, 21), 7 if is_welcoming else 2)):
            time = midnight + timedelta(hours=hour)
            yield Act(time - timedelta(minutes=1), group, "listen", "/listen on")
            yield _saying(time, group, kind := random.choice(("interest", "interest", "question")))
            time += timedelta(minutes=6 if kind == "question" else 2)
            yield _saying(time, group, "welcome" if is_welcoming else "ignore")
            yield Act(time + timedelta(minutes=2), group, "listen", "/listen off")


def _saying(time: datetime, chat: Person | Group, kind: str, event: Event | None = None, line: str = "") -> Act:
    text = _LINES[line or kind][chat.language].format(what=event and event.what, when=event and event.when)
    return Act(time, chat, kind, text, event)
