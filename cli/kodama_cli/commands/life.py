"""`kodama life` and `kodama wishes`: what companions want, plan, do, spend and ask for."""

from contextlib import ExitStack

import click

from kodama.actions import Caller, context_for, invoke
from kodama.chat import life_lines
from kodama.chat.tools.web_search import has_search
from kodama.clipping import quoted
from kodama.features.research.actions import LifeView, all_wishes, lives_of, read_note, spending_of
from kodama.features.research.tick import DAILY_SEARCHES, DAILY_TOKENS
from kodama.ids import person_id
from kodama.life.model import Thought
from kodama.llm.config import ModelConfig
from kodama.llm.usage import cost_in_words
from kodama.people.directory import get_person
from kodama.people.model import Person
from kodama.personas.layout import ECHO
from kodama.personas.library import PersonaLibrary
from kodama.texts import Language, Problem, say
from kodama.when.dates import stamp
from kodama_cli.options import Invocation, as_option, emit, json_option, pass_invocation, plain


@click.group("life", invoke_without_command=True)
@as_option
@json_option
@pass_invocation
def command(invocation: Invocation, account: str, as_json: bool) -> None:
    """Show each companion's want, plan, latest steps and spending.

    \b
    Examples:
      kodama life
      kodama life --as line:U4af4980629 --json
      kodama life simulate --days 3 --persona nimbo
    """
    if click.get_current_context().invoked_subcommand:
        return
    app, language = invocation.app, invocation.language
    person = get_person(app, person_id(account))
    views = lives_of(app, person) if person else []
    if not person or not views:
        invocation.echo("life.nobody", who=account.removeprefix("local:"), err=as_json)
        return
    spent = spending_of(app, person)
    tokens, cost = spent.model.tokens_in + spent.model.tokens_out, spent.model.cost
    for view in views:
        if as_json:
            emit({**_row(view), "spending": {"tokens": tokens, "micro_dollars": cost}})
        else:
            click.echo(plain("\n".join(_lines(view, person, language))) + "\n")
    if not as_json:
        price = cost_in_words(spent.model, language)
        searches, limit = spent.stack_searches, spent.search_limit
        invocation.echo("life.spending", tokens=tokens, cost=price, searches=searches, limit=limit)


@command.command()
@click.option("--days", type=click.IntRange(1, 90), default=3, show_default=True)
@click.option("--persona", "character", metavar="ID", help="By default, one who is researching, or else the first.")
@click.option("--made-up-search", is_flag=True, help="Spend no Tavily credit, even if there is a key.")
@as_option
@json_option
@pass_invocation
def simulate(
    invocation: Invocation, days: int, character: str | None, made_up_search: bool, account: str, as_json: bool
) -> None:
    """Try a persona on a throwaway copy, and print its log and its new notes.

    It calls your real model. Nothing is stored or sent, and it does not count against the stack's daily budgets.
    """
    from kodama_cli.life_simulation import live, throwaway_copy
    from kodama_cli.standins.search import SearchStandIn

    app, language = invocation.app, invocation.language
    if not ModelConfig.of(app.settings).has_chat:
        raise Problem("life.simulation_needs_a_model")
    person = invocation.context(account).person
    companions = {p.id: p.name for p in app.shared(PersonaLibrary).all(person.language) if p.id != ECHO}
    character = character or next(iter([*(v.character for v in lives_of(app, person) if v.life.on), *companions]), "")
    if character not in companions:
        raise Problem("life.not_a_companion", id=character, known=", ".join(companions))
    real = has_search(app) and not made_up_search
    search = say(language, "life.real_search" if real else "life.made_up_search", searches=(days + 1) * DAILY_SEARCHES)
    most = (days + 1) * DAILY_TOKENS
    about = {"name": companions[character], "hours": 24 * days, "tokens": most, "search": search}
    invocation.echo("life.simulating", **about, err=True)
    with ExitStack() as opened:
        settings = {**app.settings.values, **({} if real else opened.enter_context(SearchStandIn()).environ())}
        stack = opened.enter_context(throwaway_copy(app, person, character, settings))
        copied = lives_of(stack.app, person.but(linked=()))[0].notes
        for line in live(stack, person, character, hours=24 * days):
            emit(_log_row(line)) if as_json else click.echo(plain(_log_line(line, person, language)))
        for card in reversed(lives_of(stack.app, person.but(linked=()))[0].notes):
            if card not in copied:
                body = invoke(read_note, context_for(stack.app, person, Caller.CLI), card).value
                row = {"kind": "note", "title": card.title, "text": body}
                emit(row) if as_json else click.echo(plain(f"\n# {card.title}\n\n{body}"))


def _row(view: LifeView) -> dict[str, object]:
    shown = {"topic", "outcome", "steps", "done", "stimulus"}
    return {
        "character": view.character,
        "on": view.life.on,
        "want": view.life.want and view.life.want.model_dump(mode="json", include=shown),
        "today": view.today.model_dump(mode="json"),
        "notes": len(view.notes),
        "interests": [interest.word for interest in view.interests],
        "log": [_log_row(line) for line in view.log],
    }


def _log_row(line: Thought) -> dict[str, object]:
    return {"time": line.time.isoformat(timespec="seconds"), "kind": line.kind, "topic": line.topic, "text": line.text}


def _lines(view: LifeView, person: Person, language: Language) -> list[str]:
    lines = [say(language, "life.is_on" if view.life.on else "life.is_off", name=view.character)]
    if want := view.life.want:
        lines += life_lines.want_lines(want, language)
        lines.append(say(language, "life.cites", kind=want.stimulus.kind, ref=want.stimulus.ref))
    if view.interests:
        lines.append(say(language, "life.interests", words=", ".join(interest.word for interest in view.interests)))
    today = view.today
    lines.append(say(language, "life.tally", notes=len(view.notes), wants=today.wants, searches=today.searches))
    return lines + [f"  {_log_line(line, person, language)}" for line in view.log]


def _log_line(line: Thought, person: Person, language: Language) -> str:
    return f"{stamp(line.time, person.zone, language)} {say(language, f'life.log_{line.kind}', text=quoted(line.text))}"


@click.command("wishes")
@json_option
@pass_invocation
def wishes(invocation: Invocation, as_json: bool) -> None:
    """List the features that characters have asked for, oldest first.

    \b
    Examples:
      kodama wishes
      kodama wishes --json
    """
    wishes = all_wishes(invocation.app)
    for person, wish in wishes:
        time = wish.time.astimezone(person.zone)
        if as_json:
            emit({"time": time.isoformat(timespec="seconds"), "character": wish.character, "text": wish.text})
        else:
            click.echo(plain(f"{time:%Y-%m-%d}  {wish.character}: {wish.text}"))
    if not wishes and not as_json:
        invocation.echo("life.no_wishes")
