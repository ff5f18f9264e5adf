"""The table of chat commands. Standard library only: the webhook reads it to choose who sees the answer.

A new command is a function in its feature's `commands.py`, one line here, and its description under the same name in
`texts/*/commands.toml`.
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


class OpenTo(Enum):
    SERVED = auto()
    ACQUAINTANCES = auto()
    """Also someone whom we know only from a room, who still has a say over what is kept about them."""
    STRANGERS = auto()
    """Anyone. These are the commands that can change who is served."""


@dataclass(frozen=True)
class Command:
    name: str
    alias: str
    audience: Audience
    feature: str
    takes_text: bool = True
    takes_a_file: bool = False
    open_to: OpenTo = OpenTo.SERVED
    any_answer: bool = False
    """Its questions take any text as their answer, so a change of mind must be noticed before it is stored as one."""


_ROOM, _ASKER, _PRIVATE = Audience

COMMANDS = (
    Command("help", "ヘルプ", _ASKER, "account"),
    Command("settings", "設定", _PRIVATE, "account"),
    Command("web", "ページ", _PRIVATE, "web"),
    Command("language", "言語", _ASKER, "account"),
    Command("voice", "声", _ASKER, "voice"),
    Command("pair", "ペア", _ASKER, "access", open_to=OpenTo.STRANGERS),
    Command("admit", "許可", _ROOM, "access", open_to=OpenTo.STRANGERS),
    Command("link", "連携", _PRIVATE, "access", open_to=OpenTo.STRANGERS),
    Command("invite", "招待", _PRIVATE, "access", takes_text=False),
    Command("usage", "使用量", _PRIVATE, "account", takes_text=False, open_to=OpenTo.ACQUAINTANCES),
    Command("note", "メモ", _PRIVATE, "journal", any_answer=True),
    Command("mode", "モード", _PRIVATE, "journal"),
    Command("categories", "カテゴリ", _PRIVATE, "journal", any_answer=True),
    Command("mission", "ミッション", _PRIVATE, "mission", any_answer=True),
    Command("import", "取り込み", _PRIVATE, "imports", takes_a_file=True),
    Command("photos", "写真", _PRIVATE, "photos"),
    Command("past", "過去", _PRIVATE, "past_self", any_answer=True),
    Command("share", "共有", _PRIVATE, "past_self", any_answer=True),
    Command("ask", "訪問", _PRIVATE, "past_self", any_answer=True),
    Command("why", "なぜ", _ASKER, "memories", takes_text=False),
    Command("retry", "言い直して", _ROOM, "characters"),
    Command("memories", "記憶", _ASKER, "memories"),
    Command("pin", "ピン", _ASKER, "memories"),
    Command("edit", "編集", _ASKER, "memories", any_answer=True),
    Command("forget", "忘れて", _ASKER, "memories"),
    Command("undo", "元に戻す", _ASKER, "memories"),
    Command("remind", "リマインド", _ROOM, "reminders"),
    Command("reminders", "予定", _ASKER, "reminders"),
    Command("timezone", "タイムゾーン", _PRIVATE, "account", open_to=OpenTo.ACQUAINTANCES),
    Command("rituals", "習慣", _PRIVATE, "rituals"),
    Command("followups", "その後", _PRIVATE, "follow_ups"),
    Command("quiet", "おやすみ時間", _PRIVATE, "quiet"),
    Command("mute", "ミュート", _PRIVATE, "quiet"),
    Command("cast", "キャスト", _ROOM, "characters"),
    Command("character", "キャラ作成", _PRIVATE, "characters", takes_a_file=True),
    Command("profile", "プロフィール", _ASKER, "characters", any_answer=True),
    Command("catchup", "あらすじ", _ASKER, "catch_up", takes_text=False),
    Command("privacy", "プライバシー", _ASKER, "archive"),
    Command("research", "調べもの", _PRIVATE, "research"),
    Command("notes", "ノート", _PRIVATE, "research"),
    Command("listen", "聞いて", _ROOM, "listening"),
    Command("join", "参加", _ROOM, "joining"),
    Command("banter", "雑談", _ROOM, "listening"),
    Command("export", "エクスポート", _PRIVATE, "archive", takes_text=False, open_to=OpenTo.ACQUAINTANCES),
    Command("erase", "全消去", _PRIVATE, "archive", open_to=OpenTo.ACQUAINTANCES),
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
