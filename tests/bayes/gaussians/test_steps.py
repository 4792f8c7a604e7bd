"""Formulas equal their results, mistakes give what a student would get, and the checks are sharp but fair."""

from math import exp, log, pi, sqrt

import numpy as np
import pytest
import sympy
from scipy import stats

from symbayes import CheckFailed, InputError
from symbayes.derivation.board import Board
from symbayes.derivation.checking import floats
from symbayes.derivation.excerpt import excerpt
from symbayes.derivation.run import run
from symbayes.formula.numeric import evaluate, sample
from symbayes.formula.parse import parse
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import Add, Mul, Relation, substitute
from symbayes.subjects.solving import derive

FULL, OTHER = [[2, 1], [1, 2]], [[1, 0], [0, 4]]
SPHERICAL = (([1, 0], 4, 0.2), ([3, 2], 4, 0.8)), {"at": [2, 2]}
SHARED = (([1, 0], FULL, 0.2), ([3, 3], FULL, 0.8)), {"at": [2, 2]}
ARBITRARY = (([1, 0], FULL, 0.2), ([3, 2], OTHER, 0.8)), {"at": [2, 2]}
MODELS = [
    SPHERICAL,
    SHARED,
    ARBITRARY,
    ((([0, 0, 0], 1, 0.4), ([0, 0, 0], 3, 0.6)), {}),
    ((([1, 0], FULL), ([3, 2], OTHER), ([-1, 2], 1)), {}),
    (SHARED[0], {"loss": [[0, 1], [2, 0], [0.3, 0.3]]}),
    (({"samples": [[0, 1], [2, 0], [3, 3]]}, {"samples": [[4, 4], [6, 5], [5, 8], [7, 7]]}), {}),
]


@pytest.mark.parametrize(("classes", "keys"), MODELS)
def test_each_formula_gives_its_result(solve, classes, keys):
    derivation = solve(*classes, **keys)
    results = {step.name: step.result.tree for step in derivation.steps}
    for step in derivation.steps:
        for formula in (step.formula, *step.routes) if step.kind in ("number", "vector", "matrix") else ():
            found = floats(reduce(substitute(formula.tree, results)))
            assert np.allclose(found, step.value, rtol=1e-11, atol=1e-14), step.name


@pytest.mark.parametrize(("classes", "keys"), MODELS)
def test_a_result_that_is_slightly_off_is_caught(read, monkeypatch, classes, keys):
    add, nudge, model = Board.add, parse("0.9999"), read(*classes, **keys)
    for step in derive(model).steps:
        if step.kind not in ("boundary", "expression", "number", "vector", "matrix") or step.value == 0:
            continue
        if step.name == "chernoff_s" or (step.kind == "vector" and not any(step.value)):
            continue

        def slipping(board, name, *rest, broken=step.name, **details):
            true = add(board, name, *rest, **details)
            if name == broken and isinstance(true, Relation):
                board.results[name] = Relation((Add((true.sides[0], parse("0.0001"))), true.sides[1]), true.signs)
            elif name == broken:
                board.results[name] = reduce(Mul((nudge, true)))
            return board.results[name]

        monkeypatch.setattr(Board, "add", slipping)
        with pytest.raises(CheckFailed):
            derive(model, [step.name])
            pytest.fail(step.name)


def test_a_sampled_error_that_is_off_is_caught(solve, monkeypatch):
    from symbayes.numerics.sampling import Sample

    estimate = Sample.estimate
    monkeypatch.setattr(Sample, "estimate", lambda *args: (0.8 * estimate(*args)[0], estimate(*args)[1]))
    for gap in (2, 14):
        with pytest.raises(CheckFailed, match="error"):
            solve(([0, 0, 0], 1), ([gap, 0, 0], 2), ([0, gap, 0], 1))


