"""The two errors of a likelihood-ratio test between any two Gaussians, to about twelve digits, far into the tails.

In coordinates that diagonalise both covariances, the test's statistic is Q = Σ (a z² + b z) + c, with z standard
normal. With K its cumulant generating function, P(Q > 0) = (1/2πi) ∫ exp(K(s))/s ds along any path that crosses the
real axis between 0 and K's first singularity. We cross at the saddle, where nothing cancels, on a hyperbola bent to
the side where the integrand dies away. The trapezoid rule then converges geometrically.
"""

from collections.abc import Callable
from functools import lru_cache
from math import cos, exp, inf, pi, sin, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Complexes = NDArray[np.complex128]

# The hyperbola's angle to the vertical: halfway to 45°, past which a normal term would grow.
BEND = pi / 8
STEP = 1 / 16
NEGLIGIBLE = -37.0
UNDERFLOW = -760.0


class Pair(NamedTuple):
    """Class 1 as N(0, I) and class 2 as N(mean, diag(variance)). ``excess`` is variance − 1, with all its digits.

    The columns of ``axes`` are those of the coordinates, once class 1 has been whitened by its Cholesky factor.
    """

    mean: Floats
    variance: Floats
    excess: Floats
    axes: Floats


class Form(NamedTuple):
    """Σ (a z² + b z + h) + c, with the squares of b.

    A term's part in K(s) is s (h + e s)/(1 − 2as) − ½ ln(1 − 2as), where e = b²/2 − 2ah. Given e, nothing cancels in
    that, however narrow one class is beside the other.
    """

    a: Floats
    b2: Floats
    h: Floats
    e: Floats
    c: float


class Tilted(NamedTuple):
    """K about its saddle: c u + Σ (b2 u²/(1 − a u) − ½ ln(1 − a u))."""

    a: Floats
    b2: Floats
    c: float


def diagonalise(gap: Floats, first: Floats, second: Floats, difference: Floats) -> Pair:
    """``gap`` is μ2 − μ1 and ``difference`` is Σ2 − Σ1, taken before rounding so that nearly equal classes keep it."""
    from scipy.linalg.lapack import dpotrf, dsyevd, dtrtri

    whiten = dtrtri(dpotrf(first, lower=1)[0], lower=1)[0]
    excess, axes, _ = dsyevd(whiten @ difference @ whiten.T)
    variance = 1 + excess
    if variance[0] < 1e-3 * max(1, variance[-1]):
        # Eigenvalues are known only beside the largest; singular values keep twice the range.
        axes, spreads, _ = np.linalg.svd(whiten @ np.linalg.cholesky(second))
        variance, excess = spreads**2, (spreads - 1) * (spreads + 1)
    return Pair(whiten @ gap @ axes, variance, excess, axes)


def log_variances(pair: Pair) -> Floats:
    return np.log1p(pair.excess) if pair.variance.min() > 0.5 else np.log(pair.variance)


def log_ratio(pair: Pair, truth: int) -> Form:
    """ln l(x) = ln p(x|ω1) − ln p(x|ω2), for x drawn from class ``truth``."""
    mean, variance, excess, _ = pair
    half, squares = float(log_variances(pair).sum()) / 2, mean * mean / 2
    if truth == 1:
        reach = squares / variance
        return Form(excess / (-2 * variance), 2 * reach / variance, reach, reach, half)
    return Form(excess / -2, 2 * squares * variance, -squares, squares, half)


def errors(pair: Pair, level: float) -> tuple[float, float]:
    """P(ln l < level | ω1) and P(ln l > level | ω2).

    The second is the first's integral with the pole 1/(1 − s) for 1/s, so one path serves both if it keeps clear of 1.
    """
    first = log_ratio(pair, 1)
    form, unit, distance = _standardised(first, level)
    if unit < 0 and abs(level) < 100 and (saddle := _saddle(form, distance)) and sum(saddle) < -unit:
        (own, other), fair = _inverted(form, *saddle, pole=-unit)
        if fair:
            return own, other * exp(-level)
    return tails(first, level)[0], tails(log_ratio(pair, 2), level)[1]


