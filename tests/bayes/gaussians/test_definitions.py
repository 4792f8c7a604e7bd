"""The formulas are derived from the definitions: change one, and every later formula changes with it."""

from math import log
from types import SimpleNamespace

import pytest
import sympy

from symbayes import CheckFailed
from symbayes.calculus.matrices import scalar
from symbayes.derivation.board import Board
from symbayes.derivation.checking import floats
from symbayes.formula.parse import parse
from symbayes.formula.plain import plain
from symbayes.subjects import module_of, read_model
from symbayes.subjects.bayes.derive import chernoff
from symbayes.subjects.bayes.derive.gaussians import formulas
from symbayes.subjects.common.derive import hyperplanes
from symbayes.subjects.solving import derive

COV = [[2, 1], [1, 2]]


def unchecked(data):
    model = read_model(data)
    board = Board(model.features, model.positive, model.symbols)
    for stage in module_of(model.rule, "derive").stages(model):
        stage.derive(board, model)
    return board


def normals(first, second):
    classes = zip((0.2, 0.8), ([1, 0], [3, 3]), (first, second), strict=True)
    return {"at": [2, 2], "class": [{"prior": p, "normal": {"mean": mean, "cov": cov}} for p, mean, cov in classes]}


def test_a_density_without_its_half_changes_every_later_formula(monkeypatch):
    def narrower(x, mean, cov):
        return sympy.exp(-scalar((x - mean).T * cov.inv() * (x - mean))) / sympy.Determinant(cov)

    monkeypatch.setattr(formulas, "density", narrower)
    curved, flat = unchecked(normals(COV, [[1, 0], [0, 4]])), unchecked(normals(COV, COV))
    assert [curved.steps[name].formula.text for name in ("W_1", "w_1", "w_1_0")] == [
        "-inverse_1",
        "2*inverse_1*mean_1",
        "-transpose(mean_1)*inverse_1*mean_1 - ln(determinant_1) + ln(prior_1)",
    ]
    # By hand: 2Σ⁻¹(μ2 − μ1) = (2, 8)/3, and the squared distances of the means from 0 are 2/3 and 6.
    assert flat.steps["H_1_2"].exact.lhs == sympy.Symbol("x1") + 4 * sympy.Symbol("x2") - 8 + 3 * sympy.log(2)
    assert floats(flat["x0_1_2"]) == pytest.approx([2 - log(4) * 3 / 14, 1.5 - log(4) * 9 / 28])
    assert flat.steps["error_1"].formula.text.count("2*mahalanobis_1_2") == 1
    with pytest.raises(CheckFailed):
        derive(read_model(normals(COV, COV)))


def test_the_bounds_follow_the_density(monkeypatch):
    """This is the normal density with twice the variance, which halves the part of k that holds the means."""
    wider = parse("exp(-(x - mean)^2/(4*variance))/sqrt(4*pi*variance)")
    monkeypatch.setattr(chernoff, "density_of", lambda *_: SimpleNamespace(everywhere=wider))
    monkeypatch.setattr(chernoff, "_exponent", chernoff._exponent.__wrapped__)
    assert plain(chernoff.formulas.__wrapped__().shared) == "1/16*squared"


def test_a_machine_follows_its_measure_of_closeness(monkeypatch):
    monkeypatch.setattr(hyperplanes, "closeness", lambda x, m: -scalar((x - 2 * m).T * (x - 2 * m)) / 2)
    board = unchecked({"at": [0, 0], "class": [{"prototypes": [[1, 0]]}, {"prototypes": [[3, 0]]}]})
    assert [board.steps[name].result.text for name in ("w_1", "H_1_2", "normal_1_2", "distance_1_2")] == [
        "[2, 0]",
        "x1 - 4 = 0",
        "[-4, 0]",
        "4",
    ]


def test_boundaries_and_normals_follow_the_form_of_a_discriminant(monkeypatch):
    monkeypatch.setattr(hyperplanes, "discriminant", lambda x, W, w, w0: 3 * scalar(w.T * x) - w0)
    board = unchecked({"class": [{"discriminant": "x1 + 1"}, {"discriminant": "x2"}]})
    assert board.steps["normal_1_2"].formula.text == "3*w_1 - 3*w_2"
    assert board.steps["H_1_2"].result.text == "x1 - x2 - 1/3 = 0"


def test_a_shape_is_derived_once(solve, monkeypatch):
    solve(([0, 0], COV, 0.3), ([1, 2], COV, 0.7), at=[1, 1])
    for module in (formulas, hyperplanes):
        monkeypatch.setattr(module, "formula", None)
    assert solve(([5, 0], [[3, 1], [1, 1]], 0.4), ([1, 2], [[3, 1], [1, 1]], 0.6), at=[0, 1])["decision"].value == 2