@pytest.mark.parametrize(
    ("model", "code", "step", "expected"),
    [
        (SPHERICAL, "sigma-for-variance", "likelihood_1", exp(-5 / 4) / (4 * pi)),
        (SPHERICAL, "half-lost", "likelihood_1", exp(-5 / 4) / (8 * pi)),
        (SPHERICAL, "one-dimensional-constant", "likelihood_1", exp(-5 / 8) / (2 * sqrt(2 * pi))),
        (SHARED, "cov-for-inverse", "squared_distance_1", 14),
        (SHARED, "off-diagonals-ignored", "squared_distance_1", 2.5),
        (SHARED, "mean-term-dropped", "w_2_0", log(0.8)),
        (SHARED, "prior-for-log-prior", "w_2_0", -3 + 0.8),
        (SHARED, "log10-for-ln", "w_2_0", -3 + np.log10(0.8)),
        (SHARED, "prior-term-sign", "w_2_0", -3 - log(0.8)),
        (SHARED, "priors-ignored", "x0_1_2", [2, 1.5]),
        (ARBITRARY, "log-det-dropped", "w_2_0", -5 + log(0.8)),
        (ARBITRARY, "log-det-sign", "w_2_0", -5 + log(2) + log(0.8)),
        (SPHERICAL, "wrong-tail", "error_1", stats.norm.sf(log(4) / sqrt(2) - sqrt(2) / 2)),
        (SPHERICAL, "bound-for-error", "error", 0.4 * exp(-1 / 4)),
    ],
)
def test_mistakes(solve, model, code, step, expected):
    derivation = solve(*model[0], **model[1])
    changes = [run(derivation, swapped=mistake.formulas) for mistake in derivation.mistakes if mistake.code == code]
    assert any(np.allclose(floats(changed[step]), expected) for changed in changes if step in changed)


def random_model(rng):
    size, count, reach = rng.choice([2, 2, 3, 6]), rng.choice([2, 2, 3, 4]), rng.choice([0, 2, 12])
    roots = rng.integers(-2, 3, (count, size, size)) * rng.choice([0, 1, 1])
    covs = roots @ roots.mT + np.eye(size) * rng.integers(1, 4, (count, 1, 1))
    covs = covs[[0] * count] if rng.random() < 0.3 else covs
    means, counts = rng.integers(-reach, reach + 1, (count, size)), rng.integers(1, 6, count)
    wrong = 1 - np.eye(count)
    rules = [{}, {}, {"loss": rng.integers(1, 5, wrong.shape) * wrong}, {"loss": [*wrong.tolist(), [0.25] * count]}]
    rules += [{"rule": "neyman-pearson", "alpha": 0.05}, {"rule": "minimax"}] if count == 2 else []
    return means, covs, counts, rules[rng.integers(len(rules))] | {"at": rng.integers(-4, 5, size)}


@pytest.mark.parametrize("seed", range(12))
def test_random_models(solve, seed):
    rng = np.random.default_rng(seed)
    means, covs, counts, keys = random_model(rng)
    classes = ({"count": n, "normal": {"mean": m, "cov": c}} for m, c, n in zip(means, covs, counts, strict=True))
    derivation = solve(*classes, **keys)
    assert derivation["likelihood_2"].value == pytest.approx(
        stats.multivariate_normal(means[1], covs[1]).pdf(keys["at"])
    )
    points = rng.multivariate_normal(means[0], covs[0], 4000)
    if "tie_share" not in derivation:
        own = sample(derivation["region_1"].result.tree, dict(zip(derivation.features, points.T, strict=True)))
        kept = derivation["chance_1_1"].value if "chance_1_1" in derivation else 1 - derivation["error_1"].value
        assert own.mean() == pytest.approx(kept, abs=0.04)
    if "chernoff_bound" in derivation:
        error, chernoff, bhattacharyya = (
            derivation[n].value for n in ("error", "chernoff_bound", "bhattacharyya_bound")
        )
        assert error <= chernoff * (1 + 1e-12) <= bhattacharyya * (1 + 1e-11)


def test_many_classes_in_as_many_dimensions(solve):
    derivation = solve(*(([4 * (i == k) for k in range(16)], 1) for i in range(16)), at=[0] * 15 + [1])
    x = np.linspace(-10, 14, 4001)
    truth = 1 - np.trapezoid(stats.norm.pdf(x - 4) * stats.norm.cdf(x) ** 15, x)
    assert abs(derivation["error"].value - truth) < derivation["error_margin"].value
    assert (derivation["decision"].value, len(derivation["adjacent"].value)) == (16, 120)
    assert "H_15_16" in derivation and sum(not step.hidden for step in derivation.steps) < 300


def test_a_large_covariance_with_symbols_is_refused(solve):
    cov = [["v" if i == j else 0.1 for i in range(5)] for j in range(5)]
    with pytest.raises(InputError, match="at most 4"):
        solve(([0] * 5, cov), ([1] * 5, cov))


def test_the_figure_holds_the_classes_and_the_observation(solve):
    (figure,) = solve(*SHARED[0], at=[30, -20]).figures
    assert figure.x_range[0] < 1 - 3 * sqrt(2) and figure.x_range[1] > 30 and figure.y_range[0] < -20
    assert {type(mark).__name__ for mark in figure.marks} == {"Winners", "Contour", "Dots"}


