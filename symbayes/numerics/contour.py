"""The two errors of a likelihood-ratio test between any two Gaussians, to about twelve digits, far into the tails.

In coordinates that diagonalise both covariances, the test's statistic is Q = Σ (a z² + b z) + c, with z standard
normal. With K its cumulant generating function, P(Q > 0) = (1/2πi) ∫ exp(K(s))/s ds along any path that crosses the
real axis between 0 and K's first singularity. We cross at the saddle, where nothing cancels, on a hyperbola bent to
the side where the integrand dies away. The trapezoid rule then converges geometrically.
"""

from functools import lru_cache
from math import cos, exp, inf, isclose, pi, sin, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbayes.numerics import Floats
from symbayes.numerics.pairs import Pair

Complexes = NDArray[np.complex128]

# The hyperbola's angle to the vertical: halfway to 45°, past which a normal term would grow.
BEND = pi / 8
# The first step, and how well two steps must agree. Halving a step squares its error.
STEP, SETTLED = 1 / 16, 1e-7
# Logarithms: of how far the integrand falls before it is dropped, and of what is too small for a double.
NEGLIGIBLE, UNDERFLOW = 37.0, -760.0
MAX_TURNS, MAX_NODES = 200, 20_000


class Form(NamedTuple):
    """The quadratic form Σ (a z² + b z + h) + c, with the squares of b.

    A term's part in K(s) is s (h + e s)/(1 − 2as) − ½ ln(1 − 2as), where e = b²/2 − 2ah. Given e, nothing cancels in
    that, however narrow one class is beside the other.
    """

    a: Floats
    b2: Floats
    h: Floats
    e: Floats
    c: float


class Tilted(NamedTuple):
    """K about a point s: K(s + u) = K(s) + c u + Σ (b u²/(1 − a u) − ½ ln(1 − a u))."""

    a: Floats
    b: Floats
    c: float


class Saddle(NamedTuple):
    """A place near where the integrand is least on the real axis, the dip's width, K, and K about it in widths."""

    s: float
    width: float
    height: float
    tilted: Tilted


class Path(NamedTuple):
    """Nodes u(t) of a hyperbola at even steps of t, and du/dt at each."""

    u: Complexes
    velocity: Complexes


def log_ratio(pair: Pair, truth: int) -> Form:
    """Return the form ln l(x) = ln p(x|ω1) − ln p(x|ω2), for x drawn from class ``truth``."""
    mean, variance, excess = pair
    logs = np.log1p(excess) if variance.min() > 0.5 else np.log(variance)
    half, squares = float(logs.sum()) / 2, mean * mean / 2
    if truth == 1:
        reach = squares / variance
        return Form(excess / (-2 * variance), 2 * reach / variance, reach, reach, half)
    return Form(excess / -2, 2 * squares * variance, -squares, squares, half)


def errors(pair: Pair, level: float) -> tuple[float, float]:
    """Return P(ln l < level | ω1) and P(ln l > level | ω2).

    The second is the first's integral with the pole 1/(1 − s) for 1/s, so one path between the poles serves both,
    unless the terms of either cancel along it.
    """
    first = log_ratio(pair, 1)
    form, unit, distance = _standardised(first, level)
    pole = -unit
    saddle = _saddle(form, distance, pole) if pole > 0 and abs(level) < 100 else None
    if saddle and saddle.height > -600:
        own, other = _integrals(saddle, (0, pole))
        if min(own * saddle.s, other * (saddle.s - pole)) > 0.01 * saddle.width * exp(saddle.height):
            return own, -other * exp(-level)
    return tails(first, level)[0], tails(log_ratio(pair, 2), level)[1]


def between(form: Form, low: float, high: float) -> float:
    """Return p(low < Q < high), from whichever tails are the smaller."""
    (below_low, above_low), (below_high, above_high) = tails(form, low), tails(form, high)
    return max(0.0, below_high - below_low if below_high < above_low else above_low - above_high)


def tails(form: Form, level: float) -> tuple[float, float]:
    """Return P(Q < level) and P(Q > level)."""
    if abs(level) == inf:
        return float(level > 0), float(level < 0)
    standard, unit, distance = _standardised(form, level)
    if not unit:
        return float(standard.c < 0), float(standard.c > 0)
    saddle = _saddle(standard, distance)
    small = _integrals(saddle, (0,))[0] if saddle else 0.0
    return (1 - small, small) if unit > 0 else (small, 1 - small)


def _standardised(form: Form, level: float) -> tuple[Form, float, float]:
    """Return (Q − level)/unit, which has variance 1 and a mean below zero; the unit; and how far below the mean is."""
    a, b2, h, e, c = form
    c -= level
    mean, spread = c + float((a + h).sum()), sqrt(float(2 * (a @ a) + b2.sum()))
    if not spread:
        return Form(a, b2, h, e, c), 0, 0
    unit = spread if mean < 0 else -spread
    return Form(a / unit, b2 / unit**2, h / unit, e / unit**2, c / unit), unit, abs(mean) / spread


