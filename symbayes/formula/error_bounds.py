"""One pass over a scalar tree that carries a bound on its error, in doubles or in mpmath."""

import math
import operator
import threading
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import Any

from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.reals import COMPARISONS, CONSTANTS, Values, odd_root
from symbayes.formula.tree import (
    COMPOUND,
    Add,
    Call,
    Const,
    Div,
    Expr,
    Group,
    Integral,
    Logic,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    Relation,
)

# A value and a bound on its error, as doubles or as mpmath's numbers.
Estimate = tuple[Any, Any]

MAX_ARGUMENT = 1e15  # Past this, exp and its kin are infinite or zero, and sin has no value.
_TAME = frozenset(("ln", "log10", "log2", "sqrt", "abs", "sign", "max", "min", "atan", "asinh", "acosh", "acot"))
_STEPS = frozenset(("ceil", "floor", "sign", "heaviside"))
_SIGNED = frozenset(("sqrt", "ln", "sign", "heaviside"))
_VANISHING = frozenset(("exp", "Phi", "Q", "erfc", "factorial", "Gamma", "sigmoid", "lowergamma", "uppergamma"))
_EPS, _TINY = 2.0**-52, 1e-290
_UNDERFLOW = 1e-280  # An integral is worked out in doubles alone, so one that comes out as 0 may be as large as this.
_local = threading.local()


class NotReal(ArithmeticError):
    """A formula has no real value at a point."""


class Doubt(ArithmeticError):
    """The working precision cannot tell whether there is a value."""


