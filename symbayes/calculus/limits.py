"""The value of a formula in x at the end of an interval, or else its limit there."""

from typing import Any

import numpy as np
import sympy

from symbayes.calculus.budget import attempt
from symbayes.calculus.pieces import X
from symbayes.calculus.rewriting import worked_out
from symbayes.calculus.tidy import tidy
from symbayes.formula.arithmetic import Undefined, neg
from symbayes.formula.exact import Phi, from_sympy
from symbayes.formula.numeric import evaluate, sample
from symbayes.formula.tree import INF, Expr, names, substitute, walk

# A name that starts so stands for a positive number, whose size does not affect the form of a result.
NUMBER_PREFIX = "~n"


def limit_at(formula: Expr, end: Expr, side: str, positive: frozenset[str]) -> Expr | None:
    """Return a formula's value or finite limit at a point, from below ("-") or from above ("+")."""
    if end == X:
        return formula
    if end not in (INF, neg(INF)):
        try:
            value = tidy(substitute(formula, {"x": end}), positive=positive)
            if INF not in walk(value):
                return value
        except Undefined:
            pass  # A form such as 0·ln 0 needs its limit.
    return attempt(_by_limit, formula, end, side, positive)


def _by_limit(formula: Expr, end: Expr, side: str, positive: frozenset[str]) -> Expr | None:
    value, x, point = (worked_out(tree, positive) for tree in (formula, X, end))

    def limit(term: Any) -> Any:
        direct = term.xreplace({sympy.log(x): -sympy.oo} if point == 0 else {}).xreplace({x: point})
        if not _unsure(direct):
            return direct
        if _vanishes(from_sympy(term), end, side):
            return sympy.S.Zero
        return sympy.limit(term.rewrite(sympy.erfc) if term.has(Phi) else term, x, point, side)

    total = sympy.Add(*map(limit, sympy.Add.make_args(value)))
    total = limit(value) if _unsure(total) else total
    return None if _unsure(total) else from_sympy(total)


def _vanishes(term: Expr, end: Expr, side: str) -> bool:
    """Tell from its values whether a term such as x²·exp(−x) dies away at an end. SymPy takes long to prove that."""
    letters = names(term) - {"x"}
    if names(end) or not all(name.startswith(NUMBER_PREFIX) for name in letters):
        return False
    way, scales = (1 if side == "-" else -1), np.array([1e2, 1e4, 1e8])
    x = way * scales if end in (INF, neg(INF)) else evaluate(end) - way / scales
    sizes = abs(sample(term, dict.fromkeys(letters, 1.3) | {"x": x}))
    return bool((sizes[1:] <= sizes[:-1] / 50).all())


def _unsure(value: Any) -> bool:
    return bool(value.has(sympy.nan, sympy.oo, -sympy.oo, sympy.zoo, sympy.AccumBounds, sympy.Limit))
