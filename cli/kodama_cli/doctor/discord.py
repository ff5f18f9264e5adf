"""The checks of Discord."""

from collections.abc import Iterator

from kodama.channels.discord.api import DiscordApi, DiscordRefusal, has_content_intent
from kodama.channels.discord.registration import out_of_date
from kodama_cli.doctor.findings import Finding, check_key, found, talking_to
from kodama_cli.target import Target, webhook_url


def check_discord(target: Target, public_url: str) -> Iterator[Finding]:
    settings = target.app.settings
    if not (token := settings.get("DISCORD_BOT_TOKEN")):
        return
    check_key("DISCORD_BOT_TOKEN", token)
    api = DiscordApi.of(settings, target.app.host.clock)
    with talking_to("Discord"):
        application = api.application()
        yield found("ok", "token", name=application.text("name"))
        stored = {**target.webhook_secrets.read(), **settings.values}
        mismatches = [
            found("fail", "discord_other_application", name=name)
            for name, field in (("DISCORD_APPLICATION_ID", "id"), ("DISCORD_PUBLIC_KEY", "verify_key"))
            if stored.get(name) and application.text(field) not in ("", stored[name].strip().lower())
        ]
        yield from mismatches
        url, wanted = application.text("interactions_endpoint_url"), webhook_url(target, "discord", public_url)
        if not url:
            yield found("fail", "no_webhook", platform="Discord")
        elif not wanted:
            yield found("warn", "webhook_unconfirmed", platform="Discord", url=url)
        elif url != wanted:
            yield found("fail", "webhook_elsewhere", platform="Discord", url=url, wanted=wanted)
        elif not mismatches:
            yield _test_endpoint(api, url)
        api.application_id = application.text("id")
        if names := out_of_date(api.commands()):
            yield found("fail", "discord_commands_stale", count=len(names), names=", ".join(names[:5]))
        else:
            yield found("ok", "discord_commands")
        yield found("ok", "discord_intent") if has_content_intent(application) else found("warn", "discord_no_intent")


def _test_endpoint(api: DiscordApi, url: str) -> Finding:
    """Discord has no test of its own, but sends signed requests to an address that is saved. This one is unchanged."""
    try:
        api.edit_application(interactions_endpoint_url=url)
    except DiscordRefusal as refusal:
        if refusal.status != 400:
            raise
        return found("fail", "discord_endpoint_failed", url=url)
    return found("ok", "discord_endpoint", url=url)
