import io
import re

import pytest
from PIL import Image

from kodama.commands import find_command
from kodama.people.directory import get_person
from kodama.texts import say
from kodama_cli.setup import model as model_step
from kodama_cli.setup import rich_menu
from kodama_cli.standins.model import error
from kodama_cli.standins.players import Platform
from tests.standins.model import out_of_credit


def only(keys, *prefixes):
    return {name: value for name, value in keys.items() if name.startswith(prefixes)}


def test_from_keys_in_the_environment_to_a_first_reply(services, stack, app, owner_runs):
    ran = owner_runs("setup", "--no-input", env=services.keys())
    assert ran.status == 0, ran.out
    assert stack.webhook_secrets.read().keys() == {"LINE_CHANNEL_SECRET", "DISCORD_PUBLIC_KEY"}
    assert not app.secrets.read().keys() & stack.webhook_secrets.read().keys()
    assert not [
        value for name, value in services.keys().items() if re.search("KEY|SECRET|TOKEN", name) and value in ran.out
    ]
    assert all(
        words in ran.out for words in ("discord.com/oauth2/authorize", "redelivery ON", "Auto-response", "groups")
    )
    assert services.model.requests[0].schema_name == "CompanionAnswer"
    assert services.line.account.webhook_url == stack.template.outputs["LineWebhookUrl"]
    assert services.discord.endpoint_url == stack.template.outputs["DiscordWebhookUrl"]
    assert all("ja" in command["description_localizations"] for command in services.discord.commands)

    owner = Platform(services.line, stack).person(paired=False)
    owner.say(re.search(r"/pair \S+", ran.out)[0])
    assert get_person(app, owner.scope).owner
    [menu] = services.line.account.rich_menus.values()
    assert Image.open(io.BytesIO(services.line.account.images[menu["richMenuId"]])).size == rich_menu.SIZE
    for area in menu["areas"]:
        pressed = services.line.event("postback", owner.id, postback={"data": area["action"]["data"]})
        assert find_command(area["action"]["data"])
        assert owner.send(services.line.signed(pressed))

    before = app.secrets.read()
    again = owner_runs("setup")
    assert (again.status, "/pair" in again.out) == (0, False)
    assert (app.secrets.read(), list(services.line.account.rich_menus.values())) == (before, [menu])


def test_the_guide_asks_hides_keys_and_lets_a_slip_be_corrected(services, app, owner_runs):
    services.discord.content_intent = False
    model = ["y", "other", f"{services.model.url}/v1", "typed-model-key", "small", ""]
    line = ["y", services.line.secret, "mistyped-token", "y", services.line.secret, services.line.access_token]
    typing = [*model, *line, "y", services.discord.bot_token, "y", "n"]
    ran = owner_runs("setup", env=services.addresses(), typing=typing)
    assert ran.status == 0, ran.out
    assert "LINE rejected the channel access token" in ran.out
    assert not [key for key in ("typed-model-key", "mistyped", "stand-in-token", "stand-in-secret") if key in ran.out]
    assert (app.settings.get("OPENAI_API_KEY"), app.settings.get("KODAMA_SUMMARY_MODEL")) == (
        "typed-model-key",
        "small",
    )
    assert services.discord.content_intent

    before = app.secrets.read()
    for_trying_out = {"LINE_CHANNEL_SECRET": "other", "DISCORD_BOT_TOKEN": "other", "OPENAI_API_KEY": "other"}
    assert owner_runs("setup", env=for_trying_out, typing=[""] * 12).status == 0
    assert app.secrets.read() == before


def test_answers_typed_with_a_japanese_input_method_are_understood(services, app, owner_runs):
    typing = ["たぶん", "ｙ", "ｏｔｈｅｒ", f"{services.model.url}/v1", "", "ｓｍａｌｌ", "", "いいえ", "Ｎ", "ｎ"]
    ran = owner_runs("setup", env={"KODAMA_LANGUAGE": "ja"}, typing=typing)
    assert (ran.status, app.settings.get("KODAMA_CHAT_MODEL")) == (0, "small")
    assert (ran.out + ran.err).count("y か n で") == 1


@pytest.mark.parametrize("channel", ["LINE", "DISCORD"])
def test_one_channel_alone_is_enough(services, owner_runs, channel):
    ran = owner_runs("setup", env=only(services.keys(), channel, f"KODAMA_{channel}"))
    assert (ran.status, "/pair " in ran.out, owner_runs("doctor").status) == (0, True, 0)


