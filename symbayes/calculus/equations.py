"""Closed forms for the roots of equations in x.

SymPy solves an equation with a letter for each coefficient, once in a process, and the numbers go in afterwards. What
it returns are candidates: some may be no roots, and some roots may be missing. A caller finds the roots numerically,
and takes a candidate only where it has the same value. ``positive`` holds the names above zero, which may include x.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import sympy

from symbayes.calculus.budget import CALLS, attempt
from symbayes.calculus.equating import Terms, as_sum
from symbayes.calculus.pieces import X
from symbayes.calculus.rewriting import worked_out
from symbayes.calculus.tidy import primitive_factor, rational_function, tidy
from symbayes.formula.arithmetic import Undefined, add, mul, neg, sub
from symbayes.formula.exact import Phi, Phiinv, from_sympy
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.formula.polynomial import Polynomial, assemble, coefficients, degree, in_order
from symbayes.formula.precedence import unsigned
from symbayes.formula.tree import (
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Mul,
    Name,
    Num,
    Pow,
    is_call,
    names,
    number,
    size,
    substitute,
    walk,
)

MAX_ROOT_NODES = 250  # A longer closed form tells a reader less than its decimal does.
MAX_DEGREE = 12
_Y = sympy.Dummy(real=True)
# An equation in one of these alone is solved for it first. SymPy's own way mixes the location into the logarithm.
_TURNS = [2 * k * sympy.pi for k in (0, 1, -1)]
_INVERSES: dict[Any, Callable[[Any], list[Any]]] = {
    Phi: lambda level: [Phiinv(level)],
    sympy.exp: lambda level: [sympy.log(level)],
    sympy.log: lambda level: [sympy.exp(level)],
    sympy.atan: lambda level: [sympy.tan(level)],
    sympy.tan: lambda level: [sympy.atan(level) + half + turn for turn in _TURNS for half in (0, sympy.pi)],
    sympy.cos: lambda level: [way * sympy.acos(level) + turn for turn in _TURNS for way in (1, -1)],
    sympy.sin: lambda level: [
        side + turn for turn in _TURNS for side in (sympy.asin(level), sympy.pi - sympy.asin(level))
    ],
}


@lru_cache(maxsize=16)
def polynomial_roots(powers: tuple[int, ...]) -> list[Expr]:
    """Return the roots of the polynomial that has these powers of x, over its coefficients c, b and a; −√ before +√."""
    x, letters = sympy.Dummy(), sympy.symbols("c b a", real=True)
    roots = sympy.roots(sympy.Poly(sum(letters[power] * x**power for power in powers), x), multiple=True)
    ordered = sorted(roots, key=lambda root: root.subs(dict(zip(letters, (-1, 1, 1), strict=True))))
    return [_root_last(from_sympy(sympy.together(root))) for root in ordered]


def roots_of(polynomial: Polynomial) -> list[Expr]:
    """Return the roots of a line or a quadratic in x."""
    values = {"cba"[len(power)]: weight for power, weight in polynomial.items()}
    return [substitute(root, values) for root in polynomial_roots(tuple(sorted(map(len, polynomial))))]


def _root_last(tree: Expr) -> Expr:
    """Return a root with its radical last, as in −b + √…."""
    if isinstance(tree, Div) and isinstance(tree.top, Add):
        return Div(Add(tuple(sorted(tree.top.terms, key=size))), tree.bottom)
    return tree


class Roots(NamedTuple):
    roots: list[Expr]
    radicand: Expr  # two roots are real where it is above zero


@lru_cache(maxsize=256)
def quadratic_roots(terms: tuple[Expr, ...], positive: frozenset[str]) -> Roots:
    """Return the roots of c + b·x or of c + b·x + a·x², given c, b and a, gathered about their logarithms."""
    powers = tuple(power for power, term in enumerate(terms) if term != ZERO)
    if powers != (0, 1, 2):
        values = dict(zip("cba", terms, strict=False))
        roots = [tidy(substitute(root, values), "factored", positive=positive) for root in polynomial_roots(powers)]
        return Roots(roots, ONE if len(terms) == 2 else substitute(parse("b^2 - 4*a*c"), values))
    rational, parts = rational_function(sympy.Add(*(worked_out(t, positive) * _Y**k for k, t in enumerate(terms))))
    scale = sympy.denom(sympy.together(rational))
    a, b, c = sympy.Poly(sympy.cancel(rational * scale), _Y).all_coeffs()
    outside, inside = (
        sympy.factor_terms(sympy.expand(b * b - 4 * a * c)).as_independent(*parts, as_Add=False)
        if parts
        else (1, b * b - 4 * a * c)
    )
    inside = sympy.collect(inside, list(parts), sympy.factor).xreplace(parts)
    unit = (2 * a).as_content_primitive()[0]
    unit = unit if (2 * a).could_extract_minus_sign() else -unit  # The later class comes first, as in σ2² − σ1².
    root = mul((from_sympy(sympy.sqrt(outside) / abs(unit)), Call("sqrt", (from_sympy(inside),))))
    roots = [Div(add((from_sympy(-b / unit), way)), from_sympy(2 * a / unit)) for way in (neg(root), root)]
    return Roots(roots, from_sympy(sympy.sign(outside) * inside))


def general_roots(terms: Terms, sign: Callable[[Expr], int], positive: frozenset[str]) -> list[Expr]:
    """Return candidates for a sum of one or two functions of x and a constant, as formulas over its coefficients."""
    signs = {function: sign(weight) for function, weight in terms.items() if function != ONE}
    shape = tuple((function, way) for function, way in signs.items() if way)
    if not 0 < len(shape) <= 2:
        return []
    if len(shape) == 2 and all(is_call(function, "exp") for function, _ in shape):
        for _, point, polynomial in as_quadratics(as_sum(terms)):
            return [substitute(point, {"x": root}) for root in roots_of(polynomial)]
    values = {f"~{k}": terms[f] if way > 0 else neg(terms[f]) for k, (f, way) in enumerate(shape)}
    parts = (Mul((number(way), Name(letter), function)) for letter, (function, way) in zip(values, shape, strict=True))
    general = Add((*parts, ZERO if terms[ONE] == ZERO else Name("~c")))
    roots = solutions(general, positive.intersection(names(general)).union(values))
    return [substitute(root, values | {"~c": terms[ONE]}) for root in roots]


def particular_roots(formula: Expr, positive: frozenset[str]) -> list[Expr]:
    """Return candidates for a sum with numbers for coefficients, if it is a polynomial in x or in one function of x."""
    x, value = worked_out(X, positive), worked_out(formula, positive)
    kinds = {type(function) for function in value.atoms(sympy.Function) if function.has(x)}
    linear = all(not f.exp.diff(x).has(x) for f in value.atoms(sympy.exp))
    return solutions(formula, positive) if not kinds or (len(kinds) == 1 and linear and not _has_bare(value, x)) else []


@lru_cache(maxsize=512)
def solutions(formula: Expr, positive: frozenset[str]) -> list[Expr]:
    """Return candidates for the x at which a formula is zero."""
    found = attempt(_solved, worked_out(formula, positive), worked_out(X, positive), calls=CALLS // 2) or []
    return [tree for tree in _trees(found) if size(tree) <= MAX_ROOT_NODES]


def _solved(value: Any, x: Any) -> list[Any]:
    fixed = {f: sympy.Dummy(real=True) for f in sympy.ordered(value.atoms(sympy.Function)) if not f.has(x)}
    if value.is_polynomial(x):  # Its constant functions are hidden, or SymPy would turn ln 2α into ln 2 + ln α.
        polynomial = sympy.Poly(value.xreplace(fixed), x)
        roots = sympy.roots(polynomial, trig=True) if polynomial.degree() <= MAX_DEGREE else ()
        return [root.xreplace({letter: f for f, letter in fixed.items()}) for root in roots]
    u = sympy.Dummy()
    for function in sympy.ordered(value.atoms(*_INVERSES)):
        if function.has(x) and (hidden := value.xreplace({function: u})).is_polynomial(u) and not hidden.has(x):
            arguments = (each for level in _solved(hidden, u) for each in _INVERSES[type(function)](level))
            return [root for argument in arguments for root in _solved(function.args[0] - argument, x)]
    for cosine in sympy.ordered(value.atoms(sympy.cos)):  # a·sin x + b·cos x is an equation in tan x.
        if not (hidden := sympy.expand(value.xreplace({sympy.sin(*cosine.args): u * cosine}) / cosine)).has(x):
            return _solved(hidden.xreplace({u: sympy.tan(*cosine.args)}), x)
    if value.has(Phi) or (value.has(sympy.sin, sympy.cos) and _has_bare(value, x)):
        return []
    powers = {power.exp for power in value.atoms(sympy.Pow) if power.base == x}
    if len(powers) == 1 and (power := powers.pop()).is_Rational:  # As in x² + ln x.
        u = sympy.Dummy(positive=True)
        inner = sympy.expand_log(value.xreplace({x: u ** (1 / power)}))
        if not any(part.base == u for part in inner.atoms(sympy.Pow)):
            ways = (1,) if x.is_positive or power.p % 2 else (1, -1)
            return [way * root ** (1 / power) for root in _solved(inner, u) for way in ways]
    inside = [value.replace(sympy.log, lambda _: 1), *(log.args[0] for log in value.atoms(sympy.log))]
    if value.has(sympy.log) and _has_bare(value, x) and any(p.is_polynomial(x) and p.diff(x, 2) != 0 for p in inside):
        return []  # Lambert's W solves x + ln x = c, but nothing solves it with a curve in either place.
    roots = sympy.solve(value, x, check=False, simplify=False, rational=False)
    branches = (sympy.LambertW, sympy.Function("lambertw_lower"))  # SymPy leaves the second out unless it has numbers.
    return list(
        dict.fromkeys(root.replace(sympy.LambertW, lambda z, *_, w=w: w(z)) for w in branches for root in roots)
    )


def _has_bare(value: Any, x: Any) -> bool:
    """Tell whether x occurs outside all functions."""
    return bool(value.xreplace({function: sympy.Dummy() for function in value.atoms(sympy.Function)}).has(x))


def by_arguments(formula: Expr, positive: frozenset[str]) -> list[Expr]:
    """Return candidate roots of a formula that vanishes where two arguments agree.

    Φ(u) − Φ(v) is zero where u = v, and arctan u + arctan v where u = −v.
    """
    x, value = worked_out(X, positive), worked_out(formula, positive)
    found = [function for function in sympy.ordered(value.atoms(*_INVERSES)) if function.has(x)]
    if len(found) != 2 or found[0].func != found[1].func:
        return []
    first, second = found
    ways = [way for way in (1, -1) if sympy.expand_mul(value.xreplace({second: way * first})) == 0]
    gaps = (from_sympy(first.args[0] - way * second.args[0]) for way in ways)
    return [tidy(root, "factored", positive=positive) for gap in gaps for root in solutions(gap, positive)]


def as_quadratics(formula: Expr) -> Iterator[tuple[Expr, Expr, Polynomial]]:
    """Yield each way to read formula = 0 as a line or a quadratic in u, which is x or an exponential or logarithm.

    Each has u as a formula in x, x as a formula in u, and the coefficients. In the last two, u is written x.
    """
    inner = [n for n in walk(formula) if isinstance(n, Call) and n.function in ("exp", "ln") and "x" in names(n)]
    for u in dict.fromkeys((X, *sorted(map(_unshifted, inner), key=lambda call: unsigned(call.args[0])[0]))):
        for point in (substitute(root, {"~u": X}) for root in solutions(sub(u, Name("~u")), frozenset(["~u"]))):
            try:
                simple = tidy(substitute(formula, {"x": point}), positive=["x"])
            except Undefined:
                continue
            cleared = add(tidy(mul((X, term)), positive=["x"]) for term in getattr(simple, "terms", (simple,)))
            terms = coefficients(simple, ["x"]) or coefficients(cleared, ["x"]) or {}
            terms = {power: value for power, weight in terms.items() if (value := tidy(weight)) != ZERO}
            if 0 < degree(terms) <= 2:
                ordered = [terms[power] for power in in_order(terms)]
                whole = all(isinstance(weight, Num) for weight in ordered)
                factor = Num(primitive_factor(ordered)) if whole else Div(ONE, ordered[0])
                yield u, point, {power: tidy(mul((factor, weight))) for power, weight in terms.items()}


def _unshifted(call: Call) -> Call:
    """Return an exponential without its constant factor: exp(2x) for exp(2x − 2)."""
    terms = coefficients(call.args[0], ["x"]) if call.function == "exp" else None
    return Call("exp", (assemble({power: weight for power, weight in terms.items() if power}),)) if terms else call


def _trees(values: list[Any]) -> Iterator[Expr]:
    for value in values:
        with suppress(Undefined):
            yield from_sympy(value)


def real_value(candidate: Expr) -> float:
    """Return a closed candidate's value, or nan.

    SymPy takes the root of a negative number to be complex, so that is nan.
    """
    for node in walk(candidate):
        if isinstance(node, Pow) and evaluate(node.base) < 0 and evaluate(node.exponent) % 1:
            return float("nan")
    return evaluate(candidate)
