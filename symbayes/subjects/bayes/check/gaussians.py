"""The algebra of normal classes, against Cholesky factors and the log densities at seeded points."""

from collections.abc import Callable
from itertools import combinations
from math import log, pi
from typing import NamedTuple, TypeVar

import numpy as np

from symbayes.derivation.checking import (
    TOLERANCE,
    Checks,
    Claims,
    Floats,
    agrees,
    agrees_in_logs,
    as_given,
    at,
    close,
    confirmed,
    floats,
    log_of,
    seeded_noise,
)
from symbayes.derivation.steps import Check
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import Expr, children, decimal, substitute
from symbayes.subjects.bayes.check.densities import log_by_root, log_weights, moments
from symbayes.subjects.bayes.model import Model, marginal

Found = TypeVar("Found")


class Normal(NamedTuple):
    """One class; or all of them, with a first axis that runs over the classes."""

    mean: Floats
    cov: Floats
    precision: Floats
    root: Floats  # the Cholesky factor
    tolerance: float  # grows with the correlations' condition number, as the rounding of doubles does

    def log_density(self, points: Floats) -> Floats:
        return log_by_root(self.mean, self.root, points)

    def size(self, points: Floats) -> Floats:
        """Return how large the terms of the log density may be before they cancel."""
        reach = abs(points) + abs(self.mean)[..., None, :]
        logs = abs(np.log(self.cov.diagonal(0, -2, -1))).sum(axis=-1, keepdims=True)
        return np.asarray(((reach @ abs(self.precision)) * reach).sum(axis=-1) + (logs + 1))


class Scores(NamedTuple):
    """ln(weight × density), a row for each class and a column for each point, with the size of the terms in it."""

    points: Floats
    values: Floats
    sizes: Floats
    tolerance: float


def _kept_for_last_model(work: Callable[[Model], Found]) -> Callable[[Model], Found]:
    """Cache the last result by the model's identity: hashing fifty covariances would cost as much as reading them."""
    last: tuple[Model, Found] | None = None

    def kept(model: Model) -> Found:
        nonlocal last
        entry = last  # Another thread may replace it.
        if entry is None or entry[0] is not model:
            last = entry = model, work(model)
        return entry[1]

    return kept


def _units(cov: Floats) -> Floats:
    """Return what a covariance is divided by to give the correlations."""
    spread = np.sqrt(cov.diagonal(0, -2, -1))
    return np.asarray(spread[..., None] * spread[..., None, :])


@_kept_for_last_model
def _read(model: Model) -> tuple[Normal, list[Normal]]:
    """Return all the classes as one stack, and one by one."""
    means, covs = map(np.array, zip(*map(moments, model.classes), strict=True))
    scales = _units(covs)
    inverses = np.linalg.inv(covs / scales)
    tolerances = []
    for i, condition in enumerate(abs(inverses).sum(axis=1).max(axis=1).tolist()):
        # Samples far from the origin lose digits when their mean is taken away.
        offset = (abs(means[i]) / np.sqrt(covs[i].diagonal())).max() if model.classes[i].family == "samples" else 0
        tolerances.append(max(TOLERANCE, 1e-14 * condition * float(means.shape[1] + offset)))
    arrays = means, covs, inverses / scales, np.asarray(np.linalg.cholesky(covs), float)
    return Normal(*arrays, max(tolerances)), list(map(Normal, *arrays, tolerances))


def normals(model: Model) -> list[Normal]:
    return _read(model)[1]


@_kept_for_last_model
def _unweighted_scores(model: Model) -> Scores:
    """Return the log densities at points that tell quadratics apart: the origin, far off, in each class, and ``at``."""
    stack, noise = _read(model)[0], seeded_noise(0, 12, model.dimension)
    reach = (abs(stack.mean) + np.sqrt(stack.cov.diagonal(0, 1, 2))).max(axis=0)
    parts = [0 * noise[:1], noise[:3] * reach, *(stack.mean[:, None] + 1.5 * noise[3:] @ stack.root.mT)]
    points = np.concatenate([*parts, floats(model.at).reshape(1, -1)] if isinstance(model.at, Expr) else parts)
    return Scores(points, stack.log_density(points), stack.size(points), stack.tolerance)


def normal_scores(model: Model, claims: Claims) -> Scores:
    points, values, sizes, tolerance = _unweighted_scores(model)
    weights = log_weights(model, claims)[:, None]
    return Scores(points, values + weights, sizes + abs(weights), tolerance)


def check_parameters(model: Model, claims: Claims) -> Checks:
    for i, (pattern, (_, cov, _, root, tolerance)) in enumerate(zip(model.classes, normals(model), strict=True), 1):
        suffix = "" if "cov" in claims else f"_{i}"
        if pattern.family == "normal":
            yield f"mean_{i}", as_given(claims[f"mean_{i}"], pattern.params["mean"])
        if claims[name := f"cov{suffix}"] == pattern.params.get("cov"):
            yield name, confirmed("observation.by-reading", True)
        else:
            yield name, same_covariance(claims[name], cov, tolerance)
        if i == 1 or suffix:
            yield from check_inverse(claims, "{}" + suffix, cov, root, tolerance)
        if "variance" in claims:
            yield "variance", agrees("observation.by-reading", claims["variance"], cov[-1, -1], tolerance=tolerance)


