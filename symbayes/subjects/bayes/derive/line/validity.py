"""A formula is taken as a density only if it is real, never negative, and integrates to 1."""

from math import inf, isnan

import numpy as np

from symbayes.calculus.integrals import whole_area
from symbayes.errors import InputError
from symbayes.formula.arithmetic import neg
from symbayes.formula.numeric import evaluate
from symbayes.formula.plain import plain
from symbayes.formula.tree import INF, Integral, names, size
from symbayes.numerics.logarithms import signed_log
from symbayes.subjects.bayes.derive.line.layout import Layout
from symbayes.wording import phrase

TOLERANCE = 1e-9


def require_density(layout: Layout, i: int) -> None:
    """Refuse a formula that is no density. With symbols, it is tested at the numbers of the case being worked."""
    numbers, place = layout.profiles[i], f"class[{i}].{layout.model.classes[i - 1].family}"
    formula, low, high = layout.definitions[i].given(layout.board.example)
    x = np.concatenate(
        [np.arange(-50, 50) / 10, numbers.centre + numbers.spread * np.linspace(-10, 10, 500), numbers.points]
    )
    x = x[(numbers.low < x) & (x < numbers.high)]
    with np.errstate(all="ignore"):
        logs, signs, _ = np.broadcast_arrays(*signed_log(formula, {"x": x}), x)
    # Doubles may overflow or cancel, so each suspect point is worked out again with more digits.
    unreal = sorted(x[np.isnan(logs) | np.isnan(signs)], key=lambda point: abs(abs(point - numbers.centre) - 2))
    if (
        unreal
        and abs(unreal[0]) < 100 * (1 + abs(numbers.centre))
        and all(isnan(evaluate(formula, {"x": float(unreal[0] + shift * numbers.spread)})) for shift in (0, 1e-9))
    ):
        raise InputError(phrase("densities.not-real", x=f"{unreal[0]:.4g}"), place)
    sunk = sorted(x[(signs < 0) & (logs > np.nanmax(logs, initial=-inf) - 30)], key=lambda point: len(f"{point:.4g}"))
    if sunk and evaluate(formula, {"x": (lowest := float(sunk[0]))}) < 0:
        integral = evaluate(Integral(formula, "x", low, high))
        raise InputError(
            phrase("densities.negative", x=f"{lowest:.4g}", integral="∞" if isnan(integral) else f"{integral:.6g}"),
            place,
        )
    total = float(np.exp(numbers.log_masses(np.zeros(0))[0])) if numbers.converges else inf
    if not abs(total - 1) <= TOLERANCE + 40 * np.exp(numbers.log_doubts(numbers.marks).clip(max=-15)).sum():
        low, high = layout.definitions[i][1:]
        if total == inf and (low, high) == (neg(INF), INF):
            raise InputError(phrase("densities.no-support" if "x" in names(formula) else "densities.no-x"), place)
        cause = phrase(
            "densities.not-normalised", integral=_integral(layout, i, total), low=plain(low), high=plain(high)
        )
        raise InputError(cause, place)


def _integral(layout: Layout, i: int, total: float) -> str:
    """Return the integral for a message: exactly, if that is short."""
    if total == inf:
        return "∞"
    exact = whole_area(*layout.definitions[i])
    if exact and size(exact) < 25 and np.isclose(layout.signs.number(exact), total):
        return plain(exact) if names(exact) or size(exact) == 1 else f"{plain(exact)} ≈ {total:.10g}"
    values = ", ".join(f"{name} = {evaluate(value):.3g}" for name, value in layout.board.example.items())
    return f"{total:.10g} ({values})" if values else f"{total:.10g}"
