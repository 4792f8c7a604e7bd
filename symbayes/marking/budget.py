"""Limits on work. It is counted and never timed, so the same answer always meets the same limit, in any thread."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar, TypeVarTuple

from symbayes.formula.arithmetic import MAX_FOLDED_BITS, bits
from symbayes.formula.polynomial import MAX_DEGREE
from symbayes.formula.reals import charge
from symbayes.formula.survey import survey
from symbayes.formula.tree import Add, Expr, Name, Neg, Num, Pow, children
from symbayes.wording import phrase

Args = TypeVarTuple("Args")
T = TypeVar("T")

TOO_INVOLVED = phrase("marking.too-involved")
BUDGET = 350_000  # In nodes worked out in doubles; about a microsecond each.
MAX_BITS = 60_000  # In all the exact numbers of an answer together, with its powers worked out.
MAX_TERMS = 1500  # A product that would expand into more is compared at points instead.

_left: ContextVar[list[int]] = ContextVar("left")


class TooCostly(Exception):
    """The budget for one answer is spent."""


def budgeted(work: Callable[[*Args], T], *args: *Args) -> T:
    token, charged = _left.set([BUDGET]), charge.set(spend)
    try:
        return work(*args)
    finally:
        _left.reset(token)
        charge.reset(charged)


def spend(cost: int) -> None:
    left = _left.get()
    left[0] -= cost
    if left[0] < 0:
        raise TooCostly


def require_light(tree: Expr) -> None:
    """Refuse a formula whose exact numbers would grow too long."""
    if not survey(tree).modest and bulk(tree)[0] > MAX_BITS:
        raise TooCostly


def is_expandable(tree: Expr) -> bool:
    return survey(tree).modest or bulk(tree)[1] <= MAX_TERMS


def bulk(tree: Expr) -> tuple[int, int]:
    """Return bounds on the bits and the terms that exact arithmetic can make of a tree.

    With no names it has no terms.
    """
    if type(tree) is Num:
        return bits(tree.value), 0
    if type(tree) is Name:
        return 0, 1
    if type(tree) is Pow:
        return _power_bulk(tree)
    size, named, total, product = 0, False, 0, 1
    for child in children(tree):
        weight, terms = bulk(child)
        size += weight
        total += terms or 1
        if terms:
            named, product = True, product * terms
    return size, min(total if type(tree) is Add else product, MAX_TERMS + 1) if named else 0


def _power_bulk(tree: Pow) -> tuple[int, int]:
    (size, terms), (weight, named) = bulk(tree.base), bulk(tree.exponent)
    written = tree.exponent.arg if type(tree.exponent) is Neg else tree.exponent
    times = (
        abs(written.value.numerator) // written.value.denominator or 1 if type(written) is Num else 2 ** min(weight, 15)
    )
    if named:
        return size + weight, terms or 1
    if not terms:
        return max(size + weight, min(size * times, MAX_FOLDED_BITS)), 0
    times = times if times <= MAX_DEGREE and type(written) is Num else 1
    return size * times + weight, min(terms**times, MAX_TERMS + 1)
