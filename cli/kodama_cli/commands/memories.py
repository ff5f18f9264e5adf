"""`kodama memories` lists what a person has written or imported, and `kodama recall` searches it."""

import sys
from collections.abc import Iterable

import click

from kodama.app import App
from kodama.ids import person_id
from kodama.llm.meter import Meter
from kodama.memory import recall, store
from kodama.memory.model import Memory
from kodama.memory.query import Query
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
                emit(_row(memory, person))
            else:
                click.echo(_line(memory, person))
    elif not as_json:
        click.echo(say(invocation.language, "recall.no_memories", who=account.removeprefix("local:")))


def _row(memory: Memory, person: Person) -> dict[str, object]:
    return {
        "id": memory.id,
        "source_id": memory.source_id,
        # Fractions of a second only keep the lines of one minute in order.
        "time": memory.time.astimezone(person.zone).isoformat(timespec="seconds"),
        "speaker": memory.speaker,
        "text": memory.text,
        "mine": memory.person in person.scopes,
        "category": memory.category,
        "journal": memory.journal,
        "pinned": memory.pinned,
        "described": memory.described,
    }


def _line(memory: Memory, person: Person) -> str:
    time = f"{memory.time.astimezone(person.zone):%Y-%m-%d %H:%M}  "
    speaker = f"{memory.speaker}: " if memory.speaker and memory.person not in person.scopes else ""
    return time + plain(speaker + memory.text).replace("\n", "\n" + " " * len(time))


@click.command("recall")
@click.argument("query")
@click.option("-k", "limit", type=click.IntRange(1), default=10, show_default=True, help="At most this many memories.")
@as_option
@json_option
@pass_invocation
def search(invocation: Invocation, query: str, limit: int, account: str, as_json: bool) -> None:
    """Search someone's memories the way a reply does, best first. No memory is changed.

    QUERY `-` reads one query a line from standard input.

    \b
    Examples:
      kodama recall "what did I do last summer?"
      kodama recall -k 3 去年の今ごろ何してた？
      kodama recall --json - < questions.txt
    """
    app = invocation.app
    person = get_person(app, person_id(account))
    texts: Iterable[str] = (
        (line.rstrip("\r\n").removeprefix("\ufeff") for line in sys.stdin) if query == "-" else [query]
    )
    for text in texts:
        found = _recalled(app, person, text, limit) if person else []
        if as_json:
            emit({"query": text, "memories": [_row(memory, person) for memory in found if person]})
            continue
        if query == "-":
            click.secho(plain(text), bold=True)
        lines = [_line(memory, person) for memory in found if person]
        click.echo("\n".join(lines) or say(invocation.language, "recall.nothing_fits"))


def _recalled(app: App, person: Person, text: str, limit: int) -> list[Memory]:
    indexes = recall.catch_up(app, person.scopes)
    with Meter(app, person.id, "recall") as meter:
        vector = recall.embed_query(meter, text)
    query = Query(text, app.now(), person.zone, person.id, limit, strengths=person.strengths, vector=vector)
    return recall.recall(app, indexes, query)
