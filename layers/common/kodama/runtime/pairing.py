"""A pairing code that is sent without its command."""

import re
import unicodedata

from kodama.chat.context import ChatContext
from kodama.messages.incoming import Kind
from kodama.people import codes
from kodama.runtime.loading import is_spoken_to

_CODE = r"[2-9A-HJKMNP-Z]{5}[-‐−ー ]?[2-9A-HJKMNP-Z]{5}"
_MESSAGE = re.compile(
    rf"(?:(pair(?:ing)?(?: code)?|ペア(?:リング)?(?:コード)?|code|コード)[は: ]*)?({_CODE})(?:です)?[.。]?",
    re.IGNORECASE,
)


def pairing_command(ctx: ChatContext) -> str:
    """The command that the message stands for, or nothing."""
    incoming = ctx.incoming
    if incoming.kind is not Kind.MESSAGE or not is_spoken_to(incoming) or ctx.offline:
        return ""
    if not (found := _MESSAGE.fullmatch(unicodedata.normalize("NFKC", incoming.text[:60]).strip())):
        return ""
    # "Strawberry" is ten of the same letters.
    is_a_code = found[2].isupper() or any(map(str.isdecimal, found[2]))
    is_named = bool(found[1]) and found[1].lower().startswith(("pair", "ペア"))
    # From someone who is served already, a code alone is more likely a booking to remember.
    return f"/pair {found[2]}" if is_a_code and (is_named or not ctx.member or _is_issued(ctx, found[2])) else ""


def _is_issued(ctx: ChatContext, code: str) -> bool:
    return not ctx.person.paired and codes.is_issued(ctx.app, "pair", code)
