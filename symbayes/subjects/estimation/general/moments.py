"""The mean and the variance of an estimator, for n samples.

In an exponential family the moments of the sums come from differentiating, with no integral. An extreme of the samples
is a function of the largest of n uniform ones. For any other sum, one sample's moments are integrated or summed.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

import sympy

from symbayes.calculus.budget import attempt
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.exact import from_sympy
from symbayes.formula.tree import Expr
from symbayes.subjects.estimation.general.sums import (
    LARGEST,
    SMALLEST,
    SUM,
    LogLikelihood,
    N,
    by_function,
    without_sums,
)

MAX_SUMMED = 30
U, POWER = sympy.Dummy(positive=True), sympy.Dummy(positive=True)


class Moments(NamedTuple):
    method: str
    mean: Expr
    bias: Expr
    variance: Expr | None = None
    squared_error: Expr | None = None


class NaturalForm(NamedTuple):
    """An exponential family ln p = Σ η_j·t_j(x) − A: the sums of the t_j, their means, and the derivative by η_j."""

    sums: list[Any]
    means: list[Any]
    derivative: Callable[[Any, int], Any]


@lru_cache(maxsize=128)
def moments(function: LogLikelihood, estimator: Expr, target: Expr) -> Moments | None:
    def work() -> Moments | None:
        value = _opened(function, function.of(estimator))
        methods = {_of_extreme: "extreme", _of_polynomial: "linear", _of_gamma: "gamma", _of_sums: "linear"}
        for expectation, method in methods.items():
            if (mean := expectation(function, value)) is not None:
                square, bias = expectation(function, value**2), mean - function.of(target)
                found = [mean, bias, *(() if square is None else (square - mean**2, square - mean**2 + bias**2))]
                return Moments(method, *(from_sympy(sympy.factor(sympy.expand_func(each))) for each in found))
        return None

    try:
        return attempt(work)
    except Undefined:
        return None


def _opened(function: LogLikelihood, value: Any) -> Any:
    """Rewrite the value with no sum inside another, and every sum multiplied out."""

    def opened(term: Any) -> Any:
        hidden, back = without_sums(term)
        return function.summed(sympy.expand(hidden)).xreplace(back)

    return value.replace(SUM, opened)


@lru_cache(maxsize=128)
def _natural_form(function: LogLikelihood) -> NaturalForm | None:
    """A known symbol may be needed among the natural parameters, as the mean of a normal is beside its variance."""
    family, every = function.family, by_function(sympy.expand(function.each, log=False), function.x)
    rest, symbols = every.pop(sympy.S.One, sympy.S.Zero), sympy.ordered(function.each.free_symbols - {function.x})
    for varied in ([*function.parameters.values()], [*symbols]) if not family.in_support else ():
        terms = {t: weight for t, weight in every.items() if (t * weight).has(*varied)}
        fixed_support = family.density.end_names.isdisjoint(symbol.name for symbol in varied)
        if fixed_support and len(terms) == len(varied) and not any(t.has(*varied) for t in terms):
            break
    else:
        return None
    inverse = sympy.Matrix(list(terms.values())).jacobian(varied).inv()

    def derivative(value: Any, j: int) -> Any:
        return sympy.factor(sum(value.diff(symbol) * inverse[i, j] for i, symbol in enumerate(varied)))

    return NaturalForm(list(map(SUM, terms)), [derivative(-rest, j) for j in range(len(terms))], derivative)


def _of_polynomial(function: LogLikelihood, value: Any) -> Any:
    """Use E[T_j·g] = ∂E[g]/∂η_j + E[T_j]·E[g], which holds for the sums T_j of an exponential family."""
    if not (form := _natural_form(function)):
        return None
    symbols = sympy.symbols(f"~T:{len(form.sums)}")
    polynomial = value.xreplace(dict(zip(form.sums, symbols, strict=True)))
    if polynomial.has(function.x) or not polynomial.is_polynomial(*symbols):
        return None
    total = sympy.S.Zero
    for powers, weight in sympy.Poly(polynomial, *symbols).terms():
        moment = sympy.S.One
        for j in (j for j, power in enumerate(powers) for _ in range(power)):
            moment = form.derivative(moment, j) + N * form.means[j] * moment
        total += weight * moment
    return total


def _of_gamma(function: LogLikelihood, value: Any) -> Any:
    """Where a sum's variance goes with the square of its mean, less a shift, that sum has a gamma distribution."""
    if not (form := _natural_form(function)) or len(form.sums) > 1:
        return None
    (total,), (mean,), derivative = form
    if (skew := derivative(variance := derivative(mean, 0), 0)) == 0:
        return None
    shape, scale = sympy.factor(4 * variance**3 / skew**2), sympy.factor(skew / (2 * variance))
    shift = sympy.factor(mean - shape * scale)
    value = sympy.expand(value.xreplace({total: N * shift + scale * U}))
    if sympy.Tuple(shape, shift).has(*function.parameters.values()) or value.has(function.x):
        return None
    found = _by_powers(value, sympy.gamma(N * shape + POWER) / sympy.gamma(N * shape))
    return None if found is None or value.has(sympy.log(U)) else sympy.gammasimp(found)


