"""`kodama memories` lists what a person has written or imported, and `kodama recall` searches it."""

import sys
from collections.abc import Iterable

import click

from kodama.actions import invoke
from kodama.actions.memories import search_memories
from kodama.features.memories import actions
from kodama.ids import person_id
from kodama.memory import recall
from kodama.memory.model import Memory
from kodama.people.directory import get_person
from kodama.people.model import Person
from kodama.texts import say
from kodama_cli.indexes import finish_indexes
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
    ctx = invocation.context(account)
    written = invoke(actions.everything, ctx)
    for memory in written:
        emit(_row(memory, ctx.person)) if as_json else click.echo(_line(memory, ctx.person))
    if not written and not as_json:
        invocation.echo("recall.no_memories", who=account.removeprefix("local:"))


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
    ctx, known = invocation.context(account), get_person(invocation.app, person_id(account))
    if known:
        finish_indexes(invocation, account)
        recall.catch_up_fully(ctx.app, ctx.scopes)
    texts: Iterable[str] = (
        (line.rstrip("\r\n").removeprefix("\ufeff") for line in sys.stdin) if query == "-" else [query]
    )
    for text in texts:
        found = invoke(search_memories, ctx, text, limit, related=True).value if known else []
        if as_json:
            emit({"query": text, "memories": [_row(hit.memory, ctx.person) | {"passage": hit.best} for hit in found]})
            continue
        if query == "-":
            click.secho(plain(text), bold=True)
        lines = [_line(hit.memory.but(text=hit.best), ctx.person) for hit in found]
        click.echo("\n".join(lines) or say(invocation.language, "recall.nothing_fits"))