def test_a_bad_key_is_named_and_the_working_one_stays(services, stack, app, owner_runs):
    owner_runs("setup", env=services.keys())
    before = app.secrets.read(), stack.webhook_secrets.read()
    for step, name, value, said in [
        ("line", "LINE_CHANNEL_SECRET", "wrong", "secret is not this channel's"),
        ("line", "LINE_CHANNEL_ACCESS_TOKEN", "wrong", "LINE rejected"),
        ("line", "LINE_CHANNEL_ACCESS_TOKEN", "全角ｔｏｋｅｎ", "a character that no key has"),
        ("discord", "DISCORD_BOT_TOKEN", "wrong", "Discord rejected"),
        ("search", "TAVILY_API_KEY", "wrong", "Tavily rejected"),
        ("model", "OPENAI_BASE_URL", "not an address", "is not an address"),
    ]:
        stack.restart()
        ran = owner_runs("setup", "--only", step, env={name: value})
        assert (ran.status, said in ran.out) == (1, True), name
        assert (app.secrets.read(), stack.webhook_secrets.read()) == before, name


@pytest.mark.parametrize(
    ("answer", "said"), [(error(401, "invalid_api_key"), "rejected the API key"), (out_of_credit(), "out of credit")]
)
def test_a_model_that_fails_is_not_stored_and_the_channels_still_are(services, app, owner_runs, answer, said):
    services.model.script(answer)
    ran = owner_runs("setup", env=services.keys())
    assert (ran.status, said in ran.out) == (1, True)
    assert ("OPENAI_API_KEY" in app.secrets.read(), "DISCORD_BOT_TOKEN" in app.secrets.read()) == (False, True)


@pytest.mark.parametrize("provider", ["gemini", "claude"])
def test_a_preset_brings_its_models_and_never_gets_another_providers_key(
    services, app, owner_runs, monkeypatch, provider
):
    preset = model_step.PRESETS[provider]
    monkeypatch.setitem(
        model_step.PRESETS, provider, type(preset)(f"{services.model.url}/v1", preset.chat, preset.strong)
    )
    app.secrets.write({"OPENAI_API_KEY": "for-openai", "KODAMA_EMBEDDING_MODEL": "text-embedding-3-small"})
    assert "OPENAI_API_KEY is not set" in owner_runs("setup", "--provider", provider).out
    assert services.model.calls == []
    assert owner_runs("setup", "--only", "model", typing=[provider, "its-own-key", "", ""]).status == 0
    assert {request.model for request in services.model.requests} == {preset.chat, preset.strong}
    assert (app.settings.get("OPENAI_API_KEY"), app.settings.get("KODAMA_EMBEDDING_MODEL")) == ("its-own-key", "")


def test_a_webhook_that_cannot_be_reached_does_not_replace_one_that_works(services, owner_runs):
    services.line.to_webhook = services.discord.to_webhook = None
    services.line.account.webhook_url = services.discord.endpoint_url = "https://old.example/hook"
    ran = owner_runs("setup", "--url", "https://tunnel.example/", env=services.keys())
    assert (ran.status, "could not verify https://tunnel.example/discord" in ran.out) == (1, True)
    assert {services.line.account.webhook_url, services.discord.endpoint_url} == {"https://old.example/hook"}


def test_an_older_menu_of_ours_is_replaced_and_the_owners_own_is_not(services, owner_runs):
    account = services.line.account
    owner_runs("setup", env=services.keys())
    account.rich_menus[account.default_menu]["name"] = "kodama-older"
    owner_runs("setup", "--only", "line")
    [menu] = account.rich_menus.values()
    assert menu["name"] != "kodama-older"
    menu["name"] = "my own"
    assert "left in place" in owner_runs("setup", "--only", "line").out
    assert list(account.rich_menus.values()) == [menu]


@pytest.mark.parametrize(
    ("environ", "chosen", "language"),
    [
        ({"KODAMA_TIMEZONE": "Asia/Tokyo"}, "en", "en"),
        ({"KODAMA_TIMEZONE": "Europe/London"}, "ja", "ja"),
        ({"KODAMA_TIMEZONE": "Asia/Tokyo"}, "", "ja"),
        ({"KODAMA_LANGUAGE": "ja"}, "en", "ja"),
    ],
)
def test_the_menu_is_in_the_stacks_language_or_else_the_owners(services, owner_runs, chosen, language):
    owner_runs("setup", "--only", "line", env=services.keys() | {"KODAMA_LANGUAGE": chosen})
    [menu] = services.line.account.rich_menus.values()
    assert menu["chatBarText"] == say(language, "setup.menu_bar")


def test_a_menu_made_in_the_official_account_manager_stays_and_fails_nothing(services, owner_runs):
    services.line.account.has_managers_menu = True
    ran = owner_runs("setup", env=services.keys())
    assert (ran.status, "left in place" in ran.out, services.line.account.rich_menus) == (0, True, {})
    examined = owner_runs("doctor", "--json")
    assert (examined.status, "line_no_menu" in examined.out) == (0, False)


def test_a_shells_own_key_is_not_sent_to_the_stacks_other_provider(services, owner_runs):
    owner_runs("setup", "--no-input", env=services.model.environ())
    services.model.requests.clear()
    ran = owner_runs("setup", "--no-input", env={"OPENAI_API_KEY": "for-openai-itself"})
    assert (ran.status, services.model.requests) == (1, [])
    assert "--provider or OPENAI_BASE_URL" in ran.out