class Doubles:
    """One pass over a tree that carries a running bound on the rounding error."""

    eps: Any = _EPS
    zero: Any = 0.0
    one: Any = 1.0
    tiny = _TINY
    last = False  # Whether no more digits are to be had, so that what may be zero is zero.

    def __init__(self, values: Values) -> None:
        self.values = values

    def convert(self, value: Any) -> Any:
        result = operator.truediv(*value.as_integer_ratio()) if type(value) is Fraction else float(value)
        if -_TINY < result < _TINY and value:
            raise Doubt
        return result

    def constant(self, name: str) -> Any:
        return CONSTANTS.get(name, math.nan)

    def function(self, name: str, *args: Any) -> Any:
        result = float(FUNCTIONS[name].double(*args))
        return 0.0 if name in _VANISHING and abs(result) < _TINY else result

    def raised(self, base: Any, exponent: Any) -> Any:
        result = math.pow(base, exponent)
        return 0.0 if abs(result) < _TINY else result

    def vanished(self, error: Any) -> Estimate:
        """Stand for a value that is too small for a double. In a sum it may not matter, as in a mixture's far part."""
        return self.zero, error + 2 * self.tiny

    def of(self, tree: Expr) -> Estimate:
        return _RULES[type(tree)](self, tree)

    def refuse(self, tree: Expr) -> Estimate:
        raise NotReal

    def num(self, tree: Num) -> Estimate:
        top, bottom = tree.value.as_integer_ratio()
        if bottom == 1 and -(10**15) < top < 10**15:
            return self.one * top, 0
        value = self.convert(tree.value)
        return value, abs(value) * self.eps

    def name(self, tree: Name) -> Estimate:
        given = self.values[tree.id]
        if type(given) is float and self.tiny and not -_TINY < given < _TINY:
            return given, 0
        value = self.convert(given)
        return value, abs(value) * self.eps if type(given) is Fraction else 0

    def const(self, tree: Const) -> Estimate:
        return self.constant(tree.id), 0 if tree.id == "inf" else 4 * self.eps

    def neg(self, tree: Neg) -> Estimate:
        value, error = self.of(tree.arg)
        return -value, error

    def add(self, tree: Add) -> Estimate:
        total = error = size = self.zero
        for term in tree.terms:
            value, slack = self.of(term)
            total += value
            error += slack
            size += abs(total)
        return total, error + size * self.eps

    def mul(self, tree: Mul) -> Estimate:
        total, error = self.one, 0
        for factor in tree.factors:
            value, slack = self.of(factor)
            nil = not (total or error) or not (value or slack)
            error = error * (abs(value) + slack) + slack * abs(total)
            product = total * value
            if self.tiny and abs(product) < self.tiny and total and value:
                raise Doubt
            total = product
            if not total and not nil:
                error = self.vanished(error)[1]
        return total, error + abs(total) * self.eps * len(tree.factors)

    def div(self, tree: Div) -> Estimate:
        top, above = self.of(tree.top)
        bottom, below = self.of(tree.bottom)
        if abs(bottom) <= 2 * below < math.inf:
            raise Doubt if below else NotReal
        value = top / bottom
        if self.tiny and top and abs(value) < self.tiny:
            raise Doubt
        if abs(bottom) == math.inf:
            return value, 0
        error = 2 * (above + abs(value) * below) / abs(bottom) + abs(value) * self.eps
        return self.vanished(error) if above and not top else (value, error)

    def settled(self, tree: Expr) -> Estimate:
        """Work out an operand whose sign matters, and raise Doubt if its sign is not sure."""
        value, error = self.of(tree)
        if error and abs(value) <= 2 * error < math.inf:
            if not self.last:
                raise Doubt
            return self.zero, 0
        return value, error

    def pow(self, tree: Pow) -> Estimate:
        exponent, above = self.of(tree.exponent)
        if exponent == 2 and not above:
            base, below = self.of(tree.base)
            value = self.raised(base, 2)
            error = below * (2 * abs(base) + below) + value * self.eps
            return self.vanished(error) if (base or below) and not value else (value, error)
        base, below = self.settled(tree.base)
        sign = 1
        if base < 0:
            sign = odd_root(tree.exponent) or self.parity(exponent, above)
        elif not base:
            if exponent < 0:
                raise NotReal
            return self.convert(not exponent), 0
        value = self.raised(abs(base), exponent)
        if value == math.inf:
            return sign * value, 0
        relative = 2 * abs(exponent * below / base) if below else 0
        if above:
            relative += 2 * above * abs(self.function("ln", abs(base)))
        if relative > 0.1 and (value or self.tiny):
            raise Doubt
        return (sign * value, value * (relative + 2 * self.eps)) if value else self.vanished(0)

    def parity(self, exponent: Any, error: Any) -> int:
        if not abs(exponent) < MAX_ARGUMENT or abs(exponent - round(exponent)) > error:
            raise NotReal
        return -1 if round(exponent) % 2 else 1

    def call(self, tree: Call) -> Estimate:
        name = tree.function
        if name == "cases":
            choices = zip(tree.args[::2], tree.args[1::2], strict=False)
            return self.of(next((value for condition, value in choices if self.holds(condition)), tree.args[-1]))
        if name not in FUNCTIONS or not FUNCTIONS[name].takes(len(tree.args)):
            raise NotReal
        if FUNCTIONS[name].arity != 1:
            return self.of_several(name, *zip(*map(self.of, tree.args), strict=True))
        x, error = self.settled(tree.args[0]) if name in _SIGNED else self.of(tree.args[0])
        if x != x or (name in ("sqrt", "ln") and x < 0):
            raise NotReal
        if name in _STEPS and self.last and abs(x) < MAX_ARGUMENT and abs(x - round(x)) <= error:
            x, error = self.convert(round(x)), 0
        value = self.function(name, x)
        if abs(x) == math.inf or (abs(value) == math.inf and abs(x) > MAX_ARGUMENT):
            return value, self.eps if value else 0
        slack = 0 if name in _STEPS else abs(value) * self.eps * (4 + 2 * x * x if name in ("Phi", "Q") else 4)
        if error:
            if error > 0.01 and error > 0.01 * abs(x) * (name in _TAME):
                raise Doubt
            step = error + abs(x) * self.eps
            slack += max(abs(self.near(name, x + step, value) - value), abs(self.near(name, x - step, value) - value))
        return self.vanished(slack) if name in _VANISHING and not value else (value, slack)

    def of_several(self, name: str, values: tuple[Any, ...], errors: tuple[Any, ...]) -> Estimate:
        """Apply a function of several arguments. Its error is found by moving each argument in turn."""
        if any(value != value for value in values):
            raise NotReal
        value = self.function(name, *values)
        if name in ("max", "min"):
            return value, max(errors)
        slack = 256 * abs(value) * self.eps
        for k, (x, error) in enumerate(zip(values, errors, strict=True)):
            if error and abs(x) < math.inf:
                slack += 2 * abs(
                    self.function(name, *values[:k], x + error + abs(x) * self.eps, *values[k + 1 :]) - value
                )
        return (value, slack) if value else self.vanished(slack)

    def holds(self, condition: Expr) -> bool:
        match condition:
            case Logic(op, parts):
                return (all if op == "and" else any)(map(self.holds, parts))
            case Relation(sides, signs):
                gaps = (self.settled(Add((left, Neg(right))))[0] for left, right in pairwise(sides))
                return all(COMPARISONS[sign](gap, 0) for sign, gap in zip(signs, gaps, strict=True))
            case Group("{}", ()):
                return False
        raise NotReal

    def near(self, name: str, x: Any, otherwise: Any) -> Any:
        return self.function(name, x)

    def integral(self, tree: Integral) -> Estimate:
        from symbayes.formula.arrays import integral  # NumPy is loaded only where it is needed.

        low, high = (float(self.of(limit)[0]) for limit in (tree.low, tree.high))
        value, error, _ = integral(tree, low, high, self.values)
        if value != value:
            raise NotReal
        error = max(error, _UNDERFLOW)
        return self.convert(value if abs(value) > error else 0), self.convert(error)


