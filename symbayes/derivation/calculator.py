"""Working out one formula in floating point, as it would be done by hand. See ``derivation.values``."""

import math
from collections.abc import Callable
from decimal import Decimal
from functools import reduce

import numpy as np

from symbayes.derivation.linear_algebra import determinant, eigenvector, inverse
from symbayes.derivation.rounding import DIGITS, Noted, applied, half_unit, margin, noted
from symbayes.derivation.values import (
    HUGE,
    NOISE,
    NUMBERS,
    TINY,
    NotNumeric,
    Polynomial,
    Value,
    array_of,
    as_number,
    as_operand,
    as_tree,
    entries_in,
    feature,
    gap,
    plus,
    times,
    total,
)
from symbayes.formula.choices import HOLDS
from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.operations import OPERATIONS
from symbayes.formula.polynomial import MAX_DEGREE
from symbayes.formula.reals import CONSTANTS
from symbayes.formula.reduce import reduce as reduce_exactly
from symbayes.formula.tree import (
    TIE,
    Add,
    Call,
    Const,
    Div,
    Expr,
    Group,
    Logic,
    Matrix,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    Relation,
    features,
    number,
    rebuild,
)

# A decimal with more digits than this was found numerically.
LONGEST_GIVEN = 9
# These operations only rearrange, add and multiply their numbers, so rounding can be traced through their formulas.
_REARRANGING = "det trace norm diag entry row column rows columns stack total hadamard".split()  # noqa: SIM905
# These solve equations. A run traces rounding through them by trying other numbers.
_SOLVING = ("eigval", "findroot", "linsolve", "polyroots")


