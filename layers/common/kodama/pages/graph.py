"""Where each node of a vault's graph goes on the page, and which have room for a label."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import NDArray

from kodama.clipping import clipped
from kodama.features.research.actions import LifeView
from kodama.life.vault.cards import Card
from kodama.life.vault.note import folded

MOST_NOTES = 120
_MOST_WORDS = 80
_STEPS = 150
_MARGINS = np.array([9, 6])
# In pixels: the smallest that the picture gets on a computer and on a phone, and one narrow letter of a label.
_WIDE, _NARROW, _LETTER = (560, 480), (290, 400), (6.9, 18)

Edge = tuple[int, int]


@dataclass(frozen=True)
class Node:
    title: str
    card: Card | None
    """None for a word that has no note yet."""
    x: float
    y: float
    radius: float
    label: str
    label_fits: str
    """Where the label overlaps no other: `always`, `wide` or `never`."""


@dataclass(frozen=True)
class Drawing:
    nodes: list[Node]
    edges: list[Edge]
    words_left_out: int


def drawing_of(view: LifeView) -> Drawing:
    """The newest notes, and the words without a note that they link to most."""
    links, notes = _links(view.notes), view.notes[:MOST_NOTES]
    places = {card.path: at for at, card in enumerate(notes)}
    written = {card.path for card in view.notes}
    mentions = Counter(target for source, target in links if source in places and target not in written)
    words = [word for word, _ in mentions.most_common(_MOST_WORDS)]
    places |= {word: len(notes) + at for at, word in enumerate(words)}
    ends = ((places[source], places[target]) for source, target in links if source in places and target in places)
    edges = sorted({(min(pair), max(pair)) for pair in ends})
    return Drawing(_nodes(notes, words, edges), edges, len(mentions) - len(words))


def _nodes(notes: Sequence[Card], words: Sequence[str], edges: Sequence[Edge]) -> list[Node]:
    titles = [*(card.title for card in notes), *words]
    degrees, labels = Counter(end for edge in edges for end in edge), [clipped(title, 20) for title in titles]
    points, scale = _spread(len(titles), edges), min(1, 3 / (len(titles) + 1) ** 0.3)
    order = sorted(range(len(titles)), key=lambda at: (at >= len(notes), -degrees[at]))
    wide = _fitting(labels, points, order, _WIDE)
    narrow = _fitting(labels, points, [at for at in order if at in wide], _NARROW)
    return [
        Node(
            title,
            notes[at] if at < len(notes) else None,
            x=round(float(points[at, 0]), 2),
            y=round(float(points[at, 1]), 2),
            radius=round(scale * min(12, (5 if at < len(notes) else 2.5) + 1.6 * degrees[at] ** 0.5), 1),
            label=labels[at],
            label_fits="always" if at in narrow else "wide" if at in wide else "never",
        )
        for at, title in enumerate(titles)
    ]


def _spread(count: int, edges: Sequence[Edge]) -> NDArray[np.float64]:
    """Percentages, by Fruchterman and Reingold's method from a fixed start: the same vault looks the same."""
    if count < 2:
        return np.full((count, 2), 50.0)
    turns = np.arange(count)
    # As complex numbers, on a sunflower's spiral.
    points = np.sqrt(turns + 0.5) * np.exp(2.4j * turns)
    linked = np.zeros((count, count))
    for one, other in edges:
        linked[one, other] = linked[other, one] = 1
    # Weaken the links in a large graph, or each cluster would collapse to a point.
    slack = max(1, count / 30) ** 1.5
    for heat in np.linspace(count**0.5 / 2, 0.01, _STEPS):
        apart = points[:, None] - points
        distance = np.maximum(np.abs(apart), 0.01)
        force = (apart * (1 / distance**2 - 0.35 * linked * distance / slack)).sum(axis=1) - 0.2 * points
        points = points + force * np.minimum(1, heat / np.maximum(np.abs(force), 1e-9))
    plane = np.column_stack([points.real, points.imag])
    centred = plane - (plane.max(axis=0) + plane.min(axis=0)) / 2
    scaled: NDArray[np.float64] = 50 + centred / np.maximum(np.ptp(plane, axis=0), 2) * (100 - 2 * _MARGINS)
    return scaled


def _fitting(labels: Sequence[str], points: NDArray[np.float64], order: Sequence[int], size: Edge) -> set[int]:
    pixels = points * size / 100
    widths = [sum(2 if east_asian_width(letter) in "WF" else 1 for letter in label) * _LETTER[0] for label in labels]
    kept: set[int] = set()
    for at in order:
        gaps = np.abs(pixels - pixels[at])
        inside = widths[at] / 2 <= min(pixels[at][0], size[0] - pixels[at][0])
        covers_a_dot = (gaps[:, 0] < widths[at] / 2 + 4) & (np.abs(pixels[:, 1] - pixels[at][1] - _LETTER[1]) < 11)
        apart = all(gaps[it][0] > (widths[at] + widths[it]) / 2 or gaps[it][1] > _LETTER[1] for it in kept)
        if inside and apart and not covers_a_dot.any():
            kept.add(at)
    return kept


def _links(notes: Sequence[Card]) -> list[tuple[str, str]]:
    """Each link once, from a note's path to another's, or to a word that has no note yet."""
    targets = {name: card.path for card in reversed(notes) for name in card.names}
    links = ((card.path, targets.setdefault(folded(link), link)) for card in notes for link in card.links)
    return [(source, target) for source, target in dict.fromkeys(links) if source != target]
