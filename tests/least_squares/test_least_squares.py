import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge, SGDRegressor

import symbayes
from symbayes.course.assignments import Credit
from symbayes.course.exercises import load_exercise
from symbayes.course.judge import mark_problem
from symbayes.course.variants import textbook
from symbayes.tables.records import Cell
from symbayes.wording import say

XOR = [[0, 0], [1, 1]], [[0, 1], [1, 0]]


def solved(*classes, **keys):
    keys |= {"class": [{"samples": own} for own in classes]} if classes else {}
    return symbayes.solve({"rule": "least-squares", **keys})


def test_duda_hart_and_storks_example():
    """Chapter 5, example 1, with the bias moved last."""
    found = solved([[1, 2], [2, 0]], [[3, 1], [2, 3]])
    assert found["weights"].value == pytest.approx([-4 / 3, -2 / 3, 11 / 3])
    assert found["pseudo_inverse"].value[2] == pytest.approx([5 / 4, 13 / 12, 3 / 4, 7 / 12])


def test_the_margins_n_over_n_i_give_fishers_direction():
    classes = [[1, 2], [2, 4], [3, 3]], [[5, 0], [7, 3]]
    weights = solved(*classes, margins=["5/3"] * 3 + ["5/2"] * 2)["weights"].value
    direction = symbayes.solve({"rule": "fisher", "class": [{"samples": own} for own in classes]})["direction"].value
    assert weights[0] / weights[1] == pytest.approx(direction[0] / direction[1])


def test_regression_and_ridge_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    xs, targets = rng.integers(-9, 9, (2, 15))
    rows = np.column_stack([xs, xs**2])
    plain, ridge = LinearRegression().fit(rows, targets), Ridge(2.5, fit_intercept=False).fit(rows, targets)
    keys = {"samples": xs, "targets": targets, "mapping": ["x", "x^2"]}
    assert solved(**keys, at=3)["score"].value == pytest.approx(plain.predict([[3, 9]])[0])
    assert solved(**keys, ridge=2.5, bias=False)["weights"].value == pytest.approx(ridge.coef_)


def test_three_classes_fit_ones_and_zeros():
    classes = np.random.default_rng(1).integers(-9, 9, (3, 4, 2))
    fitted = LinearRegression().fit(np.vstack(classes), np.repeat(np.eye(3), 4, axis=0))
    found = solved(*classes, at=[1, 2])
    np.testing.assert_allclose(found["weights"].value, np.column_stack([fitted.coef_, fitted.intercept_]))
    assert found["decision"].value == 1 + fitted.predict([[1, 2]]).argmax()


@pytest.mark.parametrize("decay", [False, True])
def test_widrow_hoff_agrees_with_scikit_learn_and_goes_on_in_decimals(decay):
    first, second = np.random.default_rng(2).integers(-3, 4, (2, 3, 2))
    fitted = SGDRegressor(penalty=None, learning_rate="invscaling", power_t=decay, eta0=0.05, max_iter=5, tol=None)
    fitted.set_params(shuffle=False).fit(np.vstack([first, second]), [1, 1, 1, -1, -1, -1])
    found = solved(first, second, method="widrow-hoff", rate=0.05, decay=decay, iterations=30)
    assert found["weights"].value == pytest.approx([*fitted.coef_, *fitted.intercept_])
    assert found["weights"].numerical and not found["weights_round_2"].numerical


def test_gradient_descent_tends_to_the_best_line():
    found = solved(samples=[-1, 0, 2], targets=[0, 2, 3], method="gradient", rate=0.2, iterations=60)
    assert found["weights"].value == pytest.approx(np.polyfit([-1, 0, 2], [0, 2, 3], 1))


def test_ho_kashyap_separates_what_the_pseudo_inverse_does_not():
    classes = [[6, 9], [5, 7]], [[5, 9], [0, 10]]
    rows = np.array([[6, 9, 1], [5, 7, 1], [-5, -9, -1], [0, -10, -1]])
    assert "although" in say(solved(*classes)["criterion"].remark, "en")
    assert (rows @ solved(*classes, method="ho-kashyap", rate=0.9)["weights"].value).min() > 0


def test_ho_kashyap_shows_that_xor_cannot_be_separated():
    found = solved(*XOR, method="ho-kashyap")
    assert found["errors"].value == [-1] * 4
    assert "cannot be separated" in say(found["weights"].reason, "en")


@pytest.mark.parametrize(
    ("classes", "keys", "said"),
    [
        (([[0, 0], [1, 1]], [[2, 2], [3, 3]]), {}, "singular"),
        (XOR, {"margins": [1, 1, 1]}, "4 samples"),
        (XOR, {"margins": [1, 1, 1, -1]}, r"margins\[4\]"),
        (XOR, {"rate": 0.1}, "no use"),
        (XOR, {"method": "widrow-hoff"}, "is needed"),
        (XOR, {"method": "gradient", "rate": 100, "start": 1, "iterations": 50}, "too large"),
        (XOR, {"method": "ho-kashyap", "rate": 2}, "at most 1"),
        (XOR, {"targets": [1, 2, 3, 4]}, "regression"),
        (([0], [1], [2]), {"method": "ho-kashyap"}, "two classes"),
    ],
)
def test_refusals(classes, keys, said):
    with pytest.raises(symbayes.InputError, match=said):
        solved(*classes, **keys)


def test_putting_the_bias_first_is_charged_once():
    """With the 1 first, YᵀY is diag(4, 16, 4), and the pseudo-inverse and the weights are reordered."""
    problem = textbook(load_exercise("pseudo-inverse"))
    rows = np.array([[1, 2, 1], [1, -2, 1], [-1, 2, 1], [-1, -2, 1]])
    inverse = np.linalg.pinv(rows).round(6)
    answers = [*(str(each.tolist()) for each in (rows.T @ rows, inverse, inverse @ [2, 1, 1, 1])), "x1 + 10*x2 + 2 = 0"]
    sheet = {problem.part_id(part): Cell(answer) for part, answer in zip(problem.parts, answers, strict=True)}
    statuses = [mark.status for mark in mark_problem(problem, sheet, Credit())]
    assert statuses[1:] == ["follow-through", "follow-through", "correct"]
