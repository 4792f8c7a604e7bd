"""Densities by formula and mixtures, against SciPy's distributions or values worked by hand."""

from math import e, exp, log, pi, sqrt

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad
from scipy.optimize import brentq

from symbayes.derivation.run import run
from symbayes.errors import InputError
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.formula.reduce import reduce
from symbayes.models import densities
from symbayes.subjects.bayes.derive.line.layout import Layout

GAMMAS = ("x*exp(-x) 0 inf", "9*x*exp(-3*x) 0 inf")
NORMAL = stats.norm()


def mixture(*parts):
    return {"mixture": [{"weight": w, "normal": {"mean": mean, "variance": v}} for w, mean, v in parts]}


def least_error(first, second, low, high):
    """With equal priors. The integral is parted where a scan finds a crossing."""
    x = np.linspace(low, high, 2001)[1:-1]
    changes = np.flatnonzero(np.diff(first(x) > second(x)))
    cuts = [brentq(lambda t: first(t) - second(t), x[k], x[k + 1]) for k in changes]
    return quad(lambda t: min(first(t), second(t)) / 2, low, high, points=cuts, epsabs=1e-13, limit=200)[0]


PAIRS = [
    (*GAMMAS, stats.gamma(2).pdf, stats.gamma(2, scale=1 / 3).pdf, 0, 40, True),
    ("exp(-x) 0 inf", "4*x^2*exp(-2*x) 0 inf", stats.expon.pdf, stats.gamma(3, scale=0.5).pdf, 0, 40, True),
    ("x^1.3*exp(-x)/Gamma(2.3) 0 inf", "exponential 1", stats.gamma(2.3).pdf, stats.expon.pdf, 0, 40, True),
    ("30*x*(1-x)^4 0 1", "30*x^4*(1-x) 0 1", stats.beta(2, 5).pdf, stats.beta(5, 2).pdf, 0, 1, True),
    ("2*x*exp(-x^2) 0 inf", "exp(-x) 0 inf", stats.weibull_min(2).pdf, stats.expon.pdf, 0, 40, False),
    (
        "exp(-ln(x)^2*2)*2/(x*sqrt(2*pi)) 0 inf",
        "exp(-(ln(x)-1)^2/2)/(x*sqrt(2*pi)) 0 inf",
        *(stats.lognorm(0.5).pdf, stats.lognorm(1, scale=e).pdf, 0, 50, True),
    ),
    (
        "cases(0<x<1,x,1<=x<2,2-x)",
        "max(0,3/4*(1-(x-2)^2))",
        *(stats.triang(0.5, 0, 2).pdf, stats.beta(2, 2, 1, 2).pdf, 1, 2, True),
    ),
    (
        "normal 0 1",
        mixture((0.5, -2, 1), (0.5, 2, 1)),
        *(NORMAL.pdf, lambda x: (NORMAL.pdf(x + 2) + NORMAL.pdf(x - 2)) / 2, -12, 12, True),
    ),
    (
        "normal 0 1",
        mixture((0.3, -2, 4), (0.7, 3, 1)),
        *(NORMAL.pdf, lambda x: 0.15 * NORMAL.pdf(x / 2 + 1) + 0.7 * NORMAL.pdf(x - 3), -12, 12, False),
    ),
    ("2*Phi(3*x)*exp(-x^2/2)/sqrt(2*pi)", "normal 2 1", stats.skewnorm(3).pdf, stats.norm(2).pdf, -9, 12, False),
    ("3*exp(-x)*(1-exp(-x))^2 0 inf", "exponential 2", stats.exponweib(3, 1).pdf, stats.expon(0, 0.5).pdf, 0, 40, True),
    ("(1+cos(x))/(2*pi) -pi pi", "1/(2*pi) -pi pi", stats.cosine.pdf, stats.uniform(-pi, 2 * pi).pdf, -pi, pi, True),
]


