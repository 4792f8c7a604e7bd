"""The error integrals, against SciPy's distributions and quadrature."""

from math import log, sqrt

import numpy as np
import pytest
import sympy
from scipy import integrate, optimize, stats

import symbayes
from symbayes.numerics import contour, pairs

PHI = stats.norm.cdf


def close(value, rel=1e-10):
    return pytest.approx(value, rel=rel, abs=0)


@pytest.mark.parametrize("size", [2, 3, 4, 5, 8, 9, 50])
@pytest.mark.parametrize("factor", [4, 0.5])
def test_concentric_classes_are_chi_square(solve, size, factor):
    derivation = solve(([0] * size, 1, 0.4), ([0] * size, factor, 0.6))
    radius = (size * log(factor) - 2 * log(1.5)) / (1 - 1 / factor)
    first, second = (stats.chi2.sf, stats.chi2.cdf)[:: 1 if factor > 1 else -1]
    assert derivation["error_1"].value == close(first(radius, size))
    assert derivation["error_2"].value == close(second(radius / factor, size))
    assert derivation["error"].numerical == (size > 8)


@pytest.mark.parametrize(("size", "gap", "factor"), [(2, 1, 3), (8, 12, 2), (50, 17, 2), (3, 45, 4), (2, 1, 1e10)])
def test_spheres_are_noncentral_chi_square(solve, size, gap, factor):
    derivation = solve(([0] * size, 1), ([gap] + [0] * (size - 1), factor))
    centre = gap / (factor - 1)
    radius = factor / (factor - 1) * (size * log(factor) + gap * centre)
    assert derivation["error_1"].value == close(stats.ncx2.sf(radius, size, centre**2), 1e-9)
    assert derivation["error_2"].value == close(
        stats.ncx2.cdf(radius / factor, size, (gap + centre) ** 2 / factor), 1e-9
    )


@pytest.mark.parametrize("variance", [1e-12, 0.01, 1.000001, 30])
def test_classes_that_differ_along_one_axis(solve, variance):
    derivation = solve(([0, 0], 1), ([1, 0], [[variance, 0], [0, 1]]))
    root = sqrt(variance * (1 + (variance - 1) * log(variance)))
    low, high = sorted(((1 + root) / (1 - variance), (1 + variance * log(variance)) / (1 + root)))
    inside = integrate.quad(stats.norm.pdf, max(low, -40), high, epsabs=0, epsrel=1e-12)[0]
    assert derivation["error_1"].value == close(inside if variance < 1 else 1 - inside, 1e-9)


@pytest.mark.parametrize(("size", "gap"), [(2, 1), (2, 7), (5, 2)])
def test_four_classes_on_a_square(solve, size, gap):
    derivation = solve(*(([a * gap, b * gap] + [0] * (size - 2), 1) for a in (-1, 1) for b in (-1, 1)))
    assert derivation["error"].value == close(PHI(-gap) * (2 - PHI(-gap)))
    assert "error_margin" not in derivation


def test_three_rings(solve):
    derivation = solve(([0, 0], 1), ([0, 0], 4), ([0, 0], 16))
    inner, outer = (2 * log(b / a) / (1 / a - 1 / b) for a, b in ((1, 4), (4, 16)))
    expected = np.exp(-inner / 2), 1 - np.exp(-inner / 8) + np.exp(-outer / 8), 1 - np.exp(-outer / 32)
    assert [derivation[f"error_{i}"].value for i in (1, 2, 3)] == close(list(expected))


@pytest.mark.parametrize("gap", [1, 7])
def test_a_cube_is_sampled_and_its_interval_holds_the_truth(solve, gap):
    corners = [([a * gap, b * gap, c * gap], 1) for a in (-1, 1) for b in (-1, 1) for c in (-1, 1)]
    derivation, truth = solve(*corners), -np.expm1(3 * np.log1p(-PHI(-gap)))
    error, margin = derivation["error"], derivation["error_margin"].value
    assert abs(error.value - truth) < margin < 0.01 * truth
    assert error.exact is None and error.remark.code == "totals.interval"


def test_least_risk_and_a_reject_action(solve):
    classes = ([0, 0], 1), ([2, 0], 1)
    risky, edge = solve(*classes, loss=[[0, 3], [1, 0]]), 1 - log(3) / 2
    assert risky["risk"].value == close((PHI(-edge) + 3 * PHI(edge - 2)) / 2)
    wary, half = solve(*classes, loss=[[0, 1], [1, 0], [0.2, 0.2]]), log(4) / 2
    rejected = PHI(1 + half) - PHI(1 - half)
    assert wary["reject_rate"].value == close(rejected)
    assert wary["risk"].value == close(PHI(-1 - half) + 0.2 * rejected)
    assert "H_1_2" not in wary and "H_1_3" in wary


def test_a_reject_action_between_rings(solve):
    derivation = solve(([0, 0], 1), ([0, 0], 9), loss=[[0, 1], [1, 0], [0.2, 0.2]])
    inner, outer = (9 / 4 * log(9 / odds) for odds in (4, 1 / 4))
    assert derivation["chance_3_2"].value == close(np.exp(-inner / 18) - np.exp(-outer / 18))
    assert derivation["error_1"].value == close(np.exp(-outer / 2))


def test_three_classes_with_losses(solve):
    classes = ([0, 0], 1), ([2, 0], 1), ([4, 0], 1)
    x = np.linspace(-9, 13, 400_001)
    for loss in ([[0, 2, 3], [1, 0, 3], [1, 2, 0]], [[0, 1, 4], [1, 0, 1], [4, 1, 0], [0.3, 0.3, 0.3]]):
        derivation = solve(*classes, loss=loss)
        least = (loss @ stats.norm.pdf(x, [[0], [2], [4]]) / 3).min(axis=0)
        assert derivation["risk"].value == pytest.approx(integrate.trapezoid(least, x), abs=1e-8)