def test_equal_values_are_equal_however_they_are_typed(solve):
    derivation = solve(([0, 0], [["0.50", 0], [0, 1]], "0.5"), ([1, 0], [[0.5, 0], [0, "1.0"]], "1/2"))
    assert derivation["error"].result.text == "Phi(-sqrt(2)/2)"
    assert "priors-swapped" not in {mistake.code for mistake in derivation.mistakes}


def test_the_exact_error_can_be_differentiated_and_rewritten(solve):
    error, a = solve(([0, 0], 1), (["a", 0], 1), positive=["a"])["error"].exact, sympy.Symbol("a")
    assert float(error.diff(a).subs(a, 2)) == pytest.approx(-exp(-1 / 2) / sqrt(2 * pi) / 2)
    assert error.doit() == sympy.erfc(sympy.sqrt(2) * a / 4) / 2


def test_a_risk_follows_from_the_error_and_the_reject_rate(solve):
    derivation = solve(([0, 0], 1), ([2, 0], 4), loss=[[0, 1], [1, 0], [0.2, 0.2]])
    changed = run(derivation, {"error": parse("0.1"), "reject_rate": parse("0.5")})
    assert evaluate(changed["risk"]) == pytest.approx(0.2)


def test_posteriors_far_from_the_origin_pass_their_check(solve):
    classes = ([100000000.1, 0], 1), ([100000001.3, 1], 1)
    lead = ((2.4**2 + 1) - (3.6**2 + 4)) / 2
    assert solve(*classes, at=[100000003.7, 2])["posterior_2"].value == pytest.approx(1 / (1 + exp(lead)), rel=1e-12)


@pytest.mark.parametrize("factor", [1.001, 1 + 1e-9])
def test_nearly_equal_narrow_classes_with_a_reject_action(solve, factor):
    """The means are a million spreads apart across the classes, though not along either feature."""
    cov, loss = np.array([[1, 0.999999], [0.999999, 1]]), [[0, 1], [1, 0], [0.2, 0.2]]
    derivation = solve(([0, 0], cov.tolist(), 0.8), ([9000, 0], (cov * factor).tolist(), 0.2), loss=loss)
    assert [derivation[name].value for name in ("chance_1_1", "chance_2_2", "risk")] == [1, 1, 0]
    with pytest.raises(InputError, match="the observation lies"):
        solve(([0, 0], cov.tolist()), ([1, 0], (cov * factor).tolist()), loss=loss, at=[1e6, 0])


def test_risks_far_across_nearly_equal_classes_pass_their_check(solve):
    cov = np.array([[5780.348023, 53.00356143, 59.18607994], [0, 0.4861288806, 0.5427118233], [0, 0, 0.6060175625]])
    cov += np.triu(cov, 1).T
    classes = (
        ([0, 0, 0], cov.tolist(), 0.2),
        ([0, 0, 0], [[f"{entry}*(1 + 1e-9)" for entry in row] for row in cov], 0.8),
    )
    derivation = solve(*classes, loss=[[0, 1], [1, 0], [0.3, 0.3]], at=[-3377.366, 22.187, 7.361])
    assert derivation["decision"].value == 2  # the wider class


def test_only_the_steps_that_are_asked_for_are_worked(read):
    model = read(*SHARED[0], **SHARED[1])
    whole = derive(model)
    assert "x0_1_2" not in derive(model, ["H_1_2"])
    for step in whole.steps:
        part = excerpt(derive(model, [step.name]), [step.name])
        assert [(s.name, s.result, s.routes) for s in part.steps] == [
            (s.name, s.result, s.routes) for s in excerpt(whole, [step.name]).steps
        ]


def test_posteriors_far_across_a_narrow_class_pass_their_check(solve):
    first = [[6344.356, -37229.3385], [-37229.3385, 218573.476]]
    second = [[6344.362344356, -37229.3757293385], [-37229.3757293385, 218573.694573476]]
    classes = ([2.534637, 6.083668], first, 0.8), ([-2.17681, -2.541132], second, 0.2)
    assert solve(*classes, at=[-34057.84, -2603])["decision"].value == 2


def test_a_pooled_covariance_can_be_asked_for_alone(read):
    classes = [{"samples": [[0, 0], [2, 0], [1, 3]]}, {"samples": [[4, 4], [6, 4], [5, 7]]}]
    model = read(*classes, covariance="pooled")
    assert derive(model, ["cov"])["cov"].result.text == "[[2/3, 0], [0, 2]]"
