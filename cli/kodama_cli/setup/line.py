"""Connecting a LINE Official Account."""

from collections.abc import Iterator
from urllib.parse import quote

from kodama.channels.line.api import LineApi
from kodama.people.directory import newcomer
from kodama.texts import LANGUAGES, Language
from kodama_cli.doctor.findings import Finding, talking_to
from kodama_cli.doctor.line import webhook_outcome
from kodama_cli.setup import rich_menu
from kodama_cli.setup.guide import PAUSES, Guide, done, left_to_do
from kodama_cli.target import webhook_url

KEYS = ("LINE_CHANNEL_SECRET", "LINE_CHANNEL_ACCESS_TOKEN")
SETTINGS = (*KEYS, "KODAMA_LINE_API_URL")


def connect_line(guide: Guide) -> Iterator[Finding]:
    stored = guide.stored()
    before = {name: stored.get(name, "") for name in SETTINGS}
    values = guide.known(SETTINGS)
    for name in KEYS:
        values[name] = guide.require_key(name, values[name])
    api = LineApi.of(guide.trying(values).settings, guide.app.host.clock)
    with talking_to("LINE"):
        bot = api.bot_info()
        # Only LINE's own test can tell whether the secret is right, and the webhook needs it for that.
        guide.store(values)
        url = webhook_url(guide.target, "line", guide.public_url)
        outcome = _tested(guide, api, url) if url else left_to_do("no_public_url", platform="LINE")
        if outcome.key == "doctor.line_secret":
            guide.store(before)
        else:
            yield done("connected", name=bot.text("displayName"))
        yield outcome
        if outcome.status == "fail":
            return
        if url:
            api.set_webhook_endpoint(url)
            yield done("webhook_set", url=url)
        installed = rich_menu.install(api, _menu_language(guide))
        yield done("menu_installed" if installed else "menu_is_yours")
        if url and not api.webhook_endpoint().raw("active"):
            yield left_to_do("line_use_webhook")
    yield left_to_do("line_switches")
    yield done("line_friend", url=f"https://line.me/R/ti/p/{quote(bot.text('basicId'))}")


def _menu_language(guide: Guide) -> Language:
    """The stack's own, or else the owner's choice. Only with neither does the time zone decide."""
    chosen = guide.environ.get("KODAMA_LANGUAGE", "").lower()
    return newcomer(guide.app, "", chosen if chosen in LANGUAGES else "").language


def _tested(guide: Guide, api: LineApi, url: str) -> Finding:
    """Test the address before it is set, so that a working bot isn't pointed at one that fails."""
    for pause in PAUSES:
        guide.app.host.clock.sleep(pause)
        if (outcome := webhook_outcome(api.test_webhook_endpoint(url))).status == "ok":
            break
    return outcome
