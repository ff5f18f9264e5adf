"""How the owner names an account: `line:USERID`, `discord:USERID`, or a local name."""

import re
import unicodedata


def parse_account(who: str) -> str | None:
    who = unicodedata.normalize("NFC", who.strip())
    if re.fullmatch(r"(line|discord):[\w-]{1,64}", who, re.ASCII):
        return who
    name = who.removeprefix("local:")
    return f"local:{name}" if re.fullmatch(r"[^:#]{1,64}", name) and name.isprintable() else None
