"""Each family's density, from its definition, in logarithms."""

from math import lgamma, log, pi

import numpy as np

from symbayes.derivation.checking import Claims, Floats, floats, log_of
from symbayes.formula.arithmetic import Undefined, sub
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import ZERO, Add, Expr, Matrix, children, decimal, substitute
from symbayes.models.densities import Density, density_of
from symbayes.models.families import CONTINUOUS, DISCRETE
from symbayes.models.model import ClassModel, Pattern
from symbayes.numerics.densities import Profile, profile
from symbayes.subjects.bayes.check.naive import factors_of
from symbayes.subjects.bayes.model import Model


def priors(model: ClassModel) -> Floats:
    return np.array([evaluate(pattern.prior) for pattern in model.classes])


def moments(pattern: Pattern) -> tuple[Floats, Floats]:
    """Return the mean vector and covariance matrix of a normal class, or their estimates from its samples."""
    if pattern.family == "samples":
        groups = [floats(tree) for key, tree in pattern.params.items() if key.startswith("samples")]
        groups = [samples.reshape(len(samples), -1) for samples in groups]
        scatter = sum(len(samples) * np.cov(samples, rowvar=False, bias=True) for samples in groups)
        freedom = sum(len(samples) - ("unbiased" in pattern.params) for samples in groups)
        return groups[0].mean(axis=0), np.atleast_2d(scatter / freedom)
    spread = pattern.params.get("cov") or pattern.params["variance"]
    return np.atleast_1d(floats(pattern.params["mean"])), np.atleast_2d(floats(spread))


def log_weights(model: ClassModel, claims: Claims) -> Floats:
    """Return ln of the weights that multiply the likelihoods: the priors, or 1 and θ for a test of the ratio."""
    return np.array([0, log_of(claims["ratio_threshold"])]) if "ratio_threshold" in claims else np.log(priors(model))


def log_normal(mean: Floats, cov: Floats, points: Floats) -> Floats:
    return log_by_root(mean, np.asarray(np.linalg.cholesky(cov), float), points)


def log_by_root(mean: Floats, root: Floats, points: Floats) -> Floats:
    """A stack of means and Cholesky factors gives a row for each."""
    white = np.linalg.solve(root, (points - mean[..., None, :]).mT)
    heights = np.log(root.diagonal(0, -2, -1)).sum(axis=-1, keepdims=True) + points.shape[1] * log(2 * pi) / 2
    return np.asarray((white * white).sum(axis=-2) / -2 - heights)


def log_density(pattern: Pattern, points: Floats) -> Floats:
    """Return ln p(x|ω) at each row of ``points``."""
    if pattern.family in ("normal", "samples"):
        return log_normal(*moments(pattern), points)
    x = points[:, 0]
    if pattern.family in CONTINUOUS:
        return profile_of(pattern).log(x)
    p = {key: floats(value) for key, value in pattern.params.items()}
    with np.errstate(divide="ignore", invalid="ignore"):
        if pattern.family == "bernoulli":
            return np.asarray(np.log(np.where(points == 1, p["p"], 1 - p["p"])).sum(axis=1))
        return np.asarray(x * np.log(p["rate"]) - p["rate"] - np.array([lgamma(count + 1) for count in x]))


def definition(pattern: Pattern) -> Density:
    """Return the density of a class on one feature."""
    if pattern.family != "samples":
        return density_of(pattern.family, pattern.params)
    mean, variance = (decimal(value.item()) for value in moments(pattern))
    return density_of("normal", {"mean": mean, "variance": variance})


def profile_of(pattern: Pattern) -> Profile:
    return profile(*definition(pattern))


def log_likelihoods(model: ClassModel) -> Floats:
    """Return ln p(x|ω_i) at the observation; zeros where there is none, and the priors alone decide."""
    at, family = model.at, model.classes[0].family
    if isinstance(model, Model) and model.is_observed and at is None and family in DISCRETE:
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(factors_of(model)).sum(axis=1))
    if family in ("likelihood", "table") and (family == "likelihood" or isinstance(at, str)):
        key = at if family == "table" else family
        with np.errstate(divide="ignore"):
            return np.array([log_of(pattern.params.get(str(key), ZERO)) for pattern in model.classes])
    if not family or at is None or isinstance(at, str):
        return np.zeros(len(model.classes))
    return np.array([_log_likelihood(pattern, at) for pattern in model.classes])


def _log_likelihood(pattern: Pattern, at: Expr) -> float:
    """The observation is subtracted exactly, before anything is rounded to doubles."""
    if isinstance(at, Matrix) and pattern.family == "normal":
        mean = np.array(list(map(evaluate, map(sub, children(pattern.params["mean"]), at.entries))))
        return float(log_normal(mean, floats(pattern.params["cov"]), np.zeros((1, len(mean))))[0])
    if isinstance(at, Matrix) or pattern.family not in CONTINUOUS:
        return float(log_density(pattern, floats(at).reshape(1, -1))[0])
    try:
        return log_of(reduce(substitute(definition(pattern).everywhere, {"x": at})))
    except Undefined:  # Where the formula is 0/0, the density is its limit.
        return log_of(substitute(definition(pattern).everywhere, {"x": Add((at, parse("1e-40")))}))
