"""Likelihood-ratio tests on the line: how l(x) is distributed, and how to share out an interval where it is θ."""

from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache, partial

import numpy as np

from symbayes.calculus.equations import real_value
from symbayes.derivation.board import Board
from symbayes.errors import InputError
from symbayes.formula.arithmetic import Undefined, add, sub
from symbayes.formula.choices import order
from symbayes.formula.numeric import evaluate
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import ONE, ZERO, Call, Div, Expr, Mul, Num, decimal, substitute
from symbayes.numerics import Floats
from symbayes.numerics.roots import narrow
from symbayes.numerics.tradeoff import Errors, Goal, rounding_of
from symbayes.subjects.bayes.derive.criteria.ratio import Level, Ratio
from symbayes.subjects.bayes.derive.line.decision_intervals import DecisionInterval, by_weights, winners
from symbayes.subjects.bayes.derive.line.errors import mass
from symbayes.subjects.bayes.derive.line.layout import START, Cut, Layout
from symbayes.subjects.bayes.derive.line.pieces import ABOVE, BELOW, quantiles
from symbayes.subjects.bayes.model import Model
from symbayes.wording import phrase


def against(layout: Layout, theta: Expr, cells: list[tuple[Cut, Cut]]) -> list[DecisionInterval]:
    """Return where l(x) is above θ and where it is below. No closed forms are sought."""
    return winners(layout, by_weights((ONE, theta)), cells, closed=False)


def probability(layout: Layout, i: int, low: Cut, high: Cut) -> Expr:
    found = mass(layout, i, [(Cut(low.value, low.value), Cut(high.value, high.value))])
    return found.numerical or layout.value(found.formula)


def _errors(layout: Layout, cells: list[tuple[Cut, Cut]], theta: Expr) -> Errors:
    errors = [0.0, 0.0]
    for low, high, winner, _ in against(layout, theta, cells):
        errors[2 - winner] += evaluate(probability(layout, 3 - winner, low, high))
    return errors[0], errors[1]


def _are_mirrored(layout: Layout) -> bool:
    """Tell whether each class is the other's mirror image. The axis is then midway between two of their landmarks."""
    first, second = layout.profiles.values()
    x = np.concatenate([place + width * np.linspace(-7.03, 7.11, 57) for place, width in first.places])
    axes, logs = {ours + theirs for ours, _ in first.places for theirs, _ in second.places}, first.log(x)
    return first is not second and any(np.allclose(logs, second.log(twice - x), 1e-12, 1e-12) for twice in axes)


def ratio_of(board: Board, model: Model) -> Ratio:
    layout = Layout(board, model)
    mirrored = _are_mirrored(layout)
    if model.symbols:
        return Ratio(mirrored=mirrored)
    levels, cells = [], []
    for cell in (cell for low, high in layout.support for cell in layout.cells((1, 2), low, high)):
        level = Level(*(probability(layout, i, *cell) if layout.piece(i, *cell) else ZERO for i in (1, 2)))
        if ZERO in level or against(layout, Div(*level), [cell])[0].tied:
            levels.append(level)
        else:
            cells.append(cell)
    if not cells:
        return Ratio(levels=levels, mirrored=mirrored)
    return Ratio(
        cache(lambda c: _errors(layout, cells, Call("exp", (decimal(c),)))),  # Searches start from the same points.
        levels,
        mirrored=mirrored,
        finer=partial(_more_digits, partial(_errors, layout, layout.support)),
    )


def _more_digits(errors: Callable[[Expr], Errors], goal: Goal, c: float) -> Expr | None:
    """Return θ to 32 digits. Where two thresholds are about to meet, the errors change faster than a double can."""
    from scipy.optimize import brentq

    def theta(shift: float) -> Expr:
        digits = Context(prec=32).add(Decimal(repr(c)), Decimal(shift))
        return Call("exp", (Num(Fraction(digits), f"{digits:f}"),))

    def miss(shift: float) -> float:
        return goal.miss(errors(theta(shift)))

    reach = 20 * rounding_of(c)
    return theta(brentq(miss, -reach, reach, xtol=1e-14 * reach)) if miss(-reach) < 0 < miss(reach) else None


