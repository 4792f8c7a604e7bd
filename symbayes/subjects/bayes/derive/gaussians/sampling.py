"""Importance sampling of many normal classes: their log densities, and the bridges between them."""

from math import sqrt

import numpy as np

from symbayes.numerics import Floats
from symbayes.numerics.pairs import diagonalise
from symbayes.numerics.sampling import Bridge, Sample, sample_classes
from symbayes.subjects.bayes.derive import chernoff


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

        return Bridge(lambda s: -chernoff.exponent(pair, 1 - s), draw)

    return sample_classes(regrets, log_densities, bridge, means.shape[1])
