"""`kodama people` and `kodama invite`: who is served."""

import click

from kodama.actions import Caller, context_for, invoke
from kodama.app import App
from kodama.features.account import actions
from kodama.features.archive.actions import erase
from kodama.ids import person_id
from kodama.people.directory import all_people, get_person, meet, newcomer
from kodama.people.model import Person, is_member
from kodama.records import NewerFormat
from kodama.texts import Problem, say
from kodama_cli.dialogs import confirm, print_table
from kodama_cli.options import Invocation, account_of, emit, json_option, pass_invocation, plain
from kodama_cli.setup.invitations import invite


@click.group("people")
def command() -> None:
    """List, block or remove people. WHO is an account as `people list` shows it, or a name that only one has.

    \b
    Examples:
      kodama --stack kodama people list
      kodama people block discord:80351110224678912
      kodama people remove Aki
    """


@command.command("list")
@json_option
@pass_invocation
def list_people(invocation: Invocation, as_json: bool) -> None:
    """Everyone who has paired, or spoken in a room."""
    app, language = invocation.app, invocation.language
    people = all_people(app)
    accounts = {person.id: person.account for person in people}
    table = []
    for person in people:
        access, linked = _access(app, person), [accounts[other] for other in person.linked if other in accounts]
        label = say(language, f"owner.access_{access}")
        table.append((person.account, person.name, label, person.since.date(), " ".join(linked)))
        if as_json:
            fields = person.model_dump(mode="json", include={"id", "account", "name", "since", "owner", "blocked"})
            emit({**fields, "access": access, "linked": linked})
    if table and not as_json:
        print_table(language, "owner.people_columns", table)
    elif not as_json:
        invocation.echo("owner.no_people")


@command.command()
@click.argument("who")
@pass_invocation
def block(invocation: Invocation, who: str) -> None:
    """Stop answering someone, in private and in rooms, on every linked account. Their data stays."""
    app = invocation.app
    # Someone in an admitted room can be blocked before they have said anything.
    person = meet(app, account_of(who)) if who.startswith(("line:", "discord:")) else _find(app, who)
    invoke(actions.block, invocation.context(person.account), person.id, True)
    invocation.echo("owner.blocked", who=person.account)


@command.command()
@click.argument("who")
@pass_invocation
def unblock(invocation: Invocation, who: str) -> None:
    """Answer them again."""
    person = _find(invocation.app, who)
    invoke(actions.block, invocation.context(person.account), person.id, False)
    invocation.echo("owner.unblocked", who=person.account)


@command.command()
@click.argument("who")
@click.option("--yes", "-y", is_flag=True, help="Don't ask.")
@pass_invocation
def remove(invocation: Invocation, who: str, yes: bool) -> None:
    """Erase someone and their linked accounts, as /erase does."""
    app, language = invocation.app, invocation.language
    people = all_people(app)
    try:
        person = _find(app, who)
    except NewerFormat:
        person = newcomer(app, account_of(who))
        person = person.but(linked=tuple(other.id for other in people if person.id in other.linked))
        people.append(person)
    accounts = [other.account for other in people if other.id in person.scopes]
    if not yes:
        named = f"{person.name} ({', '.join(accounts)})".strip()
        confirm(language, say(language, "owner.confirm_remove", who=named))
    invoke(erase, context_for(app, person, Caller.CLI))
    for account in accounts:
        invocation.echo("owner.removed", who=account)
        if account in app.settings.allowed:
            invocation.echo("owner.still_allowed", who=account)


def _find(app: App, who: str) -> Person:
    people = all_people(app)
    found = [person for person in people if who in (person.id, person.account)]
    found = found or [person for person in people if who in (person.name, person.account.removeprefix("local:"))]
    if not found:
        get_person(app, person_id(who if ":" in who else f"local:{who}"))  # Raises NewerFormat, if that is why.
        raise Problem("owner.no_person", who=plain(who))
    if any(person.id not in found[0].scopes for person in found):
        raise Problem("owner.several_people", who=plain(who), accounts=", ".join(person.account for person in found))
    return found[0]


def _access(app: App, person: Person) -> str:
    if person.blocked:
        return "blocked"
    return "owner" if person.owner else "member" if is_member(person, app.settings.allowed) else "rooms"


@click.command("invite")
@click.option(
    "--owner", is_flag=True, help="They will hear about the stack's problems. The first code does this anyway."
)
@json_option
@pass_invocation
def invite_person(invocation: Invocation, owner: bool, as_json: bool) -> None:
    """Make a pairing code. It works once, within 24 hours, on LINE or Discord.

    \b
    Examples:
      kodama --stack kodama invite
      kodama invite --owner --json
    """
    made = invite(invocation.app, owner=owner)
    row = {"code": made.code, "command": made.command, "owner": made.owner, "expires": made.expires.isoformat()}
    invocation.report(as_json, "owner.invited_owner" if made.owner else "owner.invited", row, line=made.command)
