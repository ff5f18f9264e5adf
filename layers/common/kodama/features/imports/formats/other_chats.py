"""Chats that can't be read. They are refused here, or a diary's reader would take everyone's words for the person's."""

import csv
import html
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice, zip_longest

from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.formats import tables
from kodama.features.imports.formats.chat_tables import takes_turns
from kodama.features.imports.rows import Options, Row, field_of
from kodama.features.imports.transcripts import is_a_conversation
from kodama.texts import Problem

# Each app by what only its export holds. All of an app's patterns must be found.
_IN_JSON = {
    "SillyTavern": (r'"(?:is_user|chat_metadata)"\s*:', r'"(?:mes|character_name)"\s*:'),
    "Telegram": (r'"(?:from_id|actor_id|date_unixtime|text_entities)"\s*:', r'"(?:messages|chats)"\s*:'),
    "Messenger / Instagram": (r'"sender_?[nN]ame"\s*:', r'"participants"\s*:'),
    "Slack": (r'"ts"\s*:\s*"\d+\.\d+"', r'"type"\s*:\s*"message"'),
    "Google Chat": (r'"(?:creator|conversation_id)"\s*:\s*\{', r'"(?:topic_id|gaia_id)"\s*:'),
    "Skype": (r'"MessageList"\s*:',),
    "WeChat": (r'"wxid_\w+"',),
    "iMessage": (r'"is_from_me"\s*:', r'"(?:handle|handle_id|service)"\s*:'),
}
_IN_MARKUP = {
    "Telegram": (r'class="message (?:default|service)', r'class="(?:from_name|history)"'),
    "Messenger / Instagram": (r'class="[^"]*\b(?:_a6-[gh]|_2lej|uiBoxWhite)\b',),
    "iMessage": (r'class="(?:sent|received)\b', r'class="(?:sender|timestamp)"'),
    "SMS Backup & Restore": (r"<smses\b",),
}
_AT_THE_TOP = {
    "KakaoTalk": (r"카카오톡 대화|KakaoTalk Chats? with|^(?:저장한 날짜|Date Saved) ?:|とのカカオトーク",),
    "WeChat": (r"StrTalker|\bIsSender\b|^.{1,60}(?:在微信上的聊天记录|chat history (?:on|in) WeChat)",),
    "QQ": (r"^消息(?:记录（|对象:)",),
    "iMessage": (r"^\W*Chat Session\W+Message Date|\bis_from_me\b",),
    "IRC": (r"^(?:--- Log opened |\*\*\*\* BEGIN LOGGING|Session Start: .*\nSession Ident)",),
}
# These can be read in another form, which the text of that name describes.
_IN_ANOTHER_FORM = {
    "discord_html": re.compile(r"\A\s*<(?s:.*)\bchatlog__"),
    "chatgpt_html": re.compile(r"\A\s*<(?s:.*)<title>ChatGPT Data Export"),
    "discord_package": re.compile(r'\A\s*\[\s*\{\s*"ID"\s*:[^{}]{1,40}"Timestamp"\s*:[^{}]{1,40}"Contents"\s*:'),
    "x_other": re.compile(r'\A\s*(?:window\.YTD\.|Grailbird\.data\.|"?tweet_id"?,"?in_reply_to_status_id)'),
}
_EXPORTS_WITH_ATTACHMENTS = re.compile(r"result\.json|messages?_?\d*\.(?:json|html)|(?:KakaoTalk|Talk_).*\.txt")
# With a weekday in a language that LINE's reader doesn't know.
_LINE_FOR_PC = re.compile(r"\s*\d{4}\.\d\d?\.\d\d? [^\d\n]{2,20}\n\d\d?[:.]\d\d ")

_JSON_FIELD = re.compile(r'(?<!\\)"([^"\\\n]{1,40})"\s*:\s*("(?:[^"\\]|\\.){0,80}"|[\w.]+|[{\[])')
_WHOSE = re.compile(r"is(?:user|me|mine|self|bot|send|sender|sent|outgoing|incoming)|(?:is)?fromme|outgoing")
_ROLES = re.compile(r"assistant|bot|ai|model|gpt|incoming|received|inbound|受信|相手")
_ROLE = re.compile(r"role|type|direction|side|kind|(?:message|msg|sender|author)(?:type|role)|送受信|種別")
_WHO = re.compile(
    r"(?:sender|speaker|author|from|user|nick|talker|contact|display|screen|character|participant|person|handle)"
    r"(?:display|user)?(?:name|id|number)?|sentby|postedby|[發发][送言][者人]|[暱昵][稱称]|보낸사람|이름|ผู้ส่ง"
    r"|absender|expéditeur|remitente|remetente|отправитель|送り主|話し手|投稿者名|送信者名|ユーザー名"
)


def recognises(file: File) -> bool:
    return bool(_other_form(file) or _app(file)) or _looks_like_a_chat(file)


def read(file: File, options: Options) -> Iterable[Row]:
    if text := _other_form(file):
        raise Problem(f"chat_exports.{text}", file=file.name)
    if app := _app(file):
        raise Problem("chat_exports.other_app", file=file.name, app=app)
    raise Problem("chat_exports.some_chat", file=file.name)


