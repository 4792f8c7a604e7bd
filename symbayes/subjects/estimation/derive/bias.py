"""The bias and the variance of each estimator."""

from typing import Any

from symbayes.derivation.board import Board
from symbayes.errors import InputError
from symbayes.formula.latex import latex
from symbayes.formula.parse import parse
from symbayes.formula.tree import ZERO
from symbayes.subjects.estimation.derive.writing import indexed
from symbayes.subjects.estimation.general.moments import moments
from symbayes.subjects.estimation.general.sums import log_likelihood
from symbayes.subjects.estimation.model import Estimation
from symbayes.wording import phrase


def write_bias(board: Board, model: Estimation) -> None:
    board.section, parameters = phrase("estimation.quality"), model.family.parameters
    for name in parameters:
        for suffix, target in ((f"{name}_squared", f"{name}^2"), (name, name)):
            source = f"estimator_{suffix}" if model.samples else f"ml_{suffix}"
            if source in board and not board.steps[source].tied:
                boxed = not (model.samples or model.with_prior) and f"{source}_squared" not in board
                _write(board, model, source, target, suffix, boxed)
    if model.estimator:
        label, reason = indexed(parameters[0], accent=r"\tilde"), phrase("estimation.other")
        board.given("estimator", label, model.estimator, kind="statistic", reason=reason)
        _write(board, model, "estimator", parameters[0], "estimator", boxed=True)
        if "expected_estimator" not in board:
            raise InputError(phrase("estimation.no-moments"), "estimator")


def _write(board: Board, model: Estimation, source: str, target: str, suffix: str, boxed: bool) -> None:
    """Write the moments of the step ``source``, which estimates the formula ``target``, if they have closed forms."""
    if not (found := moments(log_likelihood(model.family), board[source], parse(target))):
        return
    letter, biased = board.steps[source].label.removesuffix("(D)"), found.bias != ZERO
    mean, bias, variance, error = (f"{stem}_{suffix}" for stem in ("expected", "bias", "variance", "mse"))
    details: dict[str, Any] = {"kind": "expression", "after": (source,)}
    board.given(mean, f"E[{letter}]", found.mean, reason=phrase(f"estimation.moments-{found.method}"), **details)
    remark = phrase("estimation.biased" if biased else "estimation.unbiased")
    board.add(
        bias, f"b({letter})", f"{mean} - {target}", result=found.bias, kind="expression", remark=remark, boxed=boxed
    )
    if biased:
        board.mistake("estimation.expectation-inside", {mean: target})
        board.mistake("estimation.bias-sign", {bias: f"{target} - {mean}"})
    if found.variance:
        details["definition"] = f"E[{f'({letter})' if '^' in letter else letter}^2] - E[{letter}]^2"
        board.given(variance, rf"\operatorname{{Var}}[{letter}]", found.variance, boxed=boxed, **details)
        label = f"E[({letter} - {latex(parse(target))})^2]"
        board.add(error, label, f"{variance} + {bias}^2", result=found.squared_error, kind="expression")
        if biased:
            board.mistake("estimation.bias-left-out", {error: variance})
