"""The intervals of the line on which each action is best. The best of one half of the actions meets the other's."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from math import isclose
from typing import NamedTuple

from symbayes.calculus.equating import logarithm
from symbayes.calculus.equations import polynomial_roots
from symbayes.calculus.tidy import tidy
from symbayes.formula.arithmetic import add, mul, neg, sub
from symbayes.formula.parse import parse
from symbayes.formula.polynomial import coefficients, degree
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import INF, ZERO, Div, Expr, Matrix, Name, names, substitute
from symbayes.subjects.bayes.derive.line.crossings import NUMERICAL, Side, crossings
from symbayes.subjects.bayes.derive.line.equations import Equation, Term
from symbayes.subjects.bayes.derive.line.layout import Cut, Layout

# For two actions, the weighted densities that favour the first, and those that favour the second.
Duel = Callable[[int, int], tuple[list[Term], list[Term]]]


class DecisionInterval(NamedTuple):
    """Where actions tie, the winner is the one with the lowest number."""

    low: Cut
    high: Cut
    winner: int
    tied: bool = False


def by_weights(weights: Sequence[Expr]) -> Duel:
    """Return the comparison in which the class with the larger weight × density wins."""
    terms = [Term(i, weight) for i, weight in enumerate(weights, 1)]
    return lambda first, second: ([terms[first - 1]], [terms[second - 1]])


def by_losses(layout: Layout, loss: Matrix) -> Duel:
    """Pair each class with the action whose loss on it is smaller, and weight it by its prior times the saving."""

    @cache
    def saving(j: int, ours: Expr, theirs: Expr) -> tuple[int, Term]:
        sign = layout.signs.order(theirs, ours)
        saved = tidy(sub(theirs, ours) if sign > 0 else sub(ours, theirs))
        return sign, Term(j, mul((saved, Name(f"prior_{j}"))))

    def duel(first: int, second: int) -> tuple[list[Term], list[Term]]:
        savings = list(map(saving, layout.model.numbers, loss.rows[first - 1], loss.rows[second - 1]))
        return [term for sign, term in savings if sign > 0], [term for sign, term in savings if sign < 0]

    return duel


def winners(layout: Layout, duel: Duel, within: list[tuple[Cut, Cut]], closed: bool = True) -> list[DecisionInterval]:
    """Return the intervals, from left to right. Some class must be able to occur everywhere ``within``.

    Unless ``closed`` is set, a crossing that is no root of a quadratic is left as a decimal.
    """

    def best_of(actions: Sequence[int]) -> list[DecisionInterval]:
        if len(actions) == 1:
            return [DecisionInterval(low, high, actions[0]) for low, high in within]
        half = (len(actions) + 1) // 2
        pairs = _overlaps(layout, best_of(actions[:half]), best_of(actions[half:]))
        parts = [part for held, rival in pairs for part in _challenge(layout, duel, held, rival, closed)]
        return _merged(_without_slivers(layout, _merged(parts)))

    return best_of(layout.model.actions)


def _overlaps(
    layout: Layout, first: list[DecisionInterval], second: list[DecisionInterval]
) -> Iterator[tuple[DecisionInterval, DecisionInterval]]:
    """Yield each interval of the first partition, cut to an interval of the second, with that interval."""
    first, second = first[::-1], second[::-1]
    while first:
        held, rival = first.pop(), second.pop()
        ahead = layout.order(held.high, rival.high)
        yield held._replace(high=rival.high) if ahead > 0 else held, rival
        if ahead > 0:
            first.append(held._replace(low=rival.high))
        elif ahead < 0:
            second.append(rival)


def _merged(parts: list[DecisionInterval]) -> list[DecisionInterval]:
    intervals = parts[:1]
    for part in parts[1:]:
        last = intervals[-1]
        if last.high is part.low and (last.winner, last.tied) == (part.winner, part.tied):
            intervals[-1] = last._replace(high=part.high)
        else:
            intervals.append(part)
    return intervals


def _coincide(layout: Layout, first: Cut, second: Cut) -> bool:
    """Tell whether one of two points was found numerically, and doubles cannot tell it from the other."""
    if NUMERICAL not in (first.origin, second.origin):
        return False
    return isclose(layout.signs.number(first.value), layout.signs.number(second.value), rel_tol=1e-13, abs_tol=1e-290)


def _without_slivers(layout: Layout, parts: list[DecisionInterval]) -> list[DecisionInterval]:
    """Leave out each interval whose ends coincide. Its neighbours meet at the end with a closed form, if any."""
    kept = list(parts)
    for k in reversed(range(1, len(parts) - 1)):
        before, part, after = kept[k - 1 : k + 2]
        if before.high is part.low and part.high is after.low and _coincide(layout, part.low, part.high):
            cut = part.high if part.low.origin == NUMERICAL else part.low
            kept[k - 1 : k + 2] = before._replace(high=cut), after._replace(low=cut)
    return kept


def _challenge(
    layout: Layout, duel: Duel, held: DecisionInterval, rival: DecisionInterval, closed: bool
) -> Iterator[DecisionInterval]:
    ours, theirs = duel(held.winner, rival.winner)
    for low, high in layout.cells([term.number for term in ours + theirs], held.low, held.high):
        first, second = (
            [(term, piece) for term in terms if (piece := layout.piece(term.number, low, high))]
            for terms in (ours, theirs)
        )
        sign, roots = _sign_changes(layout, first, second, low, high) or crossings(
            layout, first, second, low, high, closed
        )
        for start, end in zip([low, *roots], [*roots, high], strict=True):
            best = rival if sign < 0 else held
            yield DecisionInterval(start, end, best.winner, best.tied or not sign)
            sign = -sign


def _sign_changes(layout: Layout, first: Side, second: Side, low: Cut, high: Cut) -> tuple[int, list[Cut]] | None:
    """Return the sign of first − second at the start of a cell and where it changes, if formulas can tell."""
    if not (first and second):
        return bool(first) - bool(second), []
    if len(first) + len(second) > 2:
        return _straight(layout, first, second, low, high)
    (ours, piece), (theirs, other) = first[0], second[0]
    if (weight := layout.value(theirs.weight)) in (ZERO, INF):
        return 1 if weight == ZERO else -1, []
    equation = Equation(ours, theirs, (piece, other))
    return _polynomial(layout, equation, low, high) if equation.general else None


def _polynomial(layout: Layout, equation: Equation, low: Cut, high: Cut) -> tuple[int, list[Cut]]:
    values = dict(zip("cba", map(layout.value, equation.coefficients), strict=True))
    signs = ((power, layout.signs.order(values["cba"[power]], ZERO)) for power in (2, 1, 0))
    power, lead = next(((power, sign) for power, sign in signs if sign), (0, 0))
    if not power:
        return lead, []
    equation = _as_in_books(layout, equation._replace(degree=power), any(map(names, values.values())))
    if equation.direct:
        formulas, radicand = equation.solved
        found, radicand = [layout.value(formula) for formula in formulas], layout.value(radicand)
    else:
        found = [reduce(substitute(root, values)) for root in polynomial_roots(tuple(range(power + 1)))]
        radicand = reduce(substitute(parse("b^2 - 4*a*c"), values))
    if power == 2 and layout.signs.order(radicand, ZERO) <= 0:
        return lead, []
    turned = power == 2 and layout.signs.number(sub(*found)) > 0
    roots = [Cut(value, ZERO, "line.at-root", equation, k, bool(k) != turned) for k, value in enumerate(found)]
    return _within(layout, lead, roots[::-1] if turned else roots, low, high)


def _straight(layout: Layout, first: Side, second: Side, low: Cut, high: Cut) -> tuple[int, list[Cut]] | None:
    """Several densities, such as uniform and triangular ones, may add up to a straight line."""
    sides = (add(mul((term.weight, piece.of(term.number))) for term, piece in side) for side in (first, second))
    terms = coefficients(layout.value(sub(*sides)), ["x"])
    if terms is None or degree(terms) > 1:
        return None
    constant, slope = terms.get((), ZERO), terms.get(("x",), ZERO)
    if not (lead := layout.signs.order(slope, ZERO)):
        return layout.signs.order(constant, ZERO), []
    root = layout.board.work(Div(neg(constant), slope))
    return _within(layout, lead, [Cut(root, root, "line.at-equal-risks")], low, high)


def _within(layout: Layout, lead: int, roots: list[Cut], low: Cut, high: Cut) -> tuple[int, list[Cut]]:
    """Return a polynomial's sign just after ``low``, and those of its simple, ordered roots that lie before ``high``.

    ``lead`` is its sign on the far right. A root that coincides with a numerical end is inside, and takes its place.
    """
    passed = [root for root in roots if layout.order(low, root) < 0 or _coincide(layout, low, root)]
    inside = [root for root in passed if layout.order(root, high) < 0 or _coincide(layout, root, high)]
    return lead * (-1) ** len(passed), inside


def _as_in_books(layout: Layout, equation: Equation, symbolic: bool) -> Equation:
    """Return whether a root is written as one formula over the parameters.

    Books do so within an exponential family, unless it is the root of a full quadratic with numbers.

    Between two typed densities a short root is one formula too.
    """
    (first, second), (_, linear, square) = equation.pieces, equation.coefficients
    short = equation.degree == 1 or linear == ZERO
    if not (first.parameters and second.parameters):
        return equation._replace(direct=short)
    if first != second or not (first.whole and logarithm(first.formula, first.positive)):
        return equation
    i, j, board = equation.first.number, equation.second.number, layout.board
    special: dict[str, Expr] = {}
    for name in sorted(first.parameters):
        ours, theirs = board[f"{name}_{i}"], board[f"{name}_{j}"]
        if name in first.positive and equation.degree == 1 and square != ZERO and not layout.signs.order(ours, theirs):
            special[f"{name}_j"] = Name(f"{name}_i")
        elif equation.degree == 2 and symbolic and ours == theirs == ZERO:
            special |= {f"{name}_i": ZERO, f"{name}_j": ZERO}
    return equation._replace(direct=short or symbolic, special=tuple(special.items()))
