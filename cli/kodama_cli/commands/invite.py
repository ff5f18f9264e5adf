"""`kodama invite`: a code that lets one person in."""

import click

from kodama_cli.options import Invocation, json_option, pass_invocation
from kodama_cli.setup.invitations import invite


@click.command("invite")
@click.option(
    "--owner", is_flag=True, help="They will hear about the stack's problems. The first code does this anyway."
)
@json_option
@pass_invocation
def command(invocation: Invocation, owner: bool, as_json: bool) -> None:
    """Make a pairing code. It works once, within 24 hours, on LINE or Discord.

    \b
    Examples:
      kodama --stack kodama invite
      kodama invite --owner --json
    """
    made = invite(invocation.app, owner=owner)
    row = {"code": made.code, "command": made.command, "owner": made.owner, "expires": made.expires.isoformat()}
    invocation.report(as_json, "owner.invited_owner" if made.owner else "owner.invited", row, line=made.command)
