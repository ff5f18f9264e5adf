"""Connecting a Discord application. Its id and public key come from its bot token."""

from collections.abc import Iterator

from kodama.channels.discord.api import LIMITED_CONTENT_INTENT, DiscordApi, DiscordRefusal, has_content_intent
from kodama.channels.discord.registration import invite_url, slash_commands
from kodama_cli.doctor.findings import Finding, found, talking_to
from kodama_cli.setup.guide import PAUSES, Guide, done, left_to_do
from kodama_cli.target import webhook_url

KEYS = ("DISCORD_BOT_TOKEN", "DISCORD_APPLICATION_ID", "DISCORD_PUBLIC_KEY")
SETTINGS = (*KEYS, "KODAMA_DISCORD_API_URL")


def connect_discord(guide: Guide) -> Iterator[Finding]:
    values = guide.known(SETTINGS)
    values["DISCORD_BOT_TOKEN"] = guide.require_key("DISCORD_BOT_TOKEN", values["DISCORD_BOT_TOKEN"])
    api = DiscordApi.of(guide.trying(values).settings, guide.app.host.clock)
    with talking_to("Discord"):
        application = api.application()
        api.application_id = values["DISCORD_APPLICATION_ID"] = application.text("id")
        values["DISCORD_PUBLIC_KEY"] = application.text("verify_key") or values["DISCORD_PUBLIC_KEY"]
        guide.store(values)
        yield done("connected", name=application.text("name"))
        url = webhook_url(guide.target, "discord", guide.public_url)
        yield _endpoint(guide, api, url) if url else left_to_do("no_public_url", platform="Discord")
        yield _commands(api)
        if not has_content_intent(application):
            # The intent lets the bot read ordinary messages, so ask the owner first.
            if guide.interactive and guide.agrees("want_intent", default=True):
                api.edit_application(flags=application.number("flags") | LIMITED_CONTENT_INTENT)
            else:
                yield found("warn", "discord_no_intent")
    yield done("discord_invite", url=invite_url(api.application_id))


def _endpoint(guide: Guide, api: DiscordApi, url: str) -> Finding:
    for pause in PAUSES:
        guide.app.host.clock.sleep(pause)
        try:
            api.edit_application(interactions_endpoint_url=url)
        except DiscordRefusal as refusal:
            if refusal.status != 400:
                raise
        else:
            return done("webhook_set", url=url)
    return Finding("fail", "setup.endpoint_refused", {"url": url})


def _commands(api: DiscordApi) -> Finding:
    commands = slash_commands()
    try:
        api.set_commands(commands)
    except DiscordRefusal as refusal:
        return Finding("fail", "setup.commands_refused", {"reason": refusal.reason})
    return done("commands_registered", count=len(commands))
