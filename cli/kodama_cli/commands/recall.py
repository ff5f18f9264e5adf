"""`kodama recall`: the search that a reply makes, without the reply."""

import sys
from collections.abc import Iterable

import click

from kodama.app import App
from kodama.ids import person_id
from kodama.llm.meter import Meter
from kodama.memory import recall
from kodama.memory.model import Memory
from kodama.memory.query import Query
from kodama.people.directory import get_person
from kodama.people.model import Person
from kodama.texts import say
from kodama_cli.commands.memories import line_of, row_of
from kodama_cli.options import Invocation, as_option, emit, json_option, pass_invocation, plain


@click.command()
@click.argument("query")
@click.option("-k", "limit", type=click.IntRange(1), default=10, show_default=True, help="At most this many memories.")
@as_option
@json_option
@pass_invocation
def command(invocation: Invocation, query: str, limit: int, account: str, as_json: bool) -> None:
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
        found = _search(app, person, text, limit) if person else []
        if as_json:
            emit({"query": text, "memories": [row_of(memory, person) for memory in found if person]})
            continue
        if query == "-":
            click.secho(plain(text), bold=True)
        lines = [line_of(memory, person) for memory in found if person]
        click.echo("\n".join(lines) or say(invocation.language, "recall.nothing_fits"))


def _search(app: App, person: Person, text: str, limit: int) -> list[Memory]:
    indexes = recall.catch_up(app, person.scopes)
    with Meter(app, person.id, "recall") as meter:
        vector = recall.embed_query(meter, text)
    query = Query(text, app.now(), person.zone, person.id, limit, strengths=person.strengths, vector=vector)
    return recall.recall(app, indexes, query)