def refusal_of_sheet(file: File, top: Sequence[tables.Record], shape: tables.Shape | None) -> Problem | None:
    """The same judgement for a workbook's sheet, from its first rows."""
    text = "\n".join("\t".join(cells) for _, cells in top)
    if app := _named_in(_top_of(text), _AT_THE_TOP):
        return Problem("chat_exports.other_app", file=file.name, app=app)
    if shape:
        rows = (cells for line, cells in top if line > shape.header_line > 0)
        fields = _by_field(pair for cells in rows for pair in zip_longest(shape.header, cells, fillvalue=""))
        is_a_chat = _hides_its_speakers(fields) or takes_turns(top, shape)
    else:
        is_a_chat = is_a_conversation(text)
    return Problem("chat_exports.some_chat", file=file.name) if is_a_chat else None


def folder(file: File) -> str | None:
    """Without this, a text that a friend attached would be the only thing to import."""
    parent = file.path.parent
    if f"{parent.parent}/channels.json" in file.beside:  # Slack
        return f"{parent.parent}/"
    if _other_form(file) == "discord_package" and parent.parent.name.lower() == "messages":
        return f"{parent.parent.parent}/"
    return f"{parent}/" if _EXPORTS_WITH_ATTACHMENTS.fullmatch(file.path.name) else None


def _other_form(file: File) -> str:
    return next((text for text, pattern in _IN_ANOTHER_FORM.items() if pattern.match(file.head)), "")


def _app(file: File) -> str:
    signs = _IN_JSON if _is_json(file) else _IN_MARKUP if _is_markup(file) else _AT_THE_TOP
    return _named_in(_top_of(file.head) if signs is _AT_THE_TOP else file.head, signs)


def _top_of(text: str) -> str:
    return "\n".join(text.lstrip().split("\n", 2)[:2])[:500]


def _named_in(text: str, signs: Mapping[str, Sequence[str]]) -> str:
    return next((app for app, all_of in signs.items() if all(re.search(it, text, re.MULTILINE) for it in all_of)), "")


def _is_json(file: File) -> bool:
    return bool(re.match(r'\s*(?:\[\s*)*\{\s*"', file.head))


def _is_markup(file: File) -> bool:
    return bool(re.match(r"\s*<(?:[!?]|(?:html|head|body|meta|div|p|table)\b)", file.head, re.IGNORECASE))


def _looks_like_a_chat(file: File) -> bool:
    if _is_json(file):
        return _hides_its_speakers(_by_field(_JSON_FIELD.findall(file.head)))
    if _is_markup(file):
        lines = re.sub(r"(?is)<(style|script)\b.*?(?:</\1>|\Z)|</?(?:div|p|br|li|tr|h\d)\b[^<>]*>", "\n", file.head)
        return is_a_conversation(html.unescape(re.sub(r"<[^<>]*>", " ", lines)))
    if tables.recognises(file):
        if (top := tables.first_rows(file)) and takes_turns(*top):
            return True
        if columns := _columns(file):
            return _hides_its_speakers(columns)
    if file.path.name.startswith("[LINE]") and _LINE_FOR_PC.match(file.head):
        return True
    return is_a_conversation(file.head)


def _columns(file: File) -> Mapping[str, set[str]]:
    """Empty if no row is a header."""
    for delimiter in ",\t;|":
        with suppress(csv.Error):
            rows = csv.reader(file.head.split("\n"), delimiter=delimiter)
            for header in islice(rows, 50):
                if len(header) > 1 and {"date", "time"} & set(map(field_of, header)):
                    return _by_field(pair for row in rows for pair in zip(header, row, strict=False))
    return {}


def _by_field(pairs: Iterable[tuple[str, str]]) -> Mapping[str, set[str]]:
    values: dict[str, set[str]] = {}
    for name, value in pairs:
        values.setdefault(re.sub(r"[\W_]", "", name.casefold()), set()).add(value.strip('" ').casefold())
    return values


def _hides_its_speakers(fields: Mapping[str, set[str]]) -> bool:
    """Rows say who spoke, and not in a way that the readers of tables and of JSON Lines understand."""
    named = [values for name, values in fields.items() if field_of(name) == "speaker"]
    if "speaker" in fields or any(len(values) > 1 and not values & {"", "null", "{"} for values in named):
        return False
    return any(
        _WHOSE.fullmatch(name)
        or (_ROLE.fullmatch(name) and any(map(_ROLES.fullmatch, values)))
        or (name == "role" and "user" in values)
        or (name in ("sender", "from") and "{" in values)
        or (_WHO.fullmatch(name) and not field_of(name) and (len(values) > 1 or name.startswith("sender")))
        for name, values in fields.items()
    )


_SUFFIXES = (".txt", ".md", ".markdown", ".log", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".html", ".htm", ".xml")
FORMAT = Format("other_chat", Kind.REFUSED, (*_SUFFIXES, ".js"), recognises, read, folder)
