"""One dimension, from the log densities alone: the best action at many points, and errors by quadrature."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from math import inf

import numpy as np

from symbayes.derivation.checking import (
    TOLERANCE,
    Checks,
    Claims,
    Floats,
    agrees,
    agrees_in_logs,
    as_given,
    close,
    confirmed,
    floats,
    log_of,
)
from symbayes.derivation.steps import Check
from symbayes.formula.arithmetic import sub
from symbayes.formula.numeric import decimals, estimate, evaluate, sample
from symbayes.formula.tree import TIE, Call, Expr, Neg, children, decimal, number, pair, substitute
from symbayes.models.densities import FAMILIES
from symbayes.numerics.densities import profile
from symbayes.subjects.bayes.check.criteria import check_threshold, meets_criterion
from symbayes.subjects.bayes.check.densities import log_likelihoods, log_weights, moments, priors
from symbayes.subjects.bayes.check.masses import Landscape
from symbayes.subjects.bayes.check.sides import fitted
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.check.faces import lists_pairs
from symbayes.wording import Phrase

# A threshold is tried from both sides at these distances, in spreads. The last must tell the two actions apart.
NEARNESS = np.array([1e-15, 1e-14, 1e-13, 1e-12, 1e-11, 1e-10, TOLERANCE])
MAX_TRIED = 6  # thresholds beside which the log densities are tried


def _at(tree: Expr, x: Floats) -> Floats:
    return sample(tree, {"x": x})


def check_densities(model: Model, claims: Claims) -> Checks:
    land = Landscape(model)
    for i, (pattern, x) in enumerate(zip(model.classes, land.probes, strict=True), 1):
        for key in pattern.params if pattern.family in FAMILIES else ():
            yield f"{key}_{i}", as_given(claims[f"{key}_{i}"], pattern.params[key])
        if "normaliser" in pattern.params:
            shape = profile(*(pattern.params[key] for key in ("shape", "low", "high")))
            found = np.exp(-shape.log_masses(np.zeros(0))[0])
            yield f"normaliser_{i}", agrees("line.by-quadrature", claims[f"normaliser_{i}"], found, 0, 1e-7)
        if f"sd_{i}" in claims:
            deviation = np.sqrt(moments(pattern)[1].item())
            yield f"sd_{i}", agrees("observation.by-reading", claims[f"sd_{i}"], deviation, 0, land.tolerance)
        found = np.exp(land.profiles[i - 1].log(x))
        yield f"density_{i}", close("line.by-density", _at(claims[f"density_{i}"], x), found, 0, land.tolerance)
    if isinstance(model.at, Expr):
        yield "observation", agrees("observation.by-reading", claims["observation"], floats(model.at))
        for i, log in enumerate(log_likelihoods(model), 1):
            scale = 1e4 * land.tolerance / TOLERANCE
            yield f"likelihood_{i}", agrees_in_logs("line.by-density", claims[f"likelihood_{i}"], log, scale)


def _logarithms(land: Landscape, cuts: Floats) -> Checks:
    """The search for thresholds reads the same log densities as this check, so hold those against plain evaluation.

    That is done in doubles wherever they are accurate. Beside a threshold it is done with as many digits as it takes.
    """
    grid, beside = land.grid(np.zeros(0)), np.add.outer(cuts[:MAX_TRIED], [-1e-3 * land.spread, 1e-3 * land.spread])
    tolerance, beside = 1e3 * land.tolerance, beside.ravel()
    floors = land.logs(beside).max(axis=0) - 15  # A class that is so far behind decides nothing there.
    for i, each in enumerate(land.profiles, 1):
        x = grid[(each.low < grid) & (grid < each.high)]
        plain = _at(each.formula, x)
        x = x[(plain > 1e-200) & ~np.isclose(each.log(x), np.log(plain.clip(1e-200)), tolerance, tolerance)]
        estimates = (estimate(each.formula, {"x": point}) for point in x.tolist())
        right = not any(error < 1e-12 * value for value, error in estimates)
        inside = (each.low < beside) & (beside < each.high)
        found = [log_of(substitute(each.formula, {"x": decimal(point)})) for point in beside[inside].tolist()]
        ours, theirs = np.fmax(each.log(beside[inside]), floors[inside]), np.fmax(found, floors[inside])
        yield f"density_{i}", confirmed("line.by-density", right and np.allclose(ours, theirs, tolerance, tolerance))


def _by_losses(model: Model, claims: Claims) -> bool:
    return not model.least_error and "ratio_threshold" not in claims


def _weighted(model: Model, claims: Claims, logs: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.where(logs == -inf, -inf, logs + log_weights(model, claims)[:, None])


def _best(model: Model, claims: Claims, logs: Floats) -> np.typing.NDArray[np.bool_]:
    """Tell, for each action and point, whether doubles see no better action there."""
    joint = _weighted(model, claims, logs)
    top = joint.max(axis=0)
    noise = 1e-13 * (1 + np.nan_to_num(abs(top), posinf=0))
    if not (model.loss and _by_losses(model, claims)):
        return np.asarray(joint >= top - noise)
    shares, loss = np.exp(joint - np.where(top == -inf, 0, top)), floats(model.loss)
    risks = loss @ shares
    return np.asarray(risks - noise * (abs(loss) @ shares) <= (risks + noise * (abs(loss) @ shares)).min(axis=0))


def _functions(model: Model, claims: Claims, land: Landscape) -> Checks:
    """Check the support, the posteriors, the ratio, and the discriminants in whichever form they have."""
    x = land.probes[:8].ravel()
    logs = land.at_probes[:, :8].reshape(-1, len(x))
    if "support" in claims:
        yield "support", confirmed("line.by-density", all(_at(claims["support"], x) == (logs > -inf).any(axis=0)))
    x, logs = x[(logs > -inf).any(axis=0)], logs[:, (logs > -inf).any(axis=0)]
    joint, tolerance = _weighted(model, claims, logs), land.tolerance
    if "prior_ratio" in claims:
        yield "prior_ratio", agrees("observation.by-reading", claims["prior_ratio"], np.divide(*priors(model)[::-1]))
    if "evidence_function" in claims:
        shares = logs + np.log(priors(model))[:, None]
        total = np.logaddexp.reduce(shares)
        near = (total > -200) & (np.nan_to_num(np.ptp(shares, axis=0), posinf=0) < 300)
        found = {"evidence_function": total} | {f"posterior_function_{i}": shares[i - 1] - total for i in model.numbers}
        for name, row in found.items():
            claimed = _at(claims[name], x[near])
            yield name, close("line.by-density", claimed, np.exp(row[near]), 1e-280, 1e3 * land.expanded_tolerance)
    if "ratio" in claims:
        both = (logs > -300).all(axis=0)
        gap = logs[1, both] - logs[0, both]
        size = 1 + abs(logs[:, both]).sum(axis=0)
        for name, tree in (("ratio", Neg(Call("ln", (claims["ratio"],)))), ("minus_log", claims["minus_log"])):
            if land.expanded_tolerance < 2 * TOLERANCE:
                claimed = _at(tree, x[both])
            else:
                claimed = np.array([evaluate(tree, {"x": float(point)}) for point in x[both]])
            yield name, close("line.by-density", claimed / size, gap / size, 1, 2 * tolerance)
    if "g_1" not in claims:
        return
    claimed = np.array([_at(claims[f"g_{i}"], x) for i in model.actions])
    if model.loss and _by_losses(model, claims):
        loss = floats(model.loss)
        size = abs(loss) @ np.exp(joint) + 1e-280
        check = close("line.by-density", claimed / size, -loss @ np.exp(joint) / size, 1, 1e3 * tolerance)
    else:
        check = close("line.by-density", claimed, joint, 1, tolerance)
        with np.errstate(over="ignore"):
            check = check if check.passed else close("line.by-density", claimed, np.exp(joint), 1e-280, 1e3 * tolerance)
    yield from ((f"g_{i}", check) for i in model.actions)
    if "discriminants" in claims:
        same = children(claims["discriminants"]) == tuple(claims[f"g_{i}"] for i in model.numbers)
        yield "discriminants", check if same else confirmed("line.by-density", False)


def _two_classes(land: Landscape, weights: Floats, i: int, j: int) -> tuple[Floats, Floats]:
    """Return points at which both classes can occur, and a row of ln(weight × density) for each class."""
    rows = [i - 1, j - 1]
    x, joint = land.probes[rows].ravel(), land.at_probes[np.ix_(rows, rows)].reshape(2, -1) + weights[rows, None]
    both = np.isfinite(joint).all(axis=0)
    return x[both], joint[:, both]


def _boundaries(model: Model, claims: Claims, land: Landscape, cuts: Floats, taken: list[int]) -> Checks:
    """H_ij is a multiple of the gap between two weighted log densities, or is zero at their thresholds."""
    weights = log_weights(model, claims).clip(-1e100, 1e100)
    for i, j in combinations(model.actions, 2):
        if f"H_{i}_{j}" not in claims:
            continue
        left, right = children(claims[f"H_{i}_{j}"])
        check = confirmed("line.by-density", False)
        if not _by_losses(model, claims):
            x, joint = _two_classes(land, weights, i, j)
            size = 1 + abs(joint).sum(axis=0)
            if len(x) > 3:
                claimed, found = (_at(sub(left, right), x)) / size, (joint[0] - joint[1]) / size
                check = close("line.by-density", fitted(claimed, found), found, 1, land.expanded_tolerance)
        shared = cuts[[{*turn} == {i, j} for turn in pairwise(taken)]]
        if not check.passed and len(shared):
            left = decimals(left)  # A root in closed form may cancel in doubles.
            step = 1e3 * TOLERANCE * (land.spread + 1e-3 * abs(shared))
            sides = _at(left, shared + step) - _at(left, shared - step)
            size = 1e3 * abs(sides) + 1e-5 * abs(_at(left, 0 * shared))
            check = close("line.by-sides", _at(left, shared) / size, 0 * shared, 1, land.expanded_tolerance)
        yield f"H_{i}_{j}", check


def _coefficients(claims: Claims, cuts: Floats) -> Checks:
    for k, cut in enumerate(cuts, 1):
        names = [name for stem in ("constant", "linear", "quadratic") if (name := f"{stem}_{k}") in claims]
        terms = np.array([floats(claims[name]) * cut**power for power, name in enumerate(names)])
        yield from ((name, close("line.by-sides", terms.sum(), 0, abs(terms).sum())) for name in names)


def _taken(model: Model, claims: Claims, x: Floats) -> list[int]:
    """Return the action whose claimed region holds each point; 0 unless there is just one."""
    inside = np.array([_at(decimals(claims[f"region_{i}"]), x) for i in model.actions], dtype=bool)
    return list(np.where(inside.sum(axis=0) == 1, inside.argmax(axis=0) + 1, 0).tolist())


def _sides(model: Model, claims: Claims, land: Landscape, cuts: Floats, taken: list[int]) -> Iterator[Check]:
    """Check each threshold, by the least distance at which the action on each side of it is the best one."""
    steps = NEARNESS * land.scale(cuts)[:, None]
    x = np.concatenate([cuts[:, None] - steps, cuts[:, None] + steps], axis=1)
    best, actions = _best(model, claims, land.logs(x.ravel())), np.array(taken)[np.searchsorted(cuts, x.ravel())]
    right = best[actions - 1, np.arange(x.size)].reshape(-1, 2, len(NEARNESS)).all(axis=1)
    for k, row in enumerate(right):
        passed = bool(row[-1]) and taken[k] != taken[k + 1]
        yield Check(Phrase("line.by-sides"), float(NEARNESS[row.argmax()]) if passed else inf, passed)


def _regions(model: Model, claims: Claims, land: Landscape, cuts: Floats, taken: list[int]) -> Checks:
    x = land.grid(cuts)
    chosen = np.array(taken)[np.searchsorted(cuts, x)]
    right = all(taken) and bool(_best(model, claims, land.logs(x))[chosen - 1, np.arange(len(x))].all())
    checks = list(_sides(model, claims, land, cuts, taken))
    for k, check in enumerate(checks, 1):
        same = claims[f"threshold_{k}"] == children(claims["thresholds"])[k - 1]
        yield f"threshold_{k}", check if same else confirmed("line.by-sides", False)
        yield "thresholds", check
    yield "thresholds", confirmed("line.by-sides", right)
    right = right and _taken(model, claims, x) == chosen.tolist()
    yield from ((f"region_{i}", confirmed("line.by-best", right)) for i in model.actions)


def _faces(model: Model, claims: Claims, land: Landscape, cuts: Floats, taken: list[int]) -> Checks:
    """Going back from the observation by a distance ends on the boundary, with class i on the side that was left."""
    turns, weights = list(pairwise(taken)), log_weights(model, claims)
    yield from lists_pairs(claims, {pair(*sorted(turn)) for turn in turns})
    for name in (name for name in claims if name.startswith("distance_")):
        i, j = map(int, name.split("_")[1:])
        at = floats(claims["observation"]).item()
        if len(places := [k for k, turn in enumerate(turns) if {*turn} == {i, j}]) == 1:
            root, rising, tolerance = cuts[places[0]], taken[places[0]] == j, land.tolerance
        else:
            x, joint = _two_classes(land, weights, i, j)
            line = np.polynomial.Polynomial.fit(x, joint[0] - joint[1], 1)
            noise = 1e-14 * abs(joint).max() / abs(line.coef[1])
            root, rising, tolerance = line.roots()[0], line.coef[1] > 0, land.tolerance + noise
        found, size = at - root if rising else root - at, abs(at) + abs(root) + land.spreads[i - 1]
        yield name, agrees("line.by-sides", claims[name], found, size, tolerance)


def _errors(model: Model, claims: Claims, land: Landscape, cuts: Floats, taken: list[int]) -> Checks:
    log_priors, actions, count = np.log(priors(model))[:, None], np.array(taken), len(model.classes)
    wrong = (actions != np.arange(1, count + 1)[:, None]) & (actions <= count)
    if _by_losses(model, claims):
        masses, doubts = land.log_masses(cuts)
    else:  # Only each class's error is claimed, so its intervals fall into two groups.
        masses, doubts = land.log_masses(cuts, wrong.astype(int))
        wrong = np.indices(masses.shape)[1] == 1

    def agreed(name: str, logs: Floats, doubt: Floats) -> tuple[str, Check]:
        found = float(np.logaddexp.reduce(logs, initial=-inf))
        blur = float(np.logaddexp.reduce(doubt, initial=-inf))
        if blur >= found - 3:  # Nothing, or a sliver too thin for doubles: the claim need only be as small.
            return name, confirmed("line.by-quadrature", log_of(claims[name]) <= blur + 4)
        scale = 1e4 * (land.tolerance + np.exp(blur - found)) / TOLERANCE
        return name, agrees_in_logs("line.by-quadrature", claims[name], found, scale)

    for j in model.numbers:
        yield agreed(f"error_{j}", masses[j - 1, wrong[j - 1]], doubts[j - 1, wrong[j - 1]])
        for i in set(taken):
            if f"chance_{i}_{j}" in claims:
                yield agreed(f"chance_{i}_{j}", masses[j - 1, actions == i], doubts[j - 1, actions == i])
    masses, doubts = masses + log_priors, doubts + log_priors
    yield agreed("error", masses[wrong], doubts[wrong])
    if "reject_rate" in claims:
        yield agreed("reject_rate", masses[:, actions > count].ravel(), doubts[:, actions > count].ravel())
    if model.loss and not model.prior_free and _by_losses(model, claims):
        terms = floats(model.loss)[actions - 1].T * np.exp(masses)
        yield "risk", agrees("line.by-quadrature", claims["risk"], terms.sum(), abs(terms).sum(), 10 * land.tolerance)


def check_rule(model: Model, claims: Claims) -> Checks:
    land = Landscape(model)
    yield from _functions(model, claims, land)
    cuts, taken = np.zeros(0), [0]
    if "thresholds" in claims:
        cuts = floats(claims["thresholds"])
        edges = np.concatenate([cuts[:1] - 1 - abs(cuts[:1]), cuts, cuts[-1:] + 1 + abs(cuts[-1:])])
        middles = (edges[:-1] + edges[1:]) / 2 if len(cuts) else np.zeros(1)
        taken = _taken(model, claims, middles)
        yield from _regions(model, claims, land, cuts, taken)
        yield from _coefficients(claims, cuts)
        yield from _faces(model, claims, land, cuts, taken)
        yield from _errors(model, claims, land, cuts, taken) if "error" in claims else ()
    if not model.families <= {"normal", "samples"}:  # The thresholds of normal classes need no search.
        yield from _logarithms(land, cuts)
    yield from _boundaries(model, claims, land, cuts, taken)
    if "ratio_threshold" in claims:
        yield from check_threshold(model, claims)
    for name in filter(claims.__contains__, ("quantile_1", "quantile_2")):
        yield name, agrees("line.by-sides", claims[name], cuts[int(name[-1]) - 1])


def check_single_threshold(model: Model, claims: Claims) -> Checks:
    """The errors are integrated over the claimed regions, and t is right if they then meet the criterion."""
    land, cuts = Landscape(model), floats(claims["thresholds"])
    taken = _taken(model, claims, cuts[0] + np.array([-1, 1]) * 1e3 * land.tolerance * land.spread)
    yield from _functions(model, claims, land)
    yield from _errors(model, claims, land, cuts, taken)
    yield from ((name, meets_criterion(model, claims)) for name in ("threshold_1", "thresholds"))
    yield "threshold_1", agrees("line.by-sides", claims["threshold_1"], cuts[0])
    yield from ((f"region_{i}", confirmed("line.by-sides", sorted(taken) == [1, 2])) for i in (1, 2))
    if model.alpha:
        yield "error_limit", as_given(claims["error_limit"], model.alpha)
    if "decision" in claims:
        side = np.sign(floats(claims["observation"]) - cuts[0])
        yield (
            "decision",
            confirmed("line.by-sides", claims["decision"] == (number(taken[int(side > 0)]) if side else TIE)),
        )
