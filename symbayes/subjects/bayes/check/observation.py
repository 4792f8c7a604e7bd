"""Priors, and the decision at one observation, worked in logarithms."""

from itertools import combinations, product
from math import expm1, inf

import numpy as np

from symbayes.derivation.checking import (
    TOLERANCE,
    Checks,
    Claims,
    Floats,
    agrees,
    agrees_in_logs,
    as_given,
    confirmed,
    floats,
    picks_largest,
)
from symbayes.formula.arithmetic import mul
from symbayes.formula.choices import holds
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import EMPTY, ratio
from symbayes.models.model import ClassModel, with_numbers
from symbayes.subjects.bayes.check.densities import log_likelihoods, priors
from symbayes.subjects.bayes.check.gaussians import normals
from symbayes.subjects.bayes.model import Model


def check_priors(model: ClassModel, claims: Claims) -> Checks:
    for i, pattern in enumerate(model.classes, 1):
        yield f"prior_{i}", as_given(claims[f"prior_{i}"], pattern.prior)
    if "prior_decision" in claims:
        yield "prior_decision", picks_largest("observation.by-comparing", claims["prior_decision"], priors(model))
    if isinstance(model, Model) and model.loss:
        yield "loss", as_given(claims["loss"], model.loss)


def _doubt(model: Model, size: float) -> float:
    """Return how far doubles may miss a log density of this size, given how the model is conditioned."""
    if not model.families <= {"normal", "samples"}:
        return 0
    tolerance = max(normal.tolerance for normal in normals(model))
    condition = max(float(abs(normal.precision * normal.cov).sum()) for normal in normals(model))
    return (tolerance if tolerance > TOLERANCE else 1e-15 * condition) * max(1, size)


def check_posteriors(model: Model, claims: Claims) -> Checks:
    likelihoods, log_priors = log_likelihoods(model), np.log(priors(model))
    joint = likelihoods + log_priors
    evidence = np.logaddexp.reduce(joint)
    posteriors = joint - evidence
    size = abs(joint[np.isfinite(joint)]).max()
    size = max(size, 1e4 * _doubt(model, size) / TOLERANCE)
    logs = {"evidence": evidence, "conditional_error": np.logaddexp.reduce(np.sort(posteriors)[:-1])}
    if "likelihood_ratio" in claims:
        logs |= {"likelihood_ratio": likelihoods[0] - likelihoods[1], "prior_ratio": log_priors[1] - log_priors[0]}
    for i in model.numbers:
        logs |= {f"likelihood_{i}": likelihoods[i - 1], f"joint_{i}": joint[i - 1], f"posterior_{i}": posteriors[i - 1]}
    for name in logs.keys() & claims.keys():
        yield name, agrees_in_logs("observation.by-logs", claims[name], logs[name], size)
    if "minus_log_ratio" in claims:
        found = -logs["likelihood_ratio"]
        yield "minus_log_ratio", agrees("observation.by-logs", claims["minus_log_ratio"], found, max(1, size / 1e4))
    scores, scale = joint, max(1, size / 1e4)
    if model.loss and model.least_risk:
        # A doubt about a logarithm is one about a factor, which may be a large one.
        loss, tolerance = floats(model.loss), expm1(doubt) if (doubt := TOLERANCE * scale) < 700 else inf
        scores, sizes = -loss @ np.exp(posteriors), abs(loss) @ np.exp(posteriors)
        for i, (risk, terms) in enumerate(zip(-scores, sizes, strict=True), 1):
            yield f"risk_{i}", agrees("observation.by-expectation", claims[f"risk_{i}"], risk, terms, tolerance)
        scale = max(sizes.min(), 1e-290) * min(tolerance, 1e290) / TOLERANCE
    if model.least_error or model.least_risk:
        yield "decision", picks_largest("observation.by-comparing", claims["decision"], scores, scale)


def _scores(model: Model) -> Floats:
    """Return how good each action is, before the division by the evidence."""
    joints = np.exp(log_likelihoods(model)) * priors(model)
    return np.asarray(-floats(model.loss) @ joints if model.loss else joints)


def check_conditions(general: Model, model: Model, claims: Claims) -> Checks:
    """Check that a condition holds just where its action is best, and that two actions tie at a critical value."""
    if "condition_1" not in claims:
        return
    scores, values = _scores(model), {name: claims[name] for name in general.symbols}
    for a in model.actions:
        claim, lead = claims[f"condition_{a}"], scores[a - 1] - np.delete(scores, a - 1).max()
        right = abs(lead) <= TOLERANCE * abs(scores).max() or (claim != EMPTY and holds(claim)) == (lead > 0)
        yield f"condition_{a}", confirmed("observation.by-comparing", bool(right))
    for symbol, (a, b) in product(values, combinations(model.actions, 2)):
        if (name := f"critical_{symbol}" + (f"_{a}_{b}" if len(scores) > 2 else "")) in claims:
            # The critical value may be no probability, so the tie is found on the line through two values that are.
            start = evaluate(values[symbol])
            nearby = with_numbers(general, values | {symbol: mul((ratio(999, 1000), values[symbol]))})
            here, there = (each[a - 1] - each[b - 1] for each in (scores, _scores(nearby)))
            found = start * (1 - here / (here - there) / 1000)
            yield name, agrees("observation.by-comparing", claims[name], found, abs(start), 1e-7)
