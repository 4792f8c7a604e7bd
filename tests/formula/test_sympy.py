"""SymPy values in a model, and SymPy values out of a derivation."""

import pickle

import pytest
import sympy
import sympy.stats
from scipy.stats import gamma, norm, t

import symbayes
from symbayes.calculus.results import in_sympy
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.models.sympy_values import without_sympy

mu, sigma = sympy.Symbol("mu", positive=True), sympy.Symbol("sigma", positive=True)


def two_normals(mean, variance=1, **keys):
    return symbayes.solve({"class": [{"normal": {"mean": m, "variance": variance}} for m in (0, mean)], **keys})


def test_the_callers_symbols_come_back_and_far_tails_keep_their_digits():
    error = two_normals(mu, sigma**2)["error"].exact
    assert error.free_symbols == {mu, sigma}
    assert float(error.subs({mu: 2, sigma: 1})) == pytest.approx(norm.cdf(-1))
    assert float(error.diff(mu).subs({mu: 2, sigma: 1})) == pytest.approx(-norm.pdf(1) / 2)
    assert "erfc" in sympy.latex(error)
    far = pytest.approx(norm.cdf(-30), rel=1e-10, abs=0)
    for modules in (None, "math", "mpmath"):
        assert float(sympy.lambdify([mu, sigma], error, modules)(60, 1)) == far
    assert sympy.lambdify(mu, pickle.loads(pickle.dumps(error)).subs({sigma: 1, mu: -mu}))(-60) == far


@pytest.mark.parametrize("name", ["mu_1", r"\mu_{1}", "μ", "e", "pi", "lambda", "gamma", "Gamma", "a b", "xy", "sin"])
def test_a_symbol_may_have_any_name(name):
    own = sympy.Symbol(name, positive=True)
    assert two_normals(2 * own + 2)["threshold_1"].exact.expand() == own + 1


def test_numbers_and_matrices():
    cov = sympy.Matrix([[2, sympy.Rational(1, 3)], [sympy.Rational(1, 3), sympy.Float(0.5)]])
    classes = [{"normal": {"mean": sympy.Matrix([k, sympy.sqrt(2)]), "cov": cov}} for k in (0, 1)]
    assert symbayes.solve({"class": classes})["mean_2"].exact == sympy.Matrix([1, sympy.sqrt(2)])


@pytest.mark.parametrize("value", [sympy.I, sympy.besselj(0, mu), sympy.nan, sympy.Function("f")(mu)])
def test_what_is_no_formula_is_refused_with_its_place(value):
    with pytest.raises(symbayes.InputError, match=r"class\[2\].normal.mean"):
        two_normals(value)


def test_an_error_is_a_sum_of_integrals():
    derivation = two_normals(2)
    integral = derivation["error"].integral
    assert integral.has(sympy.Integral)
    assert float(integral.evalf()) == pytest.approx(norm.cdf(-1))
    assert derivation["threshold_1"].integral is None


@pytest.mark.parametrize("p", ["0.95", "1e-40"])
def test_a_quantile(p):
    value = in_sympy(parse(f"Phiinv({p})"), {})
    assert [float(value), sympy.lambdify([], value)()] == pytest.approx([norm.ppf(float(p))] * 2, rel=1e-12)


@pytest.mark.parametrize(
    ("variable", "same", "low"),
    [(sympy.stats.Gamma("X", 2.5, 3), gamma(2.5, scale=3), 0), (sympy.stats.StudentT("T", 3), t(3), "-inf")],
)
def test_a_random_variable_is_its_density_and_support(variable, same, low):
    data, _ = without_sympy({"density": variable})
    assert data["support"] == [low, "inf"]
    assert evaluate(parse(data["density"]), {"x": 1.3}) == pytest.approx(same.pdf(1.3))


@pytest.mark.parametrize("variable", [sympy.stats.Poisson("P", 2), 2 * sympy.stats.Normal("N", 0, 1)])
def test_any_other_random_variable_is_refused(variable):
    with pytest.raises(symbayes.InputError, match="one continuous random variable"):
        without_sympy({"density": variable})


def two_densities(first, second, support=(0, 1)):
    return symbayes.solve({"class": [{"density": density, "support": support} for density in (first, second)]})


def test_a_density_may_be_written_in_the_callers_own_way():
    own, a = sympy.Symbol("t", real=True), sympy.Symbol("a")
    rising = (2 * own, sympy.Lambda(own, 2 * own), sympy.Piecewise((2 * own, (own > 0) & (own < 1))))
    for density in rising:
        solved = two_densities(sympy.stats.density(sympy.stats.Uniform("U", 0, 1)), density)
        assert solved["error"].exact == sympy.Rational(3, 8)
        assert solved["density_2"].exact.free_symbols == {own}
    assert without_sympy({"density": 1 / a, "support": [0, a]})[0]["density"] == "1/a"


@pytest.mark.parametrize("density", [lambda x: 2 * x, norm(0, 1)])
def test_a_density_that_is_code_is_refused_by_name(density):
    with pytest.raises(symbayes.InputError, match=r"class\[2\].density: .* Python function"):
        two_densities(1, density)


def test_a_step_says_under_which_assumptions_it_holds():
    other = sympy.Symbol("nu", real=True)
    solved = symbayes.solve({"class": [{"normal": {"mean": m, "variance": 1}} for m in (mu, other)]})
    error = solved["error"]
    for point in ({mu: 1, other: 3}, {mu: 3, other: 1}):
        assert bool(error.assumptions.subs(point)) == (abs(error.exact.subs(point) - norm.cdf(-1)) < 1e-12)
    assert ", if " in repr(error)
    assert two_normals(2)["error"].assumptions is sympy.true


def test_a_density_in_two_other_symbols_is_asked_which_is_the_feature():
    with pytest.raises(symbayes.InputError, match="any of mu, sigma could be the feature"):
        two_densities(1, mu * sympy.exp(-mu * sigma))


def test_a_step_shows_its_decimal_in_a_notebook():
    assert two_normals(2)["error"]._repr_latex_().endswith(r"\Phi(-1) \approx 0.1587$")
