"""What decides the sign of a formula in symbols."""

from collections.abc import Collection
from typing import Any

import sympy

from symbayes.calculus.rewriting import worked_out
from symbayes.calculus.tidy import MAX_FACTORED_NODES, rational_function
from symbayes.formula.exact import from_sympy
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import ZERO, Expr, names, size


def deciding_sides(gap: Expr, positive: Collection[str]) -> list[tuple[Expr, Expr]]:
    """Return what is added and what is taken away in each factor whose sign is not evident."""
    if size(gap) > 4 * MAX_FACTORED_NODES:
        return [(gap, ZERO)]
    return _sides(worked_out(reduce(gap), frozenset(positive)))


def _sides(value: Any) -> list[tuple[Expr, Expr]]:
    rational, parts = rational_function(value)
    if size(from_sympy(rational)) > MAX_FACTORED_NODES:
        return [(from_sympy(value), ZERO)]
    sides = []
    for factor in _factors(rational, parts):
        base, exponent = factor.as_base_exp()
        if not exponent.is_odd or base.is_positive or base.is_negative:
            continue
        if isinstance(parts.get(base), sympy.log):
            sides += _sides(parts[base].args[0] - 1)
        else:
            terms = [(term.as_coeff_Mul()[0] < 0, term.xreplace(parts)) for term in sympy.Add.make_args(base)]
            added = from_sympy(sympy.Add(*(term for minus, term in terms if not minus)))
            taken = from_sympy(sympy.Add(*(-term for minus, term in terms if minus)))
            sides += [(added, taken)] if names(added) or names(taken) else []
    return sides


def _factors(value: Any, parts: Collection[Any]) -> list[Any]:
    """What is linear in one of the ``parts`` has no factor but its content. SymPy can take minutes to find that out."""
    top, bottom = sympy.fraction(sympy.together(value))
    for symbol in sorted(top.free_symbols, key=str):
        if symbol in parts and (line := sympy.Poly(top, symbol)).degree() == 1 and line.TC():
            content, rest = line.primitive()
            return [*sympy.Mul.make_args(sympy.factor(content / bottom)), sympy.expand(rest.as_expr())]
    return list(sympy.Mul.make_args(sympy.factor(value)))
