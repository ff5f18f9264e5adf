"""Quick looks at a message or a reply. None of them does anything: they choose what a model sees, and what is sent."""

import re
import unicodedata

_LONGEST = 400
_ORDER = re.compile(
    r"(?:^|[.!?,;] *|\b(?:and|also|then|so|please|pls|just|actually|you|u|let's|want to|wanna|like to|can i|can we) )"
    r"(?:cancel|delete|remove|drop|scrap|move|change|push|snooze|skip|postpone|reschedule|rename|mark|mute|unmute|pin"
    r"|unpin|forget|correct|fix|switch|turn (?:on|off|the)|set|add|stop|call me|bring|export|undo|remind"
    r"|note|file|limit|find me"
    r"|make (?:it|that|the|my)|(?:be|keep|stay) quiet|(?:talk|speak) (?:to|in)|don'?t (?:message|text|ping|send))\b"
    r"|(?:変え|変更し|ずらし|遅らせ|早め|消し|キャンセルし|削除し|やめ|止め|追加し|入れ|足し|外し|呼ん"
    r"|にし|設定し|切り替え|戻し"
    r"|留めし|ピンし|黙っ|忘れ|直し|メモし|起こし|知らせ|スキップし|飛ばし|スヌーズし|リマインドし"
    r"|エクスポートし|って言っ|しないでおい)"
    r"(?:[てで]て?|といて|ておいて)(?:ください|下さい|くれ[るな]|[ほ欲]しい(?!って|と)|もらえ|[ねよ]?(?:[。!?\s]|$))"
    r"|(?:と話し|に変え|に戻り)たい|(?:送ら|話しかけ|連絡し|残さ|覚え|覚えておか)ないで(?!と|って|いる|いた)"
)
_OURS = re.compile(
    r"remind|snooze|skip|mute|quiet|\bpin|mission|\bvalues?\b|\broles?\b|english|japanese|time ?zone"
    r"|ritual|question|review|\bfind me (?!the|that|my|wh|an? (?:entry|memory))"
    r"|research|journal|\bnote|categor|call me|profile|messag|export|undo|(?:talk|speak) to|\d|day\b|tomorrow|\bone\b"
    r"|リマイン|スヌーズ|スキップ|ミュート|静か|黙っ|ピン|ミッション|価値観|役割|英語|日本語|タイムゾーン"
    r"|質問|ふりかえり|振り返り|\bimport(?!an)|取り込|インポート"
    r"|調べもの|日記|メモ|カテゴリ|呼んで|通知|メッセージ|エクスポート|と話したい|曜|明日|今日|やつ"
)
_ABOUT_REMINDERS = re.compile(
    r"remind|alarm|\d|\b(?:done|took|taken|no need|don'?t need|when(?:'s| is)|what time|one|thing|please|pls)\b"
    r"|リマイン|やつ|通知|アラーム|予定|何時|いらない|要らない|なし|完了|終わった|済んだ|キャンセル|スキップ|変更"
)
# Being sent something every day may be a ritual, and "instead" may move a reminder that is set already.
_NOT_SURELY_NEW = re.compile(
    r"\b(?:instead|rather|not|n't|stop|no longer|any ?more|question|review|on this day|mission|send|show"
    r"|message|text)\b"
    r"|don'?t (?!let)|やっぱ|じゃなく|ではなく|代わりに|かわりに|質問|ふりかえり|振り返り|ミッション"
    r"|過去の|あの日|送って|見せて|届けて"
)
_PLAIN_CLAIM = re.compile(
    r"\bI(?:'ve| have|'ll| will)?(?: just| now)? (?:cancel(?:l?ed)?|deleted?|erased?|removed?|forgotten|muted?|moved?"
    r"|rescheduled?|snoozed?|pin(?:ned)?|updated?) (?:it|that|your|the (?:\w+ )?reminder)\b"
    r"|\bI(?:'ll| will) (?:[\w']+ ){0,6}?(?:get back to you|report back)\b"
    r"|調べて.{0,12}(?:報告|連絡)(?:する[ねよ]|します)"
    r"|(?:取り消し|キャンセルし|削除し|消し|変更し|ずらし|設定し|登録し|ミュートし)(?:てお|と)(?:いた|く|きま)",
    re.IGNORECASE,
)
_CLAIM = re.compile(
    r"\b(?:done|all set|consider it \w+)[.!]|^(?:cancell?ed|deleted|forgotten|muted|pinned|updated|moved"
    r"|changed|saved)\b"
    r"|\bI(?:'ve| have)(?: \w+)? (?:cancell?ed|deleted|erased|removed|forgotten|muted|pinned|moved|changed|updated|set"
    r"|switched|turned|added|rescheduled|snoozed|skipped|corrected|exported)\b"
    r"|\bI(?:'ll| will) (?:\w+ )?(?:cancel|delete|erase|remove|forget|mute|pin|move|change|switch|turn|add|skip|snooze"
    r"|(?:be|keep|stay) (?:quiet|silent)|stop (?:messaging|sending|reminding))\b"
    r"|\b(?:is|are|'s|has been|have been)(?: now)? (?:cancell?ed|deleted|erased|forgotten|muted|pinned"
    r"|rescheduled|turned o)"
    r"|(?:取り消し|キャンセルし|削除し|消し|変更し|変え|ずらし|設定し|切り替え|追加し|ピン留めし"
    r"|ミュートし|解除し|止め|忘れ|直し|にし)"
    r"(?:た[よわぞぜ]|ました|てお(?:いた|く|きま)|と(?:いた|く|きま))|(?:取り消す|消す|忘れる|変える"
    r"|止める|静かにして?る)[ねよわぞ]",
    re.IGNORECASE,
)


def looks_like_an_order(text: str) -> bool:
    """Whether the message seems to tell us to change something."""
    return len(text) <= _LONGEST and bool(_ORDER.search(_plain(text)))


def looks_like_a_request(text: str) -> bool:
    """An order about something that is ours to change, as "fix my grammar" is not."""
    return looks_like_an_order(text) and bool(_OURS.search(_plain(text)))


def holds_several_orders(text: str) -> bool:
    return len(_ORDER.findall(_plain(text))) > 1 or bool(re.search("て[、,]", text))


def is_open_to_doubt(text: str) -> bool:
    return bool(_NOT_SURELY_NEW.search(_plain(text)))


def may_concern_reminders(text: str) -> bool:
    return len(text) <= _LONGEST and (looks_like_an_order(text) or bool(_ABOUT_REMINDERS.search(_plain(text))))


def claims_a_change(reply: str, *, was_told: bool = True) -> bool:
    """Unless it was told to do something, a character may well say "I've moved house"."""
    reply = reply.replace("’", "'")
    return bool(_PLAIN_CLAIM.search(reply) or (was_told and _CLAIM.search(reply)))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().replace("’", "'").strip()
