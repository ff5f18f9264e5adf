"""The table of chat commands. Standard library only: the webhook reads it to choose who sees the answer.

A new command is a function that takes a `Visit` and the text after the name, one line here, and its
description under the same name in `texts/*/commands.toml`.
"""

import re
import unicodedata
from dataclasses import dataclass
from enum import Enum, auto


class Audience(Enum):
    ROOM = auto()
    """The answer is for everyone in the conversation."""
    ASKER = auto()
    """In a room, the answer is about that room but is hidden from the others where the platform can do so."""
    PRIVATE = auto()
    """The command works on the asker's own data, so a room that can't hide the answer gets none."""


@dataclass(frozen=True)
class Command:
    name: str
    alias: str
    audience: Audience
    function: str
    takes_text: bool = True


_ROOM, _ASKER, _PRIVATE = Audience

COMMANDS = (
    Command("help", "ヘルプ", _ASKER, "chat.commands.help:show_help"),
    Command("settings", "設定", _PRIVATE, "chat.commands.settings:settings"),
    Command("language", "言語", _ASKER, "chat.commands.settings:language"),
    Command("pair", "ペア", _ASKER, "chat.commands.pairing:pair"),
    Command("admit", "許可", _ROOM, "chat.commands.pairing:admit"),
    Command("link", "連携", _PRIVATE, "chat.commands.pairing:link"),
    Command("usage", "使用量", _PRIVATE, "chat.commands.usage:usage", takes_text=False),
    Command("note", "メモ", _PRIVATE, "chat.commands.journal:note"),
    Command("mode", "モード", _PRIVATE, "chat.commands.journal:mode"),
    Command("categories", "カテゴリ", _PRIVATE, "chat.commands.journal:categories"),
    Command("mission", "ミッション", _PRIVATE, "chat.commands.mission:mission"),
    Command("past", "過去", _PRIVATE, "chat.commands.past:past"),
    Command("share", "共有", _PRIVATE, "chat.commands.guests:share"),
    Command("ask", "訪問", _PRIVATE, "chat.commands.guests:ask"),
    Command("why", "なぜ", _ASKER, "chat.commands.memories:why", takes_text=False),
    Command("memories", "記憶", _ASKER, "chat.commands.memories:memories"),
    Command("pin", "ピン", _ASKER, "chat.commands.memories:pin"),
    Command("edit", "編集", _ASKER, "chat.commands.memories:edit"),
    Command("forget", "忘れて", _ASKER, "chat.commands.memories:forget"),
    Command("undo", "元に戻す", _ASKER, "chat.commands.memories:undo"),
    Command("remind", "リマインド", _ROOM, "reminders.commands:remind"),
    Command("reminders", "予定", _ASKER, "reminders.commands:reminders"),
    Command("timezone", "タイムゾーン", _PRIVATE, "reminders.commands:timezone"),
    Command("rituals", "習慣", _PRIVATE, "rituals.commands:rituals"),
    Command("quiet", "おやすみ時間", _PRIVATE, "manners.commands:quiet"),
    Command("mute", "ミュート", _PRIVATE, "manners.commands:mute"),
    Command("cast", "キャスト", _ROOM, "chat.commands.cast:cast"),
    Command("profile", "プロフィール", _ASKER, "chat.commands.profile:profile"),
    Command("privacy", "プライバシー", _ASKER, "chat.commands.privacy:privacy"),
    Command("research", "調べもの", _PRIVATE, "life.commands:research"),
    Command("notes", "ノート", _PRIVATE, "life.commands:notes"),
    Command("listen", "聞いて", _ROOM, "listening.commands:listen"),
    Command("banter", "雑談", _ROOM, "listening.commands:banter"),
    Command("export", "エクスポート", _PRIVATE, "archive.commands:export", takes_text=False),
    Command("erase", "全消去", _PRIVATE, "archive.commands:erase"),
)

_BY_NAME = {name: command for command in COMMANDS for name in (command.name, command.alias)}
_SLASHED = re.compile(r"\s*[/／](\w+)(?:[\s:：、]+(.*))?", re.DOTALL)
# Japanese is written without spaces: ／メモ今日は晴れ.
_RUN_ON = re.compile(r"\s*[/／](メモ|過去)(?!リ)(.+)", re.DOTALL)


def split_command(text: str) -> tuple[str, str] | None:
    """The name and the rest of something shaped like a command. A path such as `/etc/hosts` is not one."""
    match = _SLASHED.fullmatch(text)
    if not (match and match[1] in _BY_NAME):
        match = _RUN_ON.fullmatch(text) or match
    if not match:
        return None
    return unicodedata.normalize("NFKC", match[1]).lower(), (match[2] or "").strip()


def find_command(text: str) -> Command | None:
    parts = split_command(text)
    return _BY_NAME.get(parts[0]) if parts else None
