"""A criterion's threshold, by the condition that defines it.

The two errors are checked against the densities for the θ that is claimed. So θ is right if those errors meet the
criterion: one of them is α (the Neyman–Pearson lemma), or they give both classes the same risk (a saddle point).
"""

from math import inf

import numpy as np

from symbayes.derivation.checking import Checks, Claims, Floats, agrees, close, confirmed, floats, log_of, picks_largest
from symbayes.derivation.steps import Check
from symbayes.subjects.bayes.check.densities import log_likelihoods, log_weights, priors
from symbayes.subjects.bayes.model import Model


def _errors(claims: Claims) -> Floats:
    return np.array([floats(claims["error_1"]), floats(claims["error_2"])])


def _class_risks(loss: Floats, claims: Claims) -> Floats:
    first, second = _errors(claims)
    return np.asarray((loss * np.array([[1 - first, second], [first, 1 - second]])).sum(axis=0))


def _tolerance(claims: Claims) -> float:
    """Errors that were sampled meet the criterion only within their margins."""
    margins = [floats(claims[name]) for name in ("error_1_margin", "error_2_margin") if name in claims]
    return 1e-8 + (5 * float(sum(margins) / max(_errors(claims).min(), 1e-300)) if margins else 0)


def _indifferent(loss: Floats, weights: Floats, claims: Claims) -> Check:
    """Where l(x) = θ, both actions have the same risk under these priors."""
    logs = np.log(weights) + np.array([log_of(claims["ratio_threshold"]), 0])
    first, second = (loss[1] - loss[0]) * np.exp(logs - logs.max())
    return close("criteria.by-indifference", first, -second)


def meets_criterion(model: Model, claims: Claims) -> Check:
    """Check that the two errors are those of a Neyman–Pearson or minimax rule."""
    if model.alpha:
        held, free = _errors(claims)[[model.constrain - 1, 2 - model.constrain]]
        check = close("criteria.by-constraint", held, floats(model.alpha), 0, _tolerance(claims))
        return check if check.passed or free else confirmed("criteria.by-constraint", bool(held < floats(model.alpha)))
    loss = floats(claims["loss"])
    first, second = _class_risks(loss, claims)
    return close("criteria.by-equal-risks", first, second, abs(np.diag(loss)).max(), _tolerance(claims))


def check_threshold(model: Model, claims: Claims) -> Checks:
    if model.alpha:
        yield "error_limit", agrees("observation.by-reading", claims["error_limit"], floats(model.alpha))
        check = meets_criterion(model, claims)
    elif model.prior_free:
        loss, check = floats(claims["loss"]), meets_criterion(model, claims)
        worst = np.array([floats(claims[f"worst_prior_{i}"]) for i in (1, 2)])
        yield "worst_prior_1", _indifferent(loss, worst, claims)
        yield "worst_prior_2", close("criteria.by-indifference", worst.sum(), 1)
    else:
        check = _indifferent(floats(claims["loss"]), priors(model), claims)
    yield from ((name, check) for name in ("ratio_threshold", "tie_share") if name in claims)
    if "decision" in claims and not model.least_risk:
        logs = log_likelihoods(model)
        scores = np.where(logs == -inf, -1e300, logs + log_weights(model, claims).clip(-1e200, 1e200))
        yield "decision", picks_largest("observation.by-comparing", claims["decision"], scores, 1)


def check_risks(model: Model, claims: Claims) -> Checks:
    if "risk" not in claims:
        return
    loss = floats(claims["loss"])
    risks, size = _class_risks(loss, claims), abs(np.diag(loss)).max()
    weights = priors(model) if model.least_risk else np.array([1, 0])
    yield "risk", agrees("criteria.by-table", claims["risk"], risks @ weights, size)
    for i, risk in enumerate(risks, 1) if model.equal_risks else ():
        yield f"class_risk_{i}", agrees("criteria.by-table", claims[f"class_risk_{i}"], risk, size)
