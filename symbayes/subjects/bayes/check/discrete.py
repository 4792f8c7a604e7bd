"""The parameters and linear discriminants of discrete features, against their log probabilities."""

from itertools import product
from math import lgamma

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
    floats,
)
from symbayes.formula.tree import ZERO, Expr, children
from symbayes.subjects.bayes.check.densities import log_density, log_likelihoods, log_weights
from symbayes.subjects.bayes.check.gaussians import Scores
from symbayes.subjects.bayes.check.sides import check_rule
from symbayes.subjects.bayes.model import Model

READ = "observation.by-reading"


def table_of(model: Model) -> Floats:
    """Return the probabilities, with a row for each class and a column for each outcome."""
    outcomes = dict.fromkeys(outcome for pattern in model.classes for outcome in pattern.params)
    return np.array([[floats(pattern.params.get(outcome, ZERO)) for outcome in outcomes] for pattern in model.classes])


def _observed(model: Model, claims: Claims) -> Checks:
    if isinstance(model.at, Expr):
        yield "observation", as_given(claims["observation"], model.at)
    for i, found in enumerate(log_likelihoods(model) if model.is_observed else (), 1):
        yield f"likelihood_{i}", agrees_in_logs("discrete.by-definition", claims[f"likelihood_{i}"], found)


def check_table(model: Model, claims: Claims) -> Checks:
    table = table_of(model)
    yield "outcome_count", agrees(READ, claims["outcome_count"], table.shape[1])
    for (i, k), mass in np.ndenumerate(table):
        yield f"mass_{i + 1}_{k + 1}", agrees(READ, claims[f"mass_{i + 1}_{k + 1}"], mass)
    yield from _observed(model, claims)


def check_counts(model: Model, claims: Claims) -> Checks:
    yield "least_count", agrees(READ, claims["least_count"], 0)
    for i, pattern in enumerate(model.classes, 1):
        yield f"rate_{i}", as_given(claims[f"rate_{i}"], pattern.params["rate"])
    yield from _observed(model, claims)


def check_binary(model: Model, claims: Claims) -> Checks:
    for i, pattern in enumerate(model.classes, 1):
        chances = floats(pattern.params["p"])
        yield f"p_{i}", close(READ, floats(claims[f"p_{i}"]).ravel(), chances)
        yield from ((f"p_{i}_{k}", agrees(READ, claims[f"p_{i}_{k}"], p)) for k, p in enumerate(chances, 1))
    yield from _observed(model, claims)


def _probes(model: Model) -> Floats:
    """Return outcomes that tell linear functions apart, and last the observation."""
    size = model.dimension
    if model.families == {"poisson"}:
        rates = np.array([floats(pattern.params["rate"]) for pattern in model.classes])
        points = np.concatenate([np.arange(8), np.ceil(rates), 2 * np.ceil(rates)])[:, None]
    elif size <= 6:
        points = np.array(list(product((0, 1), repeat=size)))
    else:
        points = np.vstack([np.zeros(size), np.eye(size), np.random.default_rng(0).integers(0, 2, (64, size))])
    return np.vstack([points, floats(model.at) if isinstance(model.at, Expr) else points[0]])


def check_linear(model: Model, claims: Claims) -> Checks:
    if "g_1" not in claims:
        return
    points, weights = _probes(model), log_weights(model, claims)[:, None]
    # The ln x! of a count is common to all classes, and is dropped from g_i.
    common = np.array([lgamma(x + 1) for x in points[:, 0]])
    values = np.array([log_density(pattern, points) for pattern in model.classes]) + weights + common
    sizes = abs(values) + abs(weights) + common + 1
    for i, (found, size) in enumerate(zip(values, sizes, strict=True), 1):
        parts = points @ floats(claims[f"w_{i}"]).ravel() + floats(claims[f"w_{i}_0"])
        claimed = {f"w_{i}": parts, f"w_{i}_0": parts, f"g_{i}": at(claims[f"g_{i}"], model, points)}
        claimed["discriminants"] = at(children(claims["discriminants"])[i - 1], model, points)
        yield from ((name, close("discrete.by-probing", g / size, found / size, 1)) for name, g in claimed.items())
        if f"value_{i}" in claims:
            yield f"value_{i}", agrees("discrete.by-definition", claims[f"value_{i}"], found[-1], size[-1])
    if "w_1_2" in claims:
        lead = points @ floats(claims["w_1_2"]).ravel() + floats(claims["w_1_2_0"])
        check = close("discrete.by-probing", lead, values[0] - values[1], sizes.max())
        yield from (("w_1_2", check), ("w_1_2_0", check))
    yield from check_rule(model, claims, Scores(points, values, sizes, TOLERANCE))
