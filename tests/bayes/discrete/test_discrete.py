"""Tables, counts and binary features, against the books and against sums over every outcome."""

from itertools import product
from math import exp, log

import numpy as np
import pytest
import sympy
from scipy import stats

from symbayes import CheckFailed, InputError
from symbayes.derivation.board import Board
from symbayes.derivation.checking import floats
from symbayes.derivation.for_sympy import for_sympy
from symbayes.derivation.run import run
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import Mul
from symbayes.subjects import read_model
from symbayes.subjects.solving import derive

FRUIT = "table", [{"apple": "1/4", "orange": "3/4"}, {"apple": "3/4", "orange": "1/4"}], [2, 3]
SOUNDS = "table", [{"0": 0.5, "1": 0.3, "2": 0.2}, {"0": 0.1, "1": 0.4, "2": 0.5}], [7, 3]
PHOTONS = "poisson", [1, 5], [7, 3]
WORDS = "bernoulli", [[0.6, 0.4, 0.1], [0.1, 0.2, 0.3]], [1, 4]


def solve(family, values, counts=None, **keys):
    key = {"poisson": "rate", "bernoulli": "p"}.get(family)
    pairs = zip(values, counts or [1] * len(values), strict=True)
    return derive(read_model({"class": [{family: {key: v} if key else v, "count": n} for v, n in pairs], **keys}))


def values(derivation, *names):
    return [derivation[name].value for name in names]


def test_bishops_boxes_of_fruit():
    derivation = solve(*FRUIT, at="orange")
    found = values(derivation, "likelihood_1", "evidence", "posterior_1", "decision", "error")
    assert found == pytest.approx([0.75, 0.45, 2 / 3, 1, 0.25])
    assert values(derivation, "region_1", "region_2") == [[2], [1]]


def test_three_binary_features():
    derivation = solve("bernoulli", [[0.8] * 3, ["1/2"] * 3])
    assert derivation["error"].to_dict()["exact"] == "151/500"
    assert derivation["w_1_2"].value == pytest.approx([1.3862943611198906] * 3, rel=1e-12)
    assert derivation["w_1_2_0"].value == pytest.approx(-2.7488721956224652, rel=1e-12)
    assert evaluate(derivation["H_1_2"].result.tree.sides[0], {"x1": 1, "x2": 1, "x3": 0}) == pytest.approx(log(1.024))


def test_counts():
    derivation = solve(*PHOTONS, at=3)
    assert derivation["thresholds"].value == pytest.approx([(4 + log(7 / 3)) / log(5)])
    assert [derivation[f"region_{i}"].result.text for i in (1, 2)] == ["x <= 3", "x >= 4"]
    expected = [exp(-1) / 6, stats.poisson.sf(3, 1), stats.poisson.cdf(3, 5)]
    assert values(derivation, "likelihood_1", "error_1", "error_2") == pytest.approx(expected, rel=1e-12)
    assert derivation["error"].exact is not None


def test_a_class_that_wins_at_no_whole_number_has_no_region():
    # The second class would win between 2.3 and 2.7.
    derivation = solve("poisson", [1, 2.4, 5], [100, 54, 100])
    assert (derivation["region_2"].result.text, derivation["error_2"].value) == ("{}", 1)
    assert derivation["thresholds"].value == pytest.approx([4 / log(5)])


def random_model(rng):
    """A family, its parameters, and each class's probability of every outcome."""
    count, family = rng.integers(2, 5), rng.choice(["table", "poisson", "bernoulli"])
    if family == "table":
        tenths = rng.multinomial(10, [0.2] * 5, count)
        return family, [{f"v{k}": f"{n}/10" for k, n in enumerate(row)} for row in tenths], tenths / 10
    if family == "poisson":
        rates = rng.integers(1, 9, count) * rng.choice([0.1, 1, 20])
        return family, rates.tolist(), stats.poisson.pmf(np.arange(700), rates[:, None])
    size = rng.choice([1, 3, 6, 14])
    p = rng.integers(0, 5, (count, size)) / 4 if rng.random() < 0.3 else rng.integers(1, 100, (count, size)) / 100
    return family, p.tolist(), outcomes(p)


def outcomes(p):
    x = np.array(list(product((0, 1), repeat=p.shape[1])))
    return np.array([np.where(x, row, 1 - row).prod(axis=1) for row in p])


