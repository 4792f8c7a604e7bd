"""The errors of normal classes, each by another method than the one that derived it."""

from itertools import combinations, pairwise
from math import exp, inf, log

import numpy as np

from symbayes.derivation.checking import Checks, Claims, Floats, agrees, close, floats
from symbayes.formula.numeric import evaluate
from symbayes.subjects.bayes.check.densities import log_normal, log_weights
from symbayes.subjects.bayes.check.gaussians import Normal, normals
from symbayes.subjects.bayes.check.inversion import Overlap, overlap
from symbayes.subjects.bayes.check.slices import chances_in_plane, error_in_plane
from symbayes.subjects.bayes.check.totals import Mask, check_sampled, check_totals, costs, losses
from symbayes.subjects.bayes.model import Model

# Of the rivals of a class whose errors are too rare to sample, so many are worked out and the rest only bounded.
NEAREST = 2
# How far a chance under a general loss may be from that found on slices.
SLACK_UNDER_LOSS = 1e-7


def check_errors(model: Model, claims: Claims) -> Checks:
    if "error" not in claims:
        return
    classes, rule = normals(model), losses(model, claims)
    if len(classes) == 2:
        yield from _two(model, claims, classes)
    elif "error_margin" not in claims and (model.dimension == 2 or "cov" in claims):
        yield from _several(model, claims, classes, rule)
    else:
        yield from _sampled(model, claims, classes, rule)
    if "squared_radius" in claims:
        yield from _concentric(model, claims, classes)


def _two(model: Model, claims: Claims, classes: list[Normal]) -> Checks:
    """Check two classes. The action changes only at the levels of ln l where two actions have the same risk."""
    rule, shift = costs(model, claims), float(np.diff(log_weights(model, claims))[0])
    first, second = ((normal.mean, normal.cov) for normal in classes)
    overlaps = overlap(first, second), overlap(second, first)
    with np.errstate(all="ignore"):
        evens = [shift + np.log((b[1] - a[1]) / (a[0] - b[0])) for a, b in combinations(rule, 2)]
    levels = sorted({-inf, inf, *(float(level) for level in evens if np.isfinite(level))})
    # ln l is known only as well as the doubles that went into it, and a level may be moved by that much.
    noise = 1e-15 * max(normal.size(normal.mean[None])[0] ** 0.5 for normal in classes) * model.dimension
    # Whitening loses as many digits as a covariance is ill-conditioned, and a far tail magnifies that.
    noise += 2e-14 * max(float(abs(normal.precision * normal.cov).sum()) for normal in classes)
    spread = float(np.sqrt(overlaps[0].mean @ overlaps[0].mean + ((overlaps[0].variance - 1) ** 2).sum()))
    # Where a boundary is about to vanish, the error changes ever so fast with the level.
    brink = overlaps[0].stationary()
    nudges = (-2e-14, 2e-14) if any(abs(level - brink) < 1e-4 for level in levels) else (0,)

    def action_between(low: float, high: float) -> int:
        inside = (low + high) / 2 if high - low < inf else low + 1 if low > -inf else min(0, high - 1)
        return int((rule @ [1, exp(min(shift - inside, 700))]).argmin())

    def bounds(j: int, mask: Mask) -> tuple[float, float]:
        if not spread:  # The densities are the same.
            risks = losses(model, claims).sum(axis=1)
            best = risks <= risks.min() + 1e-12 * abs(rule).max()
            return float(mask[best].all()), float(mask[best].any())
        taken = [(low, high) for low, high in pairwise(levels) if mask[action_between(low, high)]]
        # Under the second class the roles are swapped, and ln l changes its sign.
        spans = np.array(taken if j == 0 else [(-high, -low) for low, high in taken])
        totals = [sum(_between(overlaps[j], *ends) for ends in (spans + nudge).tolist()) for nudge in nudges]
        return min(totals), max(totals)

    tolerance = max(normal.tolerance for normal in classes) + 40 * noise / min(1, spread or 1)
    yield from check_totals(model, claims, bounds, "gaussians.by-inversion", tolerance)


def _between(pair: Overlap, low: float, high: float) -> float:
    if high == inf:
        return pair.tail(low, -1)
    below = pair.tail(high, 1)
    return below - pair.tail(low, 1) if below < 0.9 or low == -inf else pair.tail(low, -1) - pair.tail(high, -1)


