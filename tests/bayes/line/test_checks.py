"""A broken formula is caught, and sound ones pass for any model."""

from random import Random

import numpy as np
import pytest
from scipy import stats

from symbayes.errors import CheckFailed
from symbayes.formula.numeric import evaluate, sample
from symbayes.formula.parse import parse
from symbayes.formula.reduce import reduce
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Mul, substitute
from symbayes.numerics import logarithms
from symbayes.numerics.densities import profile
from symbayes.subjects import solving
from symbayes.subjects.bayes.derive.line import equations

NP = {"rule": "neyman-pearson", "alpha": 0.05}
MODELS = [
    (("normal 156 25 @0.2", "normal 170 36 @0.8"), {"at": 160}),
    (("triangular 1 2 3", "triangular 2 3 5"), {"loss": [[0, 1], [2, 0], [0.3, 0.3]]}),
    (("laplace 1 1", "cauchy 2 1/2"), {"loss": [[0, 2], [1, 0]]}),
    (("normal -1 1", "normal 1 1"), NP),
    (("exponential 1", "exponential 2"), {"rule": "minimax", "loss": [[0, 1], [3, 0]]}),
]


def test_a_wrong_formula_for_the_threshold_is_caught(solve, monkeypatch):
    solved = equations.Equation.solved.fget

    def swapped(equation):
        roots = solved(equation)
        turn = {"prior_1": parse("prior_2"), "prior_2": parse("prior_1")}
        return roots._replace(roots=[substitute(root, turn) for root in roots.roots])

    monkeypatch.setattr(equations.Equation, "solved", property(swapped))
    for classes in (("normal 0 1 @2/3", "normal 2 1 @1/3"), ("normal mu1 v @P1", "normal mu2 v @P2")):
        with pytest.raises(CheckFailed, match="threshold"):
            solve(*classes)


@pytest.mark.parametrize(("classes", "keys"), MODELS)
def test_any_number_that_is_off_by_a_millionth_is_caught(solve, monkeypatch, classes, keys):
    confirm, calls = solving._confirm, []
    monkeypatch.setattr(solving, "_confirm", lambda *args: (calls.append(args), confirm(*args)))
    steps = [s.name for s in solve(*classes, **keys).steps if s.kind == "number" and s.value]
    ((board, model, checkers),) = calls
    for name in (name for name in steps if name != "chernoff_s"):  # The bound is level at its best s.
        claims = board.results | {name: reduce(Mul((board[name], parse("0.999999"))))}
        checks = (check for checker in checkers for _, check in checker(model, claims))
        assert not all(check.passed for check in checks), name


def _underflowing(arg, point):
    return np.log(stats.norm.cdf(sample(arg, point))), 1.0


def _wrong_far_out(arg, point):
    return stats.norm.logcdf(z := sample(arg, point)) - 0.01 * (z < -25), 1.0


@pytest.mark.parametrize("tail", [_underflowing, _wrong_far_out])
def test_a_fault_in_the_logarithms_that_the_search_shares_is_caught(solve, monkeypatch, request, tail):
    monkeypatch.setattr(logarithms, "_normal_tail", tail)
    monkeypatch.setattr(logarithms, "_reader", logarithms._reader.__wrapped__)  # No cache may keep the fault.
    request.addfinalizer(profile.cache_clear)
    with pytest.raises(CheckFailed, match="density_1"):
        solve("exp(1/2-x)*Phi(x-1)", "normal 2 1")


def test_the_logarithm_of_one_plus_a_small_exponential_keeps_its_digits():
    x = np.array([-900, 0, 37, 600.0])
    with np.errstate(all="ignore"):
        logs, _ = logarithms.signed_log(parse("ln(1 + exp(-x))"), {"x": x})
    assert logs == pytest.approx([np.log(900), np.log(np.log(2)), -37, -600])


