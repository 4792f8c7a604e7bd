"""Rules on discrete features, against sums over every outcome. Where doubles cannot tell a tie, either side stands."""

from math import lgamma, sqrt

import numpy as np
from numpy.typing import NDArray

from symbayes.derivation.checking import Checks, Claims, Floats, agrees, at, close, confirmed, floats, picks_largest
from symbayes.formula.numeric import evaluate
from symbayes.subjects.bayes.check.densities import log_weights, priors
from symbayes.subjects.bayes.check.discrete import table_of
from symbayes.subjects.bayes.check.naive import tables_of
from symbayes.subjects.bayes.check.totals import SMALLEST, Mask, best_actions, check_sampled, check_totals, losses
from symbayes.subjects.bayes.model import Model

METHOD = "discrete.by-summing"
DOUBT = 1e-9
MAX_OUTCOMES = 2**22  # times the classes


def _sums(model: Model, claims: Claims, logs: Floats) -> Checks:
    rule, masses = losses(model, claims), np.exp(logs)
    best = best_actions(rule, logs, DOUBT)

    def bounds(j: int, mask: Mask) -> tuple[float, float]:
        surely, maybe = (masses[j] @ side for side in (~best[~mask].any(axis=0), best[mask].any(axis=0)))
        if "tie_share" not in claims:
            return surely, maybe
        share = evaluate(claims["tie_share"])
        found = surely + (share if mask[0] else 1 - share) * (masses[j] @ best.all(axis=0))
        return found, found

    if "error_1" in claims:
        yield from check_totals(model, claims, bounds, METHOD)
    if (model.least_error or model.least_risk) and (name := "risk" if model.loss else "error") in claims:
        rule = floats(model.loss) * priors(model) if model.loss else rule
        risks = rule @ masses
        scale = abs(np.take_along_axis(abs(rule) @ masses, risks.argmin(axis=0)[None], 0)).sum() + SMALLEST
        yield name, agrees(METHOD, claims[name], risks.min(axis=0).sum(), scale)


def _placed(inside: NDArray[np.bool_], best: Mask, tossed: bool) -> Checks:
    """Check that each outcome is in the region of one of its best actions, or of none if a coin decides."""
    once = ((inside.sum(axis=0) == 1) | (tossed & best.all(axis=0))).all()
    for a, (held, allowed) in enumerate(zip(inside, best, strict=True), 1):
        yield f"region_{a}", confirmed("observation.by-comparing", bool(once and (held <= allowed).all()))


def check_table_errors(model: Model, claims: Claims) -> Checks:
    table, rule = table_of(model), losses(model, claims)
    with np.errstate(divide="ignore"):
        logs = np.log(table)
    yield from _sums(model, claims, logs)
    if "region_1" not in claims:
        return
    for k, risks in enumerate((rule @ table).T, 1):
        yield f"decision_at_{k}", picks_largest("observation.by-comparing", claims[f"decision_at_{k}"], -risks)
    regions = [floats(claims[f"region_{a}"]) for a in range(1, len(rule) + 1)]
    outcomes = list(dict.fromkeys(outcome for pattern in model.classes for outcome in pattern.params))
    own = all(text.isascii() and text.removeprefix("-").isdigit() and len(text.lstrip("-")) < 10 for text in outcomes)
    places = list(map(int, outcomes)) if own and all(str(int(text)) == text for text in outcomes) else None
    inside = np.array([np.isin(places or range(1, len(outcomes) + 1), region) for region in regions])
    yield from _placed(inside, best_actions(rule, logs, DOUBT), "tie_share" in claims)


def check_naive_errors(model: Model, claims: Claims) -> Checks:
    if "error" in claims or "risk" in claims:
        with np.errstate(divide="ignore"):
            tables = list(map(np.log, tables_of(model)))
        cells = np.indices([table.shape[1] for table in tables]).reshape(len(tables), -1)
        yield from _sums(model, claims, np.sum([t[:, own] for t, own in zip(tables, cells, strict=True)], axis=0))


def check_count_errors(model: Model, claims: Claims) -> Checks:
    rates = np.array([evaluate(pattern.params["rate"]) for pattern in model.classes])
    counts = np.arange(int(rates.max() + 40 * sqrt(rates.max()) + 800))
    kernel = np.outer(np.log(rates), counts) - rates[:, None]
    if "thresholds" in claims:
        yield from _thresholds(claims, rates, log_weights(model, claims))
    logs = kernel - [lgamma(count + 1) for count in counts.tolist()]
    if "least_above" in claims:
        least, threshold = evaluate(claims["least_above"]), evaluate(claims["threshold_1"])
        yield "least_above", confirmed(METHOD, 0 < least - threshold <= 1)
        for i, above in enumerate(np.exp(logs) @ (counts >= least), 1):
            yield f"above_{i}", agrees(METHOD, claims[f"above_{i}"], above, SMALLEST)
    if "error_1" in claims:
        rule = losses(model, claims)
        inside = [at(claims[f"region_{a}"], model, counts[:, None].astype(float)) for a in range(1, len(rule) + 1)]
        yield from _placed(np.array(inside, bool), best_actions(rule, kernel, DOUBT), "tie_share" in claims)
        yield from _sums(model, claims, logs)


