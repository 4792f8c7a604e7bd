"""The boundaries, normals and distances that SymPy derives, once, from the definition of a discriminant.

The results are formulas over steps whose names hold the letters i and j. `for_classes` puts the classes' numbers in.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

import sympy

from symbayes.calculus.matrices import column, expand, formula, gradient, put, quadratic, scalar, symmetric
from symbayes.formula.arithmetic import mul
from symbayes.formula.parse import parse
from symbayes.formula.tree import Call, Expr, Mul, Name, Pow, names, number, rebuild, substitute

X = column("x")


def discriminant(x: Any, W: Any, w: Any, w0: Any) -> Any:
    return scalar(x.T * W * x) + scalar(w.T * x) + w0


def closeness(x: Any, prototype: Any) -> Any:
    """Return what a minimum-distance classifier makes largest."""
    return -scalar((x - prototype).T * (x - prototype)) / 2


class Coefficients(NamedTuple):
    """The formulas of W, w and w0."""

    W: Expr
    w: Expr
    w0: Expr


class Hyperplanes(NamedTuple):
    linear: Expr  # g_i
    quadratic: Expr
    difference: Coefficients  # of g_i − g_j, which is zero on H_ij
    normal: Expr
    distance: Expr  # from a point at which g_i − g_j is `height`, to the plane with this `normal`


def hyperplanes() -> Hyperplanes:
    return _derived(discriminant)


@cache
def _derived(definition: Callable[..., Any]) -> Hyperplanes:
    first, second = ((symmetric(f"W_{k}"), column(f"w_{k}"), sympy.Symbol(f"w_{k}_0")) for k in "ij")
    gap = definition(X, *first) - definition(X, *second)
    flat = {W: sympy.ZeroMatrix(*W.shape) for W, _, _ in (first, second)}
    return Hyperplanes(
        linear=formula(put(definition(X, *first), flat)),
        quadratic=formula(expand(definition(X, *first))),
        difference=Coefficients(*map(formula, quadratic(gap, X))),
        normal=formula(gradient(put(gap, flat), X)),
        distance=_distance(),
    )


def _distance() -> Expr:
    """Derive the distance to a plane, by walking against the normal until the linear function is zero."""
    normal, (distance, height, length, constant) = column("normal"), sympy.symbols("distance height length constant")
    function = expand(scalar(normal.T * X)) + constant
    at_foot = put(function, {X: X - distance / length * normal}) - function + height
    _, found = sympy.solve_linear(at_foot.xreplace({scalar(normal.T * normal): length**2}), symbols=[distance])
    return substitute(formula(found), {"length": Call("norm", (Name("normal"),))})


def from_prototype() -> Coefficients:
    """Return the weights of `closeness` to ``prototype_i``. W is the same for all, so it decides nothing."""
    return _from_prototype(closeness)


@cache
def _from_prototype(definition: Callable[..., Any]) -> Coefficients:
    return Coefficients(*map(formula, quadratic(definition(X, column("prototype_i")), X)))


@lru_cache(maxsize=4096)
def for_classes(tree: Expr, i: int | str = 1, j: int | str = 2, **others: str) -> Expr:
    """Return the formula with these classes for i and j in its names. ``others`` gives formulas for whole names."""
    numbers = {"i": str(i), "j": str(j)}
    own = {name: Name(re.sub(r"(?<=_)[ij](?=_|$)", lambda found: numbers[found[0]], name)) for name in names(tree)}
    return substitute(tree, own | {name: parse(text) for name, text in others.items()})


def in_dimension(tree: Expr, dimension: int) -> Expr:
    """Rewrite a matrix formula for a line, where nothing is transposed and mᵀm is m². Other dimensions keep it."""
    if dimension > 1:
        return tree
    match tree := rebuild(tree, lambda part: in_dimension(part, dimension)):
        case Call("transpose", (inside,)):
            return inside
        case Mul((*others, first, second)) if first == second:
            return mul((*others, Pow(first, number(2))))
    return tree
