"""The checks of LINE."""

from collections.abc import Iterator

from kodama.channels.fields import Fields
from kodama.channels.line.api import LineApi, LineRefusal
from kodama_cli.doctor.findings import Finding, check_key, found, talking_to
from kodama_cli.target import Target, webhook_url


def check_line(target: Target, public_url: str) -> Iterator[Finding]:
    app = target.app
    if not (token := app.settings.get("LINE_CHANNEL_ACCESS_TOKEN")):
        return
    check_key("LINE_CHANNEL_ACCESS_TOKEN", token)
    api = LineApi.of(app.settings, app.host.clock)
    with talking_to("LINE"):
        bot = api.bot_info()
        yield found("ok", "token", name=bot.text("displayName"))
        yield from _webhook(api, webhook_url(target, "line", public_url))
        if bot.text("chatMode") == "chat":
            yield found("warn", "line_chat_mode")
        yield found("note", "line_switches")
        yield _quota(api)
        if default_menu(api) == "":
            yield found("note", "line_no_menu")


def check_line_delivery(target: Target, public_url: str) -> Iterator[Finding]:
    """Only what decides whether a message reaches the stack."""
    with talking_to("LINE"):
        api = LineApi.of(target.app.settings, target.app.host.clock)
        yield from _webhook(api, webhook_url(target, "line", public_url))


def default_menu(api: LineApi) -> str | None:
    """Its id, or "" with no menu. None for one made in Official Account Manager, which LINE won't show to the API."""
    try:
        return api.default_rich_menu()
    except LineRefusal as refusal:
        if refusal.status == 403:
            return None
        raise


def webhook_outcome(result: Fields) -> Finding:
    if result.raw("success"):
        return found("ok", "line_webhook")
    if result.number("statusCode") == 401:
        return found("fail", "line_secret")
    return found("fail", "line_webhook_failed", reason=result.text("reason"), status=result.number("statusCode"))


def _webhook(api: LineApi, wanted: str) -> Iterator[Finding]:
    webhook = api.webhook_endpoint()
    url = webhook.text("endpoint")
    if not url:
        yield found("fail", "no_webhook", platform="LINE")
        return
    if wanted and url != wanted:
        yield found("fail", "webhook_elsewhere", platform="LINE", url=url, wanted=wanted)
    else:
        outcome = webhook_outcome(api.test_webhook_endpoint())
        is_proof = wanted or outcome.status == "fail"
        yield outcome if is_proof else found("warn", "webhook_unconfirmed", platform="LINE", url=url)
    if not webhook.raw("active"):
        yield found("fail", "line_webhook_off")


def _quota(api: LineApi) -> Finding:
    if (limit := api.monthly_limit()) is None:
        return found("ok", "line_no_limit")
    used = api.monthly_usage()
    if used >= limit:
        return found("fail", "line_quota_spent", used=used, limit=limit)
    if used >= 0.8 * limit:
        return found("warn", "line_quota_low", used=used, limit=limit)
    return found("ok", "line_quota", used=used, limit=limit)
