"""Integrals in x, done as a book does them: change to a standard variable z, and integrate the standard form.

SymPy integrates each standard form once in a process, whatever the numbers around it are. ``positive`` holds the
names that are above zero, which may include x.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import pairwise
from math import isfinite
from typing import Any, NamedTuple

import sympy
from sympy.integrals.manualintegrate import manualintegrate
from sympy.integrals.meijerint import meijerint_indefinite
from sympy.integrals.risch import risch_integrate

from symbayes.calculus.budget import attempt
from symbayes.calculus.limits import NUMBER_PREFIX, limit_at
from symbayes.calculus.pieces import X, as_written, in_shape, piece_at, switches
from symbayes.calculus.rewriting import worked_out
from symbayes.calculus.tidy import tidy
from symbayes.formula.arithmetic import Undefined, add, neg
from symbayes.formula.exact import Phi, from_sympy, held
from symbayes.formula.numeric import evaluate
from symbayes.formula.polynomial import coefficients, degree
from symbayes.formula.tree import (
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Name,
    Neg,
    Pow,
    decimal,
    names,
    number,
    rebuild,
    size,
    substitute,
)

# The standard variable, where it may take any sign and where it is above zero.
_REAL, _POSITIVE = sympy.Dummy("z", real=True), sympy.Dummy("z", positive=True)


class Substitution(NamedTuple):
    """With ``variable`` = ``standard``, a formula in x, a term times dx is ``integrand`` times d(variable)."""

    variable: Any
    standard: Any
    integrand: Any


@lru_cache(maxsize=1024)
def area(formula: Expr, low: Expr, high: Expr, positive: frozenset[str]) -> Expr | None:
    """Return the integral of one piece between two limits, of which one may be x.

    None if SymPy finds no closed form.
    """
    shape, numbers = _shape(formula)
    general = _differences(shape, low, high, positive.union(numbers))
    found = [in_shape(substitute(tree, numbers), positive) for tree in general]
    if found and coefficients(found[0], ["x"]):
        found.append(tidy(found[0], "collected", ["x"], positive))
        found += [in_shape(tidy(found[0], "factored", positive=positive), positive)]
    return as_written(min(found, key=size), formula, positive) if found else None


def _shape(formula: Expr) -> tuple[Expr, dict[str, Expr]]:
    """Return the formula with a letter for each number but the exponents, and the letters' values.

    That is done for sums of exponentials times powers, such as gamma densities and normal mixtures, whose integral has
    one form whatever the numbers are. Any other formula is returned as it is.
    """
    letters: dict[Expr, Name] = {}

    def general(node: Expr) -> Expr:
        if not names(node) and abs(value := evaluate(node)) > 0:
            letter = letters.setdefault(node if value > 0 else neg(node), Name(f"{NUMBER_PREFIX}{len(letters)}"))
            return letter if value > 0 else Neg(letter)
        return Pow(general(node.base), node.exponent) if isinstance(node, Pow) else rebuild(node, general)

    if names(formula) != {"x"}:
        return formula, {}
    x = worked_out(X, frozenset())
    for exponent, rest in map(exponent_and_rest, summands(worked_out(formula, frozenset()), x)):
        functions = (exponent * rest).atoms(sympy.Function)
        if exponent == 0 or any(f.has(x) and f.func is not sympy.log for f in functions):
            return formula, {}
    return general(formula), {letter.id: value for value, letter in letters.items()}


@lru_cache(maxsize=512)
def _differences(formula: Expr, low: Expr, high: Expr, positive: frozenset[str]) -> list[Expr]:
    """Return each antiderivative at ``high`` less itself at ``low``."""
    ends = (
        [limit_at(tree, *end, positive) for end in ((high, "-"), (low, "+"))]
        for tree in _antiderivatives(formula, positive)
    )
    return [Add((upper, Neg(lower))) for upper, lower in ends if upper and lower]


def whole_area(formula: Expr, low: Expr, high: Expr) -> Expr | None:
    """Return the integral of a formula whose pieces meet where a linear expression is zero.

    Its symbols are taken to be positive, and to grow in the order of their names.
    """
    symbols = sorted(names(Add((formula, low, high))) - {"x"})
    example: dict[str, Expr] = {name: number(k) for k, name in enumerate(symbols, 2)}
    lines = [line for switch in switches(formula) if degree(line := coefficients(switch, ["x"]) or {}) == 1]
    points = [low, high, *(tidy(Div(neg(line.get((), ZERO)), line["x",])) for line in lines)]
    places = {evaluate(substitute(point, example)): point for point in points[::-1]}
    start, end = (evaluate(substitute(point, example)) for point in (low, high))
    areas = []
    for left, right in pairwise(sorted(place for place in places if start <= place <= end)):
        inside = (left + right) / 2 if isfinite(right - left) else min(max(0, left + 1), right - 1)
        piece = piece_at(formula, partial(substitute, values=example | {"x": decimal(inside)}))
        positive = frozenset([*symbols, *(["x"] if left >= 0 else [])])
        areas.append(area(piece, places[left], places[right], positive))
    return None if None in areas else tidy(add(filter(None, areas)), positive=symbols)


@lru_cache(maxsize=256)
def standard_form(formula: Expr, positive: frozenset[str]) -> Expr | None:
    """Return z as a formula in x, if that substitution turns a piece into the standard normal density."""
    shape, numbers = _shape(formula)
    changes = worked_out(shape, positive).has(sympy.exp) and _substitutions(shape, positive.union(numbers))
    if not changes or len(changes) > 1:
        return None
    height = changes[0].integrand * sympy.exp(_REAL**2 / 2) * sympy.sqrt(2 * sympy.pi)
    if height.has(_REAL, _POSITIVE) or tidy(substitute(from_sympy(height), numbers), positive=positive) != number(1):
        return None
    z = from_sympy(changes[0].standard)
    return in_shape(substitute(z, numbers)) if numbers else z


@lru_cache(maxsize=512)
def _antiderivatives(formula: Expr, positive: frozenset[str]) -> list[Expr]:
    """Return an antiderivative and, if it holds Φ(z), another with −Φ(−z), which keeps an upper tail's digits."""
    if not (changes := _substitutions(formula, positive)):
        return []
    total = turned = sympy.S.Zero
    for z, standard, integrand in changes:
        for factor, core in _monomials(integrand, z):
            if (found := _standard_integral(core, z)) is None:
                return []
            for part in sympy.Add.make_args(found):
                weight, rest = part.as_independent(z, as_Add=False)
                opposite = -Phi(-rest.args[0]) if isinstance(rest, Phi) else rest
                total += factor * weight * rest.xreplace({z: standard})
                turned += factor * weight * opposite.xreplace({z: standard})
    try:
        return [from_sympy(_gathered(value)) for value in dict.fromkeys((total, turned))]
    except Undefined:
        return []


