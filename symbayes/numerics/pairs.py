"""Two normal classes in coordinates that diagonalise both covariances, and the Chernoff exponent between them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from symbayes.numerics import Floats
from symbayes.numerics.roots import narrow

# Up to this dimension, eigenvectors cost next to nothing.
FEW_AXES = 25
# A squared component is known to about 1e-16 from eigenvalues alone, which is too little for a smaller one than this.
LEAST_SQUARE = 1e-8


class Pair(NamedTuple):
    """Class 1 as N(0, I) and class 2 as N(mean, diag(variance)). ``excess`` is variance − 1, with all its digits."""

    mean: Floats
    variance: Floats
    excess: Floats


def diagonalise(gap: Floats, first: Floats, second: Floats, difference: Floats) -> Pair:
    """``gap`` is μ2 − μ1 and ``difference`` is Σ2 − Σ1, taken before rounding so that nearly equal classes keep it."""
    from scipy.linalg import blas, lapack

    # LAPACK wants columns first, which the transpose of a symmetric matrix gives without a copy.
    root = lapack.dpotrf(first.T, lower=1)[0]
    whitened = lapack.dsygst(difference.T, root, lower=1)[0]  # Unlike dtrsm, it waits for no threads.
    shift = blas.dtrsv(root, gap, lower=1)
    excess, mean = _along_eigenvectors(whitened, shift)
    if 1 + excess[0] < 1e-3 * max(1, 1 + excess[-1]):
        # Eigenvalues are known only beside the largest; singular values keep twice the range.
        axes, spreads, _ = np.linalg.svd(blas.dtrsm(1, root, np.linalg.cholesky(second), lower=1))
        return Pair(shift @ axes, spreads**2, (spreads - 1) * (spreads + 1))
    return Pair(mean, 1 + excess, excess)


def _along_eigenvectors(matrix: Floats, vector: Floats) -> tuple[Floats, Floats]:
    """A symmetric matrix's eigenvalues, ascending, and the vector's coordinate along each eigenvector, up to its sign.

    Only the lower triangle is read.
    Making [[0, vᵀ], [v, M]] tridiagonal turns v onto the first axis, so only the eigenvectors' first components matter.
    """
    from scipy.linalg import lapack

    bordered = np.zeros((len(vector) + 1,) * 2, order="F")
    bordered[1:, 0], bordered[1:, 1:] = vector, matrix
    _, diagonal, beside, _, _ = lapack.dsytrd(bordered, lower=1, overwrite_a=1)
    if len(vector) > FEW_AXES:
        values, minor = lapack.dsterf(diagonal[1:], beside[1:])[0], lapack.dsterf(diagonal[2:], beside[2:])[0]
        squares = _first_squares(values, minor)
        if squares.min() > LEAST_SQUARE and squares.max() <= 1:
            return values, beside[0] * np.sqrt(squares)
    band = np.zeros((2, len(vector)), order="F")
    band[0], band[1, :-1] = diagonal[1:], beside[1:]
    values, vectors, _ = lapack.dsbevd(band, lower=1)
    return values, beside[0] * vectors[0]


def _first_squares(values: Floats, minor: Floats) -> Floats:
    """The squared first component of each eigenvector, from the eigenvalues λ and those μ without the first row.

    The k-th is the product of all λ_k − μ_j over that of all the other λ_k − λ_j.
    """
    places = np.arange(len(values))
    others = np.where(places[:-1, None] < places, values[:-1, None], values[1:, None])
    with np.errstate(all="ignore"):  # Equal eigenvalues give no answer.
        return np.asarray(((values - minor[:, None]) / (values - others)).prod(axis=0))


def log_variances(pair: Pair) -> Floats:
    return np.log1p(pair.excess) if pair.variance.min() > 0.5 else np.log(pair.variance)


def chernoff_exponent(pair: Pair, powers: ArrayLike) -> Floats:
    """k(s) = −ln ∫ p(x|ω1)^s p(x|ω2)^(1−s) dx, at each s."""
    s = np.asarray(powers)[..., None]
    mixed = 1 - s + s * pair.variance
    return np.asarray((s * (1 - s) * pair.mean**2 / mixed + np.log(mixed) - s * log_variances(pair)).sum(axis=-1) / 2)


def chernoff_power(pair: Pair, log_odds: float) -> float:
    """The s in [0, 1] at which s·ln(P1/P2) − k(s), which is convex, is least."""

    def slope(powers: Floats) -> Floats:
        s = powers[:, None]
        mixed = 1 - s + s * pair.variance
        shift = pair.mean**2 * ((1 - s) ** 2 - s * s * pair.variance) / mixed**2
        return np.asarray(log_odds - (shift + pair.excess / mixed - log_variances(pair)).sum(axis=1) / 2)

    first, last = slope(np.array([0.0, 1.0]))
    return 0.0 if first >= 0 else 1.0 if last <= 0 else narrow(slope, 0, 1, -1)