@pytest.mark.parametrize("seed", range(60))
def test_the_least_error_and_risk_of_random_models(seed):
    rng = np.random.default_rng(seed)
    family, parameters, masses = random_model(rng)
    count = len(masses)
    counts, wrong = rng.integers(1, 6, count), 1 - np.eye(count)
    loss = [None, rng.integers(1, 5, wrong.shape) * wrong, np.vstack([wrong, [0.3] * count])][seed % 3]
    derivation = solve(str(family), parameters, counts.tolist(), **({} if loss is None else {"loss": loss}))
    least = ((wrong if loss is None else loss) * counts / counts.sum() @ masses).min(axis=0).sum()
    assert derivation["error" if loss is None else "risk"].value == pytest.approx(least, rel=1e-9, abs=1e-200)


def test_many_binary_features():
    majority = solve("bernoulli", [[0.8] * 51, [0.2] * 51])
    assert majority["error"].value == pytest.approx(stats.binom.cdf(25, 51, 0.8), rel=1e-11)
    # Features that both classes treat alike change nothing, but leave too many cells to list.
    telling = np.random.default_rng(0).integers(1, 100, (3, 10)) / 100
    for count, idle in ((2, 16), (2, 50), (3, 30)):
        p = np.hstack([telling[:count], np.tile(np.linspace(0.2, 0.8, idle), (count, 1))])
        derivation, truth = solve("bernoulli", p.tolist()), 1 - outcomes(telling[:count]).max(axis=0).sum() / count
        assert ("error_margin" in derivation) == (idle > 16)
        margin = derivation["error_margin"].value if idle > 16 else 1e-11
        assert abs(derivation["error"].value - truth) < margin < 0.02 * truth


def test_neyman_pearson_tosses_a_coin_at_the_threshold():
    counts = solve(*PHOTONS, rule="neyman-pearson", alpha=0.05)
    share = 1 - (0.05 - stats.poisson.sf(3, 1)) / stats.poisson.pmf(3, 1)
    missed = stats.poisson.cdf(2, 5) + share * stats.poisson.pmf(3, 5)
    assert values(counts, "tie_share", "error_1", "error_2") == pytest.approx([share, 0.05, missed])
    table = solve(*SOUNDS, rule="neyman-pearson", alpha=0.35)
    assert values(table, "tie_share", "error_2") == pytest.approx([0.5, 0.3])
    words = solve("bernoulli", [[0.5, 0.5], [0.8, 0.8]], rule="neyman-pearson", alpha=0.25)
    assert words["error_2"].value == pytest.approx(0.36)


def test_minimax_equalises_the_errors():
    assert values(solve(*SOUNDS, rule="minimax"), "error_1", "error_2", "risk") == pytest.approx([23 / 70] * 3)


def test_general_formulas():
    counts = solve("poisson", ["a", "b"])
    assert evaluate(counts["threshold_1"].result.tree, {"a": 1, "b": 5}) == pytest.approx(4 / log(5))
    words = solve("bernoulli", [["p"] * 3, ["1 - p"] * 3])
    assert evaluate(words["error"].result.tree, {"p": 0.8}) == pytest.approx(0.104)
    channel = solve("table", [{"0": "1 - q", "1": "q"}, {"0": "q", "1": "1 - q"}])
    assert evaluate(channel["error"].result.tree, {"q": 0.1}) == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("model", "answers", "step", "expected"),
    [
        (PHOTONS, {"threshold_1": "4.2"}, "error_1", stats.poisson.sf(4, 1)),
        (PHOTONS, {"thresholds": "{1.5}"}, "error_2", stats.poisson.cdf(1, 5)),
        (SOUNDS, {"region_1": "{0, 2}"}, "error_1", 0.3),
        (SOUNDS, {"region_1": "{0, 2}"}, "error_2", 0.6),
        (SOUNDS, {"decision_at_2": "2"}, "error_1", 0.5),
    ],
)
def test_errors_follow_from_a_students_own_rule(model, answers, step, expected):
    derivation, pinned = solve(*model), {name: parse(text) for name, text in answers.items()}
    ways = [run(derivation, pinned, {step: route}).get(step) for route in derivation[step].routes]
    assert pytest.approx(expected) in [evaluate(way) for way in ways if way]


