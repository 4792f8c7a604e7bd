"""What every reader of a tree takes a constant, a comparison, a long fraction and an odd root to mean."""

import math
import operator
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from fractions import Fraction
from typing import Any

from symbayes.formula.tree import Div, Expr, Neg, Num

Values = Mapping[str, Any]

# An integral's cost is known only afterwards. It is told to this function, in units of one node worked out in doubles.
charge: ContextVar[Callable[[int], None]] = ContextVar("charge", default=lambda cost: None)

CONSTANTS = {"pi": math.pi, "e": math.e, "inf": math.inf}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def as_double(value: Any) -> Any:
    """Turn a fraction into a double, which is infinite if it is too large. Anything else is returned as it is."""
    if type(value) is not Fraction:
        return value
    top, bottom = value.as_integer_ratio()
    try:
        return top / bottom
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def odd_root(exponent: Expr) -> int:
    """Return the sign of (-1)^exponent when that is written as a fraction with an odd denominator, else 0."""
    match exponent:
        case Neg(arg):
            return odd_root(arg)
        case Div(Num(top, ""), Num(bottom, "")) if bottom:
            return odd_root(Num(top / bottom))
        case Div(Neg(top), bottom):
            return odd_root(Div(top, bottom))
        case Num(value, "") if value.denominator % 2:
            return -1 if value.numerator % 2 else 1
    return 0
