"""A formula worked out in logarithms, so that a far tail or a large factorial keeps its digits."""

from collections.abc import Callable
from functools import lru_cache, partial, reduce
from math import copysign, log
from typing import Any

import mpmath
import numpy as np

from symbayes.formula.numeric import evaluate, precise, sample
from symbayes.formula.parse import parse
from symbayes.formula.reals import Values
from symbayes.formula.tree import ONE, Add, Call, Const, Div, E, Expr, Mul, Neg, Pow, names, number, substitute, walk

SignedLog = tuple[Any, Any]
_Reader = Callable[[Values], SignedLog]

FLOOR = -1e290  # This stands for ln 0 where logarithms are subtracted.
# These functions would overflow or underflow in doubles, as their arguments might.
_SPELT_OUT = {
    "sqrt": "x^(1/2)",
    "cosh": "(exp(x) + exp(-x))/2",
    "sinh": "(exp(x) - exp(-x))/2",
    "Q": "Phi(-x)",
    "erfc": "2*Phi(-sqrt(2)*x)",
}


def signed_log(tree: Expr, point: Values) -> SignedLog:
    """Return ln|f| and the sign of f. The point's values may be arrays, and the caller silences NumPy's warnings."""
    return _reader(tree)(point)


@lru_cache(maxsize=2048)
def _reader(tree: Expr) -> _Reader:
    if not names(tree):
        fixed = _constant(tree)
        return lambda _: fixed
    match tree:
        case Call("exp", (exponent,)) | Pow(Const("e"), exponent):
            return lambda point: (sample(exponent, point), 1.0)
        case Mul(factors):
            return partial(_product, [(_reader(factor), 1) for factor in factors])
        case Div(top, bottom):
            return partial(_product, [(_reader(top), 1), (_reader(bottom), -1)])
        case Neg(arg):
            return _reader(Mul((number(-1), arg)))
        case Pow(base, exponent) if not names(exponent):
            return partial(_product, [(_reader(base), evaluate(exponent))])
        case Pow(base, exponent):
            return partial(_power, _reader(base), exponent)
        case Call(function, (arg,)) if function in _SPELT_OUT:
            return _reader(substitute(parse(_SPELT_OUT[function]), {"x": arg}))
        case Call("Phi", (arg,)):
            return partial(_normal_tail, arg)
        case Call("abs", (arg,)):
            return lambda point: (signed_log(arg, point)[0], 1.0)
        case Call("Gamma" | "factorial" as function, (arg,)):
            return partial(_gamma, arg if function == "Gamma" else Add((arg, ONE)))
        case Call("binomial", (top, bottom)):
            whole, part, rest = (Call("factorial", (arg,)) for arg in (top, bottom, Add((top, Neg(bottom)))))
            return _reader(Div(whole, Mul((part, rest))))
        case Call("cases", args):
            return partial(_chosen, args[:-1:2], [_reader(value) for value in (*args[1::2], args[-1])])
        case Add((first, Neg(Call("cos", (angle,))))) if first == ONE:  # This would cancel near each of its zeros.
            return _reader(Mul((number(2), Pow(Call("sin", (Div(angle, number(2)),)), number(2)))))
        case Add((first, Neg(Call("Phi", (arg,))))) if first == ONE:
            return partial(_normal_tail, Neg(arg))
        case Add((first, Call("erf", (arg,)))) if first == ONE:
            return _reader(Call("erfc", (Neg(arg),)))
        case Call("ln", (Add((first, Call("exp", (arg,)))) | Add((Call("exp", (arg,)), first)),)) if first == ONE:
            return lambda point: (np.where((z := sample(arg, point)) < -40, z, np.log(np.logaddexp(0, z))), 1.0)
        case Add(terms) if any(isinstance(node, Call) or node == E for node in walk(tree)):
            return partial(_total, [_reader(term) for term in terms])
    return lambda point: (np.log(abs(values := sample(tree, point))), np.sign(values))


def _constant(tree: Expr) -> SignedLog:
    if 1e-300 < abs(value := evaluate(tree)) < 1e300:
        return np.float64(log(abs(value))), copysign(1, value)
    exact = precise(tree, digits=17)
    return np.float64(mpmath.log(abs(exact))), float(mpmath.sign(exact))


def _product(powers: list[tuple[_Reader, float]], point: Values) -> SignedLog:
    logs: Any = 0.0
    signs: Any = 1.0
    for factor, power in powers:
        size, sign = factor(point)
        logs = logs + (power * size if power else 0)
        if power % 2:  # A negative number has no real power that is not whole.
            signs = signs * (sign if power % 2 == 1 else np.where(sign < 0, np.nan, 1))
    return logs, signs


def _power(base: _Reader, exponent: Expr, point: Values) -> SignedLog:
    (size, sign), power = base(point), sample(exponent, point)
    return np.where(power == 0, 0, power * size), np.where(sign == 0, 1.0, sign) ** power


def _gamma(arg: Expr, point: Values) -> SignedLog:
    from scipy.special import gammaln, gammasgn  # SciPy is slow to load, and most densities do without it.

    return gammaln(value := sample(arg, point)), gammasgn(value)


def _normal_tail(arg: Expr, point: Values) -> SignedLog:
    from scipy.special import log_ndtr

    return log_ndtr(sample(arg, point)), 1.0


def _total(terms: list[_Reader], point: Values) -> SignedLog:
    found = [term(point) for term in terms]
    top = np.clip(reduce(np.maximum, (size for size, _ in found)), FLOOR, -FLOOR)
    # The signs are summed apart, so that exp(x) − 1 keeps its digits near 0.
    scaled = sum(sign * np.expm1(size - top) for size, sign in found) + sum(sign for _, sign in found)
    return top + np.log(np.abs(scaled)), np.sign(scaled)


def _chosen(conditions: tuple[Expr, ...], values: list[_Reader], point: Values) -> SignedLog:
    where = [sample(condition, point) for condition in conditions]
    sizes, signs = zip(*(value(point) for value in values), strict=True)
    return np.select(where, sizes[:-1], sizes[-1]), np.select(where, signs[:-1], signs[-1])