@pytest.mark.parametrize(
    ("model", "at", "code", "step", "expected"),
    [
        (PHOTONS, 3, "exponential-dropped", "likelihood_2", 125 / 6),
        (PHOTONS, 3, "priors-ignored", "error_1", stats.poisson.sf(2, 1)),
        (SOUNDS, 1, "priors-ignored", "error_2", 0.1),
        (WORDS, [1, 0, 1], "absent-features-ignored", "likelihood_1", 0.06),
        (WORDS, [1, 0, 1], "log10-for-ln", "w_1_2", np.log10([13.5, 8 / 3, 7 / 27])),
    ],
)
def test_mistakes(model, at, code, step, expected):
    derivation = solve(*model, at=at)
    changes = [run(derivation, swapped=mistake.formulas) for mistake in derivation.mistakes if mistake.code == code]
    assert any(np.allclose(floats(changed[step]), expected) for changed in changes if step in changed)


@pytest.mark.parametrize(("model", "at"), [(SOUNDS, 1), (PHOTONS, 3), (WORDS, [1, 0, 1])])
def test_a_result_that_is_slightly_off_is_caught(monkeypatch, model, at):
    add = Board.add
    for step in solve(*model, at=at).steps:
        if step.kind not in ("number", "expression") or step.value == 0 or step.name == "observation":
            continue

        def slipping(board, name, *rest, broken=step.name, **details):
            true = add(board, name, *rest, **details)
            board.results[name] = reduce(Mul((parse("0.99999"), true))) if name == broken else true
            return board.results[name]

        monkeypatch.setattr(Board, "add", slipping)
        with pytest.raises(CheckFailed):
            solve(*model, at=at)
            pytest.fail(step.name)


@pytest.mark.parametrize(
    ("model", "keys", "message"),
    [
        (PHOTONS, {"at": 2.5}, "at: a count must be a whole number"),
        (PHOTONS, {"at": -1}, "at: a count must be a whole number"),
        (WORDS, {"at": [1, 2, 0]}, "at: each feature must be 0 or 1"),
        (("poisson", [1, 1e6]), {}, r"class\[2\].poisson.rate: .*at most 100000"),
        (("poisson", [900, 1000]), {"rule": "minimax"}, "too many outcomes"),
    ],
)
def test_refusals(model, keys, message):
    with pytest.raises(InputError, match=message):
        solve(*model, **keys)


@pytest.mark.parametrize(
    ("first", "second", "tied"),
    [
        ({"table": {"a": 0.5, "b": 0.3, "c": 0.2}}, {"table": {"a": 0.1, "b": 0.3, "c": 0.6}}, {"region", "error"}),
        ({"table": {"a": 0.5, "b": 0.5}}, {"table": {"a": 0.1, "b": 0.9}}, set()),
        ({"bernoulli": {"p": [0.8, 0.8]}}, {"bernoulli": {"p": [0.2, 0.2]}}, {"error"}),
        ({"bernoulli": {"p": [0.8, 1]}}, {"bernoulli": {"p": [0.3, 1]}}, set()),
    ],
)
def test_what_a_tie_leaves_open_is_marked(first, second, tied):
    steps = derive(read_model({"class": [first, second]})).steps
    assert {step.name for step in steps if step.tied} == {f"{stem}_{i}" for stem in tied for i in (1, 2)}


@pytest.mark.parametrize(
    ("rates", "values"), [(["a", "b"], (1, 5)), (["b", "a"], (5, 1)), (["3*a", "a"], (3, 1)), (["a", 1.1], (1, 1.1))]
)
def test_counts_in_symbols_have_an_error(rates, values):
    """With the last rates, the threshold is below zero."""
    least = (np.array([[0.3], [0.7]]) * stats.poisson.pmf(np.arange(99), np.array(values)[:, None])).min(axis=0).sum()
    assert evaluate(solve("poisson", rates, [3, 7])["error"].result.tree, {"a": 1, "b": 5}) == pytest.approx(least)


@pytest.mark.parametrize("model", [PHOTONS, SOUNDS, ("bernoulli", [[0.8, 0.6], [0.3, 0.5]])])
def test_an_error_is_also_an_unevaluated_sum(model):
    error = for_sympy(solve(*model), {})["error"]
    sums = error.integral.atoms(sympy.Sum)
    terms = {
        s: sum(s.function.subs(s.variables[0], k) for k in range(40) if s.limits[0][1] <= k <= s.limits[0][2])
        for s in sums
    }
    assert (len(sums), float(error.integral.xreplace(terms))) == (2, pytest.approx(error.value))
    assert "Sum" in str(error.integral)  # To order the terms, SymPy evaluates them.
