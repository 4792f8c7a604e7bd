"""EM in logarithms, in doubles. Each round starts from what was claimed for the one before."""

from typing import Any

import numpy as np
from scipy.special import gammaln, logsumexp, softmax, xlogy

from symbayes.derivation.checking import TOLERANCE, Checks, Claims, Floats, as_given, close, floats, rows_of
from symbayes.formula.arithmetic import sub
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import ONE
from symbayes.subjects.common.samples import check_samples
from symbayes.subjects.em.model import Mixture

METHOD = "em.by-logarithms"
SMALLEST = 1e-290
Parameters = list[dict[str, Floats]]


def log_joints(model: Mixture, parameters: Parameters, rows: Floats) -> Floats:
    """Return ln(weight × density), with a row for each of ``rows`` and a column for each component."""
    columns = []
    for own in parameters:
        if model.tosses:
            tails = model.tosses - rows
            ways = gammaln(model.tosses + 1) - gammaln(rows + 1) - gammaln(tails + 1)
            logs = (ways + xlogy(rows, own["p"]) + xlogy(tails, own["q"])).sum(axis=1)
        else:
            root = np.linalg.cholesky(np.atleast_2d(own["variance"]))
            squares = (np.linalg.solve(root, (rows - own["mean"]).T) ** 2).sum(axis=0)
            logs = -(squares + model.size * np.log(2 * np.pi)) / 2 - np.log(root.diagonal()).sum()
        columns.append(np.log(own["weight"]) + logs)
    return np.column_stack(columns)


def parameters_in(model: Mixture, claims: Claims, count: int) -> Parameters:
    """Return the parameters after so many rounds."""

    def step(name: str, k: int) -> str:
        return f"{name}_{k}_round_{count}" if count and name not in model.fixed else f"start_{name}_{k}"

    found = [{name: floats(claims[step(name, k)]) for name in model.parameters} for k in model.components]
    for k, own in enumerate(found if model.tosses else (), 1):
        # The chance of tails is found exactly, since that of heads may be within a rounding of 1.
        own["q"] = np.array([floats(sub(ONE, p)) for p in as_matrix(claims[step("p", k)]).entries])
    return found


def check(model: Mixture, claims: Claims) -> Checks:
    rows = rows_of(model.samples)
    yield from check_samples(claims, model.samples)
    for k, own in enumerate(model.start, 1):
        yield from ((f"start_{name}_{k}", as_given(claims[f"start_{name}_{k}"], own[name])) for name in own)
    logs = log_joints(model, parameters_in(model, claims, 0), rows) if model.start else None
    if logs is not None:
        yield "start_log_likelihood", close(METHOD, floats(claims["start_log_likelihood"]), logsumexp(logs, 1).sum(), 1)
    for count in range(1, model.iterations + 1):
        shares = softmax(logs, axis=1) if logs is not None else rows_of(model.responsibilities or model.samples)
        found = _shares(shares, logs) | _fitted(model, shares, parameters_in(model, claims, count), rows)
        # An ill-conditioned covariance costs digits in the exponent, and so in the densities.
        tolerance = 100 * TOLERANCE
        logs = log_joints(model, parameters_in(model, claims, count), rows)
        found["log_likelihood"] = logsumexp(logs, axis=1).sum()
        for name, value in found.items():
            scale = {"log": 1, "mean": abs(rows).max(), "variance": np.abs(value).max()}.get(
                name.split("_")[0], SMALLEST
            )
            for step in claims.keys() & {f"{name}_round_{count}", *([name] if count == model.iterations else [])}:
                yield step, close(METHOD, floats(claims[step]).ravel(), np.ravel(value), scale, tolerance)


def _shares(shares: Floats, logs: Floats | None) -> dict[str, Any]:
    found: dict[str, Any] = {"responsibilities": shares}
    found |= {f"responsibilities_{k}": column for k, column in enumerate(shares.T, 1)}
    found |= {f"responsibility_{i + 1}_{k + 1}": share for (i, k), share in np.ndenumerate(shares)}
    if logs is not None:
        found |= {f"joint_{i + 1}_{k + 1}": np.exp(log) for (i, k), log in np.ndenumerate(logs)}
        found |= {f"evidence_{i}": np.exp(log) for i, log in enumerate(logsumexp(logs, axis=1), 1)}
    return found


def _fitted(model: Mixture, shares: Floats, claimed: Parameters, rows: Floats) -> dict[str, Any]:
    found: dict[str, Any] = {}
    scatters = []
    for k, (weights, own) in enumerate(zip(shares.T, claimed, strict=True), 1):
        mean = own["mean"] if "mean" in model.fixed else np.average(rows, axis=0, weights=weights)
        scatters.append(np.einsum("i,ij,il->jl", weights / weights.sum(), rows - mean, rows - mean))
        found |= {f"count_{k}": weights.sum(), f"weight_{k}": weights.mean()}
        found |= {f"p_{k}": mean / model.tosses} if model.tosses else {f"mean_{k}": mean}
    for k, scatter in enumerate(scatters if not model.tosses else (), 1):
        pooled = np.average(scatters, axis=0, weights=shares.sum(axis=0))
        forms = {"separate": scatter, "pooled": pooled, "diagonal": np.diag(scatter.diagonal())}
        found[f"variance_{k}"] = forms[model.covariance]
    return found | {f"{name}_{k}": floats(own[name]) for k, own in enumerate(model.start, 1) for name in model.fixed}