def same_covariance(claim: Expr, cov: Floats, tolerance: float) -> Check:
    scale = _units(cov)
    return close("observation.by-reading", floats(claim).reshape(cov.shape) / scale, cov / scale, 1, tolerance)


def check_inverse(claims: Claims, template: str, cov: Floats, root: Floats, tolerance: float) -> Checks:
    """Check an inverse and a determinant. ``template`` makes their steps' names from those two words."""
    inverse, determinant = map(template.format, ("inverse", "determinant"))
    scale = _units(cov)
    product = (floats(claims[inverse]).reshape(cov.shape) * scale) @ (cov / scale)
    yield inverse, close("gaussians.by-multiplying", product, np.eye(len(cov)), 1, tolerance)
    logs, size = 2 * sum(map(log, root.diagonal().tolist())), 1e4 * tolerance / TOLERANCE
    yield determinant, agrees_in_logs("gaussians.by-cholesky", claims[determinant], logs, size)


def _distances(claims: Claims, suffix: str, normal: Normal, point: Floats) -> Checks:
    found = float(np.linalg.norm(np.linalg.solve(normal.root, point - normal.mean)))
    # The difference of two doubles is known only as well as they are.
    noise = 1e-5 * float(np.sqrt(normal.size(point[None])[0]))
    for name, power in ((f"mahalanobis_{suffix}", 1), (f"squared_distance_{suffix}", 2)):
        if name in claims:
            scale = noise * max(found, noise) ** (power - 1)
            yield name, agrees("gaussians.by-whitening", claims[name], found**power, scale, normal.tolerance)


def check_likelihoods(model: Model, claims: Claims) -> Checks:
    assert isinstance(model.at, Expr)
    point = np.atleast_1d(floats(model.at))
    yield "observation", as_given(claims["observation"], model.at)
    for i, normal in enumerate(normals(model), 1):
        yield from _distances(claims, str(i), normal, point)
        if (name := f"euclidean_{i}") in claims:
            length, reach = np.linalg.norm(point - normal.mean), np.linalg.norm(point) + np.linalg.norm(normal.mean)
            yield name, agrees("gaussians.by-subtracting", claims[name], length, float(reach) / 1e5)
        found = normal.log_density(point[None])[0]
        scale = max(1e4 * max(1, abs(found)) * normal.tolerance / TOLERANCE, normal.size(point[None])[0] / 100)
        yield f"likelihood_{i}", agrees_in_logs("gaussians.by-density", claims[f"likelihood_{i}"], found, scale)


def check_marginals(model: Model, claims: Claims) -> Checks:
    """Check the steps of the observed features as those of a model that has no others."""
    kept = ("variance", "squared_distance", "mahalanobis", "euclidean", "likelihood")
    steps = {name.removeprefix("marginal_"): name for name in claims if name.startswith(("marginal_", *kept))}
    steps["observation"] = "observed"
    reduced, seen = marginal(model), {stem: claims[name] for stem, name in steps.items()}
    for i, normal in enumerate(normals(reduced), 1):
        scale = float((abs(normal.mean) + np.sqrt(normal.cov.diagonal())).max())
        claimed = floats(seen[f"mean_{i}"]).ravel()
        yield f"marginal_mean_{i}", close("observation.by-reading", claimed, normal.mean, scale)
    for checker in (check_parameters, check_likelihoods):
        yield from ((steps[stem], check) for stem, check in checker(reduced, seen))


def check_density(model: Model, claims: Claims) -> Checks:
    (normal,) = normals(model)
    noise = seeded_noise(0, 12, model.dimension)
    points, tolerance = normal.mean + noise @ normal.root.T, normal.tolerance
    size = float(normal.size(points).max())
    claimed = at(claims["quadratic_form"], model, points)
    yield "quadratic_form", close("gaussians.by-whitening", claimed, (noise**2).sum(axis=1), size / 1e4, tolerance)
    logs = np.array([log_of(substitute(claims["density_1"], _exactly(model, point))) for point in points[:3]])
    yield "density_1", close("gaussians.by-density", logs, normal.log_density(points[:3]), 1 + size / 1e4, tolerance)


def check_axes(model: Model, claims: Claims) -> Checks:
    if "whitening" not in claims:
        return
    (normal,) = normals(model)
    sizes = np.linalg.svd(normal.root, compute_uv=False) ** 2
    for k, size in enumerate(sizes, 1):
        yield f"eigenvalue_{k}", agrees("gaussians.by-cholesky", claims[f"eigenvalue_{k}"], size, sizes[0] / 1e5)
        axis = floats(claims[f"axis_{k}"])
        yield f"axis_{k}", close("gaussians.by-multiplying", normal.cov @ axis, size * axis, sizes[0] * abs(axis).max())
    whitening, tolerance = floats(claims["whitening"]), normal.tolerance + 1e-14 * sizes[0] / sizes[-1]
    white = whitening.T @ normal.cov @ whitening
    yield "whitening", close("gaussians.by-multiplying", white, np.eye(len(sizes)), 1, tolerance)