@pytest.mark.parametrize(("first", "second", "ours", "theirs", "low", "high", "closed"), PAIRS)
def test_the_least_error(solve, first, second, ours, theirs, low, high, closed):
    error = solve(first, second)["error"]
    assert error.value == pytest.approx(least_error(ours, theirs, low, high), rel=1e-8)
    assert (error.exact is not None) == closed


@pytest.mark.parametrize(
    ("density", "support", "pdf"),
    [
        ("sqrt(1/(2*pi*x^3))*exp(-(x-1)^2/(2*x))", "0 inf", stats.invgauss(1).pdf),
        ("6/pi^2*x/(exp(x)-1)", "0 inf", lambda x: 6 / pi**2 * x / np.expm1(x)),
        ("exp(1/2-x)*Phi(x-1)", "", stats.exponnorm(1).pdf),
        ("(sin(x)/x)^2/pi", "", lambda x: np.sinc(x / pi) ** 2 / pi),
        ("(1-cos(x))/(pi*x^2)", "", lambda x: np.sinc(x / (2 * pi)) ** 2 / (2 * pi)),
    ],
)
def test_formulas_that_overflow_cancel_or_oscillate(solve, monkeypatch, density, support, pdf):
    monkeypatch.setattr(Layout, "tails", lambda *_: None)  # SymPy would take seconds to give up on these.
    error = solve(f"{density} {support}", "uniform 1/2 9/2")["error"].value
    assert error == pytest.approx(least_error(pdf, stats.uniform(0.5, 4).pdf, 0.5, 4.5), rel=1e-8)


def test_a_normal_tail_that_underflows_gives_no_threshold(solve, monkeypatch):
    monkeypatch.setattr(Layout, "tails", lambda *_: None)
    cuts = np.array(solve("exp(1/2-x)*Phi(x-1)", "normal 2 1")["thresholds"].value)
    assert len(cuts) == 2
    assert stats.exponnorm(1).pdf(cuts) == pytest.approx(stats.norm(2).pdf(cuts))


def test_thresholds_without_end_are_not_listed(solve):
    derivation = solve("(sin(x)/x)^2/pi", "normal 0 1", at=0)
    assert derivation["posterior_1"].value == pytest.approx(1 / (1 + sqrt(pi / 2)))
    assert ("thresholds" in derivation, derivation["g_2"].remark.code) == (False, "line.endless")


@pytest.mark.parametrize(
    ("classes", "keys", "expected"),
    [
        (("2/x^3 1 inf", "4/x^5 1 inf"), {}, {"thresholds": [sqrt(2)], "error": 3 / 8}),
        (("2*x 0 1", "2*(1-x) 0 1"), {"loss": [[0, 3], [1, 0]]}, {"thresholds": [3 / 4], "risk": 3 / 8}),
        (("2*x 0 1", "2*(1-x) 0 1"), {"loss": [[0, 1], [1, 0], [0.2, 0.2]]}, {"reject_rate": 0.6, "error": 0.04}),
        (("2*x 0 1", "2*(1-x) 0 1"), {"alpha": 0.09}, {"thresholds": [0.3], "error_2": 0.49}),
        (("2*x 0 1", "1 0 1"), {"rule": "minimax"}, {"thresholds": [(sqrt(5) - 1) / 2]}),
        (GAMMAS, {"at": 1}, {"posterior_1": 1 / (1 + 9 * exp(-2)), "decision": 2}),
        (("cases(0<x<1,1/4,2<x<3,3/4)", "uniform 0 3"), {}, {"thresholds": [2], "error": 7 / 24}),
        (("1/(4*sqrt(abs(x))) -1 1", "uniform -1 1"), {}, {"thresholds": [-1 / 4, 1 / 4], "error": 3 / 8}),
        (("exp(-(x-1000)^2*5000)*100/sqrt(2*pi)", "normal 1000.02 0.0001"), {}, {"error": NORMAL.cdf(-1)}),
    ],
)
def test_under_each_rule(solve, classes, keys, expected):
    derivation = solve(*classes, **keys)
    for step, value in expected.items():
        assert derivation[step].value == pytest.approx(value, rel=1e-10), step


