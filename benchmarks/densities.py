"""Forty pairs of textbook densities, each given by formula, against a plain SymPy script.

Each run draws every pair's priors and its scale, and meets the pair for the first time. Its error is also found with
mpmath alone, and ours must agree to 1e-8.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

import mpmath
import numpy as np
import sympy
from sympy import Abs, Rational, cos, cosh, exp, gamma, log, oo, pi, sin, sqrt

import symbayes
from benchmarks.harness import Row, clock
from symbayes.calculus.budget import attempt

x = sympy.Symbol("x", real=True)
HALF = Rational(1, 2)
GOAL = 2
SCRIPT_CALLS = 5_000_000  # A script that has not ended by then counts as having found nothing.


class Pair(NamedTuple):
    name: str
    first: Any
    second: Any
    low: Any = -oo
    high: Any = oo
    prior: Any = HALF


def _normal(mean: Any, sd: Any, of: Any = x) -> Any:
    return exp(-((of - mean) ** 2) / (2 * sd**2)) / (sd * sqrt(2 * pi))


def _gamma(shape: Any, rate: Any) -> Any:
    return sympy.S(rate) ** shape * x ** (shape - 1) * exp(-rate * x) / gamma(shape)


def _beta(a: Any, b: Any) -> Any:
    return x ** (a - 1) * (1 - x) ** (b - 1) * gamma(a + b) / (gamma(a) * gamma(b))


def _weibull(shape: Any, scale: Any) -> Any:
    return shape * (x / scale) ** (shape - 1) * exp(-((x / scale) ** shape)) / scale


def _student(freedom: int, centre: int) -> Any:
    power = Rational(freedom + 1, 2)
    return gamma(power) / (sqrt(freedom * pi) * gamma(power - HALF)) / (1 + (x - centre) ** 2 / freedom) ** power


def _logistic(centre: int, scale: int) -> Any:
    return exp(-(x - centre) / scale) / (scale * (1 + exp(-(x - centre) / scale)) ** 2)


def _maxwell(a: int) -> Any:
    return sqrt(2 / pi) * x**2 * exp(-(x**2) / (2 * a**2)) / a**3


PAIRS = [
    Pair("Erlang, two rates", _gamma(3, 1), _gamma(3, 2), 0),
    Pair("Erlang, two shapes", _gamma(2, HALF), _gamma(4, HALF), 0),
    Pair("gamma, all different", _gamma(2, 1), _gamma(5, 2), 0),
    Pair("chi-square, 1 and 3", _gamma(HALF, HALF), _gamma(3 * HALF, HALF), 0),
    Pair("chi-square, 5 and 8", _gamma(5 * HALF, HALF), _gamma(4, HALF), 0),
    Pair("beta, mirrored", _beta(2, 4), _beta(4, 2), 0, 1),
    Pair("beta and uniform", _beta(3, 3), sympy.S.One, 0, 1),
    Pair("beta, a cubic", _beta(2, 3), _beta(4, 2), 0, 1),
    Pair("beta, halves", _beta(HALF, 1), _beta(3 * HALF, 1), 0, 1),
    Pair("powers", 3 * x**2, 3 * (1 - x) ** 2, 0, 1),
    Pair("Kumaraswamy", 6 * x * (1 - x**2) ** 2, 4 * x**3, 0, 1),
    Pair("Pareto", 3 * 8 / x**4, 2 / x**2, 2),
    Pair("Lomax", 2 / (1 + x) ** 3, 5 / (1 + x) ** 6, 0),
    Pair("log-logistic", 2 * x / (1 + x**2) ** 2, 18 * x / (9 + x**2) ** 2, 0),
    Pair("Weibull, one shape", _weibull(4, 1), _weibull(4, 2), 0),
    Pair("Weibull, shape a half", _weibull(HALF, 1), _weibull(HALF, 4), 0),
    Pair("Weibull, two shapes", _weibull(2, 1), _weibull(5, 1), 0),
    Pair("log-normal, one width", _normal(0, HALF, log(x)) / x, _normal(1, HALF, log(x)) / x, 0),
    Pair("log-normal, one median", _normal(1, 1, log(x)) / x, _normal(1, 3, log(x)) / x, 0),
    Pair("Maxwell", _maxwell(1), _maxwell(2), 0),
    Pair("Maxwell and Rayleigh", _maxwell(2), x * exp(-(x**2) / 2), 0),
    Pair("half-normal and exponential", 2 * _normal(0, 1), exp(-x), 0),
    Pair("Nakagami", 8 * x**3 * exp(-2 * x**2), x**3 * exp(-(x**2) / 2) / 2, 0),
    Pair("inverse gamma", exp(-1 / x) / x**3, 9 * exp(-3 / x) / x**3, 0),
    Pair("Lévy", exp(-1 / (2 * x)) / sqrt(2 * pi * x**3), 2 * exp(-2 / x) / sqrt(2 * pi * x**3), 0),
    Pair("Fréchet", 2 * exp(-1 / x**2) / x**3, 8 * exp(-4 / x**2) / x**3, 0),
    Pair("Gompertz", exp(x + 1 - exp(x)), 3 * exp(x + 3 - 3 * exp(x)), 0),
    Pair("hyperexponential", exp(-x) / 2 + 3 * exp(-3 * x) / 2, 2 * exp(-2 * x), 0),
    Pair("hypoexponential", 2 * (exp(-x) - exp(-2 * x)), exp(-x), 0),
    Pair("logistic, shifted", _logistic(0, 2), _logistic(3, 2)),
    Pair("logistic and normal", _logistic(0, 1), _normal(2, 1)),
    Pair("Gumbel", exp(-x / 2 - exp(-x / 2)) / 2, exp(1 - x / 2 - exp(1 - x / 2)) / 2),
    Pair("hyperbolic secant", 1 / (pi * cosh(x)), 1 / (pi * cosh(x - 2))),
    Pair("Student, 3 degrees", _student(3, 0), _student(3, 2)),
    Pair("normal and Cauchy", _normal(0, 1), 2 / (pi * (4 + x**2))),
    Pair("normal and Laplace", _normal(0, 1), exp(-Abs(x - 1)) / 2),
    Pair("normal and a mixture", _normal(0, 1), _normal(-3, 1) / 4 + 3 * _normal(3, 1) / 4),
    Pair("two mixtures", (_normal(0, 1) + _normal(4, 1)) / 2, (_normal(2, HALF) + 2 * _normal(6, 2)) / 3),
    Pair("raised cosine and parabola", (1 + cos(pi * x)) / 2, 3 * (1 - x**2) / 4, -1, 1),
    Pair("sine and cosine", sin(x), cos(x), 0, pi / 2),
]


def _ours(pair: Pair) -> tuple[float, bool]:
    rows = (pair.first, pair.prior), (pair.second, 1 - pair.prior)
    classes = [{"density": density, "support": [pair.low, pair.high], "prior": prior} for density, prior in rows]
    error = symbayes.solve({"class": classes})["error"]
    return error.value, not error.numerical


def _script(pair: Pair) -> tuple[float, bool]:
    """What one would write by hand: solve for the crossings, and integrate the smaller side between them."""
    first, second = pair.prior * pair.first, (1 - pair.prior) * pair.second
    roots = [root for root in sympy.solve(first - second, x) if abs(sympy.im(root.evalf())) < 1e-12]
    cuts = sorted((r for r in roots if pair.low < sympy.re(r.evalf()) < pair.high), key=lambda r: sympy.re(r.evalf()))
    total: Any = sympy.S.Zero
    for low, high in pairwise(sympy.S([pair.low, *cuts, pair.high])):
        inside = 0 if low == -high else high - 1 if low == -oo else low + 1 if high == oo else (low + high) / 2
        total += sympy.integrate(
            second if sympy.re((first - second).evalf(subs={x: inside})) > 0 else first, (x, low, high)
        )
    return float(sympy.re(total.evalf())), not total.has(sympy.Integral)


def true_error(pair: Pair) -> float:
    """The integral of the smaller side, parted at the crossings that a fine scan finds."""
    sides = pair.prior * pair.first, (1 - pair.prior) * pair.second
    first, second = (sympy.lambdify(x, side, "mpmath") for side in sides)
    low, high = mpmath.mpf(float(pair.low)), mpmath.mpf(float(pair.high))
    scan = [mpmath.mpf(point) for point in np.sinh(np.linspace(-5, 5, 1500)) if low < point < high]
    gaps = [first(point) - second(point) for point in scan]
    brackets = [ends for ends, (a, b) in zip(pairwise(scan), pairwise(gaps), strict=True) if a * b < 0]
    cuts = [mpmath.findroot(lambda t: first(t) / second(t) - 1, ends, solver="anderson") for ends in brackets]
    marks = sorted({low, high, *cuts, *(mark for mark in (-8, 0, 1, 8) if low < mark < high)})
    if pair.name in ("Gumbel", "Gompertz"):  # mpmath cannot hold exp(−exp(x)) far out, where it is nothing.
        marks = [min(max(mark, -20), 100) for mark in marks]
    return float(mpmath.quad(lambda t: min(first(t), second(t)), marks))


def _timed(work: Callable[[Pair], Any], pair: Pair) -> tuple[float, Any]:
    start = clock()
    result = work(pair)
    return clock() - start, result


def compared(pair: Pair, scale: int) -> tuple[float, float, bool, bool]:
    """Our seconds and the script's, and whether each has a right closed form. A script that fails takes no time."""
    truth = true_error(pair)  # A change of scale leaves the error as it is.
    first, second = (density.subs(x, x / scale) / scale for density in (pair.first, pair.second))
    pair = pair._replace(first=first, second=second, low=pair.low * scale, high=pair.high * scale)
    seconds, (value, closed) = _timed(_ours, pair)
    if abs(value - truth) > 1e-8 * truth:
        raise AssertionError(f"{pair.name}: the error is {truth}, and not {value}")
    sympy.core.cache.clear_cache()
    found = attempt(_script, pair, calls=SCRIPT_CALLS)
    if not (found and found[1] and abs(found[0] - truth) <= 1e-8 * truth):
        return seconds, 0, closed, False
    sympy.core.cache.clear_cache()  # It is run again, since counting its calls has slowed it.
    return seconds, _timed(_script, pair)[0], closed, True


def measure() -> Iterator[Row]:
    warm_up = Pair("", _gamma(2, 7), _normal(3, 1) / (1 + sympy.erf(3 / sqrt(2))) * 2, 0)
    _ours(warm_up), attempt(_script, warm_up._replace(second=_gamma(2, 5)))
    rng = Random()
    results = [compared(pair._replace(prior=Rational(rng.randint(5, 15), 20)), rng.randint(1, 3)) for pair in PAIRS]
    both = [(ours, theirs) for ours, theirs, _, solved in results if solved]
    missed = [pair.name for pair, (_, _, closed, solved) in zip(PAIRS, results, strict=True) if solved and not closed]
    note = f"closed forms: ours {sum(row[2] for row in results)} of {len(PAIRS)}, the script's {len(both)}"
    note += f"; only the script's: {', '.join(missed)}" if missed else ""
    ours, theirs = np.mean(both, axis=0)
    yield Row("A new pair of densities that the script solves", ours, "SymPy script", theirs, GOAL, note)
    yield Row("A new pair of densities, over all forty", float(np.mean([row[0] for row in results])))
