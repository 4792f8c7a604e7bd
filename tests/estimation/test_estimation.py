"""Expected values are the textbooks' formulas, or SciPy's fits and integrals."""

import numpy as np
import pytest
from scipy import integrate, stats

import symbayes
from symbayes.course.assignments import Credit
from symbayes.course.exercises import load_exercise
from symbayes.course.judge import mark_problem
from symbayes.course.variants import textbook
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.formula.samples import written_out
from symbayes.formula.tree import decimal
from symbayes.tables.records import Cell

HALF = [0, "inf"]
NORMAL = "exp(-(x - mu)^2/(2*v))/sqrt(2*pi*v)"
COIN, RATE = "theta^x*(1 - theta)^(1 - x)", "theta*exp(-theta*x)"
POINT = {"theta": 0.37, "mu": 0.8, "v": 1.7, "a": 2.5, "b": 3.1, "m": 0.4, "w": 2.2, "x": 0.6}


def solved(density, support=None, parameters="theta", **keys):
    return symbayes.solve(
        {"rule": "estimate", "density": density, "support": support, "parameters": parameters, **keys}
    )


def agree(found, expected):
    """Both formulas, on the same five samples."""
    samples = {"x_k": list(map(decimal, (0.21, 0.93, 0.45, 0.62, 0.3)))}
    for name, text in expected.items():
        ours, books = (evaluate(written_out(tree, samples), POINT) for tree in (found[name].result.tree, parse(text)))
        assert ours == pytest.approx(books), name


@pytest.mark.parametrize(
    ("density", "support", "estimator", "mean", "variance"),
    [
        (RATE, HALF, "n/sum(x_k)", "n*theta/(n - 1)", "(n*theta/(n - 1))^2/(n - 2)"),
        (COIN, [0, 1], "sum(x_k)/n", "theta", "theta*(1 - theta)/n"),
        ("theta^x*exp(-theta)/x!", HALF, "sum(x_k)/n", "theta", "theta/n"),
        ("(theta + 1)*x^theta", [0, 1], "-1 - n/sum(ln(x_k))", "n*(theta + 1)/(n - 1) - 1", None),
        ("2*theta*x*exp(-theta*x^2)", HALF, "n/sum(x_k^2)", "n*theta/(n - 1)", None),
        ("1/theta", [0, "theta"], "largest(x_k)", "n*theta/(n + 1)", "n*theta^2/((n + 1)^2*(n + 2))"),
        ("cases(x >= theta, exp(theta - x), 0)", None, "smallest(x_k)", "theta + 1/n", "1/n^2"),
        ("1/(2*theta)", ["-theta", "theta"], "largest(abs(x_k))", None, None),
        ("theta*(1 - theta)^(x - 1)", [1, "inf"], "n/sum(x_k)", None, None),
    ],
)
def test_the_estimator_for_n_samples(density, support, estimator, mean, variance):
    expected = {"ml_theta": estimator, "expected_theta": mean, "variance_theta": variance}
    agree(solved(density, support), {name: text for name, text in expected.items() if text})


def test_a_normal_has_a_biased_variance():
    expected = {"ml_v": "sum(x_k^2)/n - (sum(x_k)/n)^2", "bias_mu": "0", "bias_v": "-v/n", "mse_v": "(2*n - 1)*v^2/n^2"}
    agree(solved(NORMAL, None, ["mu", "v"]), expected)


def test_another_estimator_has_its_bias_and_variance():
    found = solved("1/theta", [0, "theta"], estimator="2*sum(x_k)/n")
    agree(found, {"bias_estimator": "0", "variance_estimator": "theta^2/(3*n)"})


def test_a_closed_range_clips_the_estimate():
    agree(solved("exp(-(x - theta)^2/2)/sqrt(2*pi)", assume=["theta >= 1"]), {"ml_theta": "1"})