def between(form: Form, low: float, high: float) -> float:
    """P(low < Q < high), from whichever tails are the smaller."""
    (below_low, above_low), (below_high, above_high) = tails(form, low), tails(form, high)
    return max(0.0, below_high - below_low if below_high < above_low else above_low - above_high)


def tails(form: Form, level: float) -> tuple[float, float]:
    """P(Q < level) and P(Q > level)."""
    if abs(level) == inf:
        return float(level > 0), float(level < 0)
    standard, unit, distance = _standardised(form, level)
    if not unit:
        return float(standard.c < 0), float(standard.c > 0)
    saddle = _saddle(standard, distance)
    small = _inverted(standard, *saddle)[0][0] if saddle else 0.0
    return (1 - small, small) if unit > 0 else (small, 1 - small)


def _standardised(form: Form, level: float) -> tuple[Form, float, float]:
    """(Q − level)/unit, which has variance 1 and a mean below zero; the unit; and how far below."""
    a, b2, h, e, c = form._replace(c=form.c - level)
    mean, spread = c + float((a + h).sum()), sqrt(float(2 * (a @ a) + b2.sum()))
    if not spread:
        return Form(a, b2, h, e, c), 0, 0
    unit = spread if mean < 0 else -spread
    return Form(a / unit, b2 / unit**2, h / unit, e / unit**2, c / unit), unit, abs(mean) / spread


def _inverted(form: Form, s: float, width: float, pole: float = inf) -> tuple[list[float], bool]:
    """P(Q > 0), and its integral with 1/(pole − s) for 1/s; and whether that one was found without cancelling."""
    a, b2, h, e, c = form
    if (peak := _cumulant(form, s)) < UNDERFLOW:
        return [0.0, 0.0], False
    # About the saddle, K has the same shape again: it is the cumulant function of the tilted distribution.
    room = 1 - 2 * s * a
    slope = c + float(((h + s * e * (1 + room)) / room**2).sum())
    tilted = Tilted(a * (2 * width / room), b2 / room * (width / room) ** 2 / 2, slope * width)

    def factors(u: Complexes) -> Complexes:
        place = s + width * u
        return np.array([np.ones_like(u), place / (pole - place) if pole < inf else 0 * u])

    own, other = _integrals(lambda u: _exponent(tilted, u) - np.log(1 + u * (width / s)), tilted, factors)
    fair = peak > -600 and other > 0.01 * own * s / (pole - s)
    return [exp(peak) * width / s * total / pi for total in (own, other)], fair


def _cumulant(form: Form, s: float) -> float:
    room = 1 - 2 * s * form.a
    return s * (form.c + float((form.h + s * form.e) @ (1 / room))) - float(np.log(room).sum()) / 2


def _saddle(form: Form, distance: float) -> tuple[float, float] | None:
    """Near where K(s) − ln s is least, and the width of that dip; None if P(Q > 0) is too small for a double."""
    terms = list(zip((2 * form.a).tolist(), form.b2.tolist(), form.h.tolist(), form.e.tolist(), strict=True))
    top = max(terms)[0]
    low, high = 0.0, 1 / top if top > 0 else inf
    s = min((distance + sqrt(distance**2 + 4)) / 2, 0.7 * high)
    for turn in range(200):
        slope, curve = form.c - 1 / s, 1 / s**2
        for twice, b2, h, e in terms:
            over = 1 / (1 - twice * s)
            slope += (twice / 2 + s * e + (h + s * e) * over) * over
            curve += (twice * twice / 2 + b2 * over) * over * over
        if s > 1e40 or (turn > 3 and _cumulant(form, s) < UNDERFLOW):
            return None
        if slope * slope < 0.02 * curve:
            break
        low, high = (s, high) if slope < 0 else (low, s)
        s -= slope / curve
        if not low < s < low + 0.9 * (high - low):
            s = (low + high) / 2 if high < 4 * low or not low else sqrt(low * high)
    return s, 1.5 / sqrt(curve)


