"""Limits on work. It is counted and never timed, so the same answer always meets the same limit, in any thread."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

from symbayes.formula.arithmetic import MAX_FOLDED_BITS, bits
from symbayes.formula.polynomial import MAX_DEGREE
from symbayes.formula.tree import Add, Div, Expr, Mul, Name, Neg, Num, Pow, children

T = TypeVar("T")

BUDGET = 200_000  # In nodes worked out in doubles; about a microsecond each.
MAX_BITS = 60_000  # In all the exact numbers of an answer together, with its powers worked out.
MAX_TERMS = 1500  # A product that would expand into more is compared at points instead.

_left: ContextVar[list[int]] = ContextVar("left")


class TooCostly(Exception):
    """The budget for one answer is spent."""


def budgeted(work: Callable[[], T]) -> T:
    token = _left.set([BUDGET])
    try:
        return work()
    finally:
        _left.reset(token)


def spend(cost: int) -> None:
    left = _left.get()
    left[0] -= cost
    if left[0] < 0:
        raise TooCostly


class Bulk(NamedTuple):
    """Upper bounds on what exact arithmetic can make of a tree. A tree with no names counts as no terms."""

    bits: int
    terms: int


def bulk(tree: Expr) -> Bulk:
    if type(tree) is Num:
        return Bulk(bits(tree.value), 0)
    if type(tree) is Name:
        return Bulk(0, 1)
    parts = [bulk(child) for child in children(tree)]
    size, terms = sum(part.bits for part in parts), max((part.terms for part in parts), default=0)
    if type(tree) is Pow:
        written = tree.exponent.arg if type(tree.exponent) is Neg else tree.exponent
        times = int(abs(written.value)) + 1 if type(written) is Num else 2 ** min(parts[1].bits, 15)
        if not terms:
            return Bulk(max(size, min(parts[0].bits * times, MAX_FOLDED_BITS)), 0)
        if times <= MAX_DEGREE + 1 or type(written) is not Num:
            times = 1 if parts[1].terms else min(max(times - 1, 1), MAX_DEGREE)
            size, terms = parts[0].bits * times + parts[1].bits, max(parts[0].terms, 1) ** times
    elif terms and type(tree) is Add:
        terms = sum(part.terms or 1 for part in parts)
    elif terms and type(tree) is Mul:
        terms = 1
        for part in parts:
            terms *= part.terms or 1
    elif terms and type(tree) is Div:
        terms = (parts[0].terms or 1) * (parts[1].terms or 1)
    return Bulk(size, min(terms, MAX_TERMS + 1))
