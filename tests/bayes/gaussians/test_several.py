"""Three or more classes: closed forms for rows and grids, and any loss in the plane."""

from math import log

import numpy as np
import pytest
from scipy import optimize, stats

from symbayes import CheckFailed, InputError
from symbayes.numerics import rays
from symbayes.numerics.least_risk import LeastRisk
from symbayes.numerics.piecewise import integrate
from symbayes.subjects.bayes.check import normal_errors
from symbayes.subjects.bayes.derive.gaussians.sampling import sample_normals

PHI = stats.norm.cdf
IN_A_ROW, LOSS = (([0, 0], 1), ([2, 0], 1), ([4, 0], 1)), [[0, 1, 2], [3, 0, 1], [1, 2, 0]]


def test_means_in_a_grid(solve):
    square = solve(*(([a, b], 1) for a in (-1, 1) for b in (-1, 1)))
    assert float(square["error"].exact) == pytest.approx(1 - PHI(1) ** 2, rel=1e-13)
    six = solve(*(([a, b], [[1, 0], [0, 4]]) for a in (-2, 0, 2) for b in (-1, 1)))
    assert float(six["error_3"].exact) == pytest.approx(1 - (2 * PHI(1) - 1) * PHI(0.5), rel=1e-13)


def test_means_in_a_row(solve):
    row = solve(([0, 0], 1, 0.5), ([3, 4], 1, 0.25), ([6, 8], 1, 0.25))
    assert float(row["error_2"].exact) == pytest.approx(PHI(-2.5 + log(2) / 5) + PHI(-2.5), rel=1e-13)
    squeezed = solve(([0, 0], 1, 0.45), ([0.6, 0.8], 1, 0.1), ([1.2, 1.6], 1, 0.45))
    assert float(squeezed["error"].exact) == pytest.approx(0.1 + 0.9 * PHI(-1), rel=1e-13)


def test_a_triangle_of_means_has_no_closed_form(solve):
    assert solve(([0, 0], 1), ([2, 0], 1), ([0, 2], 1))["error"].exact is None


def test_rings_with_a_reject_action(solve):
    """About one mean the regions are rings, and a class lies beyond radius r with the chance exp(−r²/2σ²)."""
    variances, loss = np.array([1, 9, 81]), np.array([[0, 1, 2], [1, 0, 1], [3, 1, 0], [0.3, 0.3, 0.3]])

    def risks(square):
        return loss @ (np.exp(-square / 2 / variances) / variances)

    grid = np.linspace(0, 400, 4001)
    taken = np.array([risks(square).argmin() for square in grid])
    turns = np.flatnonzero(np.diff(taken))
    ends = [optimize.brentq(lambda s, k=k: np.diff(risks(s)[taken[k : k + 2]])[0], *grid[k : k + 2]) for k in turns]
    expected = np.zeros((4, 3))
    np.add.at(expected, taken[[*turns, -1]], -np.diff(np.exp(-np.c_[[0, *ends, np.inf]] / 2 / variances), axis=0))
    derivation = solve(*(([1, 2], int(variance)) for variance in variances), loss=loss.tolist())
    found = [[derivation[f"chance_{a}_{j}"].value for j in (1, 2, 3)] for a in (1, 2, 3, 4)]
    assert np.array(found) == pytest.approx(expected, rel=1e-8, abs=0)
    assert "risk_margin" not in derivation


@pytest.mark.parametrize("seed", (0, 3))
def test_the_search_along_rays_agrees_with_their_roots(seed):
    rng = np.random.default_rng(seed)
    means, roots, priors = rng.normal(size=(3, 2)) * (1 + 3 * seed), rng.normal(size=(3, 2, 2)), rng.dirichlet([3] * 3)
    covs, wrong = roots @ roots.mT + np.eye(2) / 10, 1 - np.eye(3)
    errors = (rays.chances(means, covs, wrong * priors) * wrong).sum(axis=0)
    assert errors == pytest.approx(rays.errors(means, covs, np.log(priors)), rel=1e-8, abs=0)


def test_a_class_with_two_best_actions_is_sampled(solve):
    derivation = solve(([0, 0], 1), ([2, 0], 1), ([0, 2], 1), loss=[[0, 0, 1], [1, 0, 1], [1, 2, 0]])
    assert 0 < derivation["risk_margin"].value < 0.01


