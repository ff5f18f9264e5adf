import pytest

from kodama.channels.discord.channel import DiscordChannel


@pytest.fixture
def channel(discord, app):
    return DiscordChannel(app)


@pytest.fixture
def aki(discord):
    return discord.add_user("Aki")


@pytest.fixture
def room(discord):
    return discord.add_room("general")
