"""Regions: the same set of points, whatever happens on its edge."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.formula.polynomial import degree
from symbayes.formula.reals import as_double
from symbayes.formula.tree import Expr, Neg
from symbayes.marking.branches import switches
from symbayes.marking.budget import spend
from symbayes.marking.cells import cells
from symbayes.marking.critical_points import is_near_zero, poles
from symbayes.marking.intervals import Gauge, Point, gauge, may_vanish, moved_to
from symbayes.marking.logarithms import in_logarithms
from symbayes.marking.polynomials import Match, proportional, terms
from symbayes.marking.probe_lines import lines
from symbayes.marking.rearrangement import rearranged
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Grade, Question
from symbayes.marking.region_edges import Region, Signs, region_of
from symbayes.marking.sample_points import settings
from symbayes.marking.zero_sets import is_real, within

MAX_TABLE = 18  # With more edges than this, no table of all their sides is made.


class Twin(NamedTuple):
    """The key's edge that one of the answer's is, and the sign of the factor between them."""

    grade: Grade
    edge: int
    sign: int


def same_region(answer: Expr, key: Expr, question: Question, domain: Sequence[Gauge] = ()) -> Grade:
    """Grade a region against the key's. Only points where all of ``domain`` is real count."""
    answer, key = in_logarithms(answer, question), in_logarithms(key, question)
    typed, true = region_of(answer), region_of(key)
    if question.counts and len(question.variables) == 1:
        return RIGHT if _same_counts(typed, true, question) else WRONG
    twins = [_twin(edge, true.edges, question) for edge in typed.edges]
    known = [twin for twin in twins if twin]
    grade = min((twin.grade for twin in known), default=RIGHT)
    if len(known) == len(twins) and _same_table(typed, true, known):
        return grade
    # Edges of one sort have been compared by their coefficients, which say more than points can.
    ours, theirs = (sorted(_degree(edge, question) for edge in region.edges) for region in (typed, true))
    highest = inf if question.form == "exact" else max(ours + theirs, default=0)
    limited = domain or question.positive or question.assumptions or typed.thin or true.thin
    alike = not question.symbols and (highest < 2 or (highest == 2 and ours == theirs and not limited))
    if alike and not limited and theirs == ours == [1] and len(typed.sides) == len(true.sides) == 1:
        return WRONG
    # An edge that is one of the key's, rounded, is taken as that edge: the slivers between the two mean nothing.
    edges = region_of(answer, rounded_ends=True).edges
    for n, twin in enumerate(twins):
        if twin:
            edges[n] = true.edges[twin.edge] if twin.sign > 0 else Neg(true.edges[twin.edge])
        elif edges[n] != typed.edges[n] and _is_true_end(typed.edges[n], true.edges, question):
            edges[n] = typed.edges[n]
    missed = alike and len({twin.edge for twin in known}) < len(true.edges)
    excusable = WRONG if missed else LOOSE if question.form == "exact" else RIGHT
    found = _at_points(replace(typed, edges=edges), true, question, domain, excusable)
    return WRONG if found is LOOSE and highest < 2 else min(grade, found)


def _is_true_end(edge: Expr, others: Sequence[Expr], question: Question) -> bool:
    """Return whether, on a line, the key has an edge just where this one is, so that its number is no rounded one."""
    if len(question.variables) > 1:
        return False
    ((line, places),) = lines([edge], question, {}, 1)
    return any(not gauge(other).at(line.at(place))[0] for place in places for other in others)


def _degree(edge: Expr, question: Question) -> float:
    polynomial = terms(edge, question.features)
    return degree(polynomial.of) if polynomial else inf


def _same_table(answer: Region, key: Region, twins: Sequence[Twin]) -> bool:
    """Tell whether the two agree however the key's edges lie."""
    if answer.thin or key.thin:
        return False
    if len(key.edges) > MAX_TABLE:
        return answer.logic == key.logic and all(twin[1:] == (n, 1) for n, twin in enumerate(twins))
    positive: list[int] = []
    for n in range(len(key.edges)):
        positive = [*(rows | rows << 2**n for rows in positive), (1 << 2**n) - 1]
    everywhere = (1 << 2 ** len(positive)) - 1
    mapped = [positive[twin.edge] ^ (0 if twin.sign > 0 else everywhere) for twin in twins]
    return key.table(positive, everywhere) == answer.table(mapped, everywhere)


def _same_counts(answer: Region, key: Region, question: Question) -> bool:
    ((line, places),) = lines([*answer.edges, *key.edges], question, {}, 1)
    counts = {max(round(place) + step, 0) for place in (0, *places) for step in (-1, 0, 1)}
    return all(
        len({region.holds([_sign(gauge(edge), point, False) for edge in region.edges]) for region in (answer, key)})
        == 1
        for point in map(line.at, counts)
    )


def _twin(edge: Expr, others: Sequence[Expr], question: Question) -> Twin | None:
    if edge in others:
        return Twin(RIGHT, others.index(edge), 1)
    spend(40 * len(others))
    matches = [
        Twin(match.grade, n, match.sign)
        for n, other in enumerate(others)
        if (match := _match(edge, other, question)).sign
    ]
    if len(matches) > 1 and question.form != "exact":
        exact = _twin(edge, others, replace(question, form="exact"))
        matches = [exact] if exact and exact.grade is RIGHT else matches
    return max(matches, key=lambda match: match.grade, default=None)