def _gathered(value: Any) -> Any:
    """Return (x + 1)·exp(−x), for x·exp(−x) + exp(−x)."""
    like: dict[Any, Any] = {}
    for term in sympy.Add.make_args(value):
        exponent, rest = exponent_and_rest(term)
        like[exponent] = like.get(exponent, 0) + rest
    return sympy.Add(*(rest * sympy.exp(exponent) for exponent, rest in like.items()))


@lru_cache(maxsize=512)
def _substitutions(formula: Expr, positive: frozenset[str]) -> list[Substitution] | None:
    x = worked_out(X, positive)
    return attempt(lambda: [_substitution(term, x) for term in summands(worked_out(formula, positive), x)])


def summands(value: Any, x: Any) -> Iterator[Any]:
    """Yield the terms of a sum such as a mixture. A polynomial is left whole."""
    for factor in sympy.Mul.make_args(value):
        if factor.is_Add and not factor.is_polynomial(x):
            for term in factor.args:
                yield from summands(value / factor * term, x)
            return
    yield value


def exponent_and_rest(value: Any) -> tuple[Any, Any]:
    """Return a product as exp(exponent)·rest."""
    growths = [factor for factor in sympy.Mul.make_args(value) if isinstance(factor, sympy.exp)]
    rest = sympy.Mul(*(factor for factor in sympy.Mul.make_args(value) if factor not in growths))
    return sympy.Add(*(factor.exp for factor in growths)), rest


def _substitution(term: Any, x: Any) -> Substitution:
    exponent, rest = exponent_and_rest(term)
    if exponent.has(sympy.log) and x.is_positive:  # As in a log-normal density.
        u = sympy.Dummy(real=True)
        in_logs = sympy.expand_log(term).xreplace({x: sympy.exp(u)}) * sympy.exp(u)
        change = _substitution(in_logs, u)
        standard = substitute(from_sympy(change.standard), {u.name: from_sympy(sympy.log(x))})
        return change._replace(standard=held(standard))
    polynomial = exponent.as_poly(x)
    scale, power = (-exponent).as_coeff_exponent(x)
    if polynomial is not None and polynomial.degree() == 2 and polynomial.LC().is_negative:
        a, b, _ = polynomial.all_coeffs()
        z, centre, width = _REAL, sympy.cancel(-b / (2 * a)), sympy.sqrt(-1 / (2 * a))
    elif power != 0 and scale.is_positive and not scale.has(x) and x.is_positive:  # As in a gamma or Weibull density.
        z, inverse = _POSITIVE, (_POSITIVE / scale) ** (1 / power)
        integrand = sympy.expand_power_base(rest.xreplace({x: inverse}) * inverse / (power * z))
        return Substitution(z, -exponent, sympy.powsimp(integrand, combine="exp") * sympy.exp(-z))
    else:
        centre, width = _common_line(term, x)
        z = _POSITIVE if x.is_positive and centre == 0 else _REAL
    inverse = {x: centre + width * z}
    shift, exponent = sympy.expand(exponent.xreplace(inverse), power_exp=False).as_independent(z, as_Add=True)
    height = held(Call("exp", (from_sympy(shift),))) if shift != 0 else 1
    integrand = rest.xreplace(inverse) * width * height * sympy.exp(exponent)
    offset = x if centre == 0 else held(Add((from_sympy(x), from_sympy(-centre))))
    return Substitution(z, offset / width, integrand)


