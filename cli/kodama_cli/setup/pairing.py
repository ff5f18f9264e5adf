"""The end of setup: the owner's first message, and what is wrong if it doesn't come."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from itertools import chain

import click

from kodama.features.health.tasks import owners
from kodama.messages.incoming import Place
from kodama_cli.doctor.discord import check_discord
from kodama_cli.doctor.findings import Finding, findings_of, talking_to
from kodama_cli.doctor.line import check_line_delivery
from kodama_cli.doctor.stack import queued_messages
from kodama_cli.setup.guide import Guide, done, left_to_do
from kodama_cli.setup.invitations import Invitation, invite_first_owner, withdraw_spare_codes
from kodama_cli.setup.qr_code import qr_code
from kodama_cli.target import webhook_url

_PLATFORMS = {"line": "LINE", "discord": "Discord"}
_POLL_SECONDS = 2
# After each of these the causes are looked for. They are few, since LINE allows 60 tests of a webhook an hour.
WAITS = (timedelta(seconds=30), timedelta(seconds=90), timedelta(minutes=3))


def pair_owner(guide: Guide, channels: Sequence[str]) -> bool:
    """Whether the owner has paired by the end. `channels` are those that are connected."""
    invitation = invite_first_owner(guide.app)
    guide.tell("first_code", line=invitation.command)
    for channel in channels:
        click.echo()
        for finding in findings_of(partial(_link, guide, channel, invitation)):
            guide.show(finding)
            # Two codes don't fit on a screen, and a camera might pick the wrong one.
            if guide.interactive and "url" in finding.values and channel == channels[0]:
                click.echo(qr_code(str(finding.values["url"])), color=True)
    reachable = [channel for channel in channels if webhook_url(guide.target, channel, guide.public_url)]
    if not (guide.interactive and reachable):
        return False
    try:
        guide.tell("waiting")
        return _wait(guide, reachable)
    except KeyboardInterrupt:
        return False


def _link(guide: Guide, channel: str, invitation: Invitation) -> Iterator[Finding]:
    with talking_to(_PLATFORMS[channel]):
        if url := guide.app.channel(Place(channel, "", private=True)).link_to_us(invitation.command):
            yield Finding("note", f"setup.pair_on_{channel}", {"url": url, "code": invitation.code})


def _wait(guide: Guide, channels: Sequence[str]) -> bool:
    app = guide.app
    told: list[Finding] = []
    for wait in WAITS:
        until = app.now() + wait
        while app.now() < until:
            app.host.clock.sleep(_POLL_SECONDS)
            if owners(app):
                withdraw_spare_codes(app)
                guide.show(done("paired"))
                return True
        if (causes := _causes(guide, channels)) != told:
            guide.tell("nothing_yet")
            for cause in (told := causes):
                guide.show(cause)
            guide.tell("send_again")
    return False


def _causes(guide: Guide, channels: Sequence[str]) -> list[Finding]:
    """What the platforms and the queue show to be wrong, and failing that, what they can't show."""
    checks = {"line": check_line_delivery, "discord": check_discord}
    findings = (findings_of(partial(checks[channel], guide.target, guide.public_url)) for channel in channels)
    if failures := [finding for finding in chain(*findings) if finding.status == "fail"]:
        return failures
    if queued_messages(guide.app):
        return [left_to_do("unanswered", log=guide.target.outputs["LogGroup"])]
    return [left_to_do(f"silence_on_{channel}") for channel in channels]
