"""Which action wins where. Each action in turn challenges the winners so far."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from symbayes.checks.agree import log_of
from symbayes.formula.arithmetic import neg, sub
from symbayes.formula.numeric import sample
from symbayes.formula.parse import parse
from symbayes.formula.polynomial import assemble, coefficients
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import INF, ZERO, Add, Call, Div, Expr, Mul, Name, Num, decimal, names, substitute
from symbayes.numerics.roots import Floats, Gap, grid, narrow, sign_changes
from symbayes.topics.line.equations import GENERAL, NORMAL_RADICAND, Equation, Term
from symbayes.topics.line.families import Piece, kind, own
from symbayes.topics.line.layout import Cut, Layout

# For two actions, the terms that speak for the first and those that speak for the second.
Duel = Callable[[int, int], tuple[list[Term], list[Term]]]
_Side = list[tuple[Term, Piece]]
# A root this near to where a density starts, in spreads, is found again as its distance from there.
NEAR_EDGE = 1e-3


class NoFormula(Exception):
    """A threshold has no closed form, and symbols leave nothing to compute."""


class Stretch(NamedTuple):
    """Where actions tie, the winner is the one with the lowest number."""

    low: Cut
    high: Cut
    winner: int
    tied: bool = False


def winners(layout: Layout, duel: Duel, actions: int, within: list[tuple[Cut, Cut]]) -> list[Stretch]:
    """In order. Some class must be able to occur everywhere ``within``."""
    stretches = [Stretch(low, high, 1) for low, high in within]
    for rival in range(2, actions + 1):
        parts = [part for held in stretches for part in _challenge(layout, held, rival, *duel(held.winner, rival))]
        stretches = parts[:1]
        for part in parts[1:]:
            last = stretches[-1]
            if last.high is part.low and (last.winner, last.tied) == (part.winner, part.tied):
                stretches[-1] = last._replace(high=part.high)
            else:
                stretches.append(part)
    return stretches


def _challenge(layout: Layout, held: Stretch, rival: int, ours: list[Term], theirs: list[Term]) -> Iterator[Stretch]:
    for low, high in layout.cells([term.number for term in ours + theirs], held.low, held.high):
        first, second = (
            [(term, piece) for term in terms if (piece := layout.piece(term.number, low, high))]
            for terms in (ours, theirs)
        )
        sign, roots = _contest(layout, first, second, low, high)
        for start, end in zip([low, *roots], [*roots, high], strict=True):
            yield Stretch(start, end, rival if sign < 0 else held.winner, not sign or (held.tied and sign > 0))
            sign = -sign


def _contest(layout: Layout, first: _Side, second: _Side, low: Cut, high: Cut) -> tuple[int, list[Cut]]:
    """The sign of first − second at the start of a cell, and the points inside at which it changes."""
    if not (first and second):
        return bool(first) - bool(second), []
    if len(first) == len(second) == 1:
        (ours, piece), (theirs, other) = first[0], second[0]
        if (weight := layout.value(theirs.weight)) in (ZERO, INF):
            return 1 if weight == ZERO else -1, []
        equation = Equation(ours, theirs, (piece, other))
        if formulas := equation.coefficients:
            return _polynomial(layout, equation, formulas, low, high)
    elif all(piece.exponent == "0" and piece.bottom == "1" for _, piece in first + second):
        return _straight(layout, first, second, low, high)
    return _numerical(layout, first, second, low, high)


def _within(layout: Layout, lead: int, roots: list[Cut], low: Cut, high: Cut) -> tuple[int, list[Cut]]:
    """For a polynomial with this sign on the far right, and these simple roots in order."""
    passed = [root for root in roots if layout.order(low, root) < 0]
    return lead * (-1) ** len(passed), [root for root in passed if layout.order(root, high) < 0]


def _polynomial(layout: Layout, equation: Equation, formulas: list[Expr], low: Cut, high: Cut) -> tuple[int, list[Cut]]:
    values = dict(zip("cba", map(layout.value, formulas), strict=True))
    signs = ((degree, layout.signs.order(values["cba"[degree]], ZERO)) for degree in (2, 1, 0))
    degree, lead = next(((degree, sign) for degree, sign in signs if sign), (0, 0))
    if not degree:
        return lead, []
    ours, theirs = (kind(layout.model.classes[term.number - 1]) for term in (equation.first, equation.second))
    # With numbers, a book solves the quadratic of two normals as it would any other.
    by_book = ours == theirs and (ours != "normal" or degree == 1 or any(map(names, values.values())))
    equation = equation._replace(degree=degree, family=ours if by_book else "")
    if degree == 2:
        radicand = reduce(substitute(parse("b^2 - 4*a*c"), values))
        if equation.family == "normal":
            radicand = layout.value(equation.over_steps(parse(NORMAL_RADICAND)))
        if layout.signs.order(radicand, ZERO) <= 0:
            return lead, []
    found = [*map(layout.value, equation.solved)] or [reduce(substitute(parse(t), values)) for t in GENERAL[degree]]
    turned = degree == 2 and layout.signs.number(sub(*found)) > 0
    roots = [Cut(value, None, "line.at-root", equation, k, bool(k) != turned) for k, value in enumerate(found)]
    return _within(layout, lead, roots[::-1] if turned else roots, low, high)


def _straight(layout: Layout, first: _Side, second: _Side, low: Cut, high: Cut) -> tuple[int, list[Cut]]:
    """Several uniform or triangular densities add up to a straight line."""
    ours, theirs = (
        Add(tuple(Mul((term.weight, own(piece.density, term.number))) for term, piece in side))
        for side in (first, second)
    )
    at_zero, at_one = (layout.value(substitute(sub(ours, theirs), {"x": parse(x)})) for x in "01")
    lead = layout.signs.order(at_one, at_zero)
    if not lead:
        return layout.signs.order(at_zero, ZERO), []
    root = layout.board.work(Div(at_zero, sub(at_zero, at_one)))
    return _within(layout, lead, [Cut(root, root, "line.at-equal-risks")], low, high)


def _gap(layout: Layout, first: _Side, second: _Side, x: Expr) -> Gap:
    """ln(first) − ln(second) as a function of u, where the feature is the formula ``x`` in u."""

    def logarithm(term: Term, piece: Piece) -> Expr:
        # Multiplied out, so that a top which is zero at an edge loses no digits beside it.
        top = assemble(coefficients(layout.value(substitute(own(piece.top, term.number), {"x": x})), ["x"]) or {})
        rest = own(f"ln(({piece.constant})/({piece.bottom})) + ({piece.exponent})", term.number)
        logarithms = Call("ln", (top,)), Num(Fraction(log_of(layout.value(term.weight))))
        return Add((layout.value(substitute(rest, {"x": x})), *logarithms))

    sides = [[logarithm(*part) for part in side] for side in (first, second)]

    def gap(points: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            ours, theirs = (np.logaddexp.reduce([sample(tree, {"x": points}) for tree in side]) for side in sides)
            lead = ours - theirs
            return np.where(np.isinf(lead) | (abs(lead) > 1e-15 * (4 + abs(ours) + abs(theirs))), lead, 0)

    return gap


def _numerical(layout: Layout, first: _Side, second: _Side, low: Cut, high: Cut) -> tuple[int, list[Cut]]:
    if layout.model.symbols:
        raise NoFormula
    start, end = layout.signs.number(low.value), layout.signs.number(high.value)
    places = [layout.place(term.number) for term, _ in first + second]
    sign, points = sign_changes(_gap(layout, first, second, Name("x")), grid(start, end, places))
    near, roots = NEAR_EDGE * min(end - start, *(spread for _, spread in places)), []
    for k, point in enumerate(points):
        root: Expr = decimal(point)
        alone = all(abs(other - point) > 4 * near for other in points if other != point)
        for edge, place, way in ((low, start, 1), (high, end, -1)):
            if alone and abs(point - place) < near:
                root = _beside(layout, first, second, edge, way * 2 * near, way * sign * (-1) ** k)
        roots.append(Cut(reduce(root), root, "line.at-numerical"))
    return sign, roots


def _beside(layout: Layout, first: _Side, second: _Side, edge: Cut, reach: float, sign: int) -> Expr:
    """A root so near to an edge that a double might not tell them apart, as the edge plus a small number."""
    gap, way = _gap(layout, first, second, Add((edge.value, Name("x")))), np.sign(reach)
    offset = decimal(np.exp(narrow(lambda logs: gap(way * np.exp(logs)), -690, np.log(abs(reach)), sign)))
    step = offset if way > 0 else neg(offset)
    return step if edge.value == ZERO else Add((edge.value, step))