def _exactly(model: Model, point: Floats) -> dict[str, Expr]:
    return dict(zip(model.features, map(decimal, point), strict=True))


def check_separations(model: Model, claims: Claims) -> Checks:
    classes = normals(model) if "cov" in claims else []
    for (i, first), (j, second) in combinations(enumerate(classes, 1), 2):
        if f"mahalanobis_{i}_{j}" in claims:
            yield from _distances(claims, f"{i}_{j}", first, second.mean)


def check_discriminants(model: Model, claims: Claims) -> Checks:
    classes, (points, values, sizes, _) = normals(model), normal_scores(model, claims)
    # What every class has in common is dropped from g_i.
    common: Floats | float = -model.dimension * log(2 * pi) / 2
    if "cov" in claims:
        common = log_by_root(0 * classes[0].mean, classes[0].root, points)
    rows = zip(classes, (values - common) / sizes, sizes, children(claims["discriminants"]), strict=True)
    for i, (normal, found, size, member) in enumerate(rows, 1):
        parts = points @ floats(claims[f"w_{i}"]).ravel() + evaluate(claims[f"w_{i}_0"])
        if f"W_{i}" in claims:
            parts += ((points @ floats(claims[f"W_{i}"])) * points).sum(axis=1)
        check = close("gaussians.by-probing", parts / size, found, 1, normal.tolerance)
        yield from ((name, check) for name in (f"W_{i}", f"w_{i}", f"w_{i}_0") if name in claims)
        check = close("gaussians.by-probing", at(claims[f"g_{i}"], model, points) / size, found, 1, normal.tolerance)
        yield f"g_{i}", check
        yield "discriminants", check if member == claims[f"g_{i}"] else confirmed("gaussians.by-probing", False)
        if f"value_{i}" in claims:
            value = evaluate(claims[f"value_{i}"]) / size[-1]
            yield f"value_{i}", close("gaussians.by-density", value, found[-1], 1, normal.tolerance)


def check_log_ratio(model: Model, claims: Claims) -> Checks:
    if "minus_log" not in claims:
        return
    points, values, sizes, tolerance = _unweighted_scores(model)
    claimed, size = at(claims["minus_log"], model, points), sizes.sum(axis=0)
    yield "minus_log", close("gaussians.by-probing", claimed / size, (values[1] - values[0]) / size, 1, tolerance)


def check_expansion(model: Model, claims: Claims) -> Checks:
    """Check the first class's density, its logarithm, and the part of that which is dropped."""
    points, values, sizes, tolerance = normal_scores(model, claims)
    log_prior, near = log_weights(model, claims)[0], values[0] > -600
    with np.errstate(divide="ignore"):
        claimed = {"density_1": np.log(at(claims["density_1"], model, points)) + log_prior}
    claimed["log_joint_1"] = at(claims["log_joint_1"], model, points)
    claimed["common_term"] = at(claims["common_term"], model, points) + at(claims["g_1"], model, points)
    for name, found in claimed.items():
        yield name, close("gaussians.by-probing", (found / sizes[0])[near], (values / sizes)[0, near], 1, tolerance)


def check_normal_forms(model: Model, claims: Claims) -> Checks:
    """Check that x0 is the point between the means where the weighted densities are equal, and w is their gradient."""
    classes, weights = normals(model), log_weights(model, claims)
    for (i, first), (j, second) in combinations(enumerate(classes, 1), 2):
        if f"x0_{i}_{j}" not in claims:
            continue
        gap, spread = first.mean - second.mean, np.sqrt(first.cov.diagonal())
        ends = np.array([second.mean, first.mean])
        low, high = first.log_density(ends) - second.log_density(ends)
        share = (weights[j - 1] - weights[i - 1] - low) / (high - low) if high > low else np.nan
        tolerance = first.tolerance + 1e-14 * first.size(ends).max() / max(high - low, 1e-300)
        if tolerance > 1e-3:  # The means are too close for a difference of log densities.
            reach = gap @ first.precision @ gap
            share = 0.5 + (weights[j - 1] - weights[i - 1]) / reach
            tolerance = first.tolerance + 1e-14 * np.sqrt(first.size(ends).max() / reach)
        point = second.mean + share * gap
        scale = (abs(point) + abs(ends).max(axis=0)) / spread
        claimed = floats(claims[f"x0_{i}_{j}"]) / spread
        yield f"x0_{i}_{j}", close("gaussians.by-equal-posteriors", claimed, point / spread, scale.max(), tolerance)
        back = floats(claims[f"w_{i}_{j}"]) if "variance" in claims else first.cov @ floats(claims[f"w_{i}_{j}"])
        scale = abs(ends / spread).max()
        yield f"w_{i}_{j}", close("gaussians.by-multiplying", back / spread, gap / spread, scale, first.tolerance)