@pytest.mark.parametrize(
    ("density", "support", "factor"),
    [
        ("k*exp(-(x-6)^2/12)", ["-inf", "inf"], "1/sqrt(12*pi)"),
        ("k*x*(1-x)", [0, 1], "6"),
        ("k*cases(x<1,x,2-x)", [0, 2], "1"),
        ("k*exp(-abs(x-a)/b)", ["-inf", "inf"], "1/(2*b)"),
    ],
)
def test_a_factor_that_is_to_be_found(solve, density, support, factor):
    found = solve({"density": density, "support": support, "normalise": "k"}, "laplace 0 1")["normaliser_1"]
    assert evaluate(found.result.tree, {"b": 3}) == pytest.approx(evaluate(parse(factor), {"b": 3}))


def test_symbols_in_a_formula(solve):
    derivation = solve("a^2*x*exp(-a*x) 0 inf", "b^2*x*exp(-b*x) 0 inf")
    assert ({*derivation.positive}, [a.text for a in derivation.assumptions]) == ({"a", "b"}, ["a < b"])
    assert evaluate(derivation["threshold_1"].result.tree, {"a": 1, "b": 3}) == pytest.approx(log(3))
    assert evaluate(derivation["error_2"].result.tree, {"a": 1, "b": 3}) == pytest.approx((1 + 3 * log(3)) / 27)


def test_a_location_in_a_formula_may_have_any_sign(solve):
    assert solve("exp(-abs(x-m)/s)/(2*s)", "laplace 0 s").positive == ("s",)


@pytest.mark.parametrize(
    ("first", "message"),
    [
        ("2*x*exp(-x) 0 inf", r"class\[1\].density: the formula integrates to 2 from 0 to inf"),
        ("b*x*exp(-x/b) 0 inf", r"integrates to b\^3"),
        ("1/x 0 1", "integrates to ∞"),
        ("exp(exp(exp(exp(x))))", "integrates to ∞"),
        ("exp(-x)", "give its support"),
        ("t*exp(-t)", "write the density in x"),
        ("0 0 1", "integrates to 0"),
        ("3*x-1/2 0 1", "negative at x = 0.1.* integral over the support is 1"),
        ("2/pi*sqrt(1-x^2)", "no real value.*give its support"),
        ("1 1 0", r"class\[1\].support"),
        ("9^9^9^9*x 0 1", "at most 200"),
        ("((1+x)^50)^50 0 1", "at most 200"),
        ("__import__('os').getcwd()", "no meaning in a formula"),
        ("Piecewise((x,x<1),(2-x,True)) 0 2", "in pieces as cases"),
        ({"density": "k*x", "support": [0, "inf"], "normalise": "k"}, "normalise: .*k cannot be found"),
        ({"density": "k*x", "support": [0, 1], "normalise": "c"}, "c must be a letter"),
        ({"density": "k + x", "support": [0, 1], "normalise": "k"}, "integrates to 7/6"),
        ("x2 0 1", "the one feature x"),
        (mixture((0.5, 0, 1), (0.4, 1, 1)), "the weights sum to 0.9"),
        ({"mixture": [{"weight": 1}]}, r"mixture\[1\]: a component needs a density"),
        ({"uniform": {"low": 0, "high": 1}, "support": [0, 1]}, "support goes only with density"),
    ],
)
def test_what_is_no_density_is_refused(solve, first, message):
    with pytest.raises(InputError, match=message):
        solve(first, "uniform 0 2")


def test_changing_a_definition_changes_what_is_derived(solve, monkeypatch):
    """With 2λ for λ, the threshold between the rates 1 and 3 is ln 3/4, and the tail beyond it is e^(−2λt)."""
    monkeypatch.setitem(densities.FAMILIES, "exponential", densities.family("2*rate*exp(-2*rate*x)", "0"))
    derivation = solve("exponential 1", "exponential 3")
    values = {"rate_1": 1, "rate_2": 3, "prior_1": 0.5, "prior_2": 0.5, "threshold_1": 0.2, "x": 1}
    found = [evaluate(derivation[name].formula.tree, values) for name in ("g_1", "threshold_1", "error_2")]
    assert found == pytest.approx([-2, log(3) / 4, exp(-1.2)])