def _thresholds(claims: Claims, rates: Floats, weights: Floats) -> Checks:
    """Between two counts with different winners, the winners' log probabilities cross on a straight line."""
    claimed = floats(claims["thresholds"])
    near = np.floor(claimed[:, None]) + np.arange(-1, 3)
    counts = np.unique([0, 1, *near.ravel().clip(0), *(2.0 ** np.arange(52))])
    logs = np.outer(np.log(rates / rates.max()), counts) + (weights - rates)[:, None]
    winners = logs.argmax(axis=0)
    changes = [winners[k : k + 2] for k in np.flatnonzero(np.diff(winners))]
    changes = [np.arange(2)] if len(rates) == 2 and len(claimed) else changes  # In symbols it may be below zero.
    found = np.array(
        [(weights[i] - weights[j] + rates[j] - rates[i]) / np.log(rates[j] / rates[i]) for i, j in changes]
    )
    tolerance = 1e-9 + 1e-14 / np.diff(np.unique(np.log(rates))).min(initial=1)
    check = close("discrete.by-probing", claimed[abs(claimed) > 1e-9], found[abs(found) > 1e-9], 1, tolerance)
    yield "thresholds", check
    for k, value in enumerate(claimed, 1):
        yield f"threshold_{k}", check if evaluate(claims[f"threshold_{k}"]) == value else confirmed(METHOD, False)


def _convolved(p: Floats, limit: int) -> Floats | None:
    """Return the log probabilities of all outcomes, a feature at a time; outcomes with the same ratios are joined."""
    logs = np.zeros((len(p), 1))
    for column, size in zip(*np.unique(p.T, axis=0, return_counts=True), strict=True):
        if logs.size * (size + 1) > limit:
            return None
        masses = np.ones((len(p), 1))
        for _ in range(size):
            zero, one = masses * (1 - column[:, None]), masses * column[:, None]
            masses = np.pad(zero, ((0, 0), (0, 1))) + np.pad(one, ((0, 0), (1, 0)))
        with np.errstate(divide="ignore"):
            logs = (np.log(masses)[:, :, None] + logs[:, None]).reshape(len(p), -1)
    return logs


def check_binary_errors(model: Model, claims: Claims) -> Checks:
    p = np.array([floats(pattern.params["p"]) for pattern in model.classes])
    if "error_margin" in claims:
        with np.errstate(divide="ignore"):
            ones, zeros = np.log([p, 1 - p]).clip(-1e4)

        def log_likelihoods(j: int, rng: np.random.Generator, count: int) -> Floats:
            points = rng.random((model.dimension, count)) < p[j][:, None]
            return np.asarray(ones @ points + zeros @ ~points)

        overlaps = (np.sqrt(p[:, None] * p) + np.sqrt((1 - p[:, None]) * (1 - p))).prod(axis=2) * (1 - np.eye(len(p)))
        stakes = np.sqrt(np.ptp(losses(model, claims), axis=0))
        yield from check_sampled(model, claims, log_likelihoods, lambda j: (0, overlaps[j] @ stakes / stakes[j]))
    elif "error" not in claims and "risk" not in claims:
        return
    elif (logs := _convolved(p, MAX_OUTCOMES)) is not None:
        yield from _sums(model, claims, logs)
    else:
        yield from _in_two_parts(model, claims, p)


def _in_two_parts(model: Model, claims: Claims, p: Floats) -> Checks:
    """Check two classes with too many outcomes to list, by holding half the features against the sorted rest."""
    columns, sizes = np.unique(p.T, axis=0, return_counts=True)
    parts: list[list[Floats]] = [[], []]
    room = [0.0, 0.0]
    for k in sizes.argsort()[::-1]:
        side = int(room[1] < room[0])
        parts[side] += [columns[k]] * sizes[k]
        room[side] += np.log(sizes[k] + 1)
    outer, inner = (_convolved(np.array(part).T, 4 * MAX_OUTCOMES) for part in parts)
    assert outer is not None and inner is not None
    stakes = np.log(np.ptp(losses(model, claims), axis=0))

    def bounds(j: int, _: Mask) -> tuple[float, float]:
        own, rest = (logs[:, np.isfinite(logs[j])] for logs in (outer, inner))
        leads = rest[j] - rest[1 - j]
        order = leads.argsort()
        below = np.concatenate([[0], np.exp(rest[j, order]).cumsum()])
        needed = stakes[1 - j] - stakes[j] - (own[j] - own[1 - j])
        places = (np.searchsorted(leads[order], needed + doubt) for doubt in (-DOUBT / 30, DOUBT / 30))
        low, high = (np.exp(own[j]) @ below[place] for place in places)
        return low, high

    yield from check_totals(model, claims, bounds, METHOD)
