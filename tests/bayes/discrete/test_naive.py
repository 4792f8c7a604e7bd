"""Naive Bayes, missing features, and decisions that are conditions."""

from itertools import product

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from symbayes import InputError, solve
from symbayes.derivation.board import Board
from symbayes.derivation.run import run
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.subjects import module_of, read_model
from symbayes.subjects.bayes.derive.discrete import binary, counts

# Li Hang's fifteen cases.
CASES = [
    {"samples": [list(case) for case in own.split()]} for own in ("1M 1S 2M 2L 2L 3L 3M 3M 3L", "1S 1M 1S 2S 2M 3L")
]
TABLES = [
    {"prior": 0.6, "tables": [{"red": 0.7, "green": 0.3}, {"S": 0.5, "M": 0.3, "L": 0.2}]},
    {"prior": 0.4, "tables": [{"green": 0.8, "red": 0.2}, {"M": 0.4, "L": 0.6}]},
]
COIN = [
    {"prior": "alpha", "table": {"heads": "1 - theta1", "tails": "theta1"}},
    {"prior": "1 - alpha", "table": {"heads": "theta2", "tails": "1 - theta2"}},
]


def values(found, *names):
    return [found[name].value for name in names]


@pytest.mark.parametrize(("added", "joints"), [(0, [1 / 45, 1 / 15]), (1, [5 / 153, 28 / 459])])
def test_li_hangs_examples(added, joints):
    found = solve({"class": CASES, "smoothing": added, "prior_smoothing": added, "at": [2, "S"]})
    assert values(found, "joint_1", "joint_2", "decision") == pytest.approx([*joints, 2])


def test_learnt_tables_against_scikit_learn():
    rng = np.random.default_rng(0)
    labels, cases = np.arange(45) % 3, rng.integers(0, [2, 3, 4], (45, 3))
    classes = [{"samples": cases[labels == i].tolist()} for i in range(3)]
    found = solve({"class": classes, "smoothing": 0.5, "points": cases[:3].tolist()})
    fitted = CategoricalNB(alpha=0.5).fit(cases, labels)
    posteriors = [[found[f"posterior_{i}_at_{k}"].value for i in (1, 2, 3)] for k in (1, 2, 3)]
    assert posteriors == pytest.approx(fitted.predict_proba(cases[:3]))
    joints = np.exp(fitted.predict_joint_log_proba(list(product(range(2), range(3), range(4)))))
    assert found["error"].value == pytest.approx(1 - joints.max(axis=1).sum())


def test_given_tables_with_a_missing_feature():
    found = solve({"class": TABLES, "points": [["red", "L"], ["?", "L"], ["green", "S"]]})
    posteriors = values(found, *(f"posterior_1_at_{k}" for k in (1, 2, 3)))
    assert posteriors == pytest.approx([0.084 / 0.132, 0.12 / 0.36, 1])
    assert not found["error"].boxed


def test_words_among_samples_are_categories_and_a_missing_one_is_not_counted():
    found = solve({"class": [{"samples": ["red", "red", "green", "?"]}, {"samples": ["green"]}], "at": "green"})
    assert values(found, "prior_1", "likelihood_1") == pytest.approx([0.8, 1 / 3])


@pytest.mark.parametrize("keys", [{"loss": [[0, 5], [1, 0]]}, {"loss": [[0, 5], [4, 0], [1, 1]]}, {"alpha": 0.1}])
def test_every_rule_sees_tables_as_one_table_of_their_products(keys):
    pairs = (product(*(table.items() for table in own["tables"])) for own in TABLES)
    joined = [
        {"prior": c["prior"], "table": {a + b: round(p * q, 9) for (a, p), (b, q) in own}}
        for c, own in zip(TABLES, pairs, strict=True)
    ]
    found, expected = (
        solve({"class": TABLES, "at": ["red", "L"], **keys}),
        solve({"class": joined, "at": "redL", **keys}),
    )
    assert values(found, "decision", "error") == pytest.approx(values(expected, "decision", "error"))


@pytest.mark.parametrize(("at", "likelihoods"), [([1, "?", 0], [0.54, 0.07]), (["?", "?", 1], [0.1, 0.3])])
def test_a_missing_binary_feature(at, likelihoods):
    found = solve({"class": [{"bernoulli": {"p": p}} for p in ([0.6, 0.4, 0.1], [0.1, 0.2, 0.3])], "at": at})
    assert values(found, "likelihood_1", "likelihood_2") == pytest.approx(likelihoods)
    assert [step.name for step in found.steps if step.boxed] == ["decision"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [("smoothing-left-out", 1 / 9), ("values-not-counted", 0.2), ("denominator-unsmoothed", 2 / 9)],
)
def test_mistakes_in_smoothing(code, expected):
    found = solve({"class": CASES, "smoothing": 1, "at": [2, "S"]})
    [mistake] = (mistake for mistake in found.mistakes if mistake.code == code)
    assert evaluate(run(found, {}, mistake.formulas)["factor_1_2"]) == pytest.approx(expected)


def test_points_of_a_table_take_the_names_of_its_values():
    classes = [{"table": {"a": 0.8, "b": 0.2}}, {"table": {"a": 0.3, "b": 0.7}}]
    found = solve({"class": classes, "points": ["b", "b", "a"]})
    assert values(found, "decision_at_1", "decision_at_2", "decision_at_3") == [2, 2, 1]
    assert values(found, "decision_at_value_1", "decision_at_value_2") == [1, 2]


