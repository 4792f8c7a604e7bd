"""Many normal classes at once: their log densities, the bridges between them, and the plane of their means."""

from math import sqrt

import numpy as np

from symbayes.numerics import Floats
from symbayes.numerics.pairs import chernoff_exponent, diagonalise
from symbayes.numerics.sampling import Bridge, Sample, sample_classes


def sample_normals(means: Floats, covs: Floats, regrets: Floats) -> list[Sample]:
    means = means - means.mean(axis=0)
    roots = np.linalg.cholesky(covs)
    whiten, heights = np.linalg.inv(roots), np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)

    shared = (covs == covs[0]).all()

    def log_densities(points: Floats) -> Floats:
        if shared:  # What is common to all classes can be left out.
            centres = means @ whiten[0].T
            return np.asarray(centres @ whiten[0] @ points.T - (centres**2).sum(axis=1)[:, None] / 2)
        whites = ((points - mean) @ matrix.T for mean, matrix in zip(means, whiten, strict=True))
        return np.asarray(np.array([np.einsum("ij,ij->i", z, z) for z in whites]) / -2 - heights[:, None])

    def bridge(i: int, j: int) -> Bridge:
        pair = diagonalise(means[j] - means[i], covs[i], covs[j], covs[j] - covs[i])

        def draw(s: float, rng: np.random.Generator, count: int) -> Floats:
            # With class i whitened, the bridge is normal, and its precision is RᵀR = (1 − s)·I + s·(class j's).
            stacked = np.vstack([sqrt(1 - s) * np.eye(len(roots[i])), sqrt(s) * whiten[j] @ roots[i]])
            turn, root = np.linalg.qr(stacked)
            centre = sqrt(s) * whiten[j] @ (means[j] - means[i]) @ turn[len(root) :]
            z = centre + rng.standard_normal((count, len(root)))
            return np.asarray(means[i] + z @ (roots[i] @ np.linalg.inv(root)).T)

        return Bridge(lambda s: -chernoff_exponent(pair, 1 - s), draw)

    return sample_classes(regrets, log_densities, bridge, means.shape[1])


def in_plane(means: Floats, cov: Floats) -> Floats | None:
    """Whitened means in coordinates of their own plane, if they lie in one. Nothing else bears on the decision."""
    white = np.linalg.solve(np.linalg.cholesky(cov), (means - means[0]).T).T
    _, sizes, axes = np.linalg.svd(white, full_matrices=False)
    return white @ axes[:2].T if (sizes[2:] <= 1e-13 * sizes[0]).all() else None