def test_many_classes_with_a_full_loss(solve):
    loss, means = abs(np.arange(6) - np.c_[0:6]), [[k, k * k % 3, 1 - k % 2] for k in range(6)]
    posteriors = stats.multivariate_normal([1, 1, 1]).pdf(means)
    risks = loss @ posteriors / posteriors.sum()
    derivation = solve(*((mean, 1) for mean in means), loss=loss.tolist(), at=[1, 1, 1])
    assert [derivation[f"risk_{a}"].value for a in range(1, 7)] == pytest.approx(risks, rel=1e-12)
    assert derivation["decision"].value == risks.argmin() + 1


def test_binary_features_have_distances(solve):
    """Duda, Hart and Stork's three features: g = ln 4 · (x1 + x2 + x3) + 3 ln 0.4."""
    derivation = solve({"bernoulli": {"p": [0.8] * 3}}, {"bernoulli": {"p": [0.5] * 3}}, at=[1, 1, 0])
    assert derivation["distance_1_2"].value == pytest.approx((2 * log(4) + 3 * log(0.4)) / (log(4) * 3**0.5))
    assert derivation["adjacent"].value == [[1, 2]]


@pytest.mark.parametrize(
    ("second", "keys", "message"),
    [
        (([1, 1], [[2, 1], [1, 1e99]]), {}, "times as wide"),
        ({"samples": [[0, 0], [1, 2], [1e9, 1]]}, {}, "times as wide"),
        (([1, 1], 1), {"at": [1e10, 0]}, "the observation lies"),
        ((["1e-9", 0], "1 + 1e-9"), {"rule": "neyman-pearson", "alpha": 0.05}, "nine digits"),
    ],
)
def test_what_doubles_cannot_check_is_refused(solve, second, keys, message):
    second = second | {"prior": 0.5} if isinstance(second, dict) else (*second, 0.5)
    with pytest.raises(InputError, match=message):
        solve(([0, 0], 1, 0.5), second, **keys)


def test_wrong_chances_are_caught(solve, monkeypatch):
    true = rays.chances
    monkeypatch.setattr(rays, "chances", lambda means, covs, rule: true(means * 1.000005, covs, rule))
    with pytest.raises(CheckFailed):
        solve(*IN_A_ROW, loss=LOSS)


def test_a_search_that_misplaces_the_boundaries_is_caught(solve, monkeypatch):
    """The derivation and its check share the search, so the check holds each run against the definition."""
    true = LeastRisk.__init__
    monkeypatch.setattr(LeastRisk, "__init__", lambda self, regrets: true(self, regrets * [1, 1.001, 1]))
    with pytest.raises(CheckFailed):
        solve(*IN_A_ROW, loss=LOSS)


def test_a_small_piece_between_the_probes_is_found():
    def bump(x):
        height = 0.02**2 - (x - 0.37) ** 2
        return 1 + np.sqrt(height.clip(0))[:, None], 1.0 * (height > 0)

    assert integrate(bump, np.array([0.0, 1]), np.empty(0), 1e-12) == pytest.approx(1 + np.pi * 0.02**2 / 2, rel=1e-11)


def test_sampling_agrees_with_rays_for_unequal_covariances_far_apart():
    means, priors = np.array([[0.0, 0], [14, 3], [-2, 16]]), np.array([0.2, 0.5, 0.3])
    covs, wrong = np.array([[[1, 0.8], [0.8, 1]], [[3, -1], [-1, 0.5]], [[0.2, 0], [0, 4]]]), 1 - np.eye(3)
    samples = sample_normals(means, covs, wrong * priors)
    for sample, costs, truth in zip(samples, wrong, rays.errors(means, covs, np.log(priors)), strict=True):
        estimate, margin = sample.estimate(costs)
        assert abs(estimate - truth) < margin < 0.03 * truth < 1e-6


def test_a_coarse_check_that_is_off_gives_way_to_the_fine_one(solve, monkeypatch):
    true = normal_errors.chances_in_plane
    monkeypatch.setattr(normal_errors, "chances_in_plane", lambda *args: true(*args[:-1], 1) + 1e-6 * (args[-1] == 1))
    assert solve(*IN_A_ROW, loss=LOSS)["chance_2_1"].check.passed
