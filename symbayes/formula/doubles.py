"""A formula compiled for plain doubles, for the many times that one derivation is worked again.

It is some fifty times faster than ``reduce``, and gives up wherever doubles might mislead.
"""

import math
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any, Protocol

import numpy as np

from symbayes.formula.estimators import COMPARISONS
from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.formula.polynomial import Monomial, degree
from symbayes.formula.tree import (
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
    children,
)

# A float or Terms; a 2-D array for a matrix; an int for a decision; a tuple for a set; a bool for a condition.
Double = Any
# Values that agree to this share may be equal, and a sum that keeps only this share of its terms is mostly noise.
DOUBT = 1e-6
TINY, HUGE = 1e-290, 1e290
# Two calls for work by hand, which no text can spell: a result that is noted down, and so may be rounded; and a product
# in which, if it is of matrices, the products of entries are noted down.
NOTED, TIMES = "#noted", "#times"


class Unsure(ArithmeticError):
    """Doubles cannot be trusted with this, or it is no number at all."""


class Terms:
    """A polynomial in the features, of degree two at most."""

    __array_ufunc__ = None

    def __init__(self, of: dict[Monomial, float]) -> None:
        self.of = of

    def __add__(self, other: Double) -> "Terms":
        total = dict(self.of)
        for term, value in (other.of if type(other) is Terms else {(): _scalar(other)}).items():
            before = total.get(term, 0.0)
            total[term] = 0.0 if before == -value else _plus(before, value)
        return Terms(total)

    def __mul__(self, other: Double) -> "Terms":
        if type(other) is not Terms:
            return Terms({term: value * _scalar(other) for term, value in self.of.items()})
        if degree(self.of) + degree(other.of) > 2:
            raise Unsure
        rows = [Terms({tuple(sorted(m + n)): a * b for n, b in other.of.items()}) for m, a in self.of.items()]
        return sum(rows[1:], rows[0])

    def __neg__(self) -> "Terms":
        return self * -1.0

    __radd__, __rmul__ = __add__, __mul__


class Scope(Protocol):
    def value(self, name: str) -> Double: ...

    def function(self, name: str, *args: float) -> float:
        """A row of the function table; or, with no arguments, π."""

    def noted(self, value: Double) -> Double:
        """The value as it is written down."""

    def at(self, point: Double) -> "Scope":
        """The scope in which the features have these values."""


Compiled = Callable[[Scope], Double]


@lru_cache(maxsize=4096)
def compiled(text: str) -> Compiled:
    return compile_tree(parse(text))


def compile_tree(tree: Expr) -> Compiled:
    """An equation stands for its left side minus its right, as it does in ``at``."""
    if type(tree) is Relation and tree.signs == ("=",):
        tree = Add((tree.sides[0], Neg(tree.sides[1])))
    return _compile(tree)


def _compile(tree: Expr) -> Compiled:
    if type(tree) is Call and tree.function == "ln" and _has_exp(tree.args[0]):
        return _compile(_logarithm(tree.args[0]))
    parts = [_compile(child) for child in children(tree)]
    match tree:
        case Num(value) if TINY < abs(number := evaluate(tree)) < HUGE or not value:
            return lambda _: number
        case Name(name):
            return lambda scope: scope.value(name)
        case Const("pi"):
            return lambda scope: scope.function("pi")
        case Const("e"):
            return lambda _: math.e
        case Neg():
            return lambda scope: -parts[0](scope)
        case Add((_, _)):
            return lambda scope: _plus(parts[0](scope), parts[1](scope))
        case Add():
            return lambda scope: _sum([part(scope) for part in parts])
        case Mul((_, _)):
            return lambda scope: _times(parts[0](scope), parts[1](scope))
        case Mul():
            return lambda scope: reduce(_times, [part(scope) for part in parts])
        case Div():
            return lambda scope: _times(parts[0](scope), 1 / _scalar(parts[1](scope)))
        case Pow():
            return lambda scope: _power(parts[0](scope), _scalar(parts[1](scope)))
        case Matrix() if all(type(entry) is Num for entry in tree.entries) and _give_up not in parts:
            constant = np.array([evaluate(entry) for entry in tree.entries]).reshape(tree.shape)
            return lambda _: constant
        case Matrix():
            return lambda scope: np.array([_entry(part(scope)) for part in parts]).reshape(tree.shape)
        case Group("{}"):
            return lambda scope: tuple(_scalar(part(scope)) for part in parts)
        case Relation(_, signs):
            return lambda scope: _holds([_scalar(part(scope)) for part in parts], signs)
        case Logic(op):
            return lambda scope: (all if op == "and" else any)(part(scope) for part in parts)
        case Call(name) if name == NOTED:
            return lambda scope: scope.noted(parts[0](scope))
        case Call(name) if name == TIMES:
            return lambda scope: _times_by_hand(scope, parts[0](scope), parts[1](scope))
        case Call("at", (formula, _)):
            inner = compile_tree(formula)
            return lambda scope: inner(scope.at(parts[1](scope)))
        case Call("cases") if len(parts) % 2:
            pairs = list(zip(parts[::2], parts[1::2], strict=False))
            return lambda scope: next((then for test, then in pairs if test(scope) is True), parts[-1])(scope)
        case Call(name) if name in _OPERATIONS and (len(parts) == 1 or name.startswith("arg")):
            return lambda scope: _OPERATIONS[name](*[part(scope) for part in parts])
        case Call(name) if name in FUNCTIONS and (len(parts) == 1 or FUNCTIONS[name].variadic):
            return lambda scope: _call(scope, name, [_scalar(part(scope)) for part in parts])
    return _give_up


