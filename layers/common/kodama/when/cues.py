"""A quick look at every message, so that the grammar is loaded only for those that might ask for a reminder."""

import re
import unicodedata

_CUES = re.compile(
    r"remind|forget|\b(?:wake|tell|ping|notify|alert|nudge|message|text|send|show|let) (?:me|us|this|it)\b"
    r"|future (?:me|self)|\bset (?:an? )?(?:timer|alarm)"
    r"|リマイン|思い出させ|言[っう]て|いって|教えて|おしえて|知らせ|しらせて|通知|[声こえ]を?[か掛]けて|[起お]こして"
    r"|呼んで|伝えて|送って|連絡して|届けて|見せて|(?:自分|私|僕|俺|わたし)[へに]|タイマー|アラーム"
)


def might_be_a_request(text: str) -> bool:
    return bool(_CUES.search(unicodedata.normalize("NFKC", text).lower()))
