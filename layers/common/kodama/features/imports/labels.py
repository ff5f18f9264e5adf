"""Telling a speaker's name from the labels that a diary puts before a colon, such as "Mood: good"."""

import re
from functools import lru_cache

_WORDS = """
date day time title subject tag category type status location place created updated modified edited source link url
mood feeling emotion energy focus stress anxiety sleep slept wake woke bed bedtime weight step exercise workout gym run
walk health symptom med medication pain water coffee weather temperature temp high low breakfast lunch dinner snack
meal food ate morning noon afternoon evening night today tomorrow yesterday monday tuesday wednesday thursday friday
saturday sunday work job meeting call home office school study project task todo done doing goal plan priority habit
note memo idea thought dream gratitude grateful thankful highlight lowlight win lesson learned reflection summary review
reading read book watched movie music song listening quote prompt question answer q rating score spent money update
reminder activity event good bad best worst pro con ps start end family kid sunny cloudy rain rainy snow entry journal
diary log photo starred affirmation intention challenge keep problem try http https
stimmung wetter schlaf humeur météo sommeil ánimo clima sueño humor 날씨 기분 수면 อารมณ์ อากาศ
"""
_ENGLISH = frozenset(_WORDS.split())
_JAPANESE_OR_CHINESE = re.compile(
    "日付|日時|時間|時刻|タイトル|タグ|場所|天気|天氣|天气|気温|気分|心情|体調|体重|体温|血圧|睡眠|起床|就寝|歩数|運動|散歩|食事|[朝昼夕夜間]食"
    "|[早午晚]餐|ごはん|ご飯|午前|午後|今日|明日|昨日|仕事|工作|会議|勉強|読書|映画|音楽|予定|目標|反省|感謝|感想|学び|気づき|出来事"
    "|メモ|ひとこと|一言|日記|記録|出費|支出|家事|育児|自宅|会社|学校|質問|回答|こと$|^(?:朝|昼|夕方?|夜|夢|薬|本|晴れ?|[曇雨雪]り?|くもり)$"
)


def is_a_label(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.casefold())
    # "Ken Work" is how a contact may be saved, so in a short text only the first word counts.
    known = [word for word in words if word in _ENGLISH or word.removesuffix("s") in _ENGLISH]
    is_english = bool(known) and (known[0] == words[0] or len(words) > 2)
    return is_english or bool(_JAPANESE_OR_CHINESE.search(text))


@lru_cache(maxsize=1024)
def may_be_a_name(text: str) -> bool:
    if re.fullmatch(r"\+?[\d ()-]{7,20}", text):
        return True
    is_short = 0 < len(text) <= 40 and len(text.split()) <= 4
    is_prose = re.search(r"[。、]|[!?] \w|\w{4}\. \w|^I |^[\d\s.:/-]*$", text)
    return is_short and not is_prose and not is_a_label(text)
