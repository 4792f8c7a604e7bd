"""The immutable tree that every formula becomes, whoever wrote it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from itertools import chain
from math import gcd
from operator import attrgetter, index
from typing import Any, Literal, TypeGuard

from msgspec import Struct
from msgspec.structs import astuple


class Expr(Struct, frozen=True, gc=False, cache_hash=True):
    """Any formula. Two trees are equal when they are written alike."""


class Num(Expr, frozen=True):
    """An exact number. ``text`` keeps the digits of one that was typed ("0.50", "1.2e-4"); a computed one has none."""

    value: Fraction
    text: str = ""


class Name(Expr, frozen=True):
    """A feature (``x``, ``x1``), a symbol (``mu1``) or a step (``prior_1``)."""

    id: str


class Const(Expr, frozen=True):
    id: Literal["pi", "e", "inf", "tie", "indeterminate"]


class Neg(Expr, frozen=True):
    arg: Expr


class Add(Expr, frozen=True):
    """A sum; a subtracted term is a Neg."""

    terms: tuple[Expr, ...]


class Mul(Expr, frozen=True):
    factors: tuple[Expr, ...]


class Div(Expr, frozen=True):
    top: Expr
    bottom: Expr


class Pow(Expr, frozen=True):
    base: Expr
    exponent: Expr


class Call(Expr, frozen=True):
    """A row of the function table, or of the table of operations."""

    function: str
    args: tuple[Expr, ...]


class Integral(Expr, frozen=True):
    """A definite integral, written ``integral(body, variable, low, high)`` in plain text."""

    body: Expr
    variable: str
    low: Expr
    high: Expr


class Matrix(Expr, frozen=True):
    """A matrix, written ``[[a, b], [c, d]]``. A vector, ``[a, b]``, is one column."""

    rows: tuple[tuple[Expr, ...], ...]

    @property
    def entries(self) -> tuple[Expr, ...]:
        return tuple(chain.from_iterable(self.rows))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])


class Group(Expr, frozen=True):
    """Items between ``brackets``: "{}" for a set, "()" for a pair or a tree, "(]" or "[)", or "" for a bare list."""

    brackets: str
    items: tuple[Expr, ...]


class Relation(Expr, frozen=True):
    """A chain such as ``a < x <= b``. Each sign is one of = != < <= > >=."""

    sides: tuple[Expr, ...]
    signs: tuple[str, ...]


class Logic(Expr, frozen=True):
    op: Literal["and", "or"]
    parts: tuple[Expr, ...]


# The sorts of node that have no one value.
COMPOUND = (Matrix, Group, Relation, Logic)
LEAVES = frozenset((Num, Name, Const))


_SHORT = 2**64


def ratio(top: int, bottom: int) -> Num:
    """Return a rational. Short ones are made once, since making, hashing and comparing a Fraction are all slow."""
    return _short_ratio(top, bottom) if abs(top) < _SHORT > abs(bottom) else Num(Fraction(top, bottom))


@lru_cache(maxsize=16384)
def _short_ratio(top: int, bottom: int) -> Num:
    top, bottom = index(top), index(bottom)  # NumPy's integers would overflow.
    common = gcd(top, bottom)
    return Num(Fraction(top, bottom)) if common <= 1 else _short_ratio(top // common, bottom // common)


def number(value: int | Fraction) -> Num:
    return ratio(value.numerator, value.denominator)


ZERO, ONE, TWO = number(0), number(1), number(2)
PI, E, INF = Const("pi"), Const("e"), Const("inf")
TIE, INDETERMINATE = Const("tie"), Const("indeterminate")
EMPTY = Group("{}", ())


def decimal(value: float) -> Num:
    """Return a number that was found numerically."""
    text = repr(float(value))
    return Num(Fraction(*Decimal(text).as_integer_ratio()), text)


def sum_of(terms: Sequence[Expr]) -> Expr:
    """Return the sum of the terms as they stand, with nothing worked out."""
    return Add(tuple(terms)) if len(terms) > 1 else terms[0] if terms else ZERO


def terms_of(tree: Expr) -> tuple[Expr, ...]:
    """Return the terms of a sum. Anything else is one term, and zero has none."""
    return tree.terms if isinstance(tree, Add) else () if tree == ZERO else (tree,)


def product_of(factors: Sequence[Expr]) -> Expr:
    """Return the product of the factors as they stand, with nothing worked out."""
    return Mul(tuple(factors)) if len(factors) > 1 else factors[0] if factors else ONE


def logic_of(op: Literal["and", "or"], parts: Sequence[Expr]) -> Expr:
    """Join statements with "and" or "or". A single statement stays as it is."""
    return parts[0] if len(parts) == 1 else Logic(op, tuple(parts))


def is_call(tree: Expr, function: str) -> TypeGuard[Call]:
    return type(tree) is Call and tree.function == function


def pair(i: int, j: int) -> Group:
    """Return two classes, as an item of a set."""
    return Group("()", (number(i), number(j)))


def vector(entries: Iterable[Expr]) -> Matrix:
    return Matrix(tuple(zip(entries)))


# For each sort of node that has children, how to get them.
CHILDREN: dict[type, Callable[[Any], tuple[Expr, ...]]] = {
    **dict.fromkeys((Neg, Div, Pow), astuple),
    Add: attrgetter("terms"),
    Mul: attrgetter("factors"),
    Call: attrgetter("args"),
    Integral: attrgetter("body", "low", "high"),
    Matrix: attrgetter("entries"),
    Group: attrgetter("items"),
    Relation: attrgetter("sides"),
    Logic: attrgetter("parts"),
}
_REBUILT: dict[type, Callable[[Any, Callable[[Expr], Expr]], Expr]] = {
    **dict.fromkeys(LEAVES, lambda tree, _: tree),
    Neg: lambda tree, change: Neg(change(tree.arg)),
    Add: lambda tree, change: Add(tuple(map(change, tree.terms))),
    Mul: lambda tree, change: Mul(tuple(map(change, tree.factors))),
    Div: lambda tree, change: Div(change(tree.top), change(tree.bottom)),
    Pow: lambda tree, change: Pow(change(tree.base), change(tree.exponent)),
    Call: lambda tree, change: Call(tree.function, tuple(map(change, tree.args))),
    Integral: lambda tree, change: Integral(change(tree.body), tree.variable, change(tree.low), change(tree.high)),
    Matrix: lambda tree, change: Matrix(tuple([tuple(map(change, row)) for row in tree.rows])),
    Group: lambda tree, change: Group(tree.brackets, tuple(map(change, tree.items))),
    Relation: lambda tree, change: Relation(tuple(map(change, tree.sides)), tree.signs),
    Logic: lambda tree, change: Logic(tree.op, tuple(map(change, tree.parts))),
}


def children(tree: Expr) -> tuple[Expr, ...]:
    return inside(tree) if (inside := CHILDREN.get(type(tree))) else ()


def rebuild(tree: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Return the same node, with ``change`` applied to each child."""
    return _REBUILT[type(tree)](tree, change)