class Calculator:
    """A calculator works out formulas. ``named`` gives the value of a name.

    One that is ``tracing`` works in ``Noted`` numbers, and sets ``close_call`` if rounding could turn a comparison.
    Its decimals are ``shortened`` if a student typed them, and may have carried on with more digits.
    """

    def __init__(self, named: Callable[[str], Value], tracing: bool = False, shortened: bool = False) -> None:
        self.named, self.tracing, self.shortened, self.close_call = named, tracing, shortened, False

    def value(self, tree: Value) -> Value:
        kind = type(tree)
        if kind is Name:
            return self.named(tree.id)
        if kind is Num:
            top, bottom = tree.value.as_integer_ratio()
            if not TINY < abs(found := top / bottom) < HUGE and top:
                raise NotNumeric
            return self._numeral(tree, found) if self.tracing else found
        if kind is Mul:
            if self.tracing and (quotient := _divided_last(tree)):
                return self.value(quotient)
            return reduce(times, map(self.value, tree.factors))
        if kind is Add:
            return total(map(self.value, tree.terms))
        if kind is Div:
            return as_operand(self.value(tree.top)) / as_number(self.value(tree.bottom))
        if kind is Neg:
            return -as_operand(self.value(tree.arg))
        if kind is Call:
            return self._call(tree.function, tree.args)
        if kind is Pow:
            if type(tree.base) is Call and tree.base.function == "norm" and tree.exponent == number(2):
                # Nobody takes the root of a squared length, only to square it again.
                return total(times(x, x) for x in entries_in([*map(self.value, tree.base.args)]))
            return self._power(self.value(tree.base), as_number(self.value(tree.exponent)))
        if kind is Const:
            return self._number(CONSTANTS[tree.id]) if tree.id in CONSTANTS else tree
        if kind is Matrix:
            return array_of(map(self.value, tree.entries), tree.shape)
        if kind in (Group, Relation, Logic):
            return rebuild(tree, self.value)
        if isinstance(tree, Expr):
            raise NotNumeric
        return tree

    def _number(self, value: float) -> Value:
        return noted(value) if self.tracing else value

    def _numeral(self, tree: Num, value: float) -> Noted:
        """Trace a numeral. A given decimal is carried whole; 1/3 and a decimal that was found numerically are noted."""
        digits = len(Decimal(tree.text).as_tuple().digits) if tree.text else 0
        if self.shortened and digits >= DIGITS:
            return Noted(value, error=half_unit(value, digits))
        return noted(value) if digits > LONGEST_GIVEN or pow(10, 400, tree.value.denominator) else Noted(value)

    def _function(self, name: str, function: Callable[..., float], *args: Value) -> Value:
        if self.tracing:
            result = applied(name, function, [Noted(arg) if type(arg) is float else as_number(arg) for arg in args])
        else:
            result = float(function(*map(as_number, args)))  # type: ignore[assignment]
        if name in ("exp", "power") and abs(float(result)) < TINY and 0 < abs(float(args[0])) < math.inf:
            raise NotNumeric
        return result

    def _power(self, base: Value, exponent: Value) -> Value:
        count = float(exponent)
        if type(base) in NUMBERS:
            return self._function("power", math.pow, base, exponent)
        if type(base) is np.ndarray and count == -1:
            return inverse(base)
        if count not in range(1, MAX_DEGREE + 1):
            raise NotNumeric
        return reduce(times, [base] * int(count))

    def _call(self, name: str, trees: tuple[Expr, ...]) -> Value:
        if name == "cases" and len(trees) % 2:
            chosen = (then for test, then in zip(trees[::2], trees[1::2], strict=False) if self._holds(test))
            return self.value(next(chosen, trees[-1]))
        if name == "at" and len(trees) == 2:
            return self._at(*trees)
        args = [self.value(tree) for tree in trees]
        if name in FUNCTIONS:
            return self._applied(name, args)
        match name, args:
            case "argmax" | "argmin", _:
                return self._best(entries_in(args), 1 if name == "argmax" else -1)
            case "transpose", [arg]:
                return arg.T if type(arg) is np.ndarray else as_operand(arg)
            case "entry", [np.ndarray() as whole, k] if type(k) in NUMBERS and float(k) in range(1, whole.size + 1):
                return whole.flat[int(float(k)) - 1]
            case "inv", [np.ndarray() as matrix]:
                return inverse(matrix)
            case "det", [np.ndarray() as matrix] if Polynomial not in map(type, matrix.flat):
                return determinant(matrix)
            case "eigvec", [np.ndarray() as matrix, _] if self.tracing and len(matrix) > 1:
                plainly = Calculator(self.named)
                return eigenvector(matrix, plainly._operation("eigval", args), plainly._operation(name, args))
        return self._operation(name, args)

    def _operation(self, name: str, args: list[Value]) -> Value:
        if name not in OPERATIONS or (self.tracing and name in _SOLVING):
            raise NotNumeric
        # The table of operations works on trees, so each number that is no count goes in under a name.
        held: dict[str, Value] = {}

        def hold(value: Value) -> Expr:
            if type(value) in (*NUMBERS, Polynomial):
                if name not in _REARRANGING or (type(value) is not Polynomial and float(value).is_integer()):
                    return as_tree(value)
                held[label := f"#{len(held)}"] = value
                return Name(label)
            if type(value) is np.ndarray:
                return Matrix(tuple(tuple(map(hold, row)) for row in value))
            return rebuild(value, hold)

        found = reduce_exactly(Call(name, tuple(map(hold, args))))
        if type(found) is Call and found.function == name:
            raise NotNumeric
        return Calculator(lambda label: held[label] if label in held else self.named(label), self.tracing).value(found)

    def _applied(self, name: str, args: list[Value]) -> Value:
        row = FUNCTIONS[name]
        if row.entrywise and len(args) == 1 and type(args[0]) is np.ndarray and name != "abs":
            return array_of((self._applied(name, [entry]) for entry in args[0].flat), args[0].shape)
        return self._function(name, row.double, *(entries_in(args) if name in ("max", "min") else args))

    def _at(self, formula: Expr, point: Expr) -> Value:
        entries = entries_in([self.value(point)])
        bound = dict(zip(features(len(entries)), entries, strict=True))
        there = Calculator(lambda name: bound[name] if name in bound else put(self.named(name)), self.tracing)

        def put(value: Value) -> Value:
            if type(value) is Polynomial:
                terms = ([weight, *(bound.get(x, feature(x)) for x in m)] for m, weight in value.terms.items())
                return reduce(plus, (reduce(times, factors) for factors in terms))
            if type(value) is np.ndarray:
                return array_of(map(put, value.flat), value.shape)
            return rebuild(value, put) if type(value) in (Group, Relation, Logic) else there.value(value)

        found = there.value(formula)
        return gap(*found.sides) if type(found) is Relation and found.signs == ("=",) else found

    def _order(self, left: Value, right: Value) -> int:
        a, b = float(as_number(left)), float(as_number(right))
        if math.isnan(a) or math.isnan(b):
            raise NotNumeric
        if math.isclose(a, b, rel_tol=NOISE):
            return 0
        if self.tracing and math.isclose(a, b, rel_tol=0.1) and abs(a - b) < margin(gap(left, right)).usual:
            self.close_call = True
        return 1 if a > b else -1

    def _holds(self, condition: Value) -> bool:
        found = self.value(condition)
        if type(found) is Logic:
            return (all if found.op == "and" else any)(map(self._holds, found.parts))
        if type(found) is not Relation:
            raise NotNumeric
        links = zip(found.sides, found.sides[1:], found.signs, strict=False)
        return all(self._order(left, right) in HOLDS[sign] for left, right, sign in links)

    def _best(self, scores: list[Value], direction: int) -> Value:
        first, *others = sorted(range(len(scores)), key=lambda n: -direction * float(as_number(scores[n])))
        tied = others and not self._order(scores[first], scores[others[0]])
        return TIE if tied else self._number(first + 1.0)


def _divided_last(product: Mul) -> Div | None:
    """Return 1/6·(a + b) as (a + b)/6, since nobody multiplies by 0.167; None if it starts with no such fraction."""
    first, *others = product.factors
    if type(first) is Num and pow(10, 400, first.value.denominator):
        first = Div(number(first.value.numerator), number(first.value.denominator))
    if type(first) is not Div or type(first.top) is not Num:
        return None
    return Div(Mul((Num(first.top.value), *others)), first.bottom)
