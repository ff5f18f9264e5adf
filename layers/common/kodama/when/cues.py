"""A quick look at every message, so that the grammar is loaded only for those that might ask for a reminder."""

import re
import unicodedata

_CUES = re.compile(
    r"remind|forget|\b(?:wake|tell|ping|notify|alert|nudge|message|text|send|show|let) (?:me|us|this|it)\b"
    r"|future (?:me|self)|\bset (?:an? )?(?:timer|alarm)"
    r"|リマイン|思い出させ|言[っう]て|いって|教えて|おしえて|知らせ|しらせて|通知|[声こえ]を?[か掛]けて|[起お]こして"
    r"|呼んで|伝えて|送って|連絡して|届けて|見せて|(?:自分|私|僕|俺|わたし)[へに]|タイマー|アラーム"
)


_ABOUT_REMINDERS = re.compile(
    r"(?:(?:please|can you|could you) )?(?:(?:cancel|delete|remove|stop|change|move|show|list|turn off)\b.{0,40}"
    r"\bremind(?:ers?|ing me)\b.{0,40}|(?:what|which|do i have any)(?: are my)? reminders\b.{0,30})"
    r"|.{0,20}リマイン(?:ダー?|ド).{0,6}?(?:(?:キャンセル|削除|変更|解除|確認)(?:して|したい)?|取り?消し[てた]?い?|消して|[止やと]めて"
    r"|見せて|みせて|一覧|教えて|(?:何|なに)が?ある)(?:ください|くれる|[ほ欲]しい|っけ)?\W*"
)


def is_about_reminders(text: str) -> bool:
    """Whether the text asks to see, change or stop existing reminders."""
    return bool(_ABOUT_REMINDERS.fullmatch(unicodedata.normalize("NFKC", text).lower().strip()))


def might_be_a_request(text: str) -> bool:
    return bool(_CUES.search(unicodedata.normalize("NFKC", text).lower()))
