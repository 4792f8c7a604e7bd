"""Several observations in one model, and several models in one exercise."""

import pytest
from scipy.stats import norm

import symbayes
from symbayes.course.assignments import Credit
from symbayes.course.exercises import load_exercise
from symbayes.course.judge import mark_problem
from symbayes.course.variants import textbook
from symbayes.tables.records import Cell

MACHINE = [{"discriminant": text} for text in ("x1", "x2", "3 - x1 - x2")]
NORMALS = [{"prior": p, "normal": {"mean": m, "variance": 4}} for p, m in ((0.7, 0), (0.3, 3))]
TWO_MODELS = """
title = "Two rules"
statement = "One cell, with and without losses."
[[model]]
name = "error"
class = [{ prior = 0.9, likelihood = 0.2 }, { prior = 0.1, likelihood = 0.4 }]
[[model]]
name = "risk"
loss = [[0, 6], [1, 0]]
class = [{ prior = 0.9, likelihood = 0.2 }, { prior = 0.1, likelihood = 0.4 }]
[[step]]
name = "gain"
formula = "risk_risk_1 - error_posterior_1"
[[part]]
step = "error_decision"
prompt = "Decide."
[[part]]
step = "risk_posterior_2"
prompt = "Find the posterior."
[[part]]
step = "risk_risk_1"
prompt = "Find the risk."
[[part]]
step = "risk_decision"
prompt = "Decide again."
"""


def test_each_point_gets_its_own_decision():
    found = symbayes.solve({"class": MACHINE, "points": [[4, 1], [1, 5], [0, 0]]})
    assert [found[f"decision_at_{k}"].value for k in (1, 2, 3)] == [1, 2, 3]
    assert "decision" not in found
    assert "H_1_2" in found
    assert "H_1_2_at_1" not in found


def test_posteriors_at_each_point():
    found = symbayes.solve({"class": NORMALS, "points": [1, 2.5]})
    for k, x in enumerate((1, 2.5), 1):
        first, second = 0.7 * norm.pdf(x, 0, 2), 0.3 * norm.pdf(x, 3, 2)
        assert found[f"posterior_1_at_{k}"].value == pytest.approx(first / (first + second))


@pytest.mark.parametrize(
    ("keys", "said"),
    [({"points": [[1, 2], [1]]}, r"points\[2\]"), ({"points": [[1, 2]], "at": [1, 2]}, "at"), ({"points": 3}, "list")],
)
def test_bad_points_are_refused(keys, said):
    with pytest.raises(symbayes.InputError, match=said):
        symbayes.solve({"class": MACHINE, **keys})


def test_two_models_in_one_exercise(tmp_path):
    path = tmp_path / "two.toml"
    path.write_text(TWO_MODELS, encoding="utf-8")
    found = symbayes.solve(path)
    assert [found["error_decision"].value, found["risk_decision"].value] == [1, 2]
    assert found["gain"].value == pytest.approx(12 / 11 - 9 / 11)
    typed = {"error_decision": "1", "risk_posterior_2": "0.128", "risk_risk_1": "0.768", "risk_decision": "1"}
    cells = {f"two.{part}": Cell(text) for part, text in typed.items()}
    marks = mark_problem(textbook(load_exercise(str(path))), cells, Credit())
    assert [mark.status for mark in marks] == ["correct", "incorrect", "follow-through", "follow-through"]


def test_models_need_names(tmp_path):
    path = tmp_path / "two.toml"
    path.write_text(TWO_MODELS.replace('name = "risk"', 'name = "error"'), encoding="utf-8")
    with pytest.raises(symbayes.InputError, match="a name of its own"):
        symbayes.solve(path)


@pytest.mark.parametrize(
    "model",
    [
        {"class": [{"discriminant": g} for g in ("-x1 + x2", "x1 + x2 - 1", "-x2")]},
        {"class": [{}, {}], "tree": {"test": "x1 < 1", "yes": 1, "no": {"test": "x2 < 2", "yes": 1, "no": 2}}},
    ],
)
def test_the_regions_fill_a_figure_that_shows_every_point(model):
    figure = symbayes.solve({**model, "points": [[-20, -9], [40, 30]]}).figures[-1]
    xs = [x for mark in figure.marks for x, _ in getattr(mark, "corners", ())]
    assert (min(xs), max(xs)) == pytest.approx(figure.x_range)
    assert min(xs) < -20 < 40 < max(xs)
