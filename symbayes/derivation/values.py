"""The values of formulas in floating point: numbers, polynomials in the features, arrays, and statements about those.

The numbers are floats, or ``Noted`` where rounding is being traced. Sets, lists, relations and their connectives stay
tree nodes, with values for children. Whatever else a formula holds raises ``NotNumeric``, and is left to ``reduce``.
"""

import math
from collections.abc import Iterable
from decimal import Decimal
from functools import reduce
from operator import mul
from typing import Any

import numpy as np

from symbayes.derivation.rounding import Noted
from symbayes.formula.polynomial import MAX_DEGREE, Monomial, assemble, degree
from symbayes.formula.tree import INF, Expr, Group, Logic, Matrix, Neg, Relation, decimal, number, ratio, rebuild

Value = Any
NUMBERS = (float, Noted)
# Two floats that agree to this share are equal, and a sum that keeps less than this share of a term is zero.
NOISE = 1e-12
TINY, HUGE = 1e-290, 1e290


class NotNumeric(ArithmeticError):
    """Floats cannot hold this value."""


class Polynomial:
    """A polynomial in the features."""

    def __init__(self, terms: dict[Monomial, Value]) -> None:
        self.terms = terms

    def __add__(self, other: Value) -> "Polynomial":
        terms = dict(self.terms)
        for monomial, weight in _terms(other).items():
            terms[monomial] = plus(terms[monomial], weight) if monomial in terms else weight
        return Polynomial(terms)

    def __mul__(self, other: Value) -> Value:
        if type(other) is np.ndarray:
            return NotImplemented
        if type(other) is not Polynomial:
            return Polynomial({monomial: weight * as_number(other) for monomial, weight in self.terms.items()})
        if degree(self.terms) + degree(other.terms) > MAX_DEGREE:
            raise NotNumeric
        rows = ({tuple(sorted(m + n)): a * b for n, b in other.terms.items()} for m, a in self.terms.items())
        return reduce(plus, map(Polynomial, rows))

    def __truediv__(self, other: Value) -> "Polynomial":
        return Polynomial({monomial: weight / other for monomial, weight in self.terms.items()})

    def __neg__(self) -> "Polynomial":
        return Polynomial({monomial: -weight for monomial, weight in self.terms.items()})

    __radd__, __rmul__ = __add__, __mul__


def as_number(value: Value) -> Value:
    """Return the value, or raise NotNumeric if it is not one number."""
    if type(value) not in NUMBERS:
        raise NotNumeric
    return value


def as_operand(value: Value) -> Value:
    """Return the value, or raise NotNumeric if arithmetic cannot be done on it."""
    if type(value) not in (float, Noted, Polynomial, np.ndarray):
        raise NotNumeric
    return value


def entries_in(args: list[Value]) -> list[Value]:
    listed = (arg.items if type(arg) is Group else arg.flat if type(arg) is np.ndarray else [arg] for arg in args)
    return [entry for entries in listed for entry in entries]


def _terms(value: Value) -> dict[Monomial, Value]:
    return value.terms if type(value) is Polynomial else {(): as_number(value)}


def array_of(entries: Iterable[Value], shape: tuple[int, ...]) -> Value:
    listed = [entry if type(entry) is Polynomial else as_number(entry) for entry in entries]
    return np.array(listed, dtype=object).reshape(shape)


def plus(left: Value, right: Value) -> Value:
    if type(left) in NUMBERS and type(right) in NUMBERS:
        found = left + right
        if abs(float(found)) >= NOISE * abs(float(left)):
            return found
        return Noted(0.0, found.inputs) if type(found) is Noted and not found.exact else 0.0
    if type(left) is np.ndarray or type(right) is np.ndarray:
        if type(left) is not type(right) or left.shape != right.shape:
            raise NotNumeric
        return array_of(map(plus, left.flat, right.flat), left.shape)
    return as_operand(left) + as_operand(right)


def total(terms: Iterable[Value]) -> Value:
    """Return the sum of the terms. Each traced number that the addition makes is marked as a total."""
    terms = list(terms)
    found = reduce(plus, terms)
    if type(found) is not float and (traced := traced_in([found])):
        for made in set(traced).difference(traced_in(terms)):
            made.is_total = True
    return found


def traced_in(values: list[Value]) -> list[Noted]:
    """Return the traced numbers among the values, their entries and their coefficients."""
    parts = (entry.terms.values() if type(entry) is Polynomial else [entry] for entry in entries_in(values))
    return [part for listed in parts for part in listed if type(part) is Noted]


def gap(left: Value, right: Value) -> Value:
    return plus(left, -as_operand(right))


def times(left: Value, right: Value) -> Value:
    if type(left) is type(right) is float:
        if left and right and abs(left * right) < TINY:
            raise NotNumeric
        return left * right
    if type(left) is type(right) is np.ndarray:
        if left.shape[1] != right.shape[0]:
            raise NotNumeric
        sums = [total(map(mul, row, column)) for row in left.tolist() for column in right.T.tolist()]
        return sums[0] if len(sums) == 1 else array_of(sums, (len(left), right.shape[1]))
    return as_operand(left) * as_operand(right)


def feature(name: str) -> Polynomial:
    return Polynomial({(name,): 1.0})


def as_tree(value: Value) -> Expr:
    """Return the value as a formula. A float loses its last digits, which are noise; one that then ends is exact."""
    if type(value) in NUMBERS:
        found = float(value)
        if not math.isfinite(found):
            return INF if found > 0 else Neg(INF)
        digits = f"{found:.13g}"
        if found.is_integer() and abs(found) < 1e9:
            return number(int(found))
        short = float(digits) == float(f"{found:.9g}")
        return ratio(*Decimal(digits).as_integer_ratio()) if short else decimal(float(digits))
    if type(value) is Polynomial:
        return assemble({monomial: as_tree(weight) for monomial, weight in value.terms.items()})
    if type(value) is np.ndarray:
        return Matrix(tuple(tuple(map(as_tree, row)) for row in value))
    return rebuild(value, as_tree) if type(value) in (Group, Relation, Logic) else value
