"""One number that stands for an answer, so that like answers can be found by sorting."""

from math import isfinite, nan

from symbayes.formula.arithmetic import sub
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import Expr, Group, Logic, Matrix, Relation, children, names


def signature(tree: Expr) -> float | None:
    """Return a number that equal answers share, however an equation is scaled. Unequal ones seldom do."""
    value = _of(tree)
    return value if isfinite(value) else None


def _of(tree: Expr) -> float:
    if isinstance(tree, Matrix):
        return sum(_of(entry) * (1 + n / 7) for n, entry in enumerate(tree.entries))
    if isinstance(tree, Group | Logic):
        return sum(_of(part) for part in children(tree))
    if isinstance(tree, Relation):
        gaps = [sub(left, right) for left, right in zip(tree.sides, tree.sides[1:], strict=False)]
        return sum(_crossing(gap) for gap in gaps)
    return _at(tree, 0.37) if names(tree) else evaluate(tree)


def _crossing(gap: Expr) -> float:
    """Return where the secant through two fixed points meets zero."""
    near, far = _at(gap, 0), _at(gap, 1)
    return near / (near - far) if near != far else nan


def _at(tree: Expr, size: float) -> float:
    return evaluate(tree, {name: size * (1 + sum(name.encode()) % 17 / 7) for name in names(tree)})
