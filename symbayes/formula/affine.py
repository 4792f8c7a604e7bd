"""Linear functions of the features, as rows of coefficients."""

from collections.abc import Sequence
from fractions import Fraction

from symbayes.formula.arithmetic import add, is_number, mul
from symbayes.formula.choices import order
from symbayes.formula.numeric import precise
from symbayes.formula.polynomial import coefficients, degree
from symbayes.formula.precedence import unsigned
from symbayes.formula.tree import ONE, ZERO, Add, Call, Expr, Mul, Name, Neg, Num, is_call, names, sum_of

# The weights of the features, and last the constant.
Row = tuple[Expr, ...]

DIGITS = 110
# Two values of `rational` that differ by less than this share of their size are equal.
NOISE = Fraction(1, 10**70)


def is_affine(tree: Expr, features: Sequence[str]) -> bool:
    terms = coefficients(tree, features)
    return terms is not None and degree(terms) <= 1


def row_of(tree: Expr, features: Sequence[str]) -> Row:
    """Return the linear and constant terms of a polynomial in the features."""
    terms = coefficients(tree, features)
    if terms is None:
        raise TypeError("not a polynomial in the features")
    return *(terms.get((name,), ZERO) for name in features), terms.get((), ZERO)


def function_of(row: Row, features: Sequence[str]) -> Expr:
    terms: list[Expr] = []
    for weight, name in zip(row, features, strict=False):
        if isinstance(weight, Num) and abs(weight.value) != 1:
            terms += [Mul((weight, Name(name)))] if weight.value else []
            continue
        minus, size = unsigned(weight)
        term = Name(name) if size == ONE else Mul((size, Name(name)))
        terms.append(Neg(term) if minus else term)
    if not is_number(row[-1], 0):
        terms += row[-1].terms if isinstance(row[-1], Add) else row[-1:]
    return sum_of(terms)


def pieces_of(discriminant: Expr) -> tuple[Expr, ...]:
    """Return the functions of which a piecewise-linear discriminant, ``max(…)``, takes the largest."""
    piecewise = is_call(discriminant, "max")
    return discriminant.args if piecewise and isinstance(discriminant, Call) else (discriminant,)


def dot(first: Row, second: Row) -> Expr:
    return add(map(mul, zip(first, second, strict=True)))


def vanishes(tree: Expr) -> bool:
    return not tree.value if isinstance(tree, Num) else not names(tree) and order(tree, ZERO) == 0


def rational(tree: Expr) -> Fraction:
    """Return a closed formula's value: exact if it is written as a rational, and otherwise good to DIGITS digits."""
    if isinstance(tree, Num):
        return tree.value
    minus, mantissa, exponent, _ = precise(tree, digits=DIGITS)._mpf_
    return Fraction(-int(mantissa) if minus else int(mantissa)) * Fraction(2) ** int(exponent)


def is_multiple(first: Row, second: Row) -> bool:
    """Return whether two closed rows, neither of them zero, have the same plane."""
    k = next(k for k, entry in enumerate(second) if not vanishes(entry))
    return not any(order(mul((a, second[k])), mul((first[k], b))) for a, b in zip(first, second, strict=True))