def _common_line(term: Any, x: Any) -> tuple[Any, Any]:
    """Return the centre and width of z = (x − centre)/width, if the term's linear parts are all multiples of that."""
    arguments = [function.args[0] for function in sympy.ordered(term.atoms(sympy.Function))]
    lines = [
        (part, line)
        for part in (*arguments, *sympy.ordered(term.atoms(sympy.Add)))
        if (line := part.as_poly(x)) is not None and line.degree() == 1
    ]
    centres = {sympy.cancel(-line.TC() / line.LC()) for _, line in lines}
    if len(centres) != 1:
        return 0, sympy.S.One
    part, line = lines[0]
    slope = abs(line.LC()) if part in arguments and line.LC().is_nonzero else sympy.S.One
    return centres.pop(), 1 / slope


def _monomials(integrand: Any, z: Any) -> list[tuple[Any, Any]]:
    """Return the integrand's terms, with its polynomial factors multiplied out: each as a constant and a form in z."""
    constant, varying = integrand.as_independent(z, as_Add=False)
    polynomial = sympy.Mul(*(factor for factor in sympy.Mul.make_args(varying) if factor.is_polynomial(z)))
    terms = attempt(lambda: sympy.Poly(polynomial, z).terms())
    if not terms:
        return [(constant, varying)]
    return [(constant * weight, z**power * (varying / polynomial)) for (power,), weight in terms]


@lru_cache(maxsize=512)
def _standard_integral(core: Any, z: Any) -> Any:
    """Integrate a standard form. Each of SymPy's methods is endless on some forms, so the form sets their order."""
    bell = sympy.exp(-(z**2) / 2)
    weight, power = (core / bell).as_coeff_exponent(z)
    if weight == 1 and power.is_Integer and power > 0:  # By parts, down to a form that SymPy does at once.
        return sympy.expand_mul((power - 1) * _standard_integral(core / z ** min(2, power), z) - core / z)
    if core.is_polynomial(z):
        return sympy.Poly(core, z).integrate().as_expr()
    weight, power = (core * sympy.exp(z)).as_coeff_exponent(z)
    if weight == 1 and z.is_positive:  # This is how the incomplete gamma function is defined.
        return attempt(lambda: _in_phi(-sympy.uppergamma(power + 1, z), z))
    if core.has(sympy.exp, sympy.cosh):  # A function of e^z, as a logistic or Gumbel density is.
        way = -1 if core.has(sympy.exp(-z)) else 1
        inner = sympy.together(core.rewrite(sympy.cosh, sympy.exp).xreplace({z: way * sympy.log(_POSITIVE)}))
        if not inner.has(sympy.log) and (found := _standard_integral(inner / _POSITIVE, _POSITIVE)) is not None:
            return way * found.xreplace({_POSITIVE: sympy.exp(way * z)})
    methods = [manualintegrate, partial(sympy.integrate, conds="none")]
    if core.is_rational_function(z) or core.as_base_exp()[0] == z:
        methods.reverse()
    elif core.is_algebraic_expr(z) and (
        z.is_positive or any(p.exp < -1 for p in core.atoms(sympy.Pow) if p.exp.is_Rational)
    ):
        methods.insert(0, meijerint_indefinite)
    elif core.has(sympy.exp) and core != bell and all(power.exp.is_Integer for power in core.atoms(sympy.Pow)):
        methods.insert(0, partial(risch_integrate, conds="none"))
    found = (attempt(_real_integral, method, core, z) for method in methods)
    return next((value for value in found if value is not None), None)


def _real_integral(method: Callable[[Any, Any], Any], core: Any, z: Any) -> Any:
    """Integrate by one method; None if it fails. Raises Undefined if no formula can hold its result."""
    if (value := method(core, z)) is None or value.has(sympy.Integral):
        return None
    value = value.replace(sympy.Piecewise, lambda *rows: min((row[0] for row in rows), key=lambda v: v.has(sympy.I)))
    if core.is_rational_function(z):
        value = sympy.Add(
            *(sympy.sqf(term) if term.is_rational_function(z) else term for term in sympy.Add.make_args(value))
        )
    from_sympy(value := _in_phi(value, z))
    point = dict.fromkeys(core.free_symbols, 1.7) | {z: 0.37}  # SymPy is at times simply wrong.
    return None if abs(complex((value.diff(z) / core).evalf(subs=point)) - 1) > 1e-6 else value


def _in_phi(value: Any, z: Any) -> Any:
    """Return an antiderivative with Φ for the error function, and without its constant term."""
    if not value.has(sympy.erf, sympy.erfc):
        return sympy.expand_mul(value) if value.has(sympy.exp) else value
    value = value.replace(sympy.erf, lambda t: 2 * Phi(sympy.sqrt(2) * t) - 1)
    value = value.replace(sympy.erfc, lambda t: 2 - 2 * Phi(sympy.sqrt(2) * t))
    return sympy.expand_mul(value).as_independent(z, as_Add=True)[1]
