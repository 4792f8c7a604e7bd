"""Points in every cell into which some edges cut the feature space."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from symbayes.formula.tree import Expr
from symbayes.marking.branches import branches
from symbayes.marking.intervals import Point, gauge
from symbayes.marking.landmarks import Landmarks
from symbayes.marking.probe_lines import across, beside, between, lines
from symbayes.marking.records import Question

LINES = 12


def cells(
    edges: list[Expr], question: Question, fixed: Point, *, thin: bool = False, islands: bool = False
) -> Iterator[tuple[list[Point], bool]]:
    """Yield some points of one cell at a time, and whether they are on an edge.

    Points on the edges come only if what is compared may be ``thin``. With ``islands``, critical points are sought too.
    """
    critical = Landmarks(edges, question, fixed).through_critical_points() if islands else ()
    edges = list(dict.fromkeys(branch for edge in edges for branch in branches(edge)))
    marks = Landmarks(edges, question, fixed)
    count = LINES // 2 if marks.all_flat or fixed else LINES
    if marks.all_flat and not any(gauge(edge).numbers for edge in edges):
        count = 2
    chosen = chain(
        critical,
        marks.through_middles(),
        marks.along_planes(),
        () if marks.all_flat else across(edges, question, fixed),
    )
    for n, (line, places) in enumerate(lines(edges, question, fixed, count, chosen)):
        ends = [t + way * beside(t, line, places) for t in places for way in (-1, 1)]
        stretches: dict[int, list[Point]] = defaultdict(list)
        for t in (*between(places), *ends):
            stretches[bisect(places, t)].append(line.at(t))
        yield from ((stretch, False) for stretch in stretches.values())
        yield from (([line.at(t)], True) for t in places if thin)
        yield from (([point], False) for point in (() if n else marks.corners()))
