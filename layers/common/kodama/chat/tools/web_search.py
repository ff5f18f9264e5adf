"""Web search through Tavily, within a daily share of the month's allowance. A plain POST: its SDK is large."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import UTC, timedelta
from functools import cache
from typing import TYPE_CHECKING, Literal

from kodama.app import App
from kodama.aws.keys import STACK, Key, Shelf
from kodama.channels.fields import Fields
from kodama.guard.screen import Verdict, screen
from kodama.ids import digest
from kodama.life.outside import Found, result_of, without_addresses
from kodama.life.words import content_words, one_line
from kodama.log import logger
from kodama.people.model import Person
from kodama.records import Record
from kodama.when.zones import country_of

if TYPE_CHECKING:
    import httpx2

Reason = Literal["quota", "key", "busy"]
Purpose = Literal["chat", "research"]

MONTHLY_SEARCHES = 1000
RESEARCH_SHARE = 0.65
_PAYERS_SHARE = 0.5
_API_URL = "https://api.tavily.com"
_RESULTS = 4
_REASONS: dict[int, Reason] = {401: "key", 403: "key", 432: "quota", 433: "quota"}
_PAUSES: dict[Reason, timedelta] = {"key": timedelta(hours=1), "quota": timedelta(hours=6)}
# Tavily takes a country by its name, from a fixed list. Elsewhere a search gets the language alone.
_COUNTRIES = {
    "AU": "australia", "BR": "brazil", "CA": "canada", "DE": "germany", "ES": "spain", "FR": "france",
    "GB": "united kingdom", "ID": "indonesia", "IE": "ireland", "IN": "india", "IT": "italy", "JP": "japan",
    "KR": "south korea", "MX": "mexico", "MY": "malaysia", "NL": "netherlands", "NZ": "new zealand",
    "PH": "philippines", "SE": "sweden", "SG": "singapore", "TH": "thailand", "TW": "taiwan",
    "US": "united states", "VN": "vietnam", "ZA": "south africa",
}  # fmt: skip
_KIN = (
    "wife|husband|partner|girlfriend|boyfriend|son|daughter|mother|father|mum|mom|dad|sister|brother|friend|boss"
    "|colleague|coworker|neighbour|neighbor|doctor|teacher|cat|dog"
)
_JAPANESE_KIN = "妻|夫|彼女|彼氏|息子|娘|母|父|姉|妹|兄|弟|友達|友人|上司|同僚"
_JAPANESE_NAME = "[一-龥々]{1,4}|[ァ-ヶー]{2,8}"
# These two are slow to compile, so that waits for a search.
_DETAILS = (
    r"(?i)\S*@[!-~]+|〒?\+?\d(?:[ ()-]{0,2}\d){4,}|\d+(?:丁目|番地|号室|歳)[\d-]*"
    r"|\b\d+ (?:\w+ ){1,3}(?:street|st|road|rd|avenue|ave|lane|drive)\b"
    rf"|\b(?:my|our) (?:{_KIN})(?:'s)?\b|\b(?:my|our)\b|(?:私|わたし|僕|ぼく|俺|うち)の"
    rf"|(?<![一-龥])(?:{_JAPANESE_KIN})の"
)
_INTRODUCED = (
    rf"(?:\b(?:{_KIN}|name is|called|named|call me|I'm|I am|works? (?:at|for)|Mrs?\.?|Ms\.?|Dr\.?),? (?:is )?)"
    r"([A-Z]\w+(?: [A-Z]\w+)?)"
    rf"|({_JAPANESE_NAME})(?:さん|くん|君|ちゃん|先生|部長|課長|先輩)|(?:{_JAPANESE_KIN})の({_JAPANESE_NAME})(?=[がはとも、])"
)
_NO_NAMES = ("赤", "母", "父", "皆", "奥", "兄", "姉", "客", "娘", "息子", "医者", "店員", "猫", "犬", "ワン")
_SHOPS = ("屋", "本屋", "花屋", "魚屋", "肉屋", "八百屋", "寿司屋", "焼肉屋", "雑貨屋", "歯医者", "業者")
_PROPER_NOUN = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")


class SearchFailed(Exception):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


class _Pause(Record):
    reason: Reason


def has_search(app: App) -> bool:
    return bool(app.settings.get("TAVILY_API_KEY"))


def daily_searches(app: App) -> int:
    return app.settings.number("KODAMA_MONTHLY_SEARCHES", MONTHLY_SEARCHES) // 31


def searches_today(app: App, owner: str) -> dict[str, int]:
    """By purpose."""
    return app.table.counts(_counter(app, owner))


def obstacle(app: App, payer: str, purpose: Purpose) -> Reason | None:
    """Why a search would fail now, as far as can be told without one."""
    pause, own = app.start(app.table.get, _pause_key(app), _Pause), app.start(searches_today, app, payer)
    stack, counts, paused = searches_today(app, STACK), own.result(), pause.result()
    if paused:
        return paused.reason
    return None if _fits(app, stack, counts, purpose, more=1) else "quota"


def search(app: App, person: Person, payer: str, purpose: Purpose, query: str, *, timeout: float) -> list[Found]:
    """Raises SearchFailed."""
    if reason := obstacle(app, payer, purpose):
        raise SearchFailed(reason)
    # Counted first and checked again, so that searches side by side can't each take the last one.
    expires = app.now() + timedelta(days=2)
    stack, own = (app.table.add(_counter(app, owner), {purpose: 1}, expires=expires) for owner in (STACK, payer))
    if not _fits(app, stack, own, purpose, more=0):
        raise SearchFailed("quota")
    body: dict[str, object] = {
        "query": query,
        "search_depth": "basic",
        "max_results": _RESULTS,
        "chunks_per_source": 1,
        "safe_search": True,
        "language": person.language,
        **({"country": country} if (country := _COUNTRIES.get(country_of(person.timezone))) else {}),
    }
    found = (result_of(*map(row.text, ("title", "url", "content"))) for row in _post(app, body, timeout))
    blocked = app.settings.items("KODAMA_BLOCKED_WORDS")
    fit = (r for r in found if r and screen(f"{r.title}\n{r.text}", extra_words=blocked) is not Verdict.REFUSE)
    return list({result.url: result for result in fit}.values())[:_RESULTS]


def _fits(app: App, stack: dict[str, int], own: dict[str, int], purpose: Purpose, *, more: int) -> bool:
    limit = daily_searches(app)
    if purpose == "research":
        share = stack.get(purpose, 0) + more <= limit * RESEARCH_SHARE
    else:
        share = own.get(purpose, 0) + more <= limit * _PAYERS_SHARE
    return share and sum(stack.values()) + more <= limit


def _pause_key(app: App) -> Key:
    # A new API key starts unpaused.
    return Shelf.LIMIT.key(STACK, "search-pause", digest(app.settings.get("TAVILY_API_KEY"), length=4))


def _counter(app: App, owner: str) -> Key:
    return Shelf.LIMIT.key(owner, "searches", app.now().astimezone(UTC).date().isoformat())


def _post(app: App, body: dict[str, object], timeout: float) -> list[Fields]:
    import httpx2

    url = f"{app.settings.get('KODAMA_TAVILY_API_URL', _API_URL).rstrip('/')}/search"
    headers = {"Authorization": f"Bearer {app.settings.get('TAVILY_API_KEY')}"}
    try:
        response = http().post(url, json=body, headers=headers, timeout=timeout)
        if response.status_code in (400, 422) and body.pop("country", None):
            response = http().post(url, json=body, headers=headers, timeout=timeout)
        if response.status_code == 200:
            return Fields(response.json()).each("results")
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        logger.warning("search failed", extra={"error": type(error).__name__})
        raise SearchFailed("busy") from None
    logger.warning("search refused", extra={"status": response.status_code})
    reason = _REASONS.get(response.status_code, "busy")
    wait = response.headers.get("retry-after", "")
    if pause := _PAUSES.get(reason) or (wait.isdecimal() and timedelta(seconds=min(int(wait[:6]), 3600))):
        app.table.put(_pause_key(app), _Pause(reason=reason), expires=app.now() + pause)
    raise SearchFailed(reason)


@cache
def http() -> "httpx2.Client":
    import httpx2

    return httpx2.Client(headers={"User-Agent": "Kodama"})


def names_in(text: str, *, every_proper_noun: bool = False) -> list[str]:
    """The people whom a text introduces. Unasked research, which can afford to, also drops places and firms."""
    names = [name for found in re.findall(_INTRODUCED, text) for name in found if name and not _is_no_name(name)]
    return names + (_PROPER_NOUN.findall(text) if every_proper_noun else [])


def _is_no_name(word: str) -> bool:
    """さん also follows kin and shops, as in 本屋さん."""
    return word in _NO_NAMES or word in _SHOPS


def scrubbed(query: str, *, names: Sequence[str], private: Iterable[str], subject: str) -> str:
    """Without names, contact details, or words that only `private` could have supplied. Empty if nothing is left."""
    query = without_addresses(re.sub(_DETAILS, " ", unicodedata.normalize("NFKC", one_line(query))))
    parts = {part for name in names for part in (name, *unicodedata.normalize("NFKC", name).split()) if part}
    # A Japanese name is written with no space, and either half may be used alone.
    parts |= {half for name in names if re.fullmatch("[一-龥々]{3,5}", name) for half in (name[:2], name[2:])}
    for part in sorted(parts, key=len, reverse=True):
        name = rf"(?<![A-Za-z0-9]){re.escape(part)}(?:['’]s|さん|くん|ちゃん)?(?![A-Za-z0-9])"
        query = re.sub(name, " ", query, flags=re.IGNORECASE)
    secret = content_words(*private) - content_words(subject)
    query = " ".join(word for word in query.split() if secret.isdisjoint(content_words(word)))
    return query if content_words(query) else ""