def _has_exp(tree: Expr) -> bool:
    if isinstance(tree, Mul | Div):
        return any(map(_has_exp, children(tree)))
    return isinstance(tree, Call) and tree.function == "exp"


def _logarithm(tree: Expr) -> Expr:
    """Of a product with powers of e in it, which may themselves be too large for a double."""
    if not _has_exp(tree):
        return Call("ln", (tree,))
    if isinstance(tree, Div):
        return Add((_logarithm(tree.top), Neg(_logarithm(tree.bottom))))
    return Add(tuple(map(_logarithm, tree.factors))) if isinstance(tree, Mul) else children(tree)[0]


def _give_up(_: Scope) -> Double:
    raise Unsure


def _scalar(value: Double) -> float:
    if type(value) is not float:
        raise Unsure
    return value


def _entry(value: Double) -> Double:
    return value if type(value) is Terms else _scalar(value)


def _plus(left: Double, right: Double) -> Double:
    """``_sum`` of two, without its cost in the plainest case."""
    if type(left) is type(right) is float and abs(total := left + right) > DOUBT * abs(left):
        return total
    return _sum([left, right])


def _sum(terms: list[Double]) -> Double:
    total: Double = sum(terms[1:], terms[0])
    if type(total) is float:
        if abs(total) < DOUBT * max(map(abs, terms)) and not all(term == round(term) for term in terms):
            raise Unsure
    elif type(total) is not Terms and len({np.shape(term) for term in terms}) > 1:
        raise Unsure
    return total


def _times(left: Double, right: Double) -> Double:
    if type(left) is type(right) is np.ndarray:
        return _unboxed(left @ right)
    product = left * right
    if type(product) is float and not TINY < abs(product) < HUGE and left and right:
        raise Unsure
    return product


def _times_by_hand(scope: Scope, left: Double, right: Double) -> Double:
    if type(left) is type(right) is np.ndarray and left.shape[1] == right.shape[0]:
        return _unboxed(scope.noted(left[:, :, None] * right).sum(axis=1))
    return _times(left, right)


def _unboxed(matrix: Double) -> Double:
    return matrix.item() if matrix.size == 1 else matrix


def _power(base: Double, exponent: float) -> Double:
    if type(base) is Terms and exponent == 2:
        return base * base
    if type(base) is np.ndarray and exponent == -1:
        return _inverse(base)
    result = math.pow(_scalar(base), exponent)
    if base and abs(result) < TINY:
        raise Unsure
    return result


def _call(scope: Scope, name: str, args: list[float]) -> float:
    result = scope.function(name, *args)
    jumps = name in ("floor", "ceil") and abs(args[0] - round(args[0])) < DOUBT
    lost = abs(result) < TINY and abs(args[0]) > 2
    # A far tail is most often one term of a sum. Where it is the whole result, the caller distrusts the zero.
    if jumps or (lost and name not in ("Phi", "Q")):
        raise Unsure
    return 0.0 if lost else result


def _apart(first: float, second: float) -> bool:
    return abs(first - second) > DOUBT * max(abs(first), abs(second))


def _holds(sides: list[float], signs: tuple[str, ...]) -> bool:
    links = list(zip(sides, sides[1:], signs, strict=False))
    if not all(_apart(left, right) for left, right, _ in links):
        raise Unsure
    return all(COMPARISONS[sign](left, right) for left, right, sign in links)


def _leader(*scores: Double) -> int:
    ranked = sorted(map(_scalar, scores))
    if len(ranked) > 1 and not _apart(*ranked[-2:]):
        raise Unsure
    return scores.index(ranked[-1]) + 1


def _numbers(matrix: Double) -> Double:
    if np.asarray(matrix).dtype != float:
        raise Unsure
    return matrix


def _determinant(matrix: Double) -> float:
    value = float(np.linalg.det(_numbers(matrix)))
    if abs(value) <= DOUBT * abs(np.diagonal(matrix).prod()):
        raise Unsure
    return value


def _inverse(matrix: Double) -> Double:
    _determinant(matrix)
    return np.linalg.inv(matrix)


_OPERATIONS: dict[str, Callable[..., Double]] = {
    "transpose": lambda matrix: matrix.T if type(matrix) is np.ndarray else _entry(matrix),
    "inv": _inverse,
    "det": _determinant,
    "trace": lambda matrix: float(np.trace(_numbers(matrix))),
    "norm": lambda matrix: math.hypot(*np.ravel(_numbers(matrix))),
    "argmax": _leader,
    "argmin": lambda *scores: _leader(*(-score for score in scores)),
}