def random_class(rng, family):
    """A class, and the same distribution from SciPy."""
    place, width = rng.randint(-6, 6) / 2, rng.choice([0.5, 1, 1, 2, 3])
    peak = rng.choice([0, 0.25, 0.5, 1])
    return {
        "normal": (f"{place} {width**2}", stats.norm(place, width)),
        "uniform": (f"{place} {place + width}", stats.uniform(place, width)),
        "triangular": (f"{place} {place + peak * width} {place + width}", stats.triang(peak, place, width)),
        "exponential": (f"{width}", stats.expon(0, 1 / width)),
        "laplace": (f"{place} {width}", stats.laplace(place, width)),
        "cauchy": (f"{place} {width}", stats.cauchy(place, width)),
        "rayleigh": (f"{width}", stats.rayleigh(0, width)),
    }[family]


def random_classes(rng, count):
    names = ["normal", "uniform", "triangular", "exponential", "laplace", "cauchy", "rayleigh"]
    families = rng.choices(names, k=count) if rng.random() < 0.5 else [rng.choice(names)] * count
    shares = [rng.randint(1, 4) for _ in families]
    texts, laws = zip(*(random_class(rng, family) for family in families), strict=True)
    classes = [f"{f} {text} @{share}/{sum(shares)}" for f, text, share in zip(families, texts, shares, strict=True)]
    return classes, laws, np.array(shares) / sum(shares)


def least_risk(laws, priors, loss):
    """Of the best rule that is constant on each of many small cells."""
    edges = np.unique([law.ppf(np.linspace(0, 1, 4001)) for law in laws])
    masses = np.diff([law.cdf(edges) for law in laws]) * priors[:, None]
    return (np.array(loss) @ masses).min(axis=0).sum()


@pytest.mark.parametrize("seed", range(0, 60, 3))
def test_random_models_against_brute_force(solve, seed):
    rng = Random(seed)
    classes, laws, priors = random_classes(rng, count := rng.choice([2, 2, 3, 4]))
    loss = [[0 if i == j else rng.randint(1, 4) if seed % 2 else 1 for j in range(count)] for i in range(count)]
    loss += [[0.4] * count] * (seed % 4 == 1)
    derivation = solve(*classes, **({"loss": loss} if seed % 2 else {}))
    assert derivation["risk" if seed % 2 else "error"].value == pytest.approx(least_risk(laws, priors, loss), abs=1e-4)
    results = {step.name: step.result.tree for step in derivation.steps}
    for step in (step for step in derivation.steps if step.kind == "number"):
        assert evaluate(Formula(step.result.text).tree) == pytest.approx(step.value)
        for formula in (step.formula, *step.routes):
            assert evaluate(reduce(substitute(formula.tree, results))) == pytest.approx(step.value), step.name


@pytest.mark.parametrize("seed", range(8))
def test_random_tests_of_the_ratio_against_brute_force(solve, seed):
    classes, laws, _ = random_classes(Random(seed), 2)
    if seed % 2:
        derivation = solve(*classes, rule="minimax")
        worst = np.array([derivation[f"worst_prior_{i}"].value for i in (1, 2)])
        assert derivation["risk"].value == pytest.approx(least_risk(laws, worst, 1 - np.eye(2)), abs=1e-4)
        return
    first, second = np.diff([law.cdf(np.unique([law.ppf(np.linspace(0, 1, 4001)) for law in laws])) for law in laws])
    ranked = np.argsort(np.arctan2(first, second))
    power = np.interp(0.05, np.cumsum([0, *first[ranked]]), np.cumsum([0, *second[ranked]]))
    assert solve(*classes, **NP)["error_2"].value == pytest.approx(1 - power, abs=1e-3)


def test_twenty_classes(solve):
    derivation = solve(*(f"normal {2 * k} 1" for k in range(20)), at=20.5)
    assert (derivation["thresholds"].value, derivation["decision"].value) == (list(range(1, 39, 2)), 11)
    assert derivation["error"].value == pytest.approx(38 / 20 * stats.norm.cdf(-1))
