"""Bring a formula to the closed form that a textbook would print."""

from collections import defaultdict
from collections.abc import Collection
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from typing import Any, Literal

import sympy

from symbayes.calculus.by_shape import constant
from symbayes.calculus.exact_matrices import carried_out
from symbayes.calculus.rewriting import worked_out
from symbayes.formula.arithmetic import is_number, mul, sub
from symbayes.formula.exact import Phi, from_sympy, held
from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.polynomial import assemble, coefficients, in_order
from symbayes.formula.tree import (
    COMPOUND,
    LEAVES,
    ZERO,
    Call,
    Expr,
    Group,
    Integral,
    Logic,
    Matrix,
    Num,
    Relation,
    names,
    rebuild,
    size,
)

# kept: only the rational arithmetic is done.  simple: like terms and logarithms are joined too.
# collected: a polynomial in the features, term by term; an equation or inequality has 0 on its right.
# primitive: collected, and scaled to whole coefficients with the first one positive.
# factored: simple, and with symbols each coefficient is factorised if that makes it shorter.
Form = Literal["kept", "simple", "factored", "collected", "primitive"]

MAX_WHOLE_COEFFICIENT = 100_000
MAX_FACTORED_NODES = 400  # Past this, the time that factorising takes has no useful bound.
_REVERSED = str.maketrans("<>", "><")


def tidy(tree: Expr, form: Form = "simple", features: Collection[str] = (), positive: Collection[str] = ()) -> Expr:
    """Return the formula's exact value. Rational arithmetic needs no SymPy, and is quick. Raises Undefined."""
    positive = frozenset(positive)
    reduced = carried_out(positive, tree)
    if form == "kept" or type(reduced) is Num:
        return reduced
    if form in ("simple", "factored"):
        return _simple(reduced, positive, form == "factored")
    return _collected(reduced, features, positive, form == "primitive")


def tidied(value: Any) -> Expr:
    """Return a SymPy result as a tidy tree, with Φ in place of erf and erfc. Raises Undefined if no tree can say it."""
    if value.has(sympy.erf, sympy.erfc):
        value = value.replace(sympy.erfc, lambda z: 2 * Phi(-sympy.sqrt(2) * z))
        value = value.replace(sympy.erf, lambda z: 2 * Phi(sympy.sqrt(2) * z) - 1)
        for tail in sympy.ordered(value.atoms(Phi)):
            turned = value.xreplace({tail: 1 - Phi(-tail.args[0])})
            value = min((value, sympy.expand_mul(value), sympy.expand_mul(turned)), key=_length)
    return tidy(from_sympy(value), positive=[s.name for s in value.free_symbols if s.is_positive])


def primitive_factor(values: list[Expr]) -> Fraction:
    """Return the factor that makes coefficients whole with the first positive, or the first 1 if they would be huge."""
    rationals = [value.value for value in values if isinstance(value, Num)]
    if not rationals or len(rationals) < len(values):
        return Fraction(1)
    factor = Fraction(lcm(*(value.denominator for value in rationals)), gcd(*(value.numerator for value in rationals)))
    if max(map(abs, rationals)) * factor > MAX_WHOLE_COEFFICIENT:
        return 1 / rationals[0]
    return factor if rationals[0] > 0 else -factor


@lru_cache(maxsize=4096)
def _simple(tree: Expr, positive: frozenset[str], factored: bool = False) -> Expr:
    if type(tree) in LEAVES:
        return tree
    if isinstance(tree, (*COMPOUND, Integral)) or (isinstance(tree, Call) and tree.function not in FUNCTIONS):
        return rebuild(tree, lambda part: _simple(part, positive, factored))
    if not names(tree):
        return constant(tree)
    value = worked_out(tree, positive)
    result = from_sympy(value)
    if factored and names(result) and size(result) <= MAX_FACTORED_NODES:
        return min(from_sympy(_factored(value, positive)), result, key=size)
    return result