def _exponent(tilted: Tilted, u: Complexes) -> Complexes:
    """K(saddle + width·u) − K(saddle). Real logarithms and angles are several times faster than complex logarithms."""
    real, imaginary = 1 - tilted.a[:, None] * u.real, tilted.a[:, None] * -u.imag
    size = real * real + imaginary * imaginary
    logs = np.log(size).sum(axis=0) / 4 + 0.5j * np.arctan2(imaginary, real).sum(axis=0)
    return np.asarray(u * (tilted.c + u * (tilted.b2 @ (real / size) - 1j * (tilted.b2 @ (imaginary / size)))) - logs)


Exponent = Callable[[Complexes], Complexes]


def _integrals(exponent: Exponent, tilted: Tilted, factors: Exponent) -> list[float]:
    """Im ∫ exp(exponent(u)) factor(u) du over the upper half of the hyperbola, for each row of factors."""
    # Far out, K is linear in u. Terms that are nearly normal would mislead: they never get that far.
    felt = (tilted.b2 < 40 * tilted.a**2) & (tilted.a != 0)
    side = 1 if tilted.c < (tilted.b2[felt] / tilted.a[felt]).sum() else -1
    reach = 3.25 if len(felt) > 24 else 5  # The more terms, the sooner the integrand dies.
    logs = _walk(exponent, side, reach)
    if logs.real.max() > 1:
        other = _walk(exponent, -side, reach)
        side, logs = (side, logs) if logs.real.max() < other.real.max() else (-side, other)
    step, count = STEP, len(logs) - 1
    heights = (np.exp(logs) * factors(_hyperbola(side, 0, step, count + 1)[0])).imag
    heights[:, 0] /= 2
    total, coarse = step * heights.sum(axis=1), 2 * step * heights[:, ::2].sum(axis=1)
    while (abs(total - coarse) > 1e-7 * abs(total)).any() and count < 20_000:
        path = side, step / 2, step, count
        middles = (np.exp(_along(exponent, *path)) * factors(_hyperbola(*path)[0])).imag
        coarse, total, step, count = total, (total + step * middles.sum(axis=1)) / 2, step / 2, 2 * count
    return [float(part) for part in total]


def _walk(exponent: Exponent, side: int, reach: float) -> Complexes:
    """The integrand's logarithm at each node, until it is negligible or has grown past use."""
    for end in (reach, 12, 90):
        logs = _along(exponent, side, 0, STEP, int(end / STEP))
        ended = (logs.real < NEGLIGIBLE) | (logs.real > 30)
        if ended[last := ended.argmax()]:
            return logs[: last + 1]
    return logs


def _along(exponent: Exponent, side: int, start: float, step: float, count: int) -> Complexes:
    nodes, log_speeds = _hyperbola(side, start, step, count)
    return exponent(nodes) + log_speeds


@lru_cache(maxsize=64)
def _hyperbola(side: int, start: float, step: float, count: int) -> tuple[Complexes, ...]:
    t = start + step * np.arange(count)
    across, up, sinh, cosh = side * sin(BEND), 1j * cos(BEND), np.sinh(t), np.cosh(t)
    return across * (cosh - 1) + up * sinh, np.log(across * sinh + up * cosh)


def chernoff_exponent(pair: Pair, powers: ArrayLike) -> Floats:
    """k(s) = −ln ∫ p(x|ω1)^s p(x|ω2)^(1−s) dx, at each s."""
    s = np.asarray(powers)[..., None]
    mixed = 1 - s + s * pair.variance
    return np.asarray((s * (1 - s) * pair.mean**2 / mixed + np.log(mixed) - s * log_variances(pair)).sum(axis=-1) / 2)


def chernoff_slope(pair: Pair, s: float) -> float:
    """k′(s)."""
    mixed = 1 - s + s * pair.variance
    shift = pair.mean**2 * ((1 - s) ** 2 - s * s * pair.variance) / mixed**2
    return float((shift + pair.excess / mixed - log_variances(pair)).sum() / 2)
