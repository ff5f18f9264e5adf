"""`kodama memories`: everything that a person has written or imported."""

import click

from kodama.ids import person_id
from kodama.memory import store
from kodama.memory.model import Memory
from kodama.people.directory import get_person
from kodama.people.model import Person
from kodama.texts import say
from kodama_cli.options import Invocation, as_option, emit, json_option, pass_invocation, plain


@click.command()
@as_option
@json_option
@pass_invocation
def command(invocation: Invocation, account: str, as_json: bool) -> None:
    """List someone's memories, oldest first.

    \b
    Examples:
      kodama memories
      kodama memories --as line:U4af4980629 --json
    """
    app = invocation.app
    person = get_person(app, person_id(account))
    stored = [memory for scope in (person.scopes if person else ()) for memory in store.everything(app, scope)]
    written = sorted((memory for memory in stored if not memory.described), key=lambda memory: memory.time)
    if person and written:
        for memory in written:
            if as_json:
                emit(row_of(memory, person))
            else:
                click.echo(line_of(memory, person))
    elif not as_json:
        click.echo(say(invocation.language, "recall.no_memories", who=account.removeprefix("local:")))


def row_of(memory: Memory, person: Person) -> dict[str, object]:
    return {
        "id": memory.id,
        "source_id": memory.source_id,
        "time": _local_time(memory, person),
        "speaker": memory.speaker,
        "text": memory.text,
        "mine": memory.person in person.scopes,
        "category": memory.category,
        "journal": memory.journal,
        "pinned": memory.pinned,
        "described": memory.described,
    }


def line_of(memory: Memory, person: Person) -> str:
    time = f"{memory.time.astimezone(person.zone):%Y-%m-%d %H:%M}  "
    speaker = f"{memory.speaker}: " if memory.speaker and memory.person not in person.scopes else ""
    return time + plain(speaker + memory.text).replace("\n", "\n" + " " * len(time))


def _local_time(memory: Memory, person: Person) -> str:
    # Fractions of a second only keep the lines of one minute in order.
    return memory.time.astimezone(person.zone).isoformat(timespec="seconds")
