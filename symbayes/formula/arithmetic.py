"""Tree constructors that do the rational arithmetic they meet, and nothing cleverer."""

from collections.abc import Iterable
from fractions import Fraction

from symbayes.formula.tree import ONE, ZERO, Add, Div, Expr, Mul, Neg, Num, Pow

MAX_FOLDED_BITS = 20_000


class Undefined(ArithmeticError):
    """A formula has no value: a division by zero, a singular matrix, sizes that do not fit."""


def is_number(tree: Expr, value: int) -> bool:
    return isinstance(tree, Num) and tree.value == value


def neg(tree: Expr) -> Expr:
    if isinstance(tree, Num):
        return Num(-tree.value)
    return tree.arg if isinstance(tree, Neg) else Neg(tree)


def add(terms: Iterable[Expr]) -> Expr:
    total, rest = None, []
    for term in terms:
        for part in term.terms if isinstance(term, Add) else (term,):
            if not isinstance(part, Num):
                rest.append(part)
            elif part.value:
                total = part.value if total is None else total + part.value
    if total:
        rest.append(Num(total))
    return Add(tuple(rest)) if len(rest) > 1 else rest[0] if rest else ZERO


def mul(factors: Iterable[Expr]) -> Expr:
    product, rest = None, []
    for factor in factors:
        for part in factor.factors if isinstance(factor, Mul) else (factor,):
            if not isinstance(part, Num):
                rest.append(part)
            elif not part.value:
                return ZERO
            else:
                product = part.value if product is None else product * part.value
    if product is not None and product != 1:
        rest.insert(0, Num(product))
    return Mul(tuple(rest)) if len(rest) > 1 else rest[0] if rest else ONE


def sub(left: Expr, right: Expr) -> Expr:
    return add((left, neg(right)))


def div(top: Expr, bottom: Expr) -> Expr:
    if not isinstance(bottom, Num):
        return Div(top, bottom)
    if not bottom.value:
        raise Undefined("division by zero")
    return mul((Num(1 / bottom.value), top))


def power(base: Expr, exponent: Expr) -> Expr:
    if is_number(exponent, 1):
        return base
    if isinstance(base, Num) and isinstance(exponent, Num) and exponent.value.denominator == 1:
        if not base.value and exponent.value < 0:
            raise Undefined("division by zero")
        if bits(base.value) * abs(exponent.value.numerator) <= MAX_FOLDED_BITS:
            return Num(base.value**exponent.value.numerator)
    return Pow(base, exponent)


def bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())