def _several(model: Model, claims: Claims, classes: list[Normal], rule: Floats) -> Checks:
    means, covs = np.array([normal.mean for normal in classes]), np.array([normal.cov for normal in classes])
    if model.dimension > 2:
        # With one covariance, only the Mahalanobis distances between the means matter.
        gaps = means - means[0]
        sizes, axes = np.linalg.eigh(gaps @ classes[0].precision @ gaps.T)
        first = [next(k for k, other in enumerate(means) if (other == mean).all()) for mean in means]
        means, covs = (axes * np.sqrt(sizes.clip(0)))[first, -2:], np.array([np.eye(2)] * len(means))
    if "chance_1_1" in claims:
        yield from _by_action(model, claims, means, covs, rule)
        return
    stakes = np.log(np.ptp(rule, axis=0))
    errors = [error_in_plane(means, covs, stakes, j) for j in range(len(classes))]
    tolerance = 5 * max(normal.tolerance + 1e-14 * normal.size(normal.mean[None])[0] ** 0.5 for normal in classes)
    # A class that is far narrower than another is lost in the rounding of the wider one's slices.
    tolerance += 1e-17 * float(np.linalg.eigvals(np.linalg.solve(covs, covs[:, None])).real.max())
    yield from check_totals(model, claims, lambda j, _: (errors[j], errors[j]), "gaussians.by-slices", tolerance)


def _by_action(model: Model, claims: Claims, means: Floats, covs: Floats, rule: Floats) -> Checks:
    def chances(j: int) -> Floats:
        """Return the chances under class j.

        A coarse search may miss a small region, so only a fine one refuses a claim.
        """
        claimed = np.array([evaluate(claims[f"chance_{a}_{j + 1}"]) for a in model.actions])
        coarse = chances_in_plane(means, covs, rule, j, 1)
        return coarse if abs(coarse - claimed).max() < SLACK_UNDER_LOSS else chances_in_plane(means, covs, rule, j, 3)

    found = [chances(j) for j in range(len(means))]

    def bounds(j: int, mask: Mask) -> tuple[float, float]:
        return found[j][mask].sum() - SLACK_UNDER_LOSS, found[j][mask].sum() + SLACK_UNDER_LOSS

    yield from check_totals(model, claims, bounds, "gaussians.by-slices", 1e-8)


def _sampled(model: Model, claims: Claims, classes: list[Normal], rule: Floats) -> Checks:
    means, covs = np.array([normal.mean for normal in classes]), np.array([normal.cov for normal in classes])
    sizes = np.linalg.slogdet(covs)[1]

    def log_likelihoods(j: int, rng: np.random.Generator, count: int) -> Floats:
        points = means[j] + rng.standard_normal((count, model.dimension)) @ classes[j].root.T
        gaps = (points - mean for mean in means)
        squares = [np.einsum("ij,ij->i", gap @ c.precision, gap) for gap, c in zip(gaps, classes, strict=True)]
        return np.asarray((np.array(squares) + sizes[:, None]) / -2)

    def known(j: int) -> tuple[float, float]:
        """Bound the error by the largest chance that one rival is ahead, and by the sum of those chances."""
        gaps, pooled, levels = (means - means[j])[:, :, None], (covs + covs[j]) / 2, np.log(np.ptp(rule, axis=0))
        reach = (gaps.mT @ np.linalg.solve(pooled, gaps)).ravel() / 8
        logs = (levels - levels[j] - np.linalg.slogdet(pooled)[1] + (sizes + sizes[j]) / 2) / 2 - reach
        logs[j] = -inf
        order = logs.argsort()[::-1]
        pairs = [(overlap((means[j], covs[j]), (means[k], covs[k])), levels[k] - levels[j]) for k in order[:NEAREST]]
        tails = [pair.tail(level, 1) for pair, level in pairs if pair.mean.any() or (pair.variance != 1).any()]
        rest = np.exp(logs[order[NEAREST:]]).sum() + len(pairs) - len(tails)
        return max(tails, default=0), sum(tails) + rest

    yield from check_sampled(model, claims, log_likelihoods, known)


def _concentric(model: Model, claims: Claims, classes: list[Normal]) -> Checks:
    first, second = classes
    yield "cov_ratio", agrees("observation.by-reading", claims["cov_ratio"], second.cov[-1, -1] / first.cov[-1, -1])
    point = first.root[None, :, 0] * np.sqrt(floats(claims["squared_radius"]))
    found = [log_normal(0 * c.mean, c.cov, point)[0] for c in classes] + log_weights(model, claims)
    yield "squared_radius", close("gaussians.by-equal-posteriors", found[0], found[1], log(10), first.tolerance)
