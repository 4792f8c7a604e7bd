"""Two normal classes in coordinates that diagonalise both covariances."""

from typing import NamedTuple

import numpy as np

from symbayes.numerics import Floats


class Pair(NamedTuple):
    """Class 1 as N(0, I) and class 2 as N(mean, diag(variance)). ``excess`` is variance − 1, with all its digits."""

    mean: Floats
    variance: Floats
    excess: Floats


def diagonalise(gap: Floats, first: Floats, second: Floats, difference: Floats) -> Pair:
    """Return the pair whose covariances are ``first`` and ``second``.

    ``gap`` is μ2 − μ1 and ``difference`` is Σ2 − Σ1, taken before rounding so that nearly equal classes keep them.
    """
    from scipy.linalg.lapack import dsygvd

    excess, axes, failed = dsygvd(difference, first)
    if failed or 1 + excess[0] < 1e-3 * max(1, 1 + excess[-1]):
        # Eigenvalues are known only beside the largest; singular values keep twice the range.
        root = np.linalg.cholesky(first)
        axes, spreads, _ = np.linalg.svd(np.linalg.solve(root, np.linalg.cholesky(second)))
        return Pair(np.linalg.solve(root, gap) @ axes, spreads**2, (spreads - 1) * (spreads + 1))
    return Pair(gap @ axes, 1 + excess, excess)
