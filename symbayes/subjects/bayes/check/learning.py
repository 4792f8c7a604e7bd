"""Estimates from samples, against NumPy's own mean and covariance."""

import numpy as np

from symbayes.derivation.checking import TOLERANCE, Checks, Claims, close, floats
from symbayes.subjects.bayes.check.densities import moments
from symbayes.subjects.bayes.model import Model


def check_estimates(model: Model, claims: Claims) -> Checks:
    for i, pattern in enumerate(model.classes, 1):
        if pattern.family != "samples":
            continue
        samples = floats(pattern.params["samples"]).reshape(-1, model.dimension)
        count, cov = len(samples), np.atleast_2d(np.cov(samples, rowvar=False, bias=True))
        used = moments(pattern)[1]  # which is pooled, if the model says so
        reach, spread = abs(samples).max(axis=0) + 1e-300, np.sqrt(used.diagonal())
        for k, row in enumerate(samples if f"sample_{i}_1" in claims else (), 1):
            yield f"sample_{i}_{k}", close("observation.by-reading", floats(claims[f"sample_{i}_{k}"]).ravel(), row)
        # Samples far from the origin lose digits when their mean is taken away.
        tolerance, scale = max(TOLERANCE, 1e-14 * (reach / spread).max()), np.outer(spread, spread)
        found = {"sum": (samples.sum(axis=0), count * reach), "mean": (samples.mean(axis=0), reach)}
        own = cov * count / max(1, count - ("unbiased" in pattern.params))
        found |= {"scatter": (count * cov, count * scale), "cov": (own, scale), "variance": (used, scale)}
        named = {f"{stem}_{i}": pair for stem, pair in found.items()}
        for name, (value, size) in (named | dict.fromkeys(("cov", "pooled_variance"), (used, scale))).items():
            if name in claims:
                claimed = floats(claims[name]).reshape(value.shape)
                yield name, close("learning.by-numpy", claimed / size, value / size, 1, tolerance)