def test_a_second_model_of_a_shape_asks_sympy_for_no_integral_and_no_root(solve, monkeypatch):
    from symbayes.calculus import equations, integrals

    solve("rayleigh 1 @0.4", "rayleigh 2 @0.6", alpha=0.1), solve("3*exp(-3*x) 0 inf", "4*x^2*exp(-2*x) 0 inf")
    caches = integrals._antiderivatives, equations.solutions, equations.polynomial_roots
    before = [cache.cache_info().misses for cache in caches]
    solve("rayleigh 3 @0.3", "rayleigh 7 @0.7", alpha=0.2), solve("2*exp(-2*x) 0 inf", "32*x^2*exp(-4*x) 0 inf")
    assert [cache.cache_info().misses for cache in caches] == before


@pytest.mark.parametrize(
    ("name", "params", "law"),
    [
        ("normal", {"mean": 1, "variance": 4}, stats.norm(1, 2)),
        ("uniform", {"low": 1, "high": 4}, stats.uniform(1, 3)),
        ("triangular", {"low": 0, "mode": 1, "high": 4}, stats.triang(0.25, 0, 4)),
        ("exponential", {"rate": 2}, stats.expon(0, 0.5)),
        ("laplace", {"location": 1, "scale": 2}, stats.laplace(1, 2)),
        ("cauchy", {"location": 1, "scale": 2}, stats.cauchy(1, 2)),
        ("rayleigh", {"scale": 2}, stats.rayleigh(0, 2)),
    ],
)
def test_each_family_is_scipys(name, params, law):
    """The derivation and its check both start from these definitions."""
    formula = densities.density_of(name, {key: parse(str(value)) for key, value in params.items()}).everywhere
    points = [-1.5, 0.5, 1.5, 3.5, 5.0]
    assert [evaluate(formula, {"x": x}) for x in points] == pytest.approx(law.pdf(points))


def test_a_students_threshold_flows_into_an_integral_with_no_closed_form(solve):
    derivation = solve("2*Phi(3*x)*exp(-x^2/2)/sqrt(2*pi)", "normal 2 1")
    assert derivation["error_1"].remark.code == "line.by-quadrature-only"
    cuts = {f"threshold_{k}": parse(t) for k, t in enumerate(("-0.9", "1.5"), 1)}
    law = stats.skewnorm(3)
    assert evaluate(run(derivation, cuts)["error_1"]) == pytest.approx(law.cdf(-0.9) + law.sf(1.5))


@pytest.mark.parametrize(("code", "weights"), [("weights-dropped", (1, 1)), ("weights-equal", (0.5, 0.5))])
def test_mistakes_with_a_mixtures_weights(solve, code, weights):
    derivation = solve("normal 0 1", mixture((0.25, -2, 1), (0.75, 2, 1)), at=1)
    (mistake,) = (each for each in derivation.mistakes if each.code == code)
    found = evaluate(run(derivation, swapped=mistake.formulas)["likelihood_2"])
    assert found == pytest.approx(np.dot(weights, NORMAL.pdf([3, -1])))


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        (("normal 0 1 @0.8", "normal 2 1 @0.2"), 1 / (1 + exp(2 * 0.7 - 2) / 4)),
        (("2*x 0 1", "2*(1-x) 0 1"), 0.7),
        (("uniform 0 1", "cauchy 0 1", "uniform 0 2"), 1 / (1.5 + 1 / (1.49 * pi))),
    ],
)
def test_the_posterior_as_a_function(solve, classes, expected):
    assert evaluate(reduce(solve(*classes)["posterior_function_1"].result.tree), {"x": 0.7}) == pytest.approx(expected)