def _saddle(form: Form, distance: float, pole: float = inf) -> Saddle | None:
    """Find the saddle of exp(K(s))/(s (pole − s)) by safeguarded Newton steps. Return None if P(Q > 0) underflows."""
    twice = 2 * form.a
    top = float(twice.max())
    low, high = 0.0, min(pole, 1 / top if top > 0 else inf)
    s = pole / 2 if pole < inf else min((distance + sqrt(distance**2 + 4)) / 2, 0.7 * high)
    for turn in range(MAX_TURNS):
        if s > 1e40:
            return None
        over, growth = 1 / (1 - s * twice), s * form.e
        drift = (form.h + growth) * over
        a, twice_b, c = twice * over, form.b2 * over * over * over, form.c + float((drift + growth) @ over)
        slope = c + float(a.sum()) / 2 - 1 / s + 1 / (pole - s)
        curve = float(a @ a / 2 + twice_b.sum()) + 1 / s**2 + 1 / (pole - s) ** 2
        settled = slope * slope < 0.25 * curve or turn == MAX_TURNS - 1
        if settled or turn > 3:
            height = s * (form.c + float(drift.sum())) + float(np.log(over).sum()) / 2
            if height < UNDERFLOW:
                return None
        if settled:
            break
        low, high = (s, high) if slope < 0 else (low, s)
        s -= slope / curve
        if not low < s < low + 0.9 * (high - low):
            s = (low + high) / 2 if high < 4 * low or not low else sqrt(low * high)
    width = 1.5 / sqrt(curve)
    return Saddle(s, width, height, Tilted(a * width, twice_b * (width * width / 2), c * width))


def _exponent(tilted: Tilted, u: Complexes) -> Complexes:
    """Return K(s + u) − K(s). Real logarithms and angles are several times faster than complex logarithms."""
    a, b, c = tilted
    real, imaginary = 1 - a[:, None] * u.real, a[:, None] * -u.imag
    size = real * real + imaginary * imaginary
    logs = np.log(size).sum(axis=0) / 4 + 0.5j * np.arctan2(imaginary, real).sum(axis=0)
    over = 1 / size  # 1/(1 − a u) is (1 − a ū)/size.
    return np.asarray(u * (c + u * (b @ over - u.conj() * ((a * b) @ over))) - logs)


def _integrals(saddle: Saddle, poles: tuple[float, ...]) -> list[float]:
    """Return (1/2πi) ∫ exp(K(s))/(s − pole) ds for each pole. The step is halved until that changes nothing."""
    gaps = np.array([[(saddle.s - pole) / saddle.width] for pole in poles])

    def heights(path: Path, exponents: Complexes) -> Floats:
        return np.asarray((np.exp(exponents) * path.velocity / (path.u + gaps)).imag)

    side, path, exponents = _best_path(saddle.tilted)
    step, count, first = STEP, len(exponents) - 1, heights(path, exponents)
    first[:, 0] /= 2
    totals, coarse = (step * first.sum(axis=1)).tolist(), (2 * step * first[:, ::2].sum(axis=1)).tolist()
    while count < MAX_NODES and not all(isclose(*both, rel_tol=SETTLED) for both in zip(totals, coarse, strict=True)):
        path = _hyperbola(side, step / 2, step, count)
        middles = step * heights(path, _exponent(saddle.tilted, path.u)).sum(axis=1)
        coarse, totals, step, count = totals, ((totals + middles) / 2).tolist(), step / 2, 2 * count
    return [exp(saddle.height) * total / pi for total in totals]


def _best_path(tilted: Tilted) -> tuple[int, Path, Complexes]:
    """Return the side to which the hyperbola bends, its nodes, and the exponent at each."""
    # Far out, K is linear in u. Terms that are nearly normal would mislead: they never get that far.
    a, b, c = tilted
    felt = b < 40 * a * a
    side = 1 if c < (b[felt] / a[felt]).sum() else -1
    path, exponents = _walk(tilted, side)
    if (peak := exponents.real.max()) > 1:
        other_path, others = _walk(tilted, -side)
        if others.real.max() < peak:
            return -side, other_path, others
    return side, path, exponents


def _walk(tilted: Tilted, side: int) -> tuple[Path, Complexes]:
    """Follow the upper half of the hyperbola until the integrand is negligible or has grown past use."""
    # The more terms, the sooner the integrand dies.
    for reach in (min(8, 3 + 40 / len(tilted.a)), 16, 90):
        path = _hyperbola(side, 0, STEP, int(reach / STEP))
        exponents = _exponent(tilted, path.u)
        ended = abs(exponents.real) > NEGLIGIBLE
        if ended[last := ended.argmax()]:
            return Path(path.u[: last + 1], path.velocity[: last + 1]), exponents[: last + 1]
    return path, exponents


@lru_cache(maxsize=64)
def _hyperbola(side: int, start: float, step: float, count: int) -> Path:
    t = start + step * np.arange(count)
    across, up, sinh, cosh = side * sin(BEND), 1j * cos(BEND), np.sinh(t), np.cosh(t)
    return Path(across * (cosh - 1) + up * sinh, across * sinh + up * cosh)
