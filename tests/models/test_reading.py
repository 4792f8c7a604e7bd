from fractions import Fraction

import numpy as np
import pytest
import sympy

from symbayes.formula.plain import plain
from symbayes.subjects import read_model


def priors(*classes):
    return [plain(pattern.prior, fractions=True) for pattern in read_model({"class": list(classes)}).classes]


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        ([{"prior": 0.2}, {"prior": 0.8}], ["1/5", "4/5"]),
        ([{"prior": "1/3"}, {"prior": "2/3"}], ["1/3", "2/3"]),
        ([{"prior": "25%"}, {"prior": r"\frac34"}], ["1/4", "3/4"]),
        ([{"prior": 1 / 3}] * 3, ["1/3"] * 3),  # doubles that miss 1 by their rounding
        ([{"count": 2000}, {"count": 8000}], ["1/5", "4/5"]),
        ([{}, {}, {}, {}], ["1/4"] * 4),
        ([{"samples": [1, 2]}, {"samples": [1, 2, 4]}], ["2/5", "3/5"]),
        ([{"prior": "p"}, {"prior": "1 - p"}], ["p", "1 - p"]),
        ([{"prior": Fraction(1, 7)}, {"prior": sympy.Rational(6, 7)}], ["1/7", "6/7"]),
        ([{"prior": np.float64(0.5)}, {"prior": np.float32(0.5)}], ["1/2", "1/2"]),
    ],
)
def test_priors_are_exact(classes, expected):
    assert priors(*classes) == expected


@pytest.mark.parametrize(
    ("model", "rule"),
    [
        ({"class": [{"likelihood": 1}] * 2}, "min-error"),
        ({"class": [{"likelihood": 1}] * 2, "loss": [[0, 1], [2, 0]]}, "min-risk"),
        ({"class": [{"exponential": {"rate": 1}}] * 2, "alpha": 0.05}, "neyman-pearson"),
        ({"class": [{"discriminant": "x1"}] * 2}, "linear-machine"),
        ({"class": [{"prototypes": [[1, 2]]}] * 2}, "nearest-prototype"),
        ({"class": [{}] * 2, "pairs": {"1-2": "x"}}, "pairwise"),
        ({"class": [{}] * 2, "tree": {"test": "x < 1", "yes": 1, "no": 2}}, "tree"),
        ({"class": [{}] * 2, "distances": [[0, 1], [1, 0]]}, "cluster-tree"),
        ({"stage": [{"cost": 1, "passes": 1}, {"cost": 2}]}, "cascade"),
    ],
)
def test_the_keys_imply_the_rule(model, rule):
    assert read_model(model).rule == rule


@pytest.mark.parametrize(
    ("functions", "at", "features"),
    [
        (("x", "1"), None, ("x",)),
        (("x1", "1"), None, ("x1", "x2")),
        (("x1", "1"), 3, ("x",)),
        (("x_3", "x₁"), None, ("x1", "x2", "x3")),
        (("x1", "x2"), [1, 2, 3], ("x1", "x2", "x3")),
    ],
)
def test_formulas_and_the_observation_give_the_dimension(functions, at, features):
    assert read_model({"class": [{"discriminant": text} for text in functions], "at": at}).features == features


def test_arrays_stand_for_lists():
    model = read_model({"class": [{"normal": {"mean": np.arange(2), "cov": 2 * np.eye(2)}}] * 2, "at": (0.1, 2)})
    assert [plain(tree) for tree in (*model.classes[0].params.values(), model.at)] == [
        "[0, 1]",
        "[[2, 0], [0, 2]]",
        "[0.1, 2]",
    ]


def test_symbols_and_what_is_known_of_them():
    classes = [{"normal": {"mean": mean, "variance": "sigma^2"}} for mean in ("mu1", r"\mu_2 + d")]
    model = read_model({"class": classes, "positive": ["d"], "assume": ["mu1 < mu2"]})
    assert (model.symbols, model.positive) == (("d", "mu1", "mu2", "sigma"), ("d", "sigma"))
    assert list(map(plain, model.assumptions)) == ["mu1 < mu2"]


@pytest.mark.parametrize("zero", ["a - a", "ln(4) - 2*ln(2)", "0.0"])
def test_zero_in_disguise(zero):
    model = read_model({"class": [{"likelihood": zero}, {"likelihood": 1e-250}]})
    assert plain(model.classes[0].params["likelihood"]) == "0"


def test_samples_may_be_a_data_frame_or_a_range():
    class Frame:
        def __array__(self):
            return np.array([[1.0], [2.0]])

    model = read_model({"class": [{"samples": Frame()}, {"samples": range(3, 6)}]})
    assert [pattern.count for pattern in model.classes] == [2, 3]