def test_neyman_pearson_and_minimax(solve):
    shared = solve(([0, 0], 1), ([3, 4], 1), rule="neyman-pearson", alpha=0.01)
    assert shared["error_2"].value == close(PHI(stats.norm.isf(0.01) - 5))
    circles = ([0, 0], 1), ([0, 0], 4)
    assert solve(*circles, rule="neyman-pearson", alpha=0.05)["error_2"].value == close(1 - 0.05**0.25, 1e-9)
    equal = optimize.brentq(lambda error: 1 - error**0.25 - error, 0, 1, xtol=1e-15)
    assert solve(*circles, rule="minimax")["risk"].value == close(equal, 1e-9)


@pytest.mark.parametrize(("second", "prior"), [((3, 1), 0.3), ((3, 4), 0.5), ((0.5, 1), 0.05), ((0, 2), 0.9)])
def test_bounds_in_one_dimension(solve, second, prior):
    derivation = solve((0, 1, prior), (*second, 1 - prior))

    x = np.linspace(-30, 30, 1201)
    first, other = stats.norm.logpdf(x), stats.norm.logpdf(x, second[0], sqrt(second[1]))

    def bound(s):
        return prior**s * (1 - prior) ** (1 - s) * integrate.trapezoid(np.exp(s * first + (1 - s) * other), x)

    best = optimize.minimize_scalar(bound, bounds=(0, 1), options={"xatol": 1e-5}).fun
    assert derivation["bhattacharyya_bound"].value == close(bound(0.5), 1e-8)
    assert derivation["chernoff_bound"].value == close(min(best, prior, 1 - prior), 1e-8)


@pytest.mark.parametrize(
    ("means", "keys"),
    [
        ([[0, 0], [2, 1]], {}),
        ([[0, 0], [2, 1]], {"loss": [[0, 1], [1, 0], [0.3, 0.3]]}),
        ([[0, 0], [2, 1], [0, 3]], {}),
    ],
)
def test_an_error_in_the_plane_has_its_integral(means, keys):
    covs = [[2, 1], [1, 2]], [[1, 0], [0, 3]], [[1, 0], [0, 1]]
    error = symbayes.solve(
        {"class": [{"normal": {"mean": m, "cov": c}} for m, c in zip(means, covs, strict=False)], **keys}
    )["error"]
    x = np.linspace(-9, 11, 500)

    def on_grid(integral):
        assert {limit[1:] for limit in integral.limits} == {(-sympy.oo, sympy.oo)}
        return (
            sympy.lambdify(integral.variables, integral.function, "numpy")(*np.meshgrid(x, x)).sum()
            * (x[1] - x[0]) ** 2
        )

    values = {integral: on_grid(integral) for integral in error.integral.atoms(sympy.Integral)}
    assert float(error.integral.xreplace(values)) == pytest.approx(error.value, rel=5e-3)


def test_a_nearly_flat_axis_does_not_mislead_the_check():
    """One variance is within 1% of the other class's. The value is gx2's, by Imhof's method."""
    mean = [0.06987146, -1.41262483, -1.3382713, 0.85644459, 0.90719245, -0.25295834, -0.97767595, -0.39818313]
    variances = [3.65357059, 3.34081073, 2.05788421, 1.27609708, 1.22074103, 0.99257686, 0.39933269, 0.36650916]
    normals = [{"mean": [0] * 8, "cov": np.eye(8).tolist()}, {"mean": mean, "cov": np.diag(variances).tolist()}]
    classes = [{"prior": prior, "normal": normal} for prior, normal in zip((0.3, 0.7), normals, strict=True)]
    assert symbayes.solve({"class": classes})["error"].value == pytest.approx(0.08028342, rel=1e-6)


@pytest.mark.parametrize("small", ["1e-4", "1e-7", "1e-10"])
def test_nearly_equal_covariances_keep_their_digits(small):
    """ln l = u·x2² − v·x1² + c. So P(ln l < 0) is an integral of Φ, in which nothing cancels."""
    e = float(small)
    u, v, c = e / (1 - e) / 2, 3 * e / (1 + 3 * e) / 2, (np.log1p(3 * e) + np.log1p(-e)) / 2

    def beyond(x2):
        return 2 * PHI(-sqrt((u * x2 * x2 + c) / v)) * stats.norm.pdf(x2)

    pair = pairs.diagonalise(np.zeros(2), np.eye(2), np.diag([1 + 3 * e, 1 - e]), np.diag([3 * e, -e]))
    assert contour.errors(pair, 0)[0] == close(integrate.quad(beyond, -12, 12, epsabs=0, epsrel=1e-13)[0], 1e-12)


@pytest.mark.parametrize("repeated", [0, 10])
def test_many_axes_are_found_with_or_without_equal_variances(repeated):
    rng = np.random.default_rng(0)
    variance, mean = np.sort([*rng.uniform(0.3, 3, 40 - repeated), *[2.0] * repeated]), rng.normal(size=40)
    turn = rng.normal(size=(40, 40)) + 9 * np.eye(40)
    first, second = turn @ turn.T, turn * variance @ turn.T
    pair = pairs.diagonalise(turn @ mean, first, second, second - first)
    assert pair.variance == close(variance, 1e-12)
    assert [pair.mean**2 @ variance**n for n in range(-3, 4)] == close([mean**2 @ variance**n for n in range(-3, 4)])
