"""The numeric value of a scalar tree: in doubles where they can be trusted, else in mpmath, or at many points."""

import math
from typing import TYPE_CHECKING, Any

from symbayes.formula.error_bounds import Digits, Doubles, Doubt, Estimate, NotReal, context
from symbayes.formula.reals import Values, as_double
from symbayes.formula.tree import Expr, Matrix, Num, Relation, decimal, names, rebuild

if TYPE_CHECKING:
    from numpy.typing import NDArray

_NO_VALUES: Values = {}
_UNDERFLOWED = 1e-100  # A zero with so small an error is no cancellation.
MAX_DIGITS = 500  # What cancels through this many digits is zero.


def estimate(tree: Expr, values: Values) -> tuple[float, float]:
    """Return the value in doubles and a bound on its error: nan if it is not real, an infinite bound if unsure."""
    try:
        value, error = Doubles(values).of(tree)
    except NotReal:
        return math.nan, 0.0
    except (ArithmeticError, ValueError):
        return 0.0, math.inf
    underflowed = not value and 0 < error < _UNDERFLOWED
    return (value, error) if math.isfinite(value + error) and not underflowed else (0.0, math.inf)


def refine(tree: Expr, values: Values, digits: int, most: int = MAX_DIGITS) -> Estimate:
    """Return the value to so many digits, with a bound on its error, working with up to ``most`` digits."""
    mp = context()
    ladder = [digits + 15, *(rung for rung in (150, MAX_DIGITS) if digits + 15 < rung <= most)]
    previous = mp.inf
    for working in ladder:
        try:
            value, error = Digits(values, working, working == ladder[-1]).of(tree)
        except NotReal:
            break
        except Doubt:
            continue
        if not mp.isfinite(value) or error * 10**digits <= abs(value):
            return value, error if mp.isfinite(value) else 0
        if working == ladder[-1] or error * 1000 > previous:  # An integral gains nothing from more digits.
            return value if abs(value) > error else mp.zero, error
        previous = error
    return mp.nan, 0


def precise(tree: Expr, values: Values = _NO_VALUES, digits: int = 50) -> Any:
    """Return the value as an mpf, or nan where it is not real. An integral is good to about twelve digits."""
    import mpmath

    return mpmath.mp.make_mpf(refine(tree, values, digits)[0]._mpf_)


def evaluate(tree: Expr, values: Values = _NO_VALUES, within: float = 1e-13) -> float:
    """Return the value as a double, with a relative error below ``within``; nan if it is not real."""
    if type(tree) is Num:
        return float(as_double(tree.value))
    value, error = estimate(tree, values)
    if value != value or error <= within * abs(value):
        return float(value)
    return float(refine(tree, values, 17)[0])


def decimals(tree: Expr) -> Expr:
    """Turn each part without names into one decimal, unless it is zero or past the range of a double."""
    if isinstance(tree, Matrix | Relation) or names(tree):
        return rebuild(tree, decimals)
    value = evaluate(tree)
    return decimal(value) if 1e-300 < abs(value) < 1e300 and not (isinstance(tree, Num) and value % 1 == 0) else tree


def sample(tree: Expr, values: Values) -> "NDArray[Any]":
    """Return the values at many points at once, nan where not real. Relations give booleans."""
    from symbayes.formula.arrays import on_arrays  # NumPy is loaded only where it is needed.

    return on_arrays(tree, values)
