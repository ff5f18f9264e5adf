"""The end of setup: the link, the QR code, and the wait for the owner's first message."""

import re
from urllib.parse import unquote

import pytest
import segno

from kodama.features.health.tasks import owners
from kodama_cli.setup import pairing
from kodama_cli.standins.players import Platform

LINE_LINK = r"https://line\.me/R/oaMessage/%40stand-in/\?(\S+)"


@pytest.fixture
def set_up(services, owner_runs, clock, monkeypatch):
    """Runs setup at a keyboard. `meanwhile` maps a second of the wait to what happens then, given the pairing line."""

    def run(meanwhile=(), channel="line", env=None):
        happenings, lines, sleep, invite = dict(meanwhile), [], clock.sleep, pairing.invite_first_owner

        def inviting(app):
            invitation, began = invite(app), clock.now()
            lines.append(invitation.command)

            def sleeping(seconds):
                sleep(seconds)
                happenings.pop((clock.now() - began).total_seconds(), str)(lines[0])

            patch.setattr(clock, "sleep", sleeping)
            return invitation

        with monkeypatch.context() as patch:
            patch.setattr(pairing, "invite_first_owner", inviting)
            return owner_runs("setup", "--only", channel, env=services.keys() | (env or {}), typing=["", "", "n"])

    return run


@pytest.fixture
def aki(services, stack):
    return Platform(services.line, stack).person(paired=False)


def interrupt(_):
    raise KeyboardInterrupt


def squares_in(output):
    """The drawing as rows of dark (1) and light (0), by its own colours and not the terminal's."""
    rows = []
    for line in output.splitlines():
        if cells := re.findall(r"\x1b\[38;5;(16|231)m\x1b\[48;5;(16|231)m▄", line):
            rows += [[int(cell[half] == "16") for cell in cells] for half in (1, 0)]
    return rows


def test_the_link_and_the_qr_code_hold_the_message_that_ends_the_wait(set_up, aki, app):
    ran = set_up({10: aki.say})
    link = re.search(LINE_LINK, ran.out)
    assert unquote(link[1]) == re.search(r"/pair \S+", ran.out)[0]
    assert squares_in(ran.out)[:-1] == list(map(list, segno.make_qr(link[0], error="l").matrix_iter(border=3)))
    assert (ran.status, "You are paired" in ran.out, "Nobody has paired" in ran.out) == (0, True, False)
    assert [owner.account for owner in owners(app)] == [aki.account]


def test_on_discord_the_link_adds_the_app(set_up, services, stack):
    ran = set_up({4: lambda line: Platform(services.discord, stack).person(paired=False).say(line)}, "discord")
    assert ("integration_type=1" in ran.out, bool(squares_in(ran.out)), "You are paired" in ran.out) == (True,) * 3


def test_a_switch_that_is_off_is_named_once_and_the_wait_goes_on(set_up, services, aki):
    services.line.account.webhook_active = False
    waited = set_up({200: aki.say}).out.partition("Waiting for")[2]
    assert (waited.count("Messaging API > Use webhook"), "You are paired" in waited) == (1, True)


@pytest.mark.parametrize(
    ("mishap", "said"),
    [
        (lambda line, _: setattr(line.account, "webhook_url", "https://old.example/line"), "not at this stack"),
        (lambda line, _: setattr(line, "secret", "reissued"), "secret is not this channel's"),
        (lambda line, _: setattr(line, "access_token", "reissued"), "LINE rejected"),
        (lambda line, stack: line.deliver(line.say(line.add_user("Aki"), "hi"), stack.request), "hasn't been answered"),
        (lambda *_: None, "turn Webhooks on, and Chat and Auto-response messages off"),
    ],
)
def test_when_nothing_comes_the_cause_is_named_and_the_wait_ends(set_up, services, stack, mishap, said):
    ran = set_up({2: lambda _: mishap(services.line, stack)})
    waited = ran.out.partition("Waiting for")[2]
    assert (ran.status, said in waited, waited.count("→"), "Done." in waited) == (0, True, 1, False)


def test_the_wait_can_be_skipped_and_run_again_and_makes_one_owner(set_up, services, stack, aki, app):
    skipped = set_up({2: interrupt})
    assert (skipped.status, "What is left is to send" in skipped.out) == (0, True)
    again = set_up({2: lambda _: aki.say(re.search(r"/pair \S+", skipped.out)[0])})
    assert "You are paired" in again.out
    Platform(services.line, stack).person("Onlooker", paired=False).say(re.search(r"/pair \S+", again.out)[0])
    assert [owner.account for owner in owners(app)] == [aki.account]
    assert "Waiting for" not in set_up().out


def test_with_nobody_at_the_keyboard_there_is_a_link_and_no_wait(services, owner_runs):
    ran = owner_runs("setup", env=services.keys())
    assert (bool(re.search(LINE_LINK, ran.out)), "▄" in ran.out, "Waiting for" in ran.out) == (True, False, False)


def test_there_is_no_wait_on_a_channel_that_failed(set_up, services):
    services.line.to_webhook = None
    ran = set_up()
    assert (ran.status, "Waiting for" in ran.out) == (1, False)
