"""Mixtures of normals in several dimensions, against SciPy's densities."""

import numpy as np
from msgspec.structs import replace

from symbayes.derivation.checking import Checks, Claims, agrees, agrees_in_logs, as_given, check_givens, floats
from symbayes.formula.arithmetic import sub
from symbayes.formula.numeric import evaluate
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import Expr
from symbayes.subjects.bayes.check.observation import check_posteriors
from symbayes.subjects.bayes.model import Model, marginal
from symbayes.subjects.bayes.normals import components


def check_parameters(model: Model, claims: Claims) -> Checks:
    for i, pattern in enumerate(model.classes, 1):
        for suffix, given in components(pattern, i).items():
            names = (f"{stem}_{suffix}" for stem in ("weight", "mean", "cov"))
            yield from check_givens(claims, **dict(zip(names, given, strict=True)))


def check_components(whole: Model, claims: Claims) -> Checks:
    from scipy.special import logsumexp
    from scipy.stats import Covariance, multivariate_normal

    model, observation = (marginal(whole), "observed") if whole.observed else (whole, "observation")
    assert isinstance(model.at, Expr)
    yield observation, as_given(claims[observation], model.at)
    for i, pattern in enumerate(model.classes, 1):
        logs, weights, scale = [], [], 1.0
        for suffix, (weight, mean, cov) in components(pattern, i).items():
            yield from check_givens(claims, **{f"marginal_mean_{suffix}": mean, f"marginal_cov_{suffix}": cov})
            gap, spread = np.atleast_1d(floats(reduce(sub(model.at, mean)))), np.atleast_2d(floats(cov))
            factor = Covariance.from_cholesky(np.linalg.cholesky(spread))
            tolerance = max(1e-9, 1e-14 * float(abs(np.linalg.inv(spread) * spread).sum()))
            name = f"determinant_{suffix}"
            yield name, agrees_in_logs("gaussians.by-cholesky", claims[name], float(factor.log_pdet), 1e13 * tolerance)
            name, squared = f"squared_distance_{suffix}", float((factor.whiten(gap) ** 2).sum())
            yield name, agrees("gaussians.by-whitening", claims[name], squared, 0, tolerance)
            logs.append(float(multivariate_normal(cov=factor).logpdf(gap)))
            weights.append(evaluate(weight))
            scale = max(scale, 1e13 * tolerance * max(1, squared))
            if (name := f"component_{suffix}") in claims:
                yield name, agrees_in_logs("gaussians.by-density", claims[name], logs[-1], scale)
        found = float(logsumexp(logs, b=weights))
        yield f"likelihood_{i}", agrees_in_logs("gaussians.by-density", claims[f"likelihood_{i}"], found, scale)


def check_decision(model: Model, claims: Claims) -> Checks:
    """Check Bayes' rule on the likelihoods that have just been checked."""
    given = [
        replace(c, family="likelihood", params={"likelihood": claims[f"likelihood_{i}"]})
        for i, c in enumerate(model.classes, 1)
    ]
    return check_posteriors(replace(model, classes=tuple(given)), claims)
