"""The bounds on the error, from ∫ p1^s p2^(1−s) dx found by completing the square in the exponent."""

from math import log

import numpy as np

from symbayes.derivation.checking import TOLERANCE, Checks, Claims, Floats, agrees, agrees_in_logs, confirmed
from symbayes.formula.numeric import evaluate
from symbayes.subjects.bayes.check.densities import priors
from symbayes.subjects.bayes.check.gaussians import check_inverse, normals, same_covariance
from symbayes.subjects.bayes.model import Model


def check_bounds(model: Model, claims: Claims) -> Checks:
    first, second = normals(model)
    gap, weights = second.mean - first.mean, np.log(priors(model))
    sizes = np.linalg.slogdet([first.precision, second.precision])[1]

    def exponents(s: Floats) -> Floats:
        """Return k at each s.

        The product of the densities is a normal one, whose precision is the mixture of theirs.
        """
        own, other = s[:, None, None] * first.precision, (1 - s)[:, None, None] * second.precision
        reach = ((own @ gap)[:, None] @ np.linalg.solve(own + other, (other @ gap)[:, :, None])).ravel()
        return np.asarray((reach + np.linalg.slogdet(own + other)[1] - s * sizes[0] - (1 - s) * sizes[1]) / 2)

    best = evaluate(claims["chernoff_s"]) if "chernoff_s" in claims else 0.5
    s = np.array([0.5, best, best - 1e-4, best + 1e-4]).clip(0, 1)
    k = exponents(s)
    logs = s * weights[0] + (1 - s) * weights[1] - k
    offset = float((abs(first.mean) / np.sqrt(first.cov.diagonal())).max())
    tolerance, scale = max(first.tolerance, second.tolerance) + 1e-14 * offset, 1 + 1e-4 * abs(sizes).sum()
    for n, stem, name in ((0, "bhattacharyya", "distance"), (1, "chernoff", "exponent")):
        if f"{stem}_bound" in claims:
            yield f"{stem}_{name}", agrees("bounds.by-integral", claims[f"{stem}_{name}"], k[n], scale, tolerance)
            size = 1e13 * tolerance * max(scale, k[n])
            yield f"{stem}_bound", agrees_in_logs("bounds.by-integral", claims[f"{stem}_bound"], logs[n], size)
    if "chernoff_s" in claims:
        least = logs[1] <= logs.min() + (tolerance - 0.999 * TOLERANCE) * (scale + abs(logs[1]) - log(0.5))
        yield "chernoff_s", confirmed("bounds.by-neighbours", bool(least) and 0 <= best <= 1)
    if "pooled_cov" in claims:
        pooled = (first.cov + second.cov) / 2
        yield "pooled_cov", same_covariance(claims["pooled_cov"], pooled, tolerance)
        yield from check_inverse(claims, "pooled_{}", pooled, np.asarray(np.linalg.cholesky(pooled), float), tolerance)
