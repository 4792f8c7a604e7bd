"""Tree constructors that do the rational arithmetic they meet, and nothing cleverer."""

from collections.abc import Iterable
from fractions import Fraction
from math import gcd

from symbayes.formula.tree import ONE, ZERO, Add, Div, Expr, Mul, Neg, Num, Pow, Relation, number, ratio, sum_of

MAX_FOLDED_BITS = 20_000


class Undefined(ArithmeticError):
    """A formula has no value: a division by zero, a singular matrix, sizes that do not fit."""


def is_number(tree: Expr, value: int) -> bool:
    return type(tree) is Num and tree.value == value


def neg(tree: Expr) -> Expr:
    if type(tree) is Num:
        top, bottom = tree.value.as_integer_ratio()
        return ratio(-top, bottom)
    return tree.arg if type(tree) is Neg else Neg(tree)


def add(terms: Iterable[Expr]) -> Expr:
    top, bottom, rest = 0, 1, []
    for term in terms:
        for part in term.terms if type(term) is Add else (term,):
            if type(part) is Num:
                above, below = part.value.as_integer_ratio()
                common = gcd(bottom, below)
                top, bottom = top * (below // common) + above * (bottom // common), bottom // common * below
            else:
                rest.append(part)
    if top:
        rest.append(ratio(top, bottom))
    return sum_of(rest)


def mul(factors: Iterable[Expr]) -> Expr:
    top, bottom, rest = 1, 1, []
    for factor in factors:
        for part in factor.factors if type(factor) is Mul else (factor,):
            if type(part) is Num:
                above, below = part.value.as_integer_ratio()
                if not above:
                    return ZERO
                top, bottom = top * above, bottom * below
            else:
                rest.append(part)
    if top != bottom:
        rest.insert(0, ratio(top, bottom))
    return Mul(tuple(rest)) if len(rest) > 1 else rest[0] if rest else ONE


def sub(left: Expr, right: Expr) -> Expr:
    return add((left, neg(right)))


def as_difference(tree: Expr) -> Expr:
    """Return an equation's left side less its right. Any other formula stays as it is."""
    return sub(*tree.sides) if isinstance(tree, Relation) and tree.signs == ("=",) else tree


def div(top: Expr, bottom: Expr) -> Expr:
    if type(bottom) is not Num:
        return Div(top, bottom)
    above, below = bottom.value.as_integer_ratio()
    if not above:
        raise Undefined("division by zero")
    return mul((ratio(below, above), top))


def power(base: Expr, exponent: Expr) -> Expr:
    if is_number(exponent, 1):
        return base
    if type(base) is Num and type(exponent) is Num and exponent.value.denominator == 1:
        if not base.value and exponent.value < 0:
            raise Undefined("division by zero")
        if bits(base.value) * abs(exponent.value.numerator) <= MAX_FOLDED_BITS:
            return number(base.value**exponent.value.numerator)
    return Pow(base, exponent)


def bits(value: Fraction) -> int:
    top, bottom = value.as_integer_ratio()
    return (abs(top) | bottom).bit_length()
