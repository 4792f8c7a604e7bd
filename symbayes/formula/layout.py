"""The order and the shape in which a textbook writes a sum or a product that SymPy has worked out.

SymPy holds 1/(5·√(2π)) as √2/(10·√π), and μ2 − μ1 as −μ1 + μ2.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from symbayes.formula.arithmetic import mul, neg, power
from symbayes.formula.plain import plain
from symbayes.formula.precedence import unsigned
from symbayes.formula.tree import (
    Add,
    Call,
    Const,
    Div,
    E,
    Expr,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    names,
    natural,
    number,
    ratio,
    walk,
)

# The factors of a product, each as a base and its exponent.
Powers = tuple[tuple[Expr, Num], ...]
_HALF, _MINUS_HALF = ratio(1, 2), ratio(-1, 2)


def sum_in_order(terms: Sequence[Expr]) -> Expr:
    """Write a sum with what is added before what is taken away. Among symbols, plain terms come before functions."""
    if not any(map(names, terms)):
        return Add(tuple(_in_order(terms, lambda term: (unsigned(term)[0], type(term) is not Num))))
    ordered = _in_order(terms, _term_order)
    if len(ordered) == 2 and unsigned(ordered[0])[0] and not unsigned(ordered[1])[0]:
        ordered.reverse()
    return Add(tuple(ordered))


def product_in_order(coefficient: Fraction, powers: Powers) -> Expr:
    """Write the coefficient times each base to its power."""
    top, bottom = coefficient.as_integer_ratio()
    if top < 0 and (turned := _turned(powers)):
        top, powers = -top, turned
    scale, above, below = _sides(powers)
    result = quotient(ratio(abs(top) * scale.numerator, bottom * scale.denominator).value, above, below)
    return neg(result) if top < 0 else result


@lru_cache(maxsize=4096)
def _sides(powers: Powers) -> tuple[Fraction | int, list[Expr], list[Expr]]:
    """Return a rational factor, and what stands above and below the line. Each side has its roots under one sign."""
    scale: Fraction | int = 1
    sides: tuple[list[Expr], list[Expr]] = [], []
    roots: tuple[list[Expr], list[Expr]] = [], []
    for base, exponent in powers:
        if type(base) is Num and exponent == _HALF and any(other == _MINUS_HALF for _, other in powers):
            scale, exponent = scale * base.value, _MINUS_HALF
        below, size = unsigned(exponent)
        if size == _HALF:
            roots[below].append(base)
        else:
            sides[below].append(power(base, size))
    for side, inside in zip(sides, roots, strict=True):
        if inside:
            side.append(Call("sqrt", (_radicand(_in_order(inside, _factor_order)),)))
    return scale, _in_order(sides[0], _factor_order), _in_order(sides[1], _factor_order)


def _radicand(factors: Sequence[Expr]) -> Expr:
    """Multiply what stands under a root. A number in front goes into a fraction or a sign: 2/a·ln b and −2·ln b."""
    match product := mul(factors):
        case Mul((Num(value) as front, Div(top, bottom), *rest)) if value.denominator == 1:
            return mul((Div(mul((front, top)), bottom), *rest))
        case Mul((Num() as front, Neg(rest_of_it))):
            return neg(mul((front, rest_of_it)))
    return product


def quotient(coefficient: Fraction, above: list[Expr], below: list[Expr]) -> Expr:
    """Write a fraction, with any function beside it. A book writes ½·ln 2, though it writes 0.5·Φ(z)."""
    beside = [part for part in above if type(part) is Call and part.function not in ("sqrt", "abs", "cases")]
    above = [part for part in above if part not in beside]
    top, bottom = coefficient.as_integer_ratio()
    if below or (bottom > 1 and (above or (bottom < 10 and any(part.function == "ln" for part in beside)))):
        return mul((Div(mul((number(top), *above)), mul((number(bottom), *below))), *beside))
    return mul((ratio(top, bottom), *above, *beside))


def _turned(powers: Powers) -> Powers | None:
    """Return the factors with one difference turned round, so that −(μ1 − μ2) can be written μ2 − μ1."""
    sums = [(k, base, exponent) for k, (base, exponent) in enumerate(powers) if type(base) is Add]
    for k, base, exponent in sorted(sums, key=lambda item: -item[2].value):
        if abs(exponent.value) == 1 and unsigned(base.terms[-1])[0]:
            opposite = [rest if minus else neg(rest) for minus, rest in map(unsigned, base.terms)]
            return *powers[:k], (sum_in_order(opposite), exponent), *powers[k + 1 :]
    return None


def _in_order(trees: Sequence[Expr], rank: Callable[[Expr], Any]) -> list[Expr]:
    """Sort by rank, and then by text, so that the order never depends on SymPy's."""
    if len(trees) < 2:
        return list(trees)
    ranks = [rank(tree) for tree in trees]
    keys = [(own, plain(tree) if ranks.count(own) > 1 else "") for own, tree in zip(ranks, trees, strict=True)]
    return [trees[k] for k in sorted(range(len(trees)), key=keys.__getitem__)]


def _names_in_order(tree: Expr) -> list[tuple[str, ...]]:
    return [natural(node.id) for node in walk(tree) if type(node) is Name]


def _factor_order(factor: Expr) -> tuple[int, list[tuple[str, ...]]]:
    base = factor.base if isinstance(factor, Pow) else factor
    if isinstance(base, Call):
        return {"sqrt": 3, "exp": 6}.get(base.function, 5), _names_in_order(base)
    return 4 if base == E else {Num: 0, Const: 1, Name: 2}.get(type(base), 4), _names_in_order(base)


def _term_order(term: Expr) -> tuple[bool, bool, bool, list[tuple[str, ...]]]:
    has_call = any(isinstance(node, Call) for node in walk(term))
    return has_call, unsigned(term)[0], isinstance(term, Num), _names_in_order(term)
