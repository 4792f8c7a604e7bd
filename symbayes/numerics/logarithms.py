"""A formula worked out in logarithms, so that a far tail or a large factorial keeps its digits."""

from functools import reduce
from typing import Any

import numpy as np

from symbayes.formula.numeric import sample
from symbayes.formula.reals import Values
from symbayes.formula.tree import ONE, Add, Call, Const, Div, E, Expr, Mul, Neg, Pow, walk


def signed_log(tree: Expr, point: Values) -> tuple[Any, Any]:
    """Return ln|f| and the sign of f. The point's values may be arrays, and the caller silences NumPy's warnings."""
    match tree:
        case Mul(factors):
            sizes, signs = zip(*(signed_log(factor, point) for factor in factors), strict=True)
            return sum(sizes), reduce(np.multiply, signs)
        case Div(top, bottom):
            return signed_log(Mul((top, Pow(bottom, Neg(ONE)))), point)
        case Neg(arg):
            size, sign = signed_log(arg, point)
            return size, -sign
        case Call("exp", (exponent,)) | Pow(Const("e"), exponent):
            return sample(exponent, point), 1.0
        case Pow(base, exponent):
            (size, sign), power = signed_log(base, point), sample(exponent, point)
            return np.where(power == 0, 0, power * size), np.where(sign == 0, 1.0, sign) ** power
        case Call("Gamma" | "factorial" as function, (arg,)):
            from scipy.special import gammaln, gammasgn  # SciPy is slow to load, and most densities do without it.

            value = sample(arg, point) + (function == "factorial")
            return gammaln(value), gammasgn(value)
        case Call("binomial", (top, bottom)):
            whole, part, rest = (Call("factorial", (arg,)) for arg in (top, bottom, Add((top, Neg(bottom)))))
            return signed_log(Div(whole, Mul((part, rest))), point)
        case Call("cases", args):
            where = [sample(condition, point) for condition in args[:-1:2]]
            sizes, signs = zip(*(signed_log(value, point) for value in (*args[1::2], args[-1])), strict=True)
            return np.select(where, sizes[:-1], sizes[-1]), np.select(where, signs[:-1], signs[-1])
        case Add(terms) if any(node == E or (type(node) is Call and node.function == "exp") for node in walk(tree)):
            parts = [signed_log(term, point) for term in terms]
            top = np.nan_to_num(reduce(np.maximum, (size for size, _ in parts)), neginf=0)
            value = sum(sign * np.exp(size - top) for size, sign in parts)
            return top + np.log(abs(value)), np.sign(value)
    value = sample(tree, point)
    return np.log(abs(value)), np.sign(value)
