"""An inner life as its owner sees it, for the command line and the console. Nothing here is hidden as journal."""

from dataclasses import dataclass

from kodama.app import App
from kodama.aws.keys import STACK
from kodama.chat.tools import web_search
from kodama.features.research.tick import PURPOSE
from kodama.life import store
from kodama.life.model import Day, Life, Thought, Wish
from kodama.life.vault.cards import Card, Interest, interests_of, newest_first
from kodama.life.vault.names import folded
from kodama.life.vault.store import Vault
from kodama.llm import usage
from kodama.people.directory import all_people
from kodama.people.model import Person


@dataclass(frozen=True)
class LifeView:
    scope: str
    character: str
    life: Life
    today: Day
    log: list[Thought]
    """Oldest first."""
    notes: list[Card]
    """Newest first."""
    interests: list[Interest]


@dataclass(frozen=True)
class Spending:
    model: usage.Spent
    stack_searches: int
    search_limit: int


@dataclass(frozen=True)
class Node:
    id: str
    """A note's path, or the word of a link that has no note yet."""
    title: str
    kind: str
    """memory, research or open."""


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[tuple[str, str]]


def lives_of(app: App, person: Person, *, log_lines: int = 20) -> list[LifeView]:
    day, views = app.now().astimezone(person.zone).date(), []
    for scope in person.scopes:
        for character in store.characters_of(app, scope):
            life, cards = store.get_life(app, scope, character) or Life(), Vault(app, scope, character).refresh()
            today = life.today if life.today.day == day else Day(day=day)
            log = store.read_log(app, scope, character, limit=log_lines)
            views.append(LifeView(scope, character, life, today, log, newest_first(cards), interests_of(cards)))
    return views


def spending_of(app: App, person: Person) -> Spending:
    """Today's."""
    days = (usage.history(app, scope, 1)[-1] for scope in person.scopes)
    spent = sum((day.purposes.get(PURPOSE, usage.Spent()) for day in days), usage.Spent())
    return Spending(spent, sum(web_search.searches_today(app, STACK).values()), web_search.daily_searches(app))


def graph_of(view: LifeView) -> Graph:
    nodes = {card.path: Node(card.path, card.title, card.path.partition("/")[0]) for card in view.notes}
    targets = {name: card.path for card in reversed(view.notes) for name in card.names}
    edges = []
    for card in view.notes:
        for link in card.links:
            target = targets.setdefault(folded(link), link)
            nodes.setdefault(target, Node(target, link, "open"))
            edges += [(card.path, target)] * (target != card.path)
    return Graph(list(nodes.values()), list(dict.fromkeys(edges)))


def all_wishes(app: App) -> list[tuple[Person, Wish]]:
    """Oldest first."""
    wishes = [(person, wish) for person in all_people(app) for wish in store.read_wishes(app, person.id)]
    return sorted(wishes, key=lambda pair: pair[1].time)