def test_conjugate_priors_have_their_textbook_forms():
    mean, variance = "(w*sum(x_k) + v*m)/(n*w + v)", "(v*w/(n*w + v))"
    predictive = f"exp(-(x - {mean})^2/(2*(v + {variance})))/sqrt(2*pi*(v + {variance}))"
    found = solved(NORMAL, None, "mu", prior={"density": "exp(-(mu - m)^2/(2*w))/sqrt(2*pi*w)"})
    agree(found, {"map_mu": mean, "bayes_mu": mean, "posterior_variance": variance, "predictive": predictive})
    found = solved(COIN, [0, 1], prior={"density": "theta^(a - 1)*(1 - theta)^(b - 1)", "support": [0, 1]})
    agree(found, {"map_theta": "(sum(x_k) + a - 1)/(n + a + b - 2)", "bayes_theta": "(sum(x_k) + a)/(n + a + b)"})
    found = solved(RATE, HALF, prior={"density": "exp(-theta)"})
    agree(found, {"predictive": "(n + 1)*(1 + sum(x_k))^(n + 1)/(1 + sum(x_k) + x)^(n + 2)"})


def test_the_support_of_a_prior_does_not_bound_the_maximum_likelihood():
    found = solved("1/theta", [0, "theta"], prior={"density": "24/theta^4", "support": [2, "inf"]})
    agree(found, {"ml_theta": "largest(x_k)", "map_theta": "2", "bayes_theta": "2*(n + 3)/(n + 2)"})


def test_a_uniform_prior_on_the_end_of_a_uniform():
    """The posterior is proportional to 1/θ⁴ from 8 to 10."""
    found = solved("1/theta", [0, "theta"], samples=[4, 7, 2, 8], prior={"density": 0.1, "support": [0, 10]})
    mass = [integrate.quad(lambda t, power=power: t**-power, 8, 10)[0] for power in (3, 4, 5)]
    assert (found["map_theta"].value, found["bayes_theta"].value) == (8, pytest.approx(mass[0] / mass[1]))
    assert evaluate(found["predictive"].result.tree, {"x": 3}) == pytest.approx(mass[2] / mass[1])


def test_without_a_closed_form_the_answer_is_numerical():
    samples = [1, 2, 7, 3]
    found, (shape, _, scale) = (
        solved("b^a*x^(a - 1)*exp(-b*x)/Gamma(a)", HALF, ["a", "b"], samples=samples),
        stats.gamma.fit(samples, floc=0),
    )
    assert [found["ml_a"].value, found["ml_b"].value] == pytest.approx([shape, 1 / scale], rel=1e-5)
    assert found["ml_a"].exact is None
    found = solved("1/(pi*(1 + (x - theta)^2))", samples=samples, prior={"density": "exp(-theta^2/2)"})
    grid = np.linspace(-9, 9, 4001)
    weights = stats.cauchy.pdf(samples, grid[:, None]).prod(axis=1) * stats.norm.pdf(grid)
    assert found["bayes_theta"].value == pytest.approx(np.average(grid, weights=weights))
    assert "ml_theta" not in solved("1/(pi*(1 + (x - theta)^2))")


@pytest.mark.parametrize(
    ("density", "support", "keys", "value", "tied"),
    [
        (
            ["theta^2", "2*theta*(1 - theta)", "theta^2", "1 - 2*theta"],
            None,
            {"samples": [0, 1, 2, 3], "counts": [1, 2, 1, 4]},
            (7 - 13**0.5) / 12,
            False,
        ),
        (COIN, [0, 1], {"samples": [0, 0, 0]}, 0, False),
        ("1/theta", [1, "theta"], {"samples": [3, 19, 7]}, 19, False),
        ("exp(-abs(x - theta))/2", None, {"samples": [9, 1, 2]}, 2, False),
        ("exp(-abs(x - theta))/2", None, {"samples": [9, 1, 2, 4]}, 2, True),
        (1, ["theta", "theta + 1"], {"samples": [0.3, 0.5, 0.9]}, -0.1, True),
        (RATE, HALF, {"samples": [2e-9, 6e-9]}, 2.5e8, False),
    ],
)
def test_exact_estimates_from_given_samples(density, support, keys, value, tied):
    step = solved(density, support, **keys)["ml_theta"]
    assert (step.value, step.tied, step.numerical) == (pytest.approx(value), tied, False)


