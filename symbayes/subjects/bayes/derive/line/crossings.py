"""Where two sums of weighted densities cross: found numerically, and then in closed form where SymPy has one."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

import numpy as np

from symbayes.calculus.equating import Terms, as_sum, balance
from symbayes.calculus.equations import general_roots, particular_roots, real_value
from symbayes.calculus.pieces import X, in_shape
from symbayes.calculus.tidy import tidy
from symbayes.formula.arithmetic import Undefined, add, mul, neg
from symbayes.formula.choices import order
from symbayes.formula.parse import parse
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import (
    ONE,
    ZERO,
    Add,
    Call,
    Expr,
    Name,
    Num,
    Relation,
    children,
    decimal,
    names,
    substitute,
    walk,
)
from symbayes.numerics import Floats
from symbayes.numerics.logarithms import signed_log
from symbayes.numerics.roots import Gap, grid, narrow, sign_changes
from symbayes.subjects.bayes.derive.line.equations import Term
from symbayes.subjects.bayes.derive.line.layout import START, Cut, Layout
from symbayes.subjects.bayes.derive.line.pieces import Piece

Side = list[tuple[Term, Piece]]

NUMERICAL = "line.at-numerical"
# A root this near to where a density starts or ends, in spreads, is found again as its distance from there.
NEAR_EDGE = 1e-6
# Each function is real where its argument is at least this.
_DOMAINS = {"sqrt": ZERO, "ln": ZERO, "lambertw": parse("-exp(-1)"), "lambertw_lower": parse("-exp(-1)")}


class NoThresholds(Exception):
    """The thresholds cannot be listed. Its argument is the wording code of the reason."""


def crossings(layout: Layout, first: Side, second: Side, low: Cut, high: Cut, closed: bool) -> tuple[int, list[Cut]]:
    """Return the sign of first − second at the start of a cell, and the points inside at which it changes."""
    profiles = [layout.profiles[term.number] for term, _ in first + second]
    start, end, period = layout.number(low), layout.number(high), max(each.period for each in profiles)
    gap = _log_gap(layout, first, second, ZERO)
    sign, points = sign_changes(gap, grid(start, end, [place for each in profiles for place in each.landmarks]))
    for far in filter(np.isinf, (start, end)) if period else ():
        # A thousand periods out, the sides may still cross, or the greater may keep falling to zero.
        x = profiles[0].centre + np.sign(far) * period * np.linspace(1000.1, 1002, 1000)
        greater = np.maximum(*(_log_sum(layout, side, ZERO)(x) for side in (first, second)))
        if np.diff(gap(x) > 0).any() or np.diff(greater, 2).max() > 1 or np.ptp(points or 0) > 100 * period:
            raise NoThresholds("line.endless")
    near = NEAR_EDGE * min(end - start, *(each.spread for each in profiles))
    roots = []
    for k, point in enumerate(points):
        root: Expr = decimal(point)
        alone = all(abs(other - point) > 4 * near for other in points if other != point)
        for edge, place, way in ((low, start, 1), (high, end, -1)):
            if alone and edge.origin == START.origin and abs(point - place) < near:
                moved = _log_gap(layout, first, second, layout.signs.example(edge.value))
                root = _beside(moved, edge, way * 2 * near, way * sign * (-1) ** k)
        roots.append(Cut(reduce(root), root, NUMERICAL, search=_equal_logs(first, second)))
    weights = (name for term, _ in first + second for name in names(term.weight))
    if closed and layout.board.numerical.isdisjoint(weights) and (roots or layout.model.symbols):
        roots = _in_closed_form(layout, first, second, (low, high), roots)
    return sign, roots


def _beside(gap: Gap, edge: Cut, reach: float, sign: int) -> Expr:
    """Return a root that a double might not tell from an edge, as the edge plus a small number."""
    way = np.sign(reach)
    hidden = gap(way * np.exp([-690.0]))[0] * sign <= 0
    log = -690 if hidden else narrow(lambda logs: gap(way * np.exp(logs)), -690, np.log(abs(reach)))
    step = decimal(np.exp(log)) if way > 0 else neg(decimal(np.exp(log)))
    return step if edge.value == ZERO else Add((edge.value, step))


def _log_gap(layout: Layout, first: Side, second: Side, origin: Expr) -> Gap:
    """Return ln(first) − ln(second) as a function of x − origin."""
    sides = _log_sum(layout, first, origin), _log_sum(layout, second, origin)

    def gap(points: Floats) -> Floats:
        ours, theirs = (side(points) for side in sides)
        with np.errstate(all="ignore"):
            lead = ours - theirs
            return np.where(np.isinf(lead) | (abs(lead) > 1e-15 * (8 + abs(ours) + abs(theirs))), lead, 0)

    return gap


def _log_sum(layout: Layout, side: Side, origin: Expr) -> Gap:
    """Return a side's logarithm in x − origin. The origin is moved exactly, so no digits are lost beside it."""
    terms = [layout.signs.example(layout.value(mul((term.weight, piece.of(term.number))))) for term, piece in side]
    if origin != ZERO:
        terms = [in_shape(substitute(term, {"x": Add((origin, X))})) for term in terms]

    def log_sum(x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(np.logaddexp.reduce([signed_log(term, {"x": x})[0] + 0 * x for term in terms]))

    return log_sum


def _equal_logs(first: Side, second: Side) -> Expr:
    """Return the equation of the two sides over the steps, in logarithms so that far tails can be told apart."""
    sums = (add(mul((term.weight, Name(f"density_{term.number}"))) for term, _ in side) for side in (first, second))
    return Relation(tuple(Call("ln", (total,)) for total in sums), ("=",))


def _in_closed_form(layout: Layout, first: Side, second: Side, cell: tuple[Cut, Cut], roots: list[Cut]) -> list[Cut]:
    """Return the roots in closed form where they have one. The weights stay as steps, for follow-through."""
    sides = [add(mul((t.weight, layout.value(piece.of(t.number)))) for t, piece in side) for side in (first, second)]
    positive = {name for term, _ in first + second for name in names(term.weight) if name in layout.board}
    positive |= layout.board.positive | ({"x"} if any("x" in piece.positive for _, piece in first + second) else set())
    terms = balance(sides[0], sides[1], layout.inside(*cell), frozenset(positive))
    if terms is None and layout.model.symbols:
        raise NoThresholds("line.needs-numbers")
    exact = Relation((layout.value(sides[0]), layout.value(sides[1])), ("=",))
    found = closed_roots(layout, terms or {}, exact, cell, roots, frozenset(positive))
    condition = Relation((as_sum({f: layout.board.work(c) for f, c in terms.items()}), ZERO), ("=",)) if terms else None
    return [cut._replace(condition=condition) for cut in found]


def closed_roots(
    layout: Layout, terms: Terms, equation: Relation, cell: tuple[Cut, Cut], roots: list[Cut], positive: frozenset[str]
) -> list[Cut]:
    """Return each numerical root of an equation, in closed form if one has its value.

    ``terms`` is the equation as a sum.
    """
    signs, spread = layout.signs, min(each.spread for each in layout.profiles.values())
    general = general_roots(terms, lambda weight: signs.order(layout.value(weight), ZERO), positive)
    # Where a term drops out only for these weights, the formula does not hold for others.
    special = any(not signs.order(layout.value(weight), ZERO) for f, weight in terms.items() if f != ONE)
    if layout.model.symbols:
        if not general and len(terms) != 1:
            raise NoThresholds("line.needs-numbers")
        for candidate in general:
            _assume_place(layout, layout.value(candidate), cell)

    def candidates(rational: list[Expr]) -> Iterator[Expr]:
        yield from general
        if not layout.model.symbols:
            yield from rational
            yield from particular_roots(as_sum({f: layout.value(weight) for f, weight in terms.items()}), positive)

    def closed(root: Cut) -> Cut:
        point = layout.number(root)
        reach = 1e-7 * min(spread, *(abs(point - layout.number(end)) for end in cell)) + 1e-15 * abs(point)
        simple = Num(Fraction(point).limit_denominator(1000))
        exactly = not layout.model.symbols and abs(simple.value - point) <= reach and _solves(simple, equation)
        for candidate in candidates([simple] * exactly) if isinstance(root.formula, Num) else ():
            try:
                if not abs(real_value(signs.example(layout.value(candidate))) - point) <= reach:
                    continue
                formula = tidy(candidate, positive=positive)
                value = simple if exactly else layout.board.work(formula)
            except Undefined:
                continue
            return Cut(value, value if special else formula, "line.at-closed")
        if layout.model.symbols:
            raise NoThresholds("line.needs-numbers")
        return root

    cuts = [closed(root) for root in roots]
    for left, right in pairwise(cuts):
        layout.order(left, right)
    return cuts


def _solves(point: Expr, equation: Relation) -> bool:
    try:
        return not order(*(reduce(substitute(side, {"x": point})) for side in equation.sides))
    except Undefined:
        return False


def _assume_place(layout: Layout, candidate: Expr, cell: tuple[Cut, Cut]) -> None:
    """With symbols, the roots in a cell stay the same while each candidate stays real or not, and inside or not."""
    for node in walk(candidate)[::-1]:
        least = _DOMAINS.get(node.function) if isinstance(node, Call) else None
        if least and layout.signs.order(children(node)[0], least) < 0:
            return
    if np.isfinite(real_value(layout.signs.example(candidate))):
        for end in cell:
            layout.order(Cut(candidate), end)