def with_children(tree: Expr, parts: Iterable[Expr]) -> Expr:
    remaining = iter(parts)
    return rebuild(tree, lambda _: next(remaining))


def walk(tree: Expr) -> list[Expr]:
    """Return every node, parents first and left to right."""
    found, stack = [], [tree]
    while stack:
        found.append(node := stack.pop())
        if type(node) in CHILDREN:
            stack += CHILDREN[type(node)](node)[::-1]
    return found


def size(tree: Expr) -> int:
    """Return the number of nodes, by which the shorter of two forms is chosen."""
    return len(walk(tree))


def names(tree: Expr) -> set[str]:
    """Return the free names; an integral's variable is not one."""
    found = set()
    nodes = [tree]
    for node in nodes:
        if type(node) is Name:
            found.add(node.id)
        elif type(node) is Integral:
            found |= names(node.body) - {node.variable}
            nodes += node.low, node.high
        elif type(node) in CHILDREN:
            nodes += CHILDREN[type(node)](node)
    return found


def substitute(tree: Expr, values: Mapping[str, Expr]) -> Expr:
    """Put values in place of the free names."""
    return _substituted(values, tree)


def _substituted(values: Mapping[str, Expr], tree: Expr) -> Expr:
    if type(tree) is Name:
        return values.get(tree.id, tree)
    if type(tree) is Num:
        return tree
    if type(tree) is Integral and tree.variable in values:
        body = substitute(tree.body, {name: value for name, value in values.items() if name != tree.variable})
        return Integral(body, tree.variable, substitute(tree.low, values), substitute(tree.high, values))
    return _REBUILT[type(tree)](tree, partial(_substituted, values))


@lru_cache(maxsize=64)
def features(dimension: int) -> tuple[str, ...]:
    return ("x",) if dimension == 1 else tuple(f"x{k}" for k in range(1, dimension + 1))


@lru_cache(maxsize=256)
def natural(name: str) -> tuple[str, ...]:
    """Return a sort key that puts x2 before x10."""
    return tuple(part.zfill(9) if part.isdigit() else part for part in re.split(r"(\d+)", name))
