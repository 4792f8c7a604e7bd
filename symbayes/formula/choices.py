"""Exact comparison of closed formulas, and the decisions that rest on it."""

from collections.abc import Sequence
from math import isnan

from symbayes.formula.arithmetic import Undefined
from symbayes.formula.numeric import evaluate, precise
from symbayes.formula.tree import TIE, Expr, Logic, Num, Relation, number

DIGITS = 60
# Two irrational values that agree to this many digits are taken as equal.
EQUAL_DIGITS = 45
# For each sign, the results of ``order`` for which it is true.
HOLDS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


def order(left: Expr, right: Expr) -> int:
    """Return the sign of left − right. Rounding never decides it."""
    if isinstance(left, Num) and isinstance(right, Num):
        (p, q), (r, s) = left.value.as_integer_ratio(), right.value.as_integer_ratio()
        return (p * s > r * q) - (p * s < r * q)
    a, b = evaluate(left), evaluate(right)
    if isnan(a) or isnan(b):
        raise Undefined("not a real number")
    if left == right:
        return 0
    if abs(a - b) > 1e-9 * max(abs(a), abs(b), 1e-280) or abs(a - b) == float("inf"):
        return 1 if a > b else -1
    gap, finer = (precise(left, digits=n) - precise(right, digits=n) for n in (DIGITS, 2 * DIGITS))
    # What is left of a true zero is noise, and changes with the precision.
    if not finer or isnan(finer) or abs(gap - finer) > abs(finer) / 1000:
        return 0
    if abs(finer) < abs(precise(left, digits=DIGITS)) / 10**EQUAL_DIGITS:
        return 0
    return 1 if finer > 0 else -1


def holds(condition: Expr) -> bool:
    if isinstance(condition, Logic):
        return (all if condition.op == "and" else any)(holds(part) for part in condition.parts)
    if not isinstance(condition, Relation):
        raise Undefined("not a condition")
    links = zip(condition.sides, condition.sides[1:], condition.signs, strict=False)
    return all(order(left, right) in HOLDS[sign] for left, right, sign in links)


def first_best(values: Sequence[Expr], direction: int) -> tuple[int, bool]:
    """Return the number, from 1, of the first largest (direction 1) or smallest (−1) value, and if it is shared."""
    leader, shared = 0, False
    for index in range(1, len(values)):
        if (lead := order(values[index], values[leader]) * direction) >= 0:
            leader, shared = index if lead else leader, not lead
    return leader + 1, shared


def best(values: Sequence[Expr], direction: int) -> Expr:
    """Return the number of the largest or smallest value, or TIE if it is shared."""
    leader, shared = first_best(values, direction)
    return TIE if shared else number(leader)
