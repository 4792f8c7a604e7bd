"""Functions in pieces, compared in every piece, however small or far away it is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from symbayes.formula.numeric import sample
from symbayes.formula.tree import Expr
from symbayes.marking.branches import switches
from symbayes.marking.budget import spend
from symbayes.marking.cells import cells
from symbayes.marking.functions import same_functions
from symbayes.marking.intervals import NOWHERE, Gauge, Point, gauge, may_vanish
from symbayes.marking.records import LOOSE, RIGHT, Grade, Question
from symbayes.marking.sample_points import allowed, draws

TRIED, KEPT = 8, 3  # Points of one piece.


def same_pieces(
    pairs: Sequence[tuple[Gauge, Gauge]], question: Question, fixed: Point = NOWHERE, signs: Sequence[int] = ()
) -> Grade:
    """Compare functions in each of their pieces. Between a rounded edge and the true one, the two may differ."""
    grade = same_functions(pairs, question, fixed, signs, partial(_inside, question, fixed, RIGHT))
    edges = (item for pair in pairs for side in pair if side.numbers for item in switches(side.tree).items())
    if grade or not any(jumps and gauge(edge).numbers for edge, jumps in edges):
        return grade
    return min(LOOSE, same_functions(pairs, question, fixed, signs, partial(_inside, question, fixed, LOOSE)))


def _inside(question: Question, fixed: Point, excused: Grade, answer: Gauge, key: Gauge) -> Iterator[Point]:
    """Yield points in each piece, but none that a rounding which earns ``excused`` could put beyond a jump."""
    edges = switches(answer.tree) | switches(key.tree)
    edges = {edge: jumps for edge, jumps in edges.items() if not gauge(edge).variables.isdisjoint(question.features)}
    rounded = [(gauge(edge), excused if jumps else LOOSE) for edge, jumps in edges.items() if gauge(edge).numbers]
    origin = next(draws(question, sorted(answer.variables | key.variables), {}), None) if edges else None
    for piece in _pieces(list(edges), question, {**origin, **fixed}) if origin else ():
        middle = {name: sum(point[name] for point in piece) / len(piece) for name in piece[0]}
        tried = (point for point in (middle, *piece[:: len(piece) // TRIED + 1]) if allowed(question, point))
        sure = (point for point in tried if all(may_vanish(edge, point) < least for edge, least in rounded))
        yield from islice(sure, KEPT)


def _pieces(edges: list[Expr], question: Question, origin: Point) -> list[list[Point]]:
    """Return points of the cells, gathered by the side of each edge that they are on."""
    import numpy as np

    points = [point for cell, _ in cells(edges, question, origin) for point in cell]
    columns = {name: np.array([point[name] for point in points]) for name in points[0]}
    spend(sum(gauge(edge).cost for edge in edges) * (10 + len(points) // 20))
    sides = np.array([sample(edge, {**gauge(edge).numbers, **columns}) > 0 for edge in edges]).T
    pieces = defaultdict(list)
    for point, side in zip(points, sides, strict=True):
        pieces[side.tobytes()].append(point)
    return list(pieces.values())
