"""Everyday Japanese words that one person writes in several ways."""

import re

_WAYS = """
母:お母さん,おかあさん,母さん,母親,ママ,おかん,おふくろ 父:お父さん,おとうさん,父さん,父親,パパ,おとん,親父
祖母:おばあちゃん,ばあちゃん,おばあさん,お婆ちゃん 祖父:おじいちゃん,じいちゃん,おじいさん,お爺ちゃん
兄:お兄ちゃん,お兄さん,兄貴 姉:お姉ちゃん,お姉さん 夫:旦那,ダンナ 妻:奥さん,嫁さん
子供:子ども,こども 友達:友だち,ともだち,友人 猫:ネコ,ねこ 犬:イヌ,いぬ,ワンコ,わんちゃん 鳥:トリ 熊:クマ 桜:サクラ
ご飯:ごはん,御飯 寿司:スシ,鮨 ソバ:蕎麦 卵:たまご,タマゴ,玉子 イチゴ:苺 リンゴ:林檎 ウナギ:鰻
コーヒー:珈琲 タバコ:煙草 メガネ:眼鏡 カバン:鞄 椅子:イス 鍵:カギ 漫画:マンガ,まんが
膝:ひざ,ヒザ 肘:ひじ,ヒジ 喉:ノド お腹:おなか 怪我:ケガ 風邪:カゼ 喧嘩:ケンカ,けんか 癌:ガン
携帯:スマホ,スマートフォン,ケータイ バイト:アルバイト 自転車:チャリ 車:クルマ 誕生日:バースデー
嬉し:うれし 寂し:さびし,さみし,淋し 悔し:くやし 美味し:おいし 綺麗:きれい,キレイ 頑張:がんば
"""

_USUAL = {way: usual for usual, ways in (item.split(":") for item in _WAYS.split()) for way in ways.split(",")}
_ANY = "|".join(sorted(_USUAL, key=len, reverse=True))
# ママ is not a word in ママチャリ, nor ねこ in 「だねこれ」.
_WAY = re.compile(f"(?!(?<=[ァ-ヺー])[ァ-ヺ])(?!ねこ[れこっんう])(?:{_ANY})(?!(?<=[ァ-ヺー])[ァ-ヺー])")


def usual(text: str) -> str:
    return text if text.isascii() else _WAY.sub(lambda match: _USUAL[match[0]], text)