def test_the_misreported_coin():
    found = solve({"class": COIN, "points": ["heads", "tails"]})
    assert found["condition_1_at_1"].result.text == "alpha > theta2/(1 - theta1 + theta2)"
    bound = found["critical_alpha_at_2"].result.tree
    assert evaluate(bound, {"theta1": 0.1, "theta2": 0.3}) == pytest.approx(0.7 / 0.8)


@pytest.mark.parametrize(
    ("model", "step", "expected"),
    [
        ({"class": [{"prior": "p"}, {"prior": "1 - p"}]}, "condition_2", "p < 0.5"),
        ({"class": [{"likelihood": 0.2}, {"likelihood": 0.6}], "loss": [[0, "c"], [1, 0]]}, "condition_1", "c < 1/3"),
        (
            {"class": [{"prior": p, "likelihood": 1} for p in ("p", "1 - p")], "loss": [[0, 5], [5, 0], [1, 1]]},
            "condition_3",
            "p < 0.8 and p > 0.2",
        ),
        ({"class": [{"prior": 0.9}, {"prior": 0.1}], "loss": [[0, 1], [1, 0], ["r", "r"]]}, "condition_3", "r < 0.1"),
        (
            {"class": [{"tables": [{"a": q, "b": f"1 - {q}"}] * 2} for q in ("q", 0.3)], "at": ["a", "?"]},
            "condition_1",
            "q > 0.3",
        ),
        ({"class": [{"likelihood": "a^2"}, {"likelihood": 2}]}, "condition_1", "0.5*a^2 > 1"),
    ],
)
def test_conditions(model, step, expected):
    assert solve(model)[step].result.text == expected


def test_the_discriminants_come_from_the_mass_functions(monkeypatch):
    """A geometric count, and a binary feature with its outcomes exchanged, give their own coefficients."""

    def written(classes, stages):
        model = read_model({"class": classes})
        board = Board(model.features, ())
        for stage in module_of("min-error", "derive").stages(model)[:stages]:
            stage.derive(board, model)
        return evaluate(board["w_1"]), evaluate(board["w_1_0"])

    monkeypatch.setattr(counts, "POISSON", parse("(1 - p)^x*p"))
    assert written([{"poisson": {"rate": p}} for p in (0.2, 0.5)], 3) == pytest.approx(np.log([0.8, 0.1]))
    monkeypatch.setattr(binary, "BERNOULLI", parse("p^(1 - x)*(1 - p)^x"))
    assert written([{"bernoulli": {"p": p}} for p in (0.2, 0.5)], 3) == pytest.approx(np.log([4, 0.1]))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"class": TABLES, "at": ["red", "XL"]}, "not one of this feature's values"),
        ({"class": TABLES, "at": ["red"]}, "at:"),
        ({"class": TABLES, "at": ["?", "?"]}, "every feature is missing"),
        ({"class": TABLES, "smoothing": 1}, "smoothing needs samples"),
        ({"class": [TABLES[0], {"prior": 0.4, "tables": [{"gren": 1}, {"M": 1}]}]}, "green"),
        ({"class": [TABLES[0], {"prior": 0.4, "tables": [{"red": 0.9}, {"M": 1}]}]}, r"class\[2\].tables\[1\]"),
        ({"class": CASES, "smoothing": -1}, "smoothing"),
        (
            {"class": [{"samples": [["red", "big"]]}, {"samples": [["blue", "small"]]}], "at": ["red", "small"]},
            "set smoothing",
        ),
        ({"class": [{"likelihood": 1, "repeats": [1]}, {"likelihood": 1}]}, "table of cases"),
    ],
)
def test_refusals(model, message):
    with pytest.raises(InputError, match=message):
        solve(model)


def test_tans_borrowers_have_a_continuous_income():
    repaid = [["yes", "single", 125], ["no", "married", 100], ["no", "single", 70], ["yes", "married", 120]]
    repaid += [["no", "married", 60], ["yes", "divorced", 220], ["no", "married", 75]]
    lost = [["no", "divorced", 95], ["no", "single", 85], ["no", "single", 90]]
    model = {"class": [{"samples": repaid}, {"samples": lost}], "features": ["", "", {"continuous": True}]}
    found = solve({**model, "divisor": "n-1", "at": ["no", "married", 120]})
    assert values(found, "mean_1_3", "variance_1_3", "mean_2_3", "variance_2_3") == [110, 2975, 90, 25]
    assert values(found, "factor_1_3", "likelihood_1", "decision") == pytest.approx([0.0072, 0.0024, 1], abs=1e-4)


def test_continuous_features_against_scikit_learn():
    labels, cases = np.arange(24) % 2, np.random.default_rng(0).normal(size=(24, 2)).round(2)
    classes = [{"samples": cases[labels == i].tolist()} for i in range(2)]
    found = solve({"class": classes, "smoothing": 0, "points": [[0.5, -1], [0.5, "?"]]})
    whole, first = (
        GaussianNB(var_smoothing=0).fit(cases[:, :n], labels).predict_proba([[0.5, -1][:n]]) for n in (2, 1)
    )
    assert values(found, "posterior_1_at_1", "posterior_1_at_2") == pytest.approx([whole[0, 0], first[0, 0]])


def test_letters_that_recur_are_categories_and_a_lone_one_is_a_symbol(solve):
    """Of four cases, two with S are in the first class and one in the second."""
    sizes = solve({"class": [{"samples": ["S", "S"]}, {"samples": ["S", "L"]}], "at": "S"})
    assert sizes["posterior_1"].value == pytest.approx(2 / 3)
    assert solve({"class": [{"samples": [0, "a"]}, {"samples": [4, 6]}]}).symbols == ("a",)