def _match(edge: Expr, other: Expr, question: Question) -> Match:
    typed, true = terms(edge, question.features), terms(other, question.features)
    if typed and true:
        return proportional(typed, true, question)
    return Match(WRONG) if typed or true else rearranged(edge, other, question)


def _at_points(answer: Region, key: Region, question: Question, domain: Sequence[Gauge], excusable: Grade) -> Grade:
    """Compare regions in every cell. ``excusable`` is the most that is earned if rounding must explain a difference."""
    regions = answer, key
    gauges = [[gauge(edge) for edge in region.edges] for region in regions]
    edges = list(dict.fromkeys(edge.arg if type(edge) is Neg else edge for edge in (*key.edges, *answer.edges)))
    grade, seen = RIGHT, False
    for fixed in settings(question, (*edges, *(part.tree for part in domain)), 20 if question.unknown else 6):
        for cell, on_edge in cells(edges, question, fixed, thin=answer.thin or key.thin, islands=True):
            excuses = [RIGHT, RIGHT]  # The rounding of one side must explain all that differs in a cell.
            for point in (point for point in cell if within(point, question, domain)):
                seen, signs = True, _signs(gauges, point, on_edge)
                if answer.holds(signs[0]) == key.holds(signs[1]):
                    continue
                at_edge = 0 in signs[0] + signs[1] and (on_edge or _is_on_edge(gauges, signs, point, question))
                if not at_edge or any(map(Region.is_isolated, regions, signs)):
                    for n in (0, 1):
                        excuses[n] = min(excuses[n], _excuse(regions[n], gauges[n], signs[n], point))
                        excuses[n] = excuses[n] and min(
                            excuses[n], _nearness(gauges[n], gauges[1 - n], point, question)
                        )
                    grade = min(grade, max(excuses), excusable)
                if not grade:
                    return WRONG
    return grade if seen else WRONG


def _signs(gauges: list[list[Gauge]], point: Point, on_edge: bool) -> list[list[int | None]]:
    found = {edge: _sign(edge, point, on_edge) for edge in {*gauges[0], *gauges[1]}}
    return [[found[edge] for edge in side] for side in gauges]


def _sign(edge: Gauge, point: Point, on_edge: bool) -> int | None:
    value, error = edge.rough(point)
    if on_edge and abs(value) <= 1e3 * error + 1e-15 < inf:
        return 0
    if abs(value) <= 2 * error:
        value = edge.at(point)[0]
    return None if value != value else int(value > 0) - int(value < 0)


def _is_on_edge(gauges: list[list[Gauge]], signs: list[list[int | None]], point: Point, question: Question) -> bool:
    """Tell whether a function is zero just here, and not all around as ``|x| - x`` is."""
    moved = {
        **point,
        **{
            name: point[name] * (1 + n * 1e-7) or n * 1e-30
            for n, name in enumerate(question.features, 1)
            if name in point
        },
    }
    zeros = [
        edge for side, found in zip(gauges, signs, strict=True) for edge, s in zip(side, found, strict=True) if s == 0
    ]
    return any(_sign(edge, moved, False) for edge in zeros)


def _nearness(own: list[Gauge], others: list[Gauge], point: Point, question: Question) -> Grade:
    """Rounding only moves an edge a little, so it explains no island of which the other region has no trace."""
    features = point.keys() & question.features
    size = max([0.1, *(as_double(number) / 2 for edge in own for number in edge.numbers.values())])
    for grade, share in ((RIGHT, 0.03), (LOOSE, 0.15)):
        if any(edge.rough(point)[1] == inf or is_near_zero(edge, point, features, share, size) for edge in others):
            return grade
    return WRONG


def _excuse(region: Region, edges: list[Gauge], signs: Signs, point: Point) -> Grade:
    """Grade whether rounding in one edge could have put this point on the region's other side."""
    inside = region.holds(signs)
    turning = (
        edge
        for n, edge in enumerate(edges)
        if edge.numbers and any(region.holds([*signs[:n], sign, *signs[n + 1 :]]) != inside for sign in (-1, 0, 1))
    )
    return max((may_vanish(edge, point) or _may_end(edge, point) for edge in turning), default=WRONG)


def _may_end(edge: Gauge, point: Point) -> Grade:
    """Tell whether rounding decides on which side of a pole or a jump this is, or whether the edge is real here.

    That happens at the tips of ``|y| < sqrt(3.22 - x^2)``.
    """
    shares = ((name, way * edge.reach(name)[0][way > 0]) for name in edge.numbers for way in (-1, 1))
    real = {is_real(edge, {**point, name: moved_to(name, share)}) for name, share in shares}
    breaks = [*poles(edge), *(gauge(part) for part, jumps in switches(edge.tree).items() if jumps)]
    return RIGHT if len(real) > 1 else max((may_vanish(part, point) for part in breaks if part.numbers), default=WRONG)
