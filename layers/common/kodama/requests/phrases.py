"""The requests that code reads by itself, so that they need no model. A phrase must be the whole of its sentence."""

import re
import unicodedata
from functools import cache

from kodama.requests.cues import holds_several_orders, is_open_to_doubt
from kodama.requests.table import Asked
from kodama.when.cues import might_be_a_request

_LONGEST_PHRASE = 120
_LONGEST_MESSAGE = 400
_MOST_SENTENCES = 5
_JAPANESE = re.compile("[ぁ-ヿ一-鿿]")
_SENTENCE_BREAK = re.compile(
    r"(?:(?<![ap]\.m)(?<!\b[dm][rs])\.\s+|[!?]\s+|[。！？\n]\s*)(?:(?:and |also,? |あと[、,]|それと[、,]?"
    r"|それから[、,]?))*"
    r"|,? and also |,? and (?=remind me )|[、,]\s*(?:あと(?![\d一二三四五六七八九十で少])|それと|それから)[、,]?",
    re.IGNORECASE,
)


def sentences(text: str) -> list[str]:
    return [part for part in map(str.strip, _SENTENCE_BREAK.split(text)) if part]


def read_requests(text: str) -> list[Asked]:
    """Every sentence as a request, or nothing if any of them isn't one."""
    if whole := _phrase_in(text):
        return [whole]
    parts = sentences(text)
    if not 1 < len(parts) <= _MOST_SENTENCES:
        return []
    found: list[Asked] = []
    for part in parts:
        asked = _phrase_in(part) or (None if is_open_to_doubt(part) else read_reminder(part))
        # If a later one turned out to be talk, the earlier ones would have been done, and the talk not answered.
        if asked is None or (asked.tentative and found and not (found[-1].do == "remind" and asked.do == "move")):
            return []
        found.append(asked)
    return found


def read_reminder(text: str) -> Asked | None:
    if not might_be_a_request(text):
        return None
    from kodama.when.grammar.request import overheard_request

    return Asked(do="remind", said=text) if overheard_request(text) else None


def may_hold_more(text: str) -> bool:
    """Whether what the grammar reads as a reminder may be something else, or more. A letter is all one thing."""
    is_dictated = len(text) > _LONGEST_MESSAGE or re.search(r"(?<!\d)[:：]|[:：](?!\d)", text)
    return not is_dictated and (len(sentences(text)) > 1 or holds_several_orders(text) or is_open_to_doubt(text))


def has_an_unread_clause(text: str) -> bool:
    """Whether the grammar is in doubt about a reminder of several clauses, one of which may ask for more."""
    from kodama.when.grammar.request import overheard_request

    request = overheard_request(text) if re.search("[、,]", text) and len(text) <= _LONGEST_MESSAGE else None
    return bool(request and request.doubt)


def is_a_request(text: str) -> bool:
    """Whether code is sure of it, whatever was said before."""
    found = read_requests(text)
    return not found[0].tentative if found else read_reminder(text) is not None


def _phrase_in(text: str) -> Asked | None:
    if len(text) > _LONGEST_PHRASE:
        return None
    plain = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())
    wrapping, phrases = _compiled(japanese=bool(_JAPANESE.search(plain)))
    core = wrapped[1] if (wrapped := wrapping.fullmatch(plain)) else plain
    for pattern, asked in phrases:
        if match := pattern.fullmatch(core) or pattern.fullmatch(plain):
            arguments = {name: words.strip() for name, words in match.groupdict().items() if words}
            return asked.but(said=text, **arguments)
    return None


@cache
def _compiled(*, japanese: bool) -> tuple[re.Pattern[str], list[tuple[re.Pattern[str], Asked]]]:
    """A pattern's named groups are the request's arguments."""
    if japanese:
        from kodama.requests.japanese import PHRASES, WRAPPING
    else:
        from kodama.requests.english import PHRASES, WRAPPING
    return re.compile(WRAPPING, re.IGNORECASE), [(re.compile(it, re.IGNORECASE), asked) for it, asked in PHRASES]
