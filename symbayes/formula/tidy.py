"""SymPy's part in a step: bring a formula to the closed form that a textbook would print.

Nothing here calls ``simplify``, whose time has no bound.
"""

from collections.abc import Collection
from fractions import Fraction
from math import gcd, lcm, prod
from typing import Any, Literal

import sympy

from symbayes.formula.arithmetic import bits, is_number, mul, sub
from symbayes.formula.exact import from_sympy, inverse_and_determinant, to_sympy
from symbayes.formula.factoring import factored
from symbayes.formula.matrices import as_matrix, square
from symbayes.formula.polynomial import assemble, coefficients, in_order
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import (
    OPERATIONS,
    ZERO,
    Call,
    Const,
    Expr,
    Group,
    Integral,
    Logic,
    Matrix,
    Name,
    Num,
    Relation,
    rebuild,
)

# kept: only the rational arithmetic is done.  simple: like terms and logarithms are joined too.
# collected: a polynomial in the features, term by term; an equation or inequality has 0 on its right.
# primitive: collected, and scaled to whole coefficients with the first one positive.
# factored: simple, and with symbols each coefficient is factorised if that makes it shorter.
Form = Literal["kept", "simple", "factored", "collected", "primitive"]

MAX_LOGARITHM_BITS = 64
MAX_WHOLE_COEFFICIENT = 100_000
_REVERSED = str.maketrans("<>", "><")


def tidy(tree: Expr, form: Form = "simple", features: Collection[str] = (), positive: Collection[str] = ()) -> Expr:
    def invert(node: Expr) -> Expr:
        if isinstance(node, Call) and node.function == "inv" and isinstance(matrix := reduce(node.args[0]), Matrix):
            return inverse_and_determinant(square(matrix), positive)[0]
        if isinstance(node, Call) and node.function == "det":
            return inverse_and_determinant(square(as_matrix(reduce(node.args[0]))), positive)[1]
        return node if isinstance(node, Num | Name) else rebuild(node, invert)

    def simple(node: Expr) -> Expr:
        if isinstance(node, Num | Name | Const):
            return node
        structure = isinstance(node, Matrix | Group | Relation | Logic | Integral)
        if structure or (isinstance(node, Call) and node.function in OPERATIONS):
            return rebuild(node, simple)
        return from_sympy(join_logarithms(to_sympy(node, positive)))

    def collected(node: Expr) -> Expr:
        if isinstance(node, Matrix | Group | Logic):
            return rebuild(node, collected)
        relation = node if isinstance(node, Relation) and len(node.signs) == 1 else None
        raw = coefficients(sub(*relation.sides) if relation else node, features)
        if raw is None:
            return simple(node)
        terms = {monomial: value for monomial in raw if not is_number(value := simple(raw[monomial]), 0)}
        if not relation:
            return assemble(terms)
        factor = primitive_factor([terms[m] for m in in_order(terms) if m]) if form == "primitive" else Fraction(1)
        if factor != 1:
            terms = {monomial: simple(mul((Num(factor), value))) for monomial, value in terms.items()}
        sign = relation.signs[0]
        return Relation((assemble(terms), ZERO), (sign.translate(_REVERSED) if factor < 0 else sign,))

    reduced = reduce(invert(tree))
    if form == "factored":
        return factored(simple(reduced), positive)
    return reduced if form == "kept" else simple(reduced) if form == "simple" else collected(reduced)


def primitive_factor(values: list[Expr]) -> Fraction:
    """What makes these coefficients whole with the first positive; if they would be huge, makes the first 1."""
    rationals = [value.value for value in values if isinstance(value, Num)]
    if not rationals or len(rationals) < len(values):
        return Fraction(1)
    factor = 1 / _common_measure(rationals)
    if max(map(abs, rationals)) * factor > MAX_WHOLE_COEFFICIENT:
        return 1 / rationals[0]
    return factor if rationals[0] > 0 else -factor


def _common_measure(values: Collection[Fraction]) -> Fraction:
    return Fraction(gcd(*(value.numerator for value in values)), lcm(*(value.denominator for value in values)))


def join_logarithms(value: Any) -> Any:
    """Write a sum's logarithms of rationals as one, of a number above 1: ln 0.8 − ln 0.2 is ln 4."""
    weights: dict[Fraction, Fraction] = {}
    others = []
    for term in sympy.Add.make_args(value):
        weight, rest = term.as_coeff_Mul()
        if isinstance(rest, sympy.log) and rest.args[0].is_Rational and weight.is_Rational:
            weights[Fraction(rest.args[0].p, rest.args[0].q)] = Fraction(weight.p, weight.q)
        else:
            others.append(term)
    if not weights:
        return value
    unit = _common_measure(weights.values())
    if sum(bits(base) * abs(weight / unit) for base, weight in weights.items()) > 64 * MAX_LOGARITHM_BITS:
        return value
    inside = prod((base ** int(weight / unit) for base, weight in weights.items()), start=Fraction(1))
    (top, whole_top), (bottom, whole_bottom) = (sympy.integer_nthroot(n, 2) for n in inside.as_integer_ratio())
    if unit.denominator % 2 == 0 and whole_top and whole_bottom:
        inside, unit = Fraction(int(top), int(bottom)), 2 * unit
    if inside < 1:
        inside, unit = 1 / inside, -unit
    if bits(inside) > max(MAX_LOGARITHM_BITS, *map(bits, weights)):
        return value
    return sympy.Add(*others, sympy.Rational(unit) * sympy.log(sympy.Rational(inside)))
