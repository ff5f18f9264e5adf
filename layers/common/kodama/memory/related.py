"""Words that tell of a part of life without naming it. They stand in for search keys until a model has drawn those."""

from functools import cache

from kodama.memory.terms import Word, words

# What is asked about, and what an entry on it may say instead. 「どこに住んでる？」 is answered by 「引っ越した」.
_TELLS_OF = {
    "住 自宅": "引越 転居 新居 入居",
    "引越": "転居 新居 入居",
    "仕事 働 勤 職場": "転職 入社 退職 就職 異動",
    "転職 退職": "辞 退職 転職 入社 内定 面接",
    "結婚": "婚約 プロポーズ 入籍 挙式",
    "体調 健康 病気": "病院 診断 入院 手術 風邪",
    "旅行": "旅館 観光 温泉",
    "運動": "ジム ランニング ジョギング ヨガ 水泳",
    "ペット": "犬 猫",
    "体重": "キロ kg 痩 太",
    "恋人 彼女 彼氏": "付き合 デート 告白 結婚 婚約 プロポーズ",
    "立場 役職": "昇進 昇格 辞令 異動",
    "家族": "父 母 兄 姉 弟 妹 夫 妻 息子 娘",
    "子供": "息子 娘",
    "泳 水泳": "プール 泳",
    "live home": "moved apartment",
    "job career": "hired quit resigned promoted interview",
    "married marriage": "wedding engaged proposed husband wife",
    "health illness": "doctor hospital diagnosed surgery injury",
    "travel trip vacation holiday": "travel trip vacation visited",
    "exercise sport workout": "gym run yoga workout swim cycling tennis football soccer golf boxing ski surf weights",
    "hobby activity pastime interest": "hike camp swim paint pottery cook bake garden class concert game fishing dance",
    "outdoor": "hike camp picnic park beach surf kayak climb fishing",
    "family relative": "mother father sister brother husband wife son daughter child aunt uncle cousin grandmother",
    "child": "son daughter baby",
    "relationship partner": "single married boyfriend girlfriend husband wife dating breakup divorce",
    "place city country location": "trip visited travel abroad",
    "food meal dish": "cook bake recipe dinner lunch breakfast",
    "book author": "read novel",
    "music instrument": "guitar piano violin drums song band concert",
    "injury injured": "hurt sprained injury injured",
    "pet": "dog cat puppy kitten",
}


def related_to(word: Word) -> list[Word]:
    return _table().get(word, [])


@cache
def _table() -> dict[Word, list[Word]]:
    return {asked: [it for it in words(told) if it != asked] for key, told in _TELLS_OF.items() for asked in words(key)}