@pytest.mark.parametrize(
    ("density", "support", "keys", "said"),
    [
        (NORMAL, None, {"parameters": ["mu", "v"], "samples": [2, 2]}, "no maximum"),
        (RATE, HALF, {"samples": [0, 0]}, "no maximum"),
        ("exp(-theta*x)", HALF, {}, "not 1"),
        (RATE, None, {}, "no density"),
        (RATE, HALF, {"samples": [1, -1]}, "-1 is not in the support"),
        (COIN, [0, 1], {"samples": [0.5]}, "not in the support"),
        (1, ["theta", "theta + 1"], {"samples": [0, 3]}, "impossible"),
        (RATE, HALF, {"parameters": "rate"}, "rate is not in the density"),
        (RATE, HALF, {"samples": [1, 2], "counts": [1]}, "one whole number for each"),
        ("1/theta", [0, "theta"], {"samples": [1], "prior": {"density": 1}}, "no finite integral"),
        ("__import__('os').getcwd()", HALF, {}, "density"),
        ("theta*x^(9^9^9)", [0, 1], {}, "density"),
    ],
)
def test_refusals(density, support, keys, said):
    with pytest.raises(symbayes.InputError, match=said):
        solved(density, support, **keys)


def test_a_deviation_has_the_estimate_of_its_square():
    found = solved("exp(-(x - mu)^2/(2*sigma^2))/(sigma*sqrt(2*pi))", None, ["mu", "sigma^2"], samples=[1, 2, 6])
    assert (found["ml_sigma_squared"].value, found["ml_sigma"].value) == pytest.approx((14 / 3, (14 / 3) ** 0.5))


def test_a_table_of_probabilities_is_estimated_by_its_frequencies():
    found = solved(["p", "q", "1 - p - q"], None, ["p", "q"], samples=[0, 1, 2], counts=[2, 3, 5])
    assert [(step.value, step.numerical) for step in (found["ml_p"], found["ml_q"])] == [(0.2, False), (0.3, False)]


def test_a_posterior_may_have_a_mean_and_no_mode():
    found = solved(COIN, [0, 1], samples=[0, 0], prior={"density": "1/sqrt(theta*(1 - theta))"})
    assert ("map_theta" in found, found["bayes_theta"].value) == (False, pytest.approx(stats.beta.mean(0.5, 2.5)))


@pytest.mark.parametrize(
    ("name", "answers", "status"),
    [
        ("failure-rate", ["5 ln θ - 21θ", "5/21"], "follow-through"),
        ("failure-rate", ["5 ln θ - 37θ", "5/37"], "incorrect"),
        ("failure-rate", ["ln θ - θ", "1"], "incorrect"),
        ("derive-estimator", ["n ln 3 + n ln θ + 5Σ ln x_k - θ Σ x_k^3", "n/Σ x_k^3"], "follow-through"),
        ("largest-size", ["20", "4nθ/(4n + 1)", "-θ/(4n + 1)"], "follow-through"),
    ],
)
def test_a_slip_in_a_formula_is_followed_and_a_made_up_formula_is_not(name, answers, status):
    problem = textbook(load_exercise(name))
    sheet = {problem.part_id(part): Cell(answer) for part, answer in zip(problem.parts, answers, strict=False)}
    assert [mark.status for mark in mark_problem(problem, sheet, Credit()) if mark.answer][-2:] == ["incorrect", status]


def test_a_periodic_likelihood_needs_a_range():
    keys = {"density": "(1 + sin(theta*x))/2", "support": [-1, 1], "samples": [0.5]}
    with pytest.raises(symbayes.InputError, match="oscillates in theta"):
        solved(**keys)
    assert solved(**keys, assume=["0 <= theta <= 4"])["ml_theta"].value == pytest.approx(np.pi, rel=1e-6)


def test_the_variance_about_a_known_mean_is_unbiased():
    agree(solved(NORMAL, None, "v"), {"bias_v": "0", "variance_v": "2*v^2/n"})


def test_a_prior_in_pieces_has_an_exact_posterior():
    """θ²(1 − θ)·min(θ, 1 − θ) has the integral 5/192, and θ times it has 7/480."""
    prior = {"density": "cases(theta < 1/2, theta, 1 - theta)", "support": [0, 1]}
    found = solved(COIN, [0, 1], samples=[1, 0, 1], prior=prior)
    assert [str(found[name].exact) for name in ("normaliser", "bayes_theta")] == ["5/192", "14/25"]


def test_an_overflow_is_not_taken_for_the_end_of_a_range():
    assert not solved("exp(theta - x)*exp(-exp(theta - x))").assumptions