def _of_extreme(function: LogLikelihood, value: Any) -> Any:
    """The share u of the distribution that lies on the samples' side of an extreme has the distribution function uⁿ."""
    density, x, extremes = function.family.density, function.x, value.atoms(LARGEST, SMALLEST)
    if len(extremes) != 1 or value.has(SUM) or density.discrete or (extreme := extremes.pop()).args != (x,):
        return None
    t = sympy.Dummy(positive=x.is_positive, real=True)
    ends = (function.of(density.low), x) if isinstance(extreme, LARGEST) else (x, function.of(density.high))
    share = sympy.integrate(function.density.xreplace({x: t}), (t, *ends), conds="none")
    roots = (
        []
        if share.has(sympy.Integral)
        else [r for r in sympy.solve(share - U, x, check=False, simplify=False) if not r.has(sympy.I)]
    )
    if not roots:
        return None
    real = min(reversed(roots), key=sympy.count_ops)
    quantile = sympy.expand_log(sympy.expand_power_base(real, force=True), force=True)
    return _by_powers(sympy.expand(value.xreplace({extreme: quantile}), force=True), _moment_of_largest())


@cache
def _moment_of_largest() -> Any:
    """Return E[u^POWER] for the largest of n uniform samples."""
    return sympy.integrate(sympy.powsimp(U**POWER * sympy.diff(U**N, U)), (U, 0, 1))


def _by_powers(value: Any, moment: Any) -> Any:
    """Return the mean of a sum of terms u^r·ln(u)^k, given E[u^POWER]. Each logarithm is a derivative by the power."""
    total, logarithm = sympy.S.Zero, sympy.Dummy()
    for term in sympy.Add.make_args(value):
        rest, logs = term.xreplace({sympy.log(U): logarithm}).as_coeff_exponent(logarithm)
        weight, power = sympy.powsimp(rest, combine="exp").as_coeff_exponent(U)
        if weight.has(U, logarithm) or not (logs.is_Integer and logs >= 0):
            return None
        total += weight * moment.diff(POWER, logs).xreplace({POWER: power})
    return total


def _of_sums(function: LogLikelihood, value: Any) -> Any:
    """Return the mean of a polynomial of degree two at most in sums, from the moments of one sample."""
    hidden, back = without_sums(value)
    if not back or value.has(LARGEST, SMALLEST) or not hidden.is_polynomial(*back):
        return None
    total = sympy.S.Zero
    for powers, weight in sympy.Poly(hidden, *back).terms():
        factors = [whole.args[0] for whole, power in zip(back.values(), powers, strict=True) for _ in range(power)]
        if len(factors) > 2:
            return None
        total += weight * (N * _mean(function, sympy.Mul(*factors)) if factors else 1)
        if len(factors) == 2:  # The products of two different samples.
            total += weight * N * (N - 1) * _mean(function, factors[0]) * _mean(function, factors[1])
    return None if total.has(sympy.Integral, sympy.Sum, sympy.Piecewise, sympy.nan, sympy.oo, sympy.zoo) else total


@lru_cache(maxsize=128)
def _mean(function: LogLikelihood, term: Any) -> Any:
    density, x = function.family.density, function.x
    body, low, high = term * function.density, function.of(density.low), function.of(density.high)
    if not density.discrete:
        return sympy.integrate(body, (x, low, high), conds="none")
    if (high - low).is_Integer and high - low <= MAX_SUMMED:
        return sympy.Add(*(body.subs(x, outcome) for outcome in range(low, high + 1)))
    whole = sympy.Dummy(integer=True)
    return sympy.summation(body.xreplace({x: whole}), (whole, low, high))
