"""The geometry of a small network: a ring for a wide screen, and one column with arcs for a narrow one."""

import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from scholargraph.server.pages.links import Shown

_MOST_NODES = 22
_WIDTH, _HEIGHT = 760, 400
_X_RADIUS, _Y_RADIUS = 150, 175
_NARROW_WIDTH, _ARC_ROOM, _LINE = 330, 96, 26


class Dot(NamedTuple):
    """One node. Its label lies to the right if its side is 1, and to the left if it is -1."""

    x: float
    y: float
    radius: float
    side: int
    shown: Shown


class Curve(NamedTuple):
    """One link, as an SVG path."""

    path: str
    width: float
    title: str
    works: str


class Drawing(NamedTuple):
    """A network in one layout."""

    width: int
    height: int
    dots: list[Dot]
    curves: list[Curve]


class Network(NamedTuple):
    """Both layouts of a network, and how many links they have."""

    wide: Drawing
    narrow: Drawing
    links: int
    is_directed: bool = False


class _Edge(NamedTuple):
    source: Shown
    target: Shown
    strength: float
    title: str
    works: str


def laid_out(rows: list[list[Shown]], unit: str) -> Network | None:
    """Lay out the first links that fit. A row has a link's ends, and may have its weight in `unit`."""
    strengths: Counter[Shown] = Counter()
    edges = []
    for source, target, *weight in rows:
        if source != target and len(strengths.keys() | {source, target}) <= _MOST_NODES:
            strength = max(weight[0].number or 1, 0.001) if weight else 1
            title = f"{source.text} – {target.text}" + (f": {weight[0].text} {unit}" if weight else "")
            edges.append(_Edge(source, target, strength, title, weight[0].works if weight else ""))
            strengths.update({source: strength, target: strength})
    if not edges:
        return None
    heaviest = max(strengths.values())
    radii = {
        node: round(4 + 6 * math.sqrt(strengths[node] / heaviest), 1) for node in _in_order(edges, strengths)
    }
    return Network(_ring(radii, edges), _arcs(radii, edges), len(edges))


def _in_order(edges: list[_Edge], strengths: Counter[Shown]) -> list[Shown]:
    """Order the nodes so that linked ones are near each other."""
    order: list[Shown] = []
    pending = [node for node, _ in reversed(strengths.most_common())]
    while pending:
        if (node := pending.pop()) not in order:
            order.append(node)
            pending += [b if a == node else a for a, b, *_ in reversed(edges) if node in (a, b)]
    return order


def _ring(radii: dict[Shown, float], edges: list[_Edge]) -> Drawing:
    dots, rows = {}, math.ceil(len(radii) / 2)
    for place, (node, radius) in enumerate(radii.items()):
        # Down the right side and up the left, at even heights, so that the labels have equal room.
        side, row = (1, place) if place < rows else (-1, 2 * rows - 1 - place)
        height = (2 * row + 1) / rows - 1
        x = _WIDTH / 2 + side * _X_RADIUS * math.sqrt(1 - 0.9 * height**2)
        dots[node] = Dot(round(x, 1), round(_HEIGHT / 2 + _Y_RADIUS * height, 1), radius, side, node)

    def bend(a: Dot, b: Dot) -> str:
        return f"Q{(a.x + b.x + 2 * _WIDTH) / 6:.1f} {(a.y + b.y + _HEIGHT / 2) / 3:.1f}"

    return Drawing(_WIDTH, _HEIGHT, list(dots.values()), _curves(dots, edges, bend))


def _arcs(radii: dict[Shown, float], edges: list[_Edge]) -> Drawing:
    height = _LINE * len(radii)
    dots = {
        node: Dot(_ARC_ROOM, _LINE * (place + 0.5), radius, 1, node)
        for place, (node, radius) in enumerate(radii.items())
    }

    def bend(a: Dot, b: Dot) -> str:
        x = _ARC_ROOM * (1 - 1.3 * math.sqrt(abs(a.y - b.y) / height))
        return f"C{x:.1f} {a.y} {x:.1f} {b.y}"

    return Drawing(_NARROW_WIDTH, height, list(dots.values()), _curves(dots, edges, bend))


def _curves(dots: dict[Shown, Dot], edges: list[_Edge], bend: Callable[[Dot, Dot], str]) -> list[Curve]:
    thickest, curves = max(edge.strength for edge in edges), []
    for edge in edges:
        a, b = dots[edge.source], dots[edge.target]
        width = round(1 + 4 * max(edge.strength - 1, 0) / thickest, 1)
        curves.append(Curve(f"M{a.x} {a.y} {bend(a, b)} {b.x} {b.y}", width, edge.title, edge.works))
    return curves