def _collected(tree: Expr, features: Collection[str], positive: frozenset[str], primitive: bool) -> Expr:
    if isinstance(tree, Matrix | Group | Logic):
        return rebuild(tree, lambda part: _collected(part, features, positive, primitive))
    relation = tree if isinstance(tree, Relation) and len(tree.signs) == 1 else None
    raw = coefficients(sub(*relation.sides) if relation else tree, features)
    if raw is None:
        return _simple(tree, positive)
    terms = {monomial: value for monomial in raw if not is_number(value := _simple(raw[monomial], positive), 0)}
    if not relation:
        return assemble(terms)
    factor = primitive_factor([terms[m] for m in in_order(terms) if m]) if primitive else Fraction(1)
    if factor != 1:
        terms = {monomial: _simple(mul((Num(factor), value)), positive) for monomial, value in terms.items()}
    sign = relation.signs[0]
    return Relation((assemble(terms), ZERO), (sign.translate(_REVERSED) if factor < 0 else sign,))


def rational_function(value: Any) -> tuple[Any, dict[Any, Any]]:
    """Return the value with a symbol for each logarithm, root or the like, and what those symbols stand for."""
    parts: dict[Any, Any] = {}

    def hidden(node: Any) -> Any:
        if node.is_Atom:
            return node
        if node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
            return node.func(*map(hidden, node.args))
        if node.is_Pow and node.exp.is_Rational and node.exp < 0:
            return 1 / hidden(1 / node)
        surely_positive = isinstance(node, sympy.exp) or (node.is_Pow and node.exp is sympy.S.Half)
        return parts.setdefault(node, sympy.Symbol(f"~{len(parts)}", positive=surely_positive or None))

    return hidden(value), {symbol: part for part, symbol in parts.items()}


def _factored(value: Any, positive: frozenset[str]) -> Any:
    """Return like terms gathered, with each coefficient in its shortest form: (μ1 + μ2)/2 + σ²/(μ2 − μ1)·ln(…)."""
    rational, parts = rational_function(value)
    shown = {symbol: _factored_inside(part, positive) for symbol, part in parts.items()}
    like = defaultdict(list)
    for term in _terms(rational, set(parts)):
        coefficient, rest = term.as_independent(*parts, as_Add=False) if parts else (term, sympy.S.One)
        sign, rest = rest.xreplace(shown).as_coeff_Mul()
        like[rest].append(sign * coefficient)
    products = [
        [*sympy.Mul.make_args(_shortest(sympy.Add(*weights))), *sympy.Mul.make_args(rest)]
        for rest, weights in like.items()
    ]
    products = [[factor for factor in factors if factor != 1] for factors in products if factors[0] != 0]
    terms = (sympy.Mul(*factors, evaluate=False) for factors in products)
    return sympy.Add(*(part for term in terms for part in sympy.Add.make_args(term)), evaluate=False)


def _factored_inside(part: Any, positive: frozenset[str]) -> Any:
    """Factor the arguments of a function or a root. An arctangent is of a2 − a1, whichever way it came."""
    if not part.free_symbols:
        return part
    args, sign = part.args, 1
    if isinstance(part, sympy.atan) and (inside := args[0].expand()).is_Add and not inside.could_extract_minus_sign():
        args, sign = (-inside,), -1
    shown = (held(_simple(from_sympy(arg), positive, True)) if arg.free_symbols else arg for arg in args)
    return sign * part.func(*shown, evaluate=False)


def _terms(value: Any, parts: set[Any]) -> list[Any]:
    """Return the terms, opening only brackets that hold one of the ``parts``, and only one bracket in each."""
    if value.is_Add:
        return [term for arg in value.args for term in _terms(arg, parts)]
    sums = [factor for factor in sympy.Mul.make_args(value) if factor.is_Add and factor.free_symbols & parts]
    if len(sums) != 1:
        return [value]
    outside = sympy.Mul(*(factor for factor in value.args if factor != sums[0]))
    return [outside * term for term in _terms(sums[0], parts)]


def _shortest(value: Any) -> Any:
    """Return the shorter of the value as it stands and one fraction, whose sides are factorised or multiplied out."""
    if not value.has(sympy.Add):
        return value
    scale, rest = sympy.factor(value).as_coeff_Mul()
    top, bottom = (min((sympy.expand(side), side), key=_length) for side in sympy.fraction(rest))
    fraction = sympy.Mul(scale, *sympy.Mul.make_args(top / bottom), evaluate=False)
    return min((value, fraction), key=_length)


def _length(value: Any) -> int:
    return size(from_sympy(value))
