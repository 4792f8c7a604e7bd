"""SymPy's factorisation, for formulas with symbols. Logarithms, roots and the like are left whole."""

from collections.abc import Collection, Iterator
from typing import Any

import sympy

from symbayes.formula.arithmetic import add, is_number, power, sub
from symbayes.formula.exact import from_sympy, to_sympy
from symbayes.formula.folding import fold
from symbayes.formula.polynomial import coefficients
from symbayes.formula.shape import unsigned
from symbayes.formula.tree import (
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    names,
    number,
    rebuild,
    substitute,
    walk,
)

# Past this many nodes a formula is not factorised, since the time that takes has no useful bound.
MAX_NODES = 400


def size(tree: Expr) -> int:
    return len(walk(tree))


def _rational(tree: Expr) -> tuple[Expr, dict[str, Expr]]:
    """The tree as a rational function, with a name for each part that is not one, and those parts."""
    parts: dict[Expr, Name] = {}

    def hide(node: Expr) -> Expr:
        whole = isinstance(node, Pow) and isinstance(node.exponent, Num) and node.exponent.value.denominator == 1
        if isinstance(node, Call | Pow) and not whole:
            return parts.setdefault(node, Name(f"~{len(parts)}"))
        return rebuild(node, hide)

    return hide(tree), {name.id: part for part, name in parts.items()}


def _oriented(tree: Expr) -> Expr:
    """arctan(a1 − a2) as −arctan(a2 − a1), so that the two are seen to be like terms."""
    if isinstance(tree, Call) and tree.function == "atan":
        inside = sympy.expand(to_sympy(tree.args[0]))
        if inside.is_Add and not inside.could_extract_minus_sign():
            return Neg(Call("atan", (Neg(tree.args[0]),)))
    return rebuild(tree, _oriented)


def factored(tree: Expr, positive: Collection[str] = ()) -> Expr:
    """Like terms gathered, with each coefficient in the shortest of its forms: (μ1 + μ2)/2 + σ²/(μ2 − μ1)·ln(…)."""
    if isinstance(tree, Name) or not names(tree):
        return tree
    rational, parts = _rational(_oriented(tree))
    terms = coefficients(rational, parts)
    if terms is None or size(rational) > MAX_NODES:
        return tree
    parts = {name: rebuild(part, lambda arg: factored(arg, positive)) for name, part in parts.items()}
    products = []
    for monomial, coefficient in sorted(terms.items()):
        powers = (power(parts[name], number(monomial.count(name))) for name in dict.fromkeys(monomial))
        if not is_number(shortest := _shortest(to_sympy(coefficient, positive)), 0):
            products.append(fold(Mul((shortest, *powers))) if monomial else shortest)
    return fold(Add(tuple(products))) if products else ZERO


def _shortest(value: Any) -> Expr:
    """As it stands, or as one fraction whose top and bottom are each factorised or multiplied out."""
    scale, rest = sympy.factor(value).as_coeff_Mul()
    sides = [min(map(from_sympy, (sympy.expand(side), side)), key=size) for side in sympy.fraction(rest)]
    forms = [fold(Div(Mul((from_sympy(scale), sides[0])), sides[1]))]
    if scale < 0:  # −(μ1 − μ2) is better written μ2 − μ1.
        (top, bottom), factor = sides, from_sympy(-scale)
        forms += [fold(Div(Mul((factor, turned)), bottom)) for turned in _negated(top)]
        forms += [fold(Div(Mul((factor, top)), turned)) for turned in _negated(bottom)]
    return min((fold(from_sympy(value)), *forms), key=size)


def _negated(product: Expr) -> Iterator[Expr]:
    """Each way to change a product's sign by turning one of its differences round."""
    factors = product.factors if isinstance(product, Mul) else (product,)
    for k, factor in enumerate(factors):
        if isinstance(factor, Add) and unsigned(factor.terms[-1])[0]:
            turned = Add(tuple(fold(Neg(term)) for term in reversed(factor.terms)))
            yield Mul((*factors[:k], turned, *factors[k + 1 :]))


def _factors(value: Any, parts: Collection[str]) -> list[Any]:
    """What is linear in one of the ``parts`` has no factor but its content. SymPy can take minutes to find that out."""
    top, bottom = sympy.fraction(sympy.together(value))
    for symbol in sorted(top.free_symbols, key=str):
        if symbol.name in parts and (line := sympy.Poly(top, symbol)).degree() == 1 and line.TC():
            content, rest = line.primitive()
            return [*sympy.Mul.make_args(sympy.factor(content / bottom)), sympy.expand(rest.as_expr())]
    return list(sympy.Mul.make_args(sympy.factor(value)))


def deciding_sides(gap: Expr, positive: Collection[str]) -> list[tuple[Expr, Expr]]:
    """For each factor whose sign is not evident, what is added in it and what is taken away."""
    rational, parts = _rational(fold(gap))
    if size(rational) > MAX_NODES:
        return [(gap, ZERO)]
    sure = {*positive, *(name for name, p in parts.items() if isinstance(p, Call) and p.function in ("sqrt", "exp"))}
    sides = []
    for factor in _factors(to_sympy(rational, sure), parts):
        base, exponent = factor.as_base_exp()
        part = parts.get(str(base))
        if exponent.is_odd and isinstance(part, Call) and part.function == "ln":
            sides += deciding_sides(sub(part.args[0], ONE), positive)
        elif exponent.is_odd and base.free_symbols and not (base.is_positive or base.is_negative):
            terms = [unsigned(fold(substitute(from_sympy(term), parts))) for term in sympy.Add.make_args(base)]
            added, taken = (add(term for minus, term in terms if minus == wanted) for wanted in (False, True))
            sides += [(added, taken)] if names(added) or names(taken) else []
    return sides