def quantile(layout: Layout, i: int, below: Expr, above: Expr) -> Expr | None:
    """Return the point with these shares of class i on its two sides, if it has a closed form."""
    segments, tails, example = layout.segments[i], layout.tails(i), layout.signs.example
    if not tails:
        return None
    reached = (
        layout.signs.order(layout.value(below), probability(layout, i, START, s.high)) <= 0 for s in segments[:-1]
    )
    k = next((k for k, enough in enumerate(reached) if enough), len(segments) - 1)
    for general in quantiles(segments[k].piece, tails[k], upper=layout.signs.number(layout.value(above)) < 1e-6):
        formula = substitute(layout.own(general, i), {BELOW: below, ABOVE: above})
        try:
            point = example(layout.value(formula))
            share = example(layout.value(substitute(layout.own(tails[k].below, i), {"x": point})))
        except Undefined:
            continue
        inside = layout.number(segments[k].low) <= real_value(point) <= layout.number(segments[k].high)
        if inside and np.isclose(evaluate(share), layout.signs.number(layout.value(below)), 1e-9, 0):
            return formula
    return None


def point_where(layout: Layout, miss: Callable[[Floats, Floats], float]) -> float:
    """Return the root of a monotone function of each class's probabilities below a point and above it."""

    def gap(x: Floats) -> Floats:
        return np.array([miss(*np.exp([each.log_masses(x) for each in layout.profiles.values()]))])

    centre = layout.profiles[1].centre
    for reach in layout.profiles[1].spread * 8.0 ** np.arange(14):
        if gap(np.array([centre - reach]))[0] * gap(np.array([centre + reach]))[0] < 0:
            return narrow(gap, centre - reach, centre + reach)
    raise InputError(phrase("criteria.no-equaliser"), "loss")


def _share_ends(layout: Layout, interval: DecisionInterval, left: Expr, exact: bool) -> Cut:
    """Return the point of an interval before which lies so much of its probability under ω1."""
    below = add((probability(layout, 1, START, interval.low), left))
    if formula := quantile(layout, 1, below, sub(ONE, below)):
        place = layout.board.work(formula) if exact else decimal(evaluate(layout.value(formula)))
        return Cut(place, place, "line.at-share" if exact else "line.at-numerical-share")
    target = evaluate(below)
    place = decimal(point_where(layout, lambda first, _: first[0] - target))
    return Cut(place, place, "line.at-numerical-share")


def shared_out(layout: Layout, intervals: list[DecisionInterval], share: Expr, exact: bool) -> list[DecisionInterval]:
    """Give ω1 its share of the intervals on which l(x) = θ, starting on the side where it wins anyway."""
    tied = [k for k, interval in enumerate(intervals) if interval.tied]
    if not tied or share == ONE:
        return intervals
    before, after = intervals[: tied[0]], intervals[tied[-1] + 1 :]
    lead = before[-1].winner if before else 3 - after[0].winner if after else 1
    masses = {k: probability(layout, 1, intervals[k].low, intervals[k].high) for k in tied}
    left = reduce(Mul((share if lead == 1 else sub(ONE, share), add(masses.values()))))
    result = []
    for k, interval in enumerate(intervals):
        if not interval.tied:
            result.append(interval)
            continue
        if order(left, ZERO) <= 0 or order(left, masses[k]) >= 0:
            result.append(interval._replace(winner=lead if order(left, ZERO) > 0 else 3 - lead))
        else:
            cut = _share_ends(layout, interval, left, exact)
            result += interval._replace(high=cut, winner=lead), interval._replace(low=cut, winner=3 - lead)
        left = reduce(sub(left, masses[k]))
    return result
