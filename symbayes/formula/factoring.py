"""SymPy's factorisation, for formulas with symbols. Logarithms, roots and the like are left whole."""

from collections.abc import Collection

import sympy

from symbayes.formula.arithmetic import add
from symbayes.formula.exact import from_sympy, to_sympy
from symbayes.formula.folding import fold
from symbayes.formula.polynomial import coefficients
from symbayes.formula.shape import unsigned
from symbayes.formula.tree import ZERO, Add, Call, Expr, Mul, Name, Num, Pow, names, rebuild, substitute, walk

# Past this many nodes a formula is not factorised, since the time that takes has no useful bound.
MAX_NODES = 400


def _size(tree: Expr) -> int:
    return sum(1 for _ in walk(tree))


def _rational(tree: Expr) -> tuple[Expr, dict[str, Expr]]:
    """The tree as a rational function, with a name for each part that is not one, and those parts."""
    parts: dict[Expr, Name] = {}

    def hide(node: Expr) -> Expr:
        whole = isinstance(node, Pow) and isinstance(node.exponent, Num) and node.exponent.value.denominator == 1
        if isinstance(node, Call | Pow) and not whole:
            return parts.setdefault(node, Name(f"~{len(parts)}"))
        return rebuild(node, hide)

    return hide(tree), {name.id: part for part, name in parts.items()}


def factored(tree: Expr, positive: Collection[str] = ()) -> Expr:
    """Like terms gathered, with each coefficient in the shortest of its forms: (μ1 + μ2)/2 + σ²/(μ2 − μ1)·ln(…)."""
    if isinstance(tree, Name) or not names(tree):
        return tree
    rational, parts = _rational(tree)
    terms = coefficients(rational, parts)
    if terms is None or _size(rational) > MAX_NODES:
        return tree
    parts = {name: rebuild(part, lambda arg: factored(arg, positive)) for name, part in parts.items()}
    products = []
    for monomial, coefficient in sorted(terms.items()):
        value = to_sympy(coefficient, positive)
        shortest = min((fold(from_sympy(form)) for form in (sympy.factor(value), value)), key=_size)
        products.append(fold(Mul((shortest, *(parts[name] for name in monomial)))))
    return add(products) if len(products) < 2 else fold(Add(tuple(products)))


def deciding_sides(gap: Expr, positive: Collection[str]) -> list[tuple[Expr, Expr]]:
    """For each factor whose sign is not evident, what is added in it and what is taken away."""
    rational, parts = _rational(gap)
    if _size(rational) > MAX_NODES:
        return [(gap, ZERO)]
    sure = {*positive, *(name for name, p in parts.items() if isinstance(p, Call) and p.function in ("sqrt", "exp"))}
    sides = []
    for factor in sympy.Mul.make_args(sympy.factor(to_sympy(rational, sure))):
        base, exponent = factor.as_base_exp()
        if exponent.is_odd and base.free_symbols and not (base.is_positive or base.is_negative):
            terms = [unsigned(substitute(from_sympy(term), parts)) for term in sympy.Add.make_args(base)]
            added, taken = (add(term for minus, term in terms if minus == wanted) for wanted in (False, True))
            sides += [(added, taken)] if names(added) or names(taken) else []
    return sides