_RULES: dict[type, Callable[[Any, Any], Estimate]] = {
    node: getattr(Doubles, node.__name__.lower())
    for node in (Num, Name, Const, Neg, Add, Mul, Div, Pow, Call, Integral)
} | dict.fromkeys(COMPOUND, Doubles.refuse)


class Digits(Doubles):
    """The same pass in mpmath, on a context that belongs to this thread."""

    tiny = 0

    def __init__(self, values: Values, digits: int, last: bool) -> None:
        super().__init__(values)
        self.mp = context()
        self.mp.dps = digits
        self.eps, self.last, self.zero, self.one = +self.mp.eps, last, self.mp.zero, self.mp.one

    def convert(self, value: Any) -> Any:
        return self.mp.mpf(value.numerator) / value.denominator if type(value) is Fraction else self.mp.mpf(value)

    def constant(self, name: str) -> Any:
        return +getattr(self.mp, name if name in CONSTANTS else "nan")

    def function(self, name: str, *args: Any) -> Any:
        if name not in _TAME and abs(args[0]) > MAX_ARGUMENT:
            args = (self.mp.inf * self.mp.sign(args[0]), *args[1:])
        try:
            result = FUNCTIONS[name].precise(self.mp, *args)
        except (ValueError, ZeroDivisionError):
            raise NotReal from None
        if isinstance(result, self.mp.mpc) or result != result:
            raise NotReal
        return result

    def near(self, name: str, x: Any, otherwise: Any) -> Any:
        try:
            return self.function(name, x)
        except NotReal:
            return otherwise

    def raised(self, base: Any, exponent: Any) -> Any:
        if not base or base == 1:
            return base
        if abs(exponent) > 1e6 or abs(self.mp.mag(base)) > 1e6:
            return self.function("exp", exponent * self.mp.ln(abs(base)))
        return base**exponent


def context() -> Any:
    """Return this thread's own mpmath context: the global one is shared with other threads and with the user."""
    if not hasattr(_local, "mp"):
        import mpmath

        _local.mp = mpmath.MPContext()
    return _local.mp
